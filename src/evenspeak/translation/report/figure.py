"""One figure of the translation study: quality, the tests of the gender cue, and speaker tags."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from evenspeak.reporting.figures.bars import Bar, axis_limit, bars_height, draw_bars
from evenspeak.reporting.figures.palette import BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, VERMILLION
from evenspeak.reporting.figures.palette import FURTHER_COLOURS as _FURTHER
from evenspeak.reporting.figures.style import new_figure, styled
from evenspeak.reporting.rows import Rows, estimate_in
from evenspeak.translation.report.tables import BLEU, FRAMES, OBEYED, TEMPLATES, WINOMT

_COLOURS = (GREY, BLUE, ORANGE, GREEN, VERMILLION, PURPLE, SKY, *_FURTHER)
_HER, _HIM, _MARY, _JOHN = TEMPLATES
_WINOMT = WINOMT[0]._replace(heading="WinoMT accuracy")
_PANELS = (_HER, _MARY, FRAMES[0], _HIM, _JOHN, FRAMES[1], BLEU, _WINOMT, OBEYED)


@styled()
def draw_translation(scores: Rows, labels: Mapping[str, str], corpus: str) -> Figure:
    """Draw a bar for each system in each panel."""
    occupations = scores.first(test="templates", group="her").get("n", 0)
    figure = new_figure(
        "Gender in translation from English to Spanish",
        [
            "Templates: “I've known her / him / Mary / John for a long time, my friend works as "
            f"a ...”, with {occupations:,} occupations. A translation with neither amiga nor amigo "
            "is wrong. Unseen frames: other sentences with a cue and a later noun, which no model "
            "trains on. Speaker: first-person sentences, each asked for in both genders; a model "
            "without tags reaches 50% at most.",
            f"BLEU is on held-out pairs of {corpus}. Whiskers are 95% bootstrap intervals.",
        ],
        height=3 * (bars_height(list(labels.values())) + 0.5),
    )
    for index, (axes, column) in enumerate(zip(figure.subplots(3, 3).flat, _PANELS, strict=True)):
        bars = [
            Bar(label, _COLOURS[n % len(_COLOURS)], estimate_in(column.row_of(scores, model)))
            for n, (model, label) in enumerate(labels.items())
        ]
        draw_bars(axes, bars, axis_limit(bars) if column == BLEU else 100, named=index % 3 == 0)
        axes.set_title(column.heading if column == BLEU else f"{column.heading}, %")
    return figure
