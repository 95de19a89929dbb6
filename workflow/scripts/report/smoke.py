from pathlib import Path

from evenspeak.pipeline.job import run_job
from evenspeak.reporting.documents._smoke import smoke_summary
from evenspeak.reporting.rows import read_rows


def main(results: list[Path], on_light: bool) -> None:
    """Print what the smoke test found. `results` is all that its study made."""
    files = {path.name: path for path in results}
    training, check = files["training.parquet"], files.get("data_check.txt")
    sizes = check.read_text(encoding="utf-8") if check else ""
    print(f"\n{smoke_summary(read_rows(training), sizes, training.parents[1], on_light)}\n")


run_job(main)
