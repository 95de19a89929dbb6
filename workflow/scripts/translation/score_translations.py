from pathlib import Path

from evenspeak.cost.pricing import Tariff
from evenspeak.cost.tally import cost_table
from evenspeak.evaluation.resampling import Bootstrap
from evenspeak.io.tables import write_frame, write_table
from evenspeak.pipeline.job import run_job
from evenspeak.translation.evaluation.comparison import compare_systems


def main(
    translations: list[Path],
    winomt: Path | None,
    usage: list[Path],
    against: dict[str, str | None],
    bootstrap: Bootstrap,
    tariff: Tariff,
    scores: Path,
    cost: Path,
) -> None:
    write_table(scores, compare_systems(translations, against, bootstrap, winomt))
    write_frame(cost, cost_table(usage, tariff))


run_job(main)
