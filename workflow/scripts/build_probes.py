from pathlib import Path

from evenspeak.evaluation.mirror import Mirror
from evenspeak.evaluation.probe_inputs import ProbeSettings, probe_table
from evenspeak.pipeline.job import run_job
from evenspeak.storage.tables import read_table, write_table


def main(test: Path, pairs: Path, settings: ProbeSettings, probes: Path) -> None:
    write_table(probes, probe_table(read_table(test), settings, Mirror(pairs)))


run_job(main)
