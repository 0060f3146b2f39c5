"""A maze with what was stored of each method's run in it: the ground for maps, paths and animations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Colormap, ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from numpy.typing import ArrayLike, NDArray

from gcbench.report.comparison import Comparison, Method
from gcbench.report.figures.style import PAGE_WIDTH, label_of, panels, rows_for
from gcbench.report.figures.traces import first_traced
from gcbench.results.records import Record
from gcbench.results.traces import Trace
from gcbench.text import printable

WALLS = ListedColormap(["none", "0.82"])
LARGEST_PANEL = 2.8  # inches across
CHARACTERS_PER_INCH = 17


@dataclass(frozen=True)
class Shot:
    """One seed of one method."""

    method: Method
    record: Record
    trace: Trace

    @property
    def label(self) -> str:
        name = label_of(self.method)
        return name if self.method.regime == "reference" else f"{name}, seed {self.record.seed}"


@dataclass(frozen=True)
class Scene:
    comparison: Comparison
    task: str
    walls: NDArray[np.bool_]  # [rows, columns]
    shots: list[Shot]

    def canvas(
        self, subject: str, titles: Sequence[str], inches_below: float = 0
    ) -> tuple[Figure, list[Axes]]:
        """A figure with the empty maze drawn once for each title."""
        rows = rows_for(len(titles))
        width = min(LARGEST_PANEL, (PAGE_WIDTH - 0.6) / ceil(len(titles) / rows))
        height = width * min(2, self.walls.shape[0] / self.walls.shape[1])
        figure = Figure(
            figsize=(PAGE_WIDTH, 0.75 + rows * (height + 0.35 + inches_below)), layout="compressed"
        )
        figure.suptitle(printable(f"{subject} on {self.task}") + "\n" + printable(self.comparison.title))
        grid = panels(figure, [""] * len(titles))
        for axes, title in zip(grid, titles, strict=True):
            self.draw_walls(axes)
            lines = (fill(line, round(CHARACTERS_PER_INCH * width)) for line in title.split("\n"))
            axes.set_title("\n".join(lines), fontsize=7)
        return figure, grid

    def draw_walls(self, axes: Axes) -> None:
        self.paint(axes, self.walls, WALLS, Normalize(0, 1)).set_zorder(1)
        axes.set(xticks=[], yticks=[], frame_on=False, autoscale_on=False)
        if (fences := self.shots[0].trace.fences) is not None:
            axes.add_collection(LineCollection(list(fences), colors="0.55", linewidths=2, clip_on=False))

    def paint(self, axes: Axes, image: ArrayLike, colors: str | Colormap, scale: Normalize) -> AxesImage:
        """Lay an image over the whole maze."""
        rows, columns = self.walls.shape
        return axes.imshow(image, cmap=colors, norm=scale, extent=(0, columns, rows, 0), interpolation="none")


def scenes_of(comparisons: Sequence[Comparison]) -> Iterator[Scene]:
    """Every maze task that has traces."""
    for comparison in comparisons:
        for task, setting in comparison.settings.items():
            found = [
                (method, first_traced(method, task, Trace)) for method in comparison.methods if setting.maze
            ]
            if setting.maze and (shots := [Shot(method, *each) for method, each in found if each]):
                walls = np.array([list(row) for row in setting.maze.split("/")]) == "#"
                yield Scene(comparison, task, walls, shots)


def mark_goals(axes: Axes, goals: NDArray[np.floating]) -> None:
    axes.plot(
        *goals.T, "*", color="white", markeredgecolor="black", markeredgewidth=0.5, markersize=7, zorder=4
    )
