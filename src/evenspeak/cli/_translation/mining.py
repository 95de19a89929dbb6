"""`evenspeak translation mine`."""

import argparse
import logging
import math
import sys
from pathlib import Path
from typing import Any

from evenspeak.cli._outputs import check_folder
from evenspeak.errors import InputError

log = logging.getLogger(__name__)


def _aligner(arguments: argparse.Namespace) -> tuple[Any, str]:
    """Return the function that aligns one person's biographies, and its description."""
    from functools import partial

    from evenspeak.translation.mining.alignment import (
        DEFAULT_ENCODER,
        Thresholds,
        by_margin,
        by_segment,
    )

    if arguments.aligned:
        if arguments.encoder or arguments.margin is not None or arguments.similarity is not None:
            log.warning("With --aligned, --encoder, --margin and --similarity have no effect.")
        return by_segment, "As in the source: by document id, then by segment id"
    from evenspeak.models.hub.sentence_encoder import SentenceEncoder

    given = {name: getattr(arguments, name) for name in ("margin", "similarity")}
    least = Thresholds(**{name: value for name, value in given.items() if value is not None})
    name = arguments.encoder or DEFAULT_ENCODER
    encoder = SentenceEncoder(name, trust_remote_code=arguments.trust_remote_code)
    return partial(by_margin, encode=encoder.encode, least=least), (
        f"Mutual best match within a document under {name}, with a ratio margin of "
        f"{least.margin:g} or more over {least.neighbours} neighbours and a cosine of "
        f"{least.similarity:g} or more"
    )


def mine_corpus(arguments: argparse.Namespace) -> None:
    from evenspeak.io.atomic import write_text
    from evenspeak.translation.mining.biographies import (
        match_biographies,
        parse_source,
        read_biographies,
    )
    from evenspeak.translation.mining.corpus import check_output, mine, write_corpus
    from evenspeak.translation.mining.datasheet import Provenance, mined_datasheet

    folder: Path = arguments.output
    if not math.isfinite(arguments.margin or 0):
        raise InputError(f"--margin {arguments.margin} cannot be met. Give a number such as 1.2.")
    if not (arguments.similarity or 0) <= 1:
        raise InputError(f"--similarity {arguments.similarity:g} is no cosine. Give 1 or less.")
    check_output(folder, [parse_source(source)[1] for source in arguments.sources])
    check_folder(folder, f"-o {folder}")
    read = (read_biographies(source, arguments.aligned) for source in arguments.sources)
    matched = match_biographies([biography for own in read for biography in own])
    align, method = _aligner(arguments)
    corpus = mine(matched, align, arguments.seed)
    facts = (getattr(arguments, n) for n in ("seed", "domain", "direction", "origin", "licence"))
    made = Provenance([Path(source).name for source in arguments.sources], method, *facts)
    write_corpus(corpus, folder)
    write_text(folder / "datasheet.md", mined_datasheet(corpus, made))
    for name, count in corpus.tally.items():
        print(f"{name}: {count:,}", file=sys.stderr)
    print(f"{folder / 'corpus.jsonl'}: {len(corpus.segments) // 2:,} sentences for each gender.")
