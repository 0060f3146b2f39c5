"""How figures look: sizes for print, and one colour and marker per method."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from math import ceil
from textwrap import fill
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from gcbench.report.comparison import Comparison, Method
from gcbench.text import printable

PAGE_WIDTH = 7.0  # inches: the text block of a two-column paper
PANELS_ACROSS = 4
TITLE_CHARACTERS = 85
RC: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "figure.titlesize": 9,
    "figure.titleweight": "bold",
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
    "text.parse_math": False,  # a dollar sign in a label is a dollar sign
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "gcbench",
}


@dataclass(frozen=True)
class Look:
    color: str
    marker: str


# Okabe and Ito's colours, then Paul Tol's. Markers tell methods apart in greyscale too.
BUILT_IN = {
    "qrl": Look("#0072B2", "o"),
    "qrl-published": Look("#56B4E9", "p"),
    "crl": Look("#E69F00", "s"),
    "iql": Look("#009E73", "^"),
    "td3-her": Look("#D55E00", "v"),
    "gcbc": Look("#CC79A7", "D"),
    "fpg": Look("#332288", "P"),
    "fpg-offline": Look("#882255", "X"),
    "random": Look("#AAAAAA", "d"),
    "expert": Look("#666666", "h"),
    "oracle": Look("#000000", "*"),
    # The f-PG suites' rows, which share no figure with those above.
    "fpg-fkl": Look("#332288", "P"),
    "fpg-rkl": Look("#0072B2", "<"),
    "fpg-js": Look("#56B4E9", ">"),
    "fpg-chi2": Look("#009E73", "8"),
    "policy-maxent": Look("#882255", "p"),
    "ppo-sparse": Look("#AAAAAA", "o"),
    "ppo-distance": Look("#666666", "s"),
    "ppo-fkl": Look("#CC79A7", "^"),
    "gail": Look("#E69F00", "v"),
    "airl": Look("#D55E00", "D"),
    "fairl": Look("#000000", "X"),
    "aim": Look("#F0E442", "H"),
}
SPARE_COLORS = ("#999933", "#AA4499", "#44AA99", "#CC6677", "#117733", "#DDCC77", "#663333")
SPARE_MARKERS = "<>8Hos"  # a count coprime with the colours', so that pairs repeat late

type Palette = dict[str, Look]


def make_palette(comparisons: Sequence[Comparison]) -> Palette:
    names = dict.fromkeys(method.name for comparison in comparisons for method in comparison.methods)
    spare = map(Look, cycle(SPARE_COLORS), cycle(SPARE_MARKERS))
    return BUILT_IN | {name: next(spare) for name in names if name not in BUILT_IN}


def label_of(method: Method) -> str:
    return printable(
        f"{method.name} ({method.regime})" if method.regime in ("online", "external") else method.name
    )


def rows_for(panels: int) -> int:
    return ceil(panels / PANELS_ACROSS)


def stacked(titles: Sequence[str], heights: Sequence[float]) -> tuple[Figure, list[SubFigure]]:
    """A page-wide figure of titled bands, one above the other. Heights are in inches."""
    figure = Figure(figsize=(PAGE_WIDTH, sum(heights)), layout="constrained")
    bands = list(figure.subfigures(len(titles), 1, height_ratios=heights, squeeze=False).flat)
    for band, title in zip(bands, titles, strict=True):
        band.suptitle(fill(printable(title), TITLE_CHARACTERS))
    return figure, bands


def panels(parent: Figure | SubFigure, titles: Sequence[str], *, share_y: bool = False) -> list[Axes]:
    """One titled panel each, in rows that are as even as can be."""
    rows = rows_for(len(titles))
    grid = list(parent.subplots(rows, ceil(len(titles) / rows), squeeze=False, sharey=share_y).flat)
    for axes, title in zip(grid, titles, strict=False):
        axes.set_title(printable(title))
    for axes in grid[len(titles) :]:
        axes.remove()
    return grid[: len(titles)]


def add_legend(band: SubFigure) -> None:
    """Name every labelled line of the band once, at its right."""
    # A line's gid holds its name, since Matplotlib hides a label that starts with an underscore.
    lines = {name: line for axes in band.axes for line in axes.lines if (name := line.get_gid())}
    legend = band.legend(lines.values(), [""] * len(lines), loc="outside right center")
    for text, name in zip(legend.get_texts(), lines, strict=True):
        text.set_text(name)


def notice(text: str) -> Figure:
    figure = Figure(figsize=(PAGE_WIDTH, 0.6))
    figure.text(0.5, 0.5, text, ha="center", va="center")
    return figure
