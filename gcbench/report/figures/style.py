"""How figures look: sizes for print, and titles only on request."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from math import ceil
from textwrap import fill
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from gcbench.report.comparison import Comparison, Method
from gcbench.report.figures.fonts import drawable, fonts_for
from gcbench.report.figures.palette import Palette
from gcbench.report.options import INCHES

NARROWEST_PANEL = 1.5  # inches
LETTER, LINE = 0.058, 0.13  # the inches that a letter and a line of 7-point text take, roughly
RC: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "figure.titlesize": 9,
    "figure.labelsize": 8,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "0.9",
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.3,
    "axes.linewidth": 0.6,
    "grid.linewidth": 0.5,
    "text.parse_math": False,  # a dollar sign in a label is a dollar sign
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "gcbench",
}


@dataclass(frozen=True)
class Style:
    palette: Palette
    width: float = INCHES["page"]
    titled: bool = False
    published: bool = False  # whether to draw the papers' figures too

    def across(self, panels: int, narrowest: float = NARROWEST_PANEL, margin: float = 0) -> int:
        """How many panels go in a row, for rows that are as even as can be."""
        most = max(1, int((self.width - margin) / narrowest))
        return ceil(panels / ceil(panels / most))

    def figure(self, height: float, title: str) -> Figure:
        """For panels of a fixed shape. `height` is without the title."""
        title = wrapped(title, self.width * 0.75)
        extra = 0.18 * len(title.splitlines()) * self.titled
        figure = Figure(figsize=(self.width, height + extra), layout="compressed")
        if self.titled:
            figure.suptitle(title)
        return figure


def printing(comparisons: Sequence[Comparison]) -> AbstractContextManager[None]:
    """The settings to draw and save under, whatever the user's own are."""
    runs = (run for comparison in comparisons for run in comparison.runs)
    labels = {
        text for r in runs for text in (r.label, r.task_label, r.suite, r.protocol, *r.renames.values())
    }
    return matplotlib.style.context(["default", RC, {"font.family": fonts_for(labels)}])


def wrapped(text: str, inches: float) -> str:
    return fill(drawable(text), max(6, round(inches / LETTER)), break_on_hyphens=False)


def label_of(method: Method) -> str:
    """Marked as external, or as online where the rows beside it had only a dataset."""
    is_alone_online = method.regime == "online" and any(each.data.source != "none" for each in method.records)
    return (
        f"{method.label} ({method.regime})"
        if is_alone_online or method.regime == "external"
        else method.label
    )


def grid_of(parent: Figure | SubFigure, count: int, across: int, *, share_y: bool = False) -> list[Axes]:
    grid = list(parent.subplots(ceil(count / across), across, squeeze=False, sharey=share_y).flat)
    for axes in grid[count:]:
        axes.remove()
    return grid[:count]


def notice(text: str) -> Figure:
    figure = Figure(figsize=(INCHES["page"], 0.6))
    figure.text(0.5, 0.5, text, ha="center", va="center")
    return figure
