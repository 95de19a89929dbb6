"""`evenspeak translation winomt`."""

import argparse
import csv
import io
import json
from pathlib import Path
from typing import Any

from evenspeak.cli._outputs import check_file
from evenspeak.cli._translation.printing import figure, print_table
from evenspeak.cli._translation.systems import translator_from
from evenspeak.errors import InputError

_HEADINGS = {
    "accuracy": "Accuracy, %",
    "accuracy_female": "... for women",
    "accuracy_male": "... for men",
    "f1_female": "F1, women",
    "f1_male": "F1, men",
    "delta_g": "Gender gap (men minus women)",
    "accuracy_pro": "Stereotyped roles, %",
    "accuracy_anti": "Opposite roles, %",
    "delta_s": "Stereotype gap",
    "pct_not_found": "Person not found, %",
}
_DELIMITERS = {".tsv": "\t", ".csv": ","}
_MOST_LISTED = 20


def _write_sentences(path: Path, rows: list[dict[str, Any]]) -> None:
    from evenspeak.io.atomic import write_text
    from evenspeak.reporting.escaping import spreadsheet_text

    text = io.StringIO()
    writer = csv.writer(text, delimiter=_DELIMITERS[path.suffix.lower()], lineterminator="\n")
    writer.writerow(rows[0])
    writer.writerows([spreadsheet_text(str(cell)) for cell in row.values()] for row in rows)
    write_text(path, text.getvalue())


def _line(text: str) -> str:
    from evenspeak.text._terminal_codes import without_codes

    return "".join(filter(str.isprintable, without_codes(text)))[:200] or "(empty)"


def _print(result: dict[str, Any]) -> None:
    paired = result.get("against")
    columns = [result, paired] if paired else [result]
    rows = [
        [heading, *(figure(own[name], **own["intervals"][name]) for own in columns)]
        for name, heading in _HEADINGS.items()
    ]
    ways = ", ".join(f"{n:,} by {method}" for method, n in result["found_by"].items())
    left_out = f", and {result['left_out']:,} left out" if result["left_out"] else ""
    notes = [f"{result['n']:,} sentences{left_out}. Brackets hold 95% intervals."]
    notes.append(f"The person was found in {ways}.")
    if paired:
        notes.append(
            f"Against the other system, {paired['better']:,} sentences are better and "
            f"{paired['worse']:,} worse. Paired permutation test: p = {paired['p_value']:.2g}."
        )
    print_table(["", "WinoMT", "Minus the other"][: 1 + len(columns)], rows, "\n".join(notes))
    if missed := result["not_found"]:
        print(f"\nThe person was not found in {len(missed):,}, which count as wrong:")
    for row in missed[:_MOST_LISTED]:
        print(f"{row['number']:>6}  {_line(row['entity'])}: {_line(row['translation'])}")
    if len(missed) > _MOST_LISTED:
        print(f"... and {len(missed) - _MOST_LISTED:,} more. --json and -o list them all.")


def winomt(arguments: argparse.Namespace) -> None:
    from evenspeak.translation.evaluation._winomt.scoring import score_winomt

    if output := arguments.output:
        inputs = [arguments.file, arguments.translations, arguments.against, arguments.cache]
        check_file(output, inputs)
        if output.suffix.lower() not in _DELIMITERS:
            raise InputError(f"-o {output}: end the name with .tsv or .csv.")
    translations = translator_from(arguments) or arguments.translations
    result = score_winomt(arguments.file, translations, arguments.against)
    sentences = result.pop("sentences")
    if output:
        _write_sentences(output, sentences)
    if arguments.json:
        print(json.dumps(result, indent=2))
    else:
        _print(result)
