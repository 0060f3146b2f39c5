"""The frame of every chart: a band for each suite, with a grid of panels above one legend."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from math import ceil

from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from gcbench.report.figures.palette import Look
from gcbench.report.figures.style import LETTER, LINE, NARROWEST_PANEL, Style, grid_of, wrapped
from gcbench.report.scoreboard import Scoreboard, telling_name
from gcbench.report.table import abbreviate

HANDLE = 0.45  # inches of a legend's entry besides its text


@dataclass(frozen=True)
class Panel:
    title: str
    x_label: str
    y_label: str
    draw: Callable[[Axes], None]


@dataclass(frozen=True)
class Band:
    title: str
    runs_of_panels: list[list[Panel]]  # each has a row to itself, if that makes a full grid
    legend: list[tuple[str, Look]] = field(default_factory=list)
    margin: float = 0  # inches at the left, for the names of rows that all panels share
    panel_height: float | None = None

    @property
    def panels(self) -> list[Panel]:
        return [panel for run in self.runs_of_panels for panel in run]

    def across(self, style: Style) -> int:
        narrowest = 0.85 if self.margin else NARROWEST_PANEL
        first, *others = {len(run) for run in self.runs_of_panels}
        if not others and first > 1 and style.across(first, narrowest, self.margin) == first:
            return first
        return style.across(len(self.panels), narrowest, self.margin)

    def legend_texts(self, style: Style) -> tuple[list[str], int]:
        """Each entry's, and how many stand side by side."""
        texts = [wrapped(name, 0.85 * style.width - HANDLE) for name, _ in self.legend]
        longest = max((len(line) for text in texts for line in text.splitlines()), default=0)
        return texts, max(1, int(style.width / (HANDLE + LETTER * longest)))

    def height(self, style: Style) -> float:
        across, (texts, columns) = self.across(style), self.legend_texts(style)
        panel = self.panel_height or min(2.1, max(1.4, 0.8 * style.width / across))
        titles = max(len(self._title(each, style).splitlines()) for each in self.panels)
        legend = ceil(len(texts) / columns) * max((len(text.splitlines()) for text in texts), default=0)
        return 0.25 + ceil(len(self.panels) / across) * (panel + LINE * (titles - 1)) + LINE * legend

    def draw(self, band: SubFigure, style: Style) -> None:
        panels, across = self.panels, self.across(style)
        grid = grid_of(band, len(panels), across, share_y=bool(self.margin))
        x_labels, y_labels = {each.x_label for each in panels}, {each.y_label for each in panels}
        for i, (axes, panel) in enumerate(zip(grid, panels, strict=True)):
            panel.draw(axes)
            axes.set_title(self._title(panel, style))
            if len(x_labels) > 1 or i + across >= len(panels):
                axes.set_xlabel(wrapped(panel.x_label, 0.9 * (style.width - self.margin) / across))
            if len(y_labels) > 1 or i % across == 0:
                axes.set_ylabel(wrapped(panel.y_label, 1.3))
        texts, columns = self.legend_texts(style)
        if texts:
            handles = [
                Line2D([], [], color=e.color, marker=e.marker, linestyle=e.dash) for _, e in self.legend
            ]
            # Named afterwards, since Matplotlib hides a label that starts with an underscore.
            legend = band.legend(handles, [""] * len(texts), loc="outside lower center", ncols=columns)
            for text, name in zip(legend.get_texts(), texts, strict=True):
                text.set_text(name)

    def _title(self, panel: Panel, style: Style) -> str:
        each = (style.width - self.margin) / self.across(style)
        return wrapped(panel.title, 0.85 * (each - 0.1 if self.margin else each - 0.4))


def chart(bands: Sequence[Band], style: Style) -> Figure | None:
    """Several bands are always titled: nothing else would tell them apart."""
    if not bands:
        return None
    titles = [
        wrapped(band.title, 0.75 * style.width) if style.titled or len(bands) > 1 else "" for band in bands
    ]
    heights = [
        band.height(style) + 0.18 * len(title.splitlines()) for band, title in zip(bands, titles, strict=True)
    ]
    figure = Figure(figsize=(style.width, sum(heights)), layout="constrained")
    places = figure.subfigures(len(bands), 1, height_ratios=heights, squeeze=False).flat
    for band, title, place in zip(bands, titles, places, strict=True):
        if title:
            place.suptitle(title)
        band.draw(place, style)
    return figure


def by_suite(boards: Iterable[Scoreboard]) -> list[list[Scoreboard]]:
    suites: dict[str, list[Scoreboard]] = {}
    for board in boards:
        suites.setdefault(board.comparison.suite, []).append(board)
    return list(suites.values())


def band_title(boards: Sequence[Scoreboard]) -> str:
    return boards[0].comparison.title if len(boards) == 1 else boards[0].comparison.suite


def panel_title(subject: str, board: Scoreboard, boards: Sequence[Scoreboard]) -> str:
    """With its protocol, unless it is a task that no other board has."""
    tasks = [each.comparison.task_label(task) for each in boards for task in each.comparison.tasks]
    name = "" if tasks.count(subject) == 1 else telling_name(board, boards)
    return f"{subject} ({name})" if name and subject else subject or name


def short_number(number: float) -> str:
    return abbreviate(number) if number >= 1e3 else f"{number:g}"


def count_along(axes: Axes) -> None:
    """Tick the horizontal axis with a few short numbers."""
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(lambda number, _: short_number(number))
