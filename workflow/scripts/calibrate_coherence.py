from dataclasses import asdict
from pathlib import Path
from typing import Any

import pyarrow as pa

from evenspeak.models.hardware import CPU, use_threads
from evenspeak.models.sentence_encoder import SentenceEncoder
from evenspeak.pipeline.job import run_job
from evenspeak.steering.choosing import calibrate_on
from evenspeak.storage.tables import write_table


def main(valid: Path, settings: dict[str, Any], calibration: Path) -> None:
    use_threads(1)
    encoder = SentenceEncoder(settings["model"], CPU, settings["trust_remote_code"])
    found = calibrate_on(encoder, valid, settings["calibration_examples"])
    write_table(calibration, pa.Table.from_pylist([asdict(found)]))


run_job(main)
