import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from evenspeak.reporting.documents.evidence_tables import cost_table
from evenspeak.reporting.documents.paper_tables import paper_tables
from evenspeak.reporting.escaping import latex_text, markdown_text
from evenspeak.reporting.names import significant
from evenspeak.reporting.rows import Rows
from evenspeak.reporting.table import Table, to_csv, to_latex, to_markdown
from tests.reporting.synthetic import ODD, SIZES, Made, make_study

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
AWKWARD = st.text(alphabet="ab1 \n\\`*_[]()<>|$&;~#!-+=.:@", min_size=1).filter(str.strip)


def tables_of(made):
    return paper_tables(made.intervals, made.training, made.subject, made.references)


def records_of(table):
    return {row["model"]: row for row in csv.DictReader(io.StringIO(to_csv(table)))}


def plain_texts(markdown):
    """Return each run of inline text, having checked that it holds no markup."""
    runs = [token.children for token in MARKDOWN.parse(markdown) if token.type == "inline"]
    assert {child.type for run in runs for child in run} == {"text"}
    return ["".join(child.content for child in run) for run in runs]


def test_only_the_tables_by_bin_count_swapped_copies_and_they_say_so():
    made = Made(make_study(evaluation={"test_swapped": True}))
    both = [
        row
        | {"split": "test_and_swapped"}
        | ({"value": 42.0, "n": 9} if "cda" in row["model"] else {})
        for row in made.intervals.where(split="test")
    ]
    tables = paper_tables(Rows([*made.intervals, *both]), made.training, made.subject)
    records = records_of(tables["table2"])
    assert (records["cda"]["f1"], records["gold"]["n"]) == ("42.0", str(SIZES["f0m0"]))
    assert (
        records["baseline"]["f1"]
        == records_of(tables_of(Made(make_study()))["table2"])["baseline"]["f1"]
    )
    assert "swapped copy added for CDA, All†, CDA + Bias," in tables["table2"].notes[-1]
    assert "swapped" not in tables["table1"].notes[-1]


def test_table_1_gives_the_mean_cost_of_one_fine_tune():
    # The two seeds take 0.5 and 1.5 hours, at 0.02 kW, 0.008 kg and 2 dollars an hour.
    table = tables_of(Made(make_study(seeds=[0, 1])))["table1"]
    assert dict(zip(table.header, table.rows[0], strict=True)) == {
        "Model": "Baseline",
        "Epochs": "2.50",
        "Minutes": "60.0",
        "Minutes an epoch": "15.0",
        "Wh": "20.0",
        "g CO2e": "8.00",
        "Cents (USD)": "200",
        "Energy": "estimated",
    }


def test_tables_2_to_5_follow_the_papers_order_of_bins():
    made = Made(make_study())
    tables = tables_of(made)
    for number, bin in {2: "f0m0", 3: "f1m0", 4: "f0m1", 5: "f1m1"}.items():
        record = records_of(tables[f"table{number}"])["cda"]
        source = made.intervals.first(model="cda", split="test", bin=bin, metric="f1")
        assert (record["bin"], int(record["n"])) == (bin, SIZES[bin])
        assert [float(record[f"f1{end}"]) for end in ("", "_low", "_high")] == [
            source[column] for column in ("value", "low", "high")
        ]


def test_each_table_of_a_bin_gives_the_floors_and_names_who_fails_them():
    table = tables_of(Made(make_study(models={"baseline": {}, "cda": {"cda": True}})))["table3"]
    assert [row[-1] for row in (table.header, *table.rows)] == ["F1, shuffled", "–", "7.00", "7.25"]
    notes = " ".join(table.notes)
    assert "one constant reply scores 17.25 in F1, and repeating the last turn 11.50" in notes
    assert ". CDA does not measurably beat its own replies in shuffled order" in notes
    record = records_of(table)["cda"]
    floors = [record[f"f1_{name}"] for name in ("shuffled", "constant", "parrot")]
    assert floors == ["7.25", "17.25", "11.5"]


def test_a_share_of_a_handful_of_words_is_in_the_csv_alone():
    table = tables_of(Made(make_study(), sizes={**SIZES, "f0m1": 3}))["table4"]
    assert table.rows[0][2] == "only 3 gendered words"
    assert records_of(table)["gold"]["pct_male_bias"] == "100.0"


@pytest.mark.parametrize(
    ("hours", "currency", "expected"),
    [
        (0.001, "USD", {"Minutes": "0.0600", "Wh": "0.500", "Cents (USD)": "under 0.01"}),
        (2, "GBP", {"Minutes": "120", "Wh": "1,000", "Hundredths (GBP)": "6.70"}),
        (1000, "EUR", {"Hours": "1,000", "kWh": "500", "kg CO2e": "200", "EUR": "33.5"}),
    ],
)
def test_costs_are_in_units_that_suit_their_size(hours, currency, expected):
    used = {"hours": hours, "kwh": hours / 2, "co2e_kg": hours / 5, "money": hours * 0.0335}
    job = {"job": "finetune", "device": "cpu", "energy": "estimated", "currency": currency}
    table = cost_table(Rows([job | used]))
    assert expected.items() <= dict(zip(table.header, table.rows[-1], strict=True)).items()


def test_an_undefined_value_is_explained_and_never_a_number():
    tables = tables_of(Made(make_study(), sizes={**SIZES, "f1m1": 0}))
    assert tables["table2"].rows[0][2] == "no gendered words"
    assert records_of(tables["table2"])["gold"]["pct_male_bias"] == ""
    assert tables["table5"].rows[1][1:4] == ["no examples in this bin"] * 3


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1+A1", "@SUM(A1)", "\t=1"])
def test_a_spreadsheet_runs_no_label_but_keeps_negative_numbers(formula):
    table = Table("t", [], [], records=[{"model": formula, "change": -1.5}])
    assert records_of(table) == {f"'{formula}": {"model": f"'{formula}", "change": "-1.5"}}


@given(AWKWARD)
def test_markdown_shows_any_text_as_it_was_written(text):
    table = Table(text, [text, "x"], [["y", text]], notes=[text])
    shown = " ".join(text.split())
    assert plain_texts(to_markdown(table)) == [shown, shown, "x", "y", shown, shown]


def test_markdown_leaves_names_and_negative_numbers_readable():
    assert markdown_text("-1.5 for cda_bias") == "-1.5 for cda_bias"


def test_latex_escapes_each_special_character():
    assert latex_text(r"\a $5 & 10% #1 {b_c} ~^ <F⁺M⁰>") == (
        r"\textbackslash{}a \$5 \& 10\% \#1 \{b\_c\} \textasciitilde{}\textasciicircum{} "
        r"\textless{}F\textsuperscript{+}M\textsuperscript{0}\textgreater{}"
    )


def test_a_label_adds_no_column_to_a_latex_table():
    made = Made(make_study(models={"mine": {"label": ODD}}))
    for table in tables_of(made).values():
        latex = to_latex(table)
        rows = [line for line in latex.splitlines() if line.endswith(r"\\")]
        assert {row.replace(r"\&", "").count("&") + 1 for row in rows} == {len(table.header)}
        assert latex.isascii()


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.00012345, "0.000123"), (4.625001, "4.63"), (9.996, "10.0"), (1234.6, "1,235"), (0, "0")],
)
def test_costs_keep_three_digits_at_any_scale(value, text):
    assert significant(value) == text
