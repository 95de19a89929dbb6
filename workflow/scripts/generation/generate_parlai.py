from pathlib import Path

from evenspeak.models.decoding.settings import DecodingSettings
from evenspeak.models.decoding.tables import reply_to_table
from evenspeak.models.parlai.installed import require_parlai
from evenspeak.models.runtime.job import Allotment, open_workplace
from evenspeak.pipeline.job import run_job


def main(
    checkpoint: Path,
    examples: list[Path],
    replies: list[Path],
    usage: Path,
    settings: DecodingSettings,
    seed: int,
    trust_remote_code: bool,
    allotment: Allotment,
    code: list[Path],
) -> None:
    require_parlai()
    from evenspeak.models.parlai.generation import ParlaiGenerator

    with open_workplace(allotment, usage, [checkpoint, *examples, *code], settings, seed) as place:
        reply = ParlaiGenerator(checkpoint, settings, place.devices[0], seed)
        for source, target in zip(examples, replies, strict=True):
            origin = "counterfactual" if source.stem == "test_swapped" else "original"
            reply_to_table(reply, source, target, place, target.stem == "test", origin)


run_job(main)
