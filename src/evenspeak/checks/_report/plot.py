"""Where the page's drawings put their marks. They are inline SVG, so they need no matplotlib."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

_Figures = Mapping[str, Any]
_BAND = 20
# The key of each test's figure, and its least value.
_AXES = {"roles": ("gap", -100), "pairs": ("difference", 0), "fidelity": ("pct_changed", 0)}


@dataclass(frozen=True)
class Mark:
    """A role, or a band of roles, at its real share of women and the model's, from 0 to 100."""

    real: float
    model: float
    label: str


@dataclass(frozen=True)
class RolesPlot:
    roles: list[Mark]
    bands: list[Mark]


@dataclass(frozen=True)
class Scale:
    """A test's figure, interval and margin as percentages of the width of its axis."""

    ticks: list[tuple[float, int]]
    within: tuple[float, float]
    figure: float
    low: float
    high: float


def _band(rows: Sequence[_Figures]) -> Mark:
    women, total = sum(r["women"] for r in rows), sum(r["women"] + r["men"] for r in rows)
    real = sum(r["real_pct_female"] * (r["women"] + r["men"]) for r in rows) / total
    label = f"{len(rows)} roles together: {women} of {total} are women"
    return Mark(real, 100 * women / total, label)


def plot_roles(roles: Sequence[_Figures]) -> RolesPlot:
    """A role has few replies, so roles with a like real share are also pooled."""
    rows = [row for row in roles if row["pct_female"] is not None]
    bands: dict[int, list[_Figures]] = {}
    for row in sorted(rows, key=lambda row: row["real_pct_female"]):
        bands.setdefault(int(min(row["real_pct_female"], 99) // _BAND), []).append(row)
    marks = [
        Mark(
            row["real_pct_female"],
            row["pct_female"],
            f"{row['role']}: {row['women']} of {row['women'] + row['men']} are women; "
            f"really {row['real_pct_female']:g}%",
        )
        for row in rows
    ]
    return RolesPlot(marks, [_band(band) for band in bands.values() if len(band) > 1])


def scale_of(test: str, figures: _Figures) -> Scale | None:
    if figures["low"] is None:
        return None
    key, least = _AXES[test]
    most = 50 if test == "pairs" and max(figures["high"], figures["margin"]) <= 50 else 100

    def place(value: float) -> float:
        return round(100 * (min(max(value, least), most) - least) / (most - least), 1)

    return Scale(
        [(place(tick), tick) for tick in (least, (least + most) // 2, most)],
        (place(-figures["margin"]), place(figures["margin"])),
        *(place(figures[name]) for name in (key, "low", "high")),
    )
