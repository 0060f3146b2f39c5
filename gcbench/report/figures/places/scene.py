"""A task's ground with what was stored of each method's run on it, for maps, paths and animations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Colormap, ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from numpy.typing import ArrayLike, NDArray

from gcbench.report.comparison import Comparison, Method
from gcbench.report.figures.places.traces import first_traced
from gcbench.report.figures.style import LINE, Style, grid_of, label_of, wrapped
from gcbench.results.records import Record
from gcbench.results.traces import Trace
from gcbench.text import printable

WALLS = ListedColormap(["none", "0.82"])
NARROWEST_PANEL, LARGEST_PANEL = 1.3, 2.8  # inches across
GOAL: dict[str, Any] = {
    "linestyle": "",
    "marker": "*",
    "color": "white",
    "mec": "black",
    "mew": 0.5,
    "markersize": 7,
}


@dataclass(frozen=True)
class Shot:
    """One seed of one method."""

    method: Method
    record: Record
    trace: Trace

    @property
    def label(self) -> str:
        name = printable(label_of(self.method))
        return name if self.method.regime == "reference" else f"{name}, seed {self.record.seed}"


@dataclass(frozen=True)
class Scene:
    comparison: Comparison
    task: str
    walls: NDArray[np.bool_] | None  # [rows, columns]; None for open goal space
    shots: list[Shot]

    @cached_property
    def limits(self) -> NDArray[np.floating]:
        """Without walls, the corners of a box around every path and goal, which is never a sliver."""
        points = np.concatenate(
            [each.reshape(-1, 2) for s in self.shots for each in (s.trace.paths, s.trace.goals)]
        )
        low, high = (extreme(points[np.isfinite(points).all(axis=1)], axis=0) for extreme in (np.min, np.max))
        sides = np.maximum(high - low, (high - low).max() / 3 or 1)
        return np.asarray((low + high) / 2 + np.outer([-0.55, 0.55], sides))

    @property
    def aspect(self) -> float:
        """A panel's height over its width."""
        height, width = np.ptp(self.limits, axis=0)[::-1] if self.walls is None else self.walls.shape
        return min(2, float(height / width))

    def title(self, subject: str) -> str:
        return f"{subject} on {self.comparison.task_label(self.task)} ({self.comparison.title})"

    def canvas(
        self, style: Style, subject: str, titles: Sequence[str], below_each: float = 0, below_all: float = 0
    ) -> tuple[Figure, list[Axes]]:
        """A figure with the empty ground drawn once for each title, and so many inches below."""
        across = style.across(len(titles), NARROWEST_PANEL)
        width = min(LARGEST_PANEL, style.width / across - 0.08)
        titles = ["\n".join(wrapped(line, width) for line in title.split("\n")) for title in titles]
        row = width * self.aspect + LINE * max(len(title.splitlines()) for title in titles) + below_each + 0.1
        figure = style.figure(ceil(len(titles) / across) * row + below_all + 0.05, self.title(subject))
        grid = grid_of(figure, len(titles), across)
        for axes, title in zip(grid, titles, strict=True):
            self.draw_ground(axes)
            axes.set_title(title, fontsize=7, pad=3)
        return figure, grid

    def draw_ground(self, axes: Axes) -> None:
        if self.walls is None:
            axes.set(xlim=self.limits[:, 0], ylim=self.limits[:, 1], aspect="equal")
            axes.spines[:].set(visible=True, color="0.7")
        else:
            self.paint(axes, self.walls, WALLS, Normalize(0, 1)).set_zorder(1)
            axes.set_frame_on(False)
        axes.set(xticks=[], yticks=[], autoscale_on=False)
        if (fences := self.shots[0].trace.fences) is not None:
            axes.add_collection(LineCollection(list(fences), colors="0.55", linewidths=2, clip_on=False))

    def paint(self, axes: Axes, image: ArrayLike, colors: str | Colormap, scale: Normalize) -> AxesImage:
        """Lay an image over the whole maze."""
        assert self.walls is not None
        rows, columns = self.walls.shape
        return axes.imshow(image, cmap=colors, norm=scale, extent=(0, columns, rows, 0), interpolation="none")


def scenes_of(comparisons: Sequence[Comparison]) -> Iterator[Scene]:
    """Every task that has traces."""
    for comparison in comparisons:
        for task, setting in comparison.settings.items():
            found = [(method, first_traced(method, task, Trace)) for method in comparison.methods]
            if shots := [Shot(method, each[0], _in_a_plane(each[1])) for method, each in found if each]:
                walls = (
                    np.array([list(row) for row in setting.maze.split("/")]) == "#" if setting.maze else None
                )
                yield Scene(comparison, task, walls, shots)


def _in_a_plane(trace: Trace) -> Trace:
    """Where a goal is one number, each episode gets a lane of its own."""
    if trace.paths.shape[-1] > 1:
        return trace
    lanes = np.linspace(0, np.ptp(trace.goals) or 1, len(trace.paths))[:, None]
    paths = np.stack(np.broadcast_arrays(trace.paths[..., 0], lanes), axis=-1)
    return replace(trace, paths=paths, goals=np.hstack([trace.goals, lanes]))


def mark_goals(axes: Axes, goals: NDArray[np.floating]) -> None:
    axes.plot(*goals.T, **GOAL, zorder=4)
