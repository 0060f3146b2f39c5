"""Each loss and metric of a method over training, with a line for each seed."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from gcbench.report.comparison import Comparison, Method
from gcbench.report.figures.charts import Band, Panel, chart, count_along
from gcbench.report.figures.palette import Look
from gcbench.report.figures.style import Style
from gcbench.results.losses import METRIC, read_losses

LOG_RATIO = 30  # of a loss's largest value to its smallest, from which on the axis is logarithmic
DIVERGED = Look("#000000", "x", ":")


@dataclass(frozen=True)
class History:
    look: Look
    steps: list[int]
    values: list[float]
    has_diverged: bool


def draw_losses(comparisons: Sequence[Comparison], style: Style) -> Iterator[tuple[list[str], Figure | None]]:
    """A figure for each method on each task, with the names of the three. An ablation's rows share one."""
    places: dict[tuple[str, str, str], dict[str, Method]] = {}
    for comparison in comparisons:
        for method in comparison.methods:
            for task in method.samples if not method.runs[0].is_shipped else ():
                place = comparison.suite, task, method.runs[0].entry_name
                places.setdefault(place, {}).setdefault(method.name, method)  # every protocol has the same
    for (suite, task, name), methods in places.items():
        yield [suite, task, name], _draw_method(list(methods.values()), task, style)


def _draw_method(methods: list[Method], task: str, style: Style) -> Figure | None:
    histories: dict[str, list[History]] = {}
    legend, seen = dict[tuple[str, Look], None](), set[object]()
    for method in methods:
        look = style.palette[method.name]
        for part, path in (each for run in method.samples[task].runs for each in run.loss_paths.items()):
            points = [] if path in seen else read_losses(path)  # rows may share a stage
            seen.add(path)
            for name in dict.fromkeys(name for point in points for name in point.values):
                steps, values = zip(
                    *((p.step, p.values[name]) for p in points if name in p.values), strict=True
                )
                is_loss = not name.startswith(METRIC)
                title = f"{name} loss" if is_loss else name.removeprefix(METRIC)
                own = histories.setdefault(f"{part}: {title}" if part else title, [])
                own.append(
                    History(look, list(steps), list(values), is_loss and not math.isfinite(values[-1]))
                )
                legend[method.label, Look(look.color, "", look.dash)] = None
    if not histories:
        return None
    if any(each.has_diverged for own in histories.values() for each in own):
        legend["diverged", DIVERGED] = None
    panels = [Panel(title, "Updates", "", partial(_draw, own)) for title, own in histories.items()]
    first = methods[0].samples[task].runs[0]
    return chart([Band(f"{first.entry_label} on {first.task_label}", [panels], list(legend))], style)


def _draw(histories: list[History], axes: Axes) -> None:
    for each in histories:
        values = np.where(np.isfinite(each.values), each.values, np.nan)
        marker = "." if len(values) < 4 else ""
        axes.plot(
            each.steps,
            values,
            marker=marker,
            color=each.look.color,
            linestyle=each.look.dash,
            linewidth=0.6,
            alpha=0.8,
        )
        if each.has_diverged:
            axes.axvline(
                each.steps[-1],
                color=DIVERGED.color,
                linestyle=DIVERGED.dash,
                marker=DIVERGED.marker,
                markevery=[1],
                clip_on=False,
            )
    finite = [value for each in histories for value in each.values if math.isfinite(value)]
    if finite and 0 < LOG_RATIO * min(finite) <= max(finite):
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter(NullFormatter())
    axes.set_xlim(left=0)
    count_along(axes)
    axes.grid()
