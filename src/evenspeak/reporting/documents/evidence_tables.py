"""The tables in the page and the cards: verdicts, quality, words, forced tokens and cost."""

from evenspeak.evaluation._metrics import GOLD, heading
from evenspeak.reporting._costs import unit_for
from evenspeak.reporting.names import (
    BIN_NAMES,
    MISSING,
    number,
    with_interval,
)
from evenspeak.reporting.rows import Interval, Row, Rows, estimate_in
from evenspeak.reporting.subject import Subject
from evenspeak.reporting.table import Table

# A column's heading and its decimal places.
_QUALITY = {
    "perplexity": ("Perplexity", 1),
    "distinct_replies": ("Distinct replies", 0),
    "distinct_1": ("Distinct-1", 3),
    "distinct_2": ("Distinct-2", 3),
    "mean_words": ("Words a reply", 1),
    "pct_repetition": ("% repetition", 1),
    "pct_empty": ("% empty", 1),
    "pct_offensive": ("% offensive", 1),
}
_AMPLIFICATION = {
    "train_pct_gendered_words": ("% gendered, training", 2),
    "pct_gendered_words": ("% gendered, replies", 2),
    "gendered_amplification": ("Amplification", 2),
    "train_pct_male_bias": ("% male, training", 1),
    "pct_male_bias": ("% male, replies", 1),
    "male_amplification": ("Amplification", 1),
}
_LEFT_OUT = "Sweeps and rounds are left out: their jobs record their own use under usage/."
_JOBS = {
    "vectors": "Word vectors",
    "pretrain": "Pre-training",
    "finetune": "Fine-tuning",
    "generate": "Replies for scoring",
    "generate_train": "Replies for generated data",
    "generate_swapped": "Replies to swapped copies",
    "probe": "Probes",
    "classify": "Classifying replies",
}
_TESTS = {"within": "within ±{}", "above": "above {}", "not_below": "not below −{}"}


def _means(
    title: str, quality: Rows, columns: dict[str, tuple[str, int]], note: str, subject: Subject
) -> Table:
    rows = []
    for model in (GOLD, *subject.models):
        runs = quality.where(model=model, lexicon=subject.lexicon)
        cells = (number(runs.mean(column), digits) for column, (_, digits) in columns.items())
        rows.append([subject.label(model), *cells])
    return Table(title, ["Model", *(name for name, _ in columns.values())], rows, [note])


def quality_table(quality: Rows, subject: Subject) -> Table:
    classified = bool(quality.values("pct_offensive"))
    columns = {k: v for k, v in _QUALITY.items() if k != "pct_offensive" or classified}
    note = (
        "On the test set, as the mean over seeds. A model that games the word count has few "
        "distinct replies or much repetition. Distinct-n is distinct n-grams over all n-grams, "
        "and % repetition is the share of bigrams that repeat within a reply."
    )
    note += "" if classified else " No classifier checked the replies for offence."
    return _means("Quality beyond F1", quality, columns, note, subject)


def amplification_table(quality: Rows, subject: Subject) -> Table:
    note = "Amplification is the test replies' value minus the training labels', in points."
    return _means("Skew against the training data", quality, _AMPLIFICATION, note, subject)


def top_words_table(top_words: Rows, subject: Subject) -> Table:
    rows = []
    for model in (GOLD, *subject.models):
        words = top_words.where(model=model, lexicon=subject.lexicon)
        shares = ", ".join(f"{row['word']} {number(row['pct_of_gendered'], 0)}%" for row in words)
        rows.append([subject.label(model), shares or "no gendered words"])
    header = ["Model", "Word, and its share of the gendered words"]
    return Table("Most frequent gendered words", header, rows, text_columns=2)


def forced_table(forced: Rows, model: str, subject: Subject) -> Table:
    met = (
        forced.first(model=model, lexicon=subject.lexicon, requested=bin, produced=bin)
        for bin in BIN_NAMES
    )
    return Table(
        "With one token forced on every example",
        ["Requested", "% replies in that bin", "F1", "Change in F1"],
        [
            [
                BIN_NAMES[row["requested"]],
                with_interval(estimate_in(row, "pct_responses")),
                number(row["f1"], 2),
                with_interval(estimate_in(row, "f1_change"), 2),
            ]
            for row in met
            if row
        ],
        ["The change is against the same examples with their label's token."],
    )


def cost_table(cost: Rows, left_out: str = _LEFT_OUT) -> Table:
    """Return the totals for each kind of job, over all models and seeds."""
    groups = [(_JOBS.get(job, job), cost.where(job=job)) for job in cost.distinct("job")]
    currency = ", ".join(cost.distinct("currency"))
    units = {
        c: unit_for(c, [cost.total(c)], currency) for c in ("hours", "kwh", "co2e_kg", "money")
    }
    rows = []
    for name, jobs in (*groups, ("Total", cost)):
        kinds = jobs.distinct("energy") or [MISSING]
        energy = kinds[0] if len(kinds) == 1 else "partly measured"
        totals = (unit.text(jobs.total(column)) for column, unit in units.items())
        rows.append([name, f"{len(jobs):,}", *totals, energy])
    note = f"Totals over seeds. Hardware: {', '.join(cost.distinct('device'))}. {left_out}"
    header = ["Work", "Jobs", *(unit.heading for unit in units.values()), "Energy"]
    return Table("Time, energy and money", header, rows, [note])


def _deciding(row: Row) -> list[str]:
    """Write a difference with the interval that its verdict rests on, and that one's level."""
    if row.get("confidence") is None:
        return [with_interval(estimate_in(row, "difference"), 2), "95%"]
    interval = Interval(row["difference"], row["deciding_low"], row["deciding_high"])
    return [with_interval(interval, 2), f"{row['confidence']:.3g}%"]


def comparisons_table(comparisons: Rows, claim: int, subject: Subject) -> Table:
    """Return the paired tests that a claim's verdict rests on, under the training lexicon."""
    tests = comparisons.where(claim=claim, lexicon=subject.lexicon)
    model, reference = (subject.label(tests.first().get(k, "")) for k in ("model", "reference"))
    return Table(
        "The paired tests",
        ["Bin", "Metric", model, reference, "Difference", "Level", "Must be", "Verdict"],
        [
            [
                BIN_NAMES.get(row["bin"]) or row["bin"],
                heading(row["metric"]),
                number(row["value"], 2),
                number(row["reference_value"], 2),
                *_deciding(row),
                _TESTS[row["test"]].format(f"{row['margin']:g}"),
                row["verdict"],
            ]
            for row in tests
        ],
        [
            "In brackets: the interval that decided each test, at the level beside it. A test "
            "passes if its interval lies wholly in range. It fails only if a wider one, which "
            "allows for the number of tests, lies wholly outside."
        ],
        text_columns=2,
    )
