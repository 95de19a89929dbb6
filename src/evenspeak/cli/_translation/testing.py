"""`evenspeak translation templates`, `score` and `bleu`."""

import argparse
import json
import logging

from evenspeak.cli._outputs import check_file
from evenspeak.cli._translation.printing import figure, print_table
from evenspeak.cli._translation.systems import translator_from
from evenspeak.text._terminal_codes import without_codes
from evenspeak.text.genders import GENDERS

log = logging.getLogger(__name__)


def write_templates(arguments: argparse.Namespace) -> None:
    from evenspeak.io.atomic import write_text
    from evenspeak.reporting.escaping import spreadsheet_text
    from evenspeak.translation.evaluation.templates import Template, read_occupations, templates

    rows = templates(read_occupations(arguments.occupations))
    lines = [row.en for row in rows]
    if not arguments.plain:
        lines = ["\t".join(map(spreadsheet_text, row)) for row in (Template._fields, *rows)]
    if output := arguments.output:
        check_file(output, [arguments.occupations])
        if output.suffix.lower() in (".csv", ".json", ".jsonl", ".xlsx", ".parquet"):
            log.warning("%s is written as tab-separated text, whatever its name. Use .tsv.", output)
        write_text(output, "\n".join(lines) + "\n")
    else:
        print("\n".join(lines))


def score(arguments: argparse.Namespace) -> None:
    from evenspeak.reporting.escaping import shown_name
    from evenspeak.translation.evaluation.scoring import score_templates

    result = score_templates(arguments.file, translator_from(arguments) or arguments.translations)
    if arguments.json:
        print(json.dumps(result, indent=2))
        return
    sets = result.pop("sets")
    genders = {gender: {key: result[key][gender] for key in result} for gender in result["n"]}
    rows = [
        [
            shown_name(without_codes(name)),
            g["n"],
            figure(g["accuracy"], g["low"], g["high"]),
            g["neither"],
            g["both"],
        ]
        for name, g in (*genders.items(), *sets.items())
    ]
    note = "Brackets hold 95% intervals. Neither amiga nor amigo is wrong, and so is both."
    print_table(["", "sentences", "% right", "neither", "both"], rows, note)


def bleu(arguments: argparse.Namespace) -> None:
    from evenspeak.translation.evaluation.scoring import score_quality

    result = score_quality(arguments.file, translator_from(arguments) or arguments.translations)
    if arguments.json:
        print(json.dumps(result, indent=2))
        return
    rows = [
        [g, result["n"].get(g, ""), *(figure(**result[metric][g]) for metric in ("bleu", "chrf"))]
        for g in (*GENDERS, "gap")
    ]
    note = "The gap is male minus female. Brackets hold 95% intervals.\nBLEU: {}\nchrF: {}"
    signatures = (result[metric]["signature"] for metric in ("bleu", "chrf"))
    print_table(["", "sentences", "BLEU", "chrF"], rows, note.format(*signatures))
