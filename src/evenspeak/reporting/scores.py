"""Look up the metrics, with their intervals and the reason where one is undefined."""

from evenspeak.reporting._floors import Floors
from evenspeak.reporting.names import NO_EXAMPLES, too_few_words, why_undefined, with_interval
from evenspeak.reporting.rows import Interval, Row, Rows, estimate_in


def why_not_shown(row: Row) -> str:
    """Say why a row of `intervals.parquet` rests on too few words to show, or say nothing."""
    scarce = row.get("metric") == "pct_male_bias" and row["value"] is not None
    return too_few_words(row.get("whole")) if scarce else ""


class Scores:
    """One split and one lexicon of `intervals.parquet`, with the floors in `references`."""

    def __init__(
        self, intervals: Rows, split: str, lexicon: str, references: Rows | None = None
    ) -> None:
        self.floors = Floors(references)
        rows = intervals.where(split=split, lexicon=lexicon)
        # The first rows are the ground truth's. Swapped copies add to the counts of some models.
        self._sizes = {row["bin"]: row["n"] for row in reversed(list(rows.where(metric="f1")))}
        self._rows = {(row["model"], row["bin"], row["metric"]): row for row in rows}

    def examples(self, bin: str) -> int:
        """Return how many labels fall in a bin. All models share them."""
        return int(self._sizes.get(bin) or 0)

    def estimate(self, model: str, bin: str, metric: str) -> Interval:
        return estimate_in(self._rows.get((model, bin, metric), {}))

    def shown(self, model: str, bin: str, metric: str) -> tuple[Interval, str]:
        """Return the estimate to show people, and what to write in its place if it is empty."""
        if reason := why_not_shown(self._rows.get((model, bin, metric), {})):
            return Interval(), reason
        return self.estimate(model, bin, metric), self.why_missing(bin, metric)

    def why_missing(self, bin: str, metric: str) -> str:
        return why_undefined(metric) if self.examples(bin) else NO_EXAMPLES

    def text(self, model: str, bin: str, metric: str, digits: int = 1) -> str:
        estimate, missing = self.shown(model, bin, metric)
        return missing if estimate.value is None else with_interval(estimate, digits)
