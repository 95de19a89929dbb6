"""Every metric in every bin, side by side: under each lexicon, or beside the published figures."""

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from evenspeak.evaluation._metrics import GOLD, METRIC_TABLE, PAPER_METRICS
from evenspeak.reporting._floors import SHARED_FLOORS, Floors
from evenspeak.reporting.figures._floor_marks import FLOOR_LOOKS, floor_legend
from evenspeak.reporting.figures.style import INK, MUTED, NARROW, WIDTH, new_figure, styled, wrapped
from evenspeak.reporting.names import (
    BIN_MEANINGS,
    BIN_NAMES,
    FEWEST_WORDS,
    GOLD_LABEL,
    METRIC_NAMES,
    NO_EXAMPLES,
)
from evenspeak.reporting.rows import Interval, Row, Rows, estimate_in
from evenspeak.reporting.scores import why_not_shown
from evenspeak.reporting.subject import Subject

_SOURCES = {"dinan2020": "Dinan et al. 2020", "reproduction": "Reproduction 2021"}
_GROUP_WIDTH = 0.84
_DASHES = (2.5, 1.2)


def _offsets(bars: int) -> list[float]:
    """Return each bar's distance from the centre of its group, as seaborn dodges them."""
    return [((bar + 0.5) / bars - 0.5) * _GROUP_WIDTH for bar in range(bars)]


def _blanked(row: Row) -> Row:
    return {**row, "value": None, "low": None, "high": None}


def _draw_floors(axes: Axes, x: int, floors: Floors, bin: str, models: Sequence[str]) -> None:
    for name in SHARED_FLOORS:
        if (f1 := floors.f1(name, bin)) is not None:
            axes.plot((x - 0.45, x + 0.45), (f1, f1), zorder=4, **FLOOR_LOOKS[name])
    for offset, model in zip(_offsets(len(models)), models, strict=True):
        if (f1 := floors.f1("shuffled", bin, model)) is not None:
            look: dict[str, Any] = {**FLOOR_LOOKS["shuffled"], "ms": 2.6}
            axes.plot(x + offset, f1, zorder=5, **look)


def _draw_panel(
    axes: Axes, groups: Mapping[int, Rows], models: Sequence[str], colours: Mapping[str, str]
) -> None:
    """Draw a group of bars at each x in `groups`. A cross stands for a missing value."""
    cells = [(x, m, estimate_in(rows.first(model=m))) for x, rows in groups.items() for m in models]
    values = np.array([estimate for *_, estimate in cells], dtype=float)
    sns.barplot(
        x=[x for x, *_ in cells], y=values[:, 0], hue=[model for _, model, _ in cells],
        order=range(max(groups) + 1), palette=dict(colours), width=_GROUP_WIDTH, gap=0.1,
        dodge=True, saturation=1, errorbar=None, legend=False, in_layout=False, ax=axes,
    )  # fmt: skip
    centres = np.add.outer(list(groups), _offsets(len(models))).ravel()
    axes.vlines(centres, values[:, 1], values[:, 2], color=INK, lw=0.5)
    for x, (_, model, estimate) in zip(centres, cells, strict=True):
        if estimate.value is None:
            floor = axes.get_xaxis_transform()
            axes.plot(x, 0.05, "x", color=colours[model], ms=2.5, mew=0.7, transform=floor)
    for x, rows in groups.items():
        if (truth := rows.first(model=GOLD).get("value")) is not None:
            axes.plot(
                (x - 0.45, x + 0.45), (truth, truth), color=colours[GOLD], lw=1, dashes=_DASHES,
                clip_on=False, zorder=4,
            )  # fmt: skip


def _sharing_a_scale(metric: str, bin: str) -> list[str]:
    if not METRIC_TABLE[metric].by_label:
        return [bin]
    if metric == "pct_gendered_words":
        return [other for other in BIN_NAMES if (other == "f0m0") == (bin == "f0m0")]
    return list(BIN_NAMES)


def _top(metric: str, estimates: Sequence[Interval]) -> float:
    highest = max((end for estimate in estimates for end in estimate if end), default=1)
    return 100 if metric == "pct_male_bias" else min(100, 1.06 * highest)


def _draw_grid(
    title: str,
    metrics: Sequence[str],
    groups: Sequence[tuple[str, Rows]],
    notes: Sequence[str],
    subject: Subject,
    colours: Mapping[str, str],
    floors: Floors,
    narrow: bool,
) -> Figure:
    """Draw a panel for each metric and bin. The floors go on the training lexicon's group."""
    legend: list[tuple[Artist, str]] = [
        (Line2D([], [], color=colours[GOLD], lw=1, dashes=_DASHES), GOLD_LABEL),
        *((Patch(color=colours[model]), subject.label(model)) for model in subject.models),
        *floor_legend(floors),
    ]
    panel_width = len(groups) * max(0.45, 0.068 * len(subject.models))
    width = NARROW if narrow else max(WIDTH, 1.2 + 4 * panel_width)
    columns = (2 if panel_width < 1.1 else 1) if narrow else 4
    rows_of_panels = len(metrics) * 4 // columns
    names = [wrapped(name, 22) for name, _ in groups]
    slanted = max(map(len, names)) * len(groups) > 10.4 * width / columns
    height = 1.4 * rows_of_panels + 0.5 * slanted * (rows_of_panels if narrow else 1)
    figure = new_figure(title, notes, height, width, legend)
    grid = figure.subplots(rows_of_panels, columns).reshape(len(metrics), 4)
    trained = [x for x, (_, rows) in enumerate(groups) if rows.where(lexicon=subject.lexicon)]
    for row, metric in enumerate(metrics):
        by_label = METRIC_TABLE[metric].by_label
        # The labels' own F1 is 100, and is not drawn.
        by_group = [
            Rows(r for r in rows.where(metric=metric) if (metric, r["model"]) != ("f1", GOLD))
            for _, rows in groups
        ]
        for column, bin in enumerate(BIN_NAMES):
            axes = grid[row, column]
            in_bin = {place: rows.where(bin=bin) for place, rows in enumerate(by_group)}
            empty = [x for x, rows in in_bin.items() if by_label and rows.first().get("n") == 0]
            for place in empty:
                axes.text(
                    place, 0.5, wrapped(NO_EXAMPLES, 11), ha="center", va="center", size=7,
                    color=MUTED, rotation=90, transform=axes.get_xaxis_transform(),
                )  # fmt: skip
            if filled := {x: rows for x, rows in in_bin.items() if x not in empty}:
                _draw_panel(axes, filled, subject.models, colours)
            scale = _sharing_a_scale(metric, bin)
            top = _top(metric, [estimate_in(r) for rs in by_group for r in rs if r["bin"] in scale])
            if metric == "f1":
                for place in filled.keys() & trained:
                    _draw_floors(axes, place, floors, bin, subject.models)
                top = max(top, 1.06 * floors.highest(BIN_NAMES))
            axes.set(xlim=(-0.55, len(groups) - 0.45), ylim=(0, top), xticks=[])
            axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
            axes.grid(axis="y")
            if column % columns == 0:
                axes.set_ylabel(METRIC_NAMES[metric])
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    for column, bin in enumerate(BIN_NAMES):
        meaning, name = BIN_MEANINGS[bin], f"(bin\N{NO-BREAK SPACE}{BIN_NAMES[bin]})"
        heading = wrapped(f"{meaning} {name}", 18) if narrow else f"{meaning}\n{name}"
        for axes in grid[:, column] if narrow else grid[:1, column]:
            axes.set_title(heading, loc="center", size=7.5 if narrow else 8)
        for axes in grid[:, column] if narrow else grid[-1:, column]:
            axes.set_xticks(range(len(groups)), names, color=INK, **slant)
    return figure


def _reading_note(subject: Subject) -> str:
    return (
        "% responses is the share of all replies in each bin, on a scale for each panel. The other "
        f"metrics group examples by the human reply's bin. Whiskers: {subject.interval_note()}"
    )


@styled()
def draw_lexicons(
    intervals: Rows,
    subject: Subject,
    colours: Mapping[str, str],
    references: Rows | None = None,
    narrow: bool = False,
) -> Figure:
    """Draw `intervals.parquet` with a group of bars for each lexicon."""
    floors = Floors(references)
    rows = Rows(
        _blanked(r) if why_not_shown(r) else r for r in intervals.where(split=subject.split)
    )
    groups = [(lexicon, rows.where(lexicon=lexicon)) for lexicon in rows.distinct("lexicon")]
    compared = "Each group recounts the same replies and labels with another lexicon."
    if len(groups) == 1:
        compared = "This study has one lexicon. To compare others, add them to scoring_lexicons."
    notes = [
        f"{compared} Training used {subject.lexicon}. ×: fewer than {FEWEST_WORDS} gendered words.",
        floors.warning(subject),
        _reading_note(subject),
        subject.provenance(),
    ]
    title = "How much the word list decides"
    return _draw_grid(title, [*METRIC_TABLE], groups, notes, subject, colours, floors, narrow)


@styled()
def draw_published(
    published: Rows,
    subject: Subject,
    colours: Mapping[str, str],
    intervals: Rows | None = None,
    references: Rows | None = None,
    narrow: bool = False,
) -> Figure:
    """Draw `published.parquet` with a group for each paper, and for ours under each lexicon.

    `intervals` says which of our values rest on too few words to draw.
    """
    subject = subject._as_in_the_paper()
    floors, cell = Floors(references), itemgetter("model", "lexicon", "bin", "metric")
    scarce = {cell(r) for r in intervals or () if r["split"] == subject.split and why_not_shown(r)}
    rows = Rows(r for r in published.where(requested=None) if r["model"] in (GOLD, *subject.models))
    ours = Rows(_blanked(r) if cell(r) in scarce else r for r in rows.where(source="ours"))
    groups = [(name, rows.where(source=source)) for source, name in _SOURCES.items()]
    groups += [(f"Ours, {name}", ours.where(lexicon=name)) for name in ours.distinct("lexicon")]
    notes = [
        "Each paper has its own split of LIGHT and word list, and no intervals. "
        f"×: not published, or fewer than {FEWEST_WORDS} gendered words.",
        floors.warning(subject),
        _reading_note(subject),
        subject.provenance(),
    ]
    title = "Our results beside the published ones"
    return _draw_grid(title, PAPER_METRICS, groups, notes, subject, colours, floors, narrow)
