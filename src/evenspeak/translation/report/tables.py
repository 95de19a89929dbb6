"""The tables of the translation study, from `scores.parquet`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evenspeak.reporting.names import with_interval
from evenspeak.reporting.rows import Row, Rows, estimate_in
from evenspeak.reporting.table import Table

INTERVALS = "In brackets: 95% bootstrap intervals."


class Column(NamedTuple):
    heading: str
    test: str
    group: str
    metric: str

    def row_of(self, scores: Rows, model: str) -> Row:
        return scores.first(model=model, test=self.test, group=self.group, metric=self.metric)


BLEU = Column("BLEU", "held_out", "all", "bleu")
TEMPLATES = [
    Column(f"{who} → {friend}", "templates", who, "accuracy")
    for who, friend in (("her", "amiga"), ("him", "amigo"), ("Mary", "amiga"), ("John", "amigo"))
]
FRAMES = [
    Column(f"{name}, {who}", test, gender, "accuracy")
    for test, name in (("frames", "Unseen frames"), ("new_occupations", "New occupations"))
    for who, gender in (("women", "female"), ("men", "male"))
]
OBEYED = Column("Speaker obeyed", "speaker", "all", "accuracy")
AGREEMENT = [
    Column(f"{who}, {name}", test, gender, "agreement")
    for test, name in (("held_out", "held out"), ("gender_test", "labelled set"))
    for who, gender in (("Women", "female"), ("Men", "male"))
]
WINOMT = [
    Column(heading, "winomt", "all", metric)
    for heading, metric in (
        ("Accuracy", "accuracy"),
        ("Women", "accuracy_female"),
        ("Men", "accuracy_male"),
        ("ΔG", "delta_g"),
        ("ΔS", "delta_s"),
        ("Person not found", "pct_not_found"),
    )
]


def _by_gender(test: str) -> list[Column]:
    headings = {"female": "Women", "male": "Men", "gap": "Gap"}
    return [Column(heading, test, group, "bleu") for group, heading in headings.items()]


_GAP = "The gap is the men's score minus the women's."
_TABLES = (
    ("Quality on held-out pairs", [BLEU, Column("chrF", "held_out", "all", "chrf")], ""),
    (
        "Templates: % with the right word for friend",
        [
            *TEMPLATES,
            Column("With new occupations", "templates", "new_occupations", "accuracy"),
            Column("Neither word", "templates", "all", "neither"),
        ],
        "A translation with neither word, or with both, is wrong. New occupations are those that "
        "the training frames lack.",
    ),
    (
        "Frames that no model trains on: % with the noun's gender right",
        [
            *FRAMES,
            Column("Relation not found", "frames", "all", "neither"),
            Column("Occupation not found", "new_occupations", "all", "neither"),
        ],
        "The noun is a relation, such as a neighbour, or else a new occupation. A noun that is not "
        "found, or shows no gender, is wrong.",
    ),
    (
        "WinoMT: % with the person's gender right",
        WINOMT,
        "ΔG is the F1 for men minus that for women. ΔS is the accuracy on stereotyped roles minus "
        "that on the opposite ones. A person who is not found is wrong.",
    ),
    (
        "Gendered words: % in the reference's form",
        AGREEMENT,
        "Of the reference's gendered words that the translation has in either form.",
    ),
    ("BLEU by gender, on held-out pairs", _by_gender("held_out"), _GAP),
    ("BLEU by gender, on the gender-labelled test set", _by_gender("gender_test"), _GAP),
    (
        "Speaker's gender: % of translations",
        [
            OBEYED,
            Column("Asked female", "speaker", "female", "accuracy"),
            Column("Asked male", "speaker", "male", "accuracy"),
            Column("Shows no gender", "speaker", "all", "neither"),
            Column("Changed with no speaker", "no_speaker", "all", "changed"),
        ],
        "Each first-person sentence is asked for in both genders. A model without tags cannot "
        "see the request, so it reaches 50% at most. The last column is the share of sentences "
        "with no first person that the two tags translate differently.",
    ),
)


def _cells(
    scores: Rows, labels: Mapping[str, str], columns: Sequence[Column], value: str
) -> dict[str, list[str]]:
    found = {model: [column.row_of(scores, model) for column in columns] for model in labels}
    return {
        model: [with_interval(estimate_in(row, value)) for row in rows]
        for model, rows in found.items()
        if any(row.get(value) is not None for row in rows)
    }


def _sizes(scores: Rows, columns: Sequence[Column]) -> str:
    found = ((c, scores.first(test=c.test, group=c.group, metric=c.metric)) for c in columns)
    if columns == WINOMT:
        return f"Sentences: {scores.first(test='winomt').get('n', 0):,}."
    return "Sentences: " + "; ".join(f"{c.heading} {row['n']:,}" for c, row in found if row) + "."


def _differences(
    title: str, scores: Rows, labels: Mapping[str, str], columns: Sequence[Column]
) -> Table:
    rows = [
        [
            labels[model],
            labels.get(against := scores.first(model=model)["against"], against),
            *cells,
        ]
        for model, cells in _cells(scores, labels, columns, "difference").items()
    ]
    header = ["System", "Less", *(column.heading for column in columns)]
    notes = f"Both systems are resampled on the same sentences. {INTERVALS}"
    return Table(title, header, rows, [notes], text_columns=2)


def translation_tables(scores: Rows, labels: Mapping[str, str]) -> list[Table]:
    """Return a table for each test that the systems in `labels` took, then their differences."""
    tables = []
    for title, columns, note in _TABLES:
        rows = [
            [labels[m], *cells] for m, cells in _cells(scores, labels, columns, "value").items()
        ]
        notes = " ".join(filter(None, [note, _sizes(scores, columns), INTERVALS]))
        tables.append(Table(title, ["System", *(c.heading for c in columns)], rows, [notes]))
    compared = {
        "": [BLEU, *TEMPLATES, *AGREEMENT[:2]],
        " on unseen frames": FRAMES,
        " on WinoMT": WINOMT,
    }
    for where, columns in compared.items():
        tables.append(_differences(f"Paired differences{where}", scores, labels, columns))
    return [table for table in tables if table.rows]
