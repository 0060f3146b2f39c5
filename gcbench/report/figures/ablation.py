"""Score against a param that a suite varies, or against the CPU time that each of its values took."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter
from pydantic import JsonValue

from gcbench.report.comparison import Method, rows_across
from gcbench.report.figures.charts import (
    Band,
    Panel,
    band_title,
    by_suite,
    chart,
    count_along,
    panel_title,
    short_number,
)
from gcbench.report.figures.fonts import drawable
from gcbench.report.figures.palette import Look
from gcbench.report.figures.style import Style, label_of
from gcbench.report.groups import Group
from gcbench.report.measures import SUCCESS
from gcbench.report.scoreboard import Column, Scoreboard
from gcbench.results.folder import describe_variation, spell_value
from gcbench.tasks.papers import paper_figure

LOG_RATIO = 8  # of the largest value to the smallest, from which on the axis is logarithmic
MOST_TICKS = 6
MOST_LEVELS = 4  # of rows that are neither varied nor controls; more would bury the curves, so none is drawn


@dataclass(frozen=True)
class Series:
    """The rows of one method that differ in the one param alone."""

    label: str
    look: Look
    values: dict[str, JsonValue]  # by row


@dataclass(frozen=True)
class Level:
    """A horizontal line."""

    label: str
    look: Look
    score: float


def draw_ablations(
    boards: Sequence[Scoreboard], style: Style, by_cost: bool
) -> Iterator[tuple[str, Figure | None]]:
    """A figure for each param that is varied."""
    keys = (
        key for board in boards for run in board.comparison.runs if run.record for key in run.naming.varied
    )
    for key in dict.fromkeys(keys):
        shown = (
            b for b in boards if any(run.record and key in run.naming.varied for run in b.comparison.runs)
        )
        yield key, chart([_band(suite, key, style, by_cost) for suite in by_suite(shown)], style)


def _band(boards: list[Scoreboard], key: str, style: Style, by_cost: bool) -> Band:
    methods = [row[0] for row in rows_across([board.comparison for board in boards])]
    series = _series(methods, key, style)
    x_label = "CPU seconds" if by_cost else methods[0].runs[0].renames.get(key, key)
    legend = {(each.label, each.look): None for each in series}
    others = [m for m in methods if m.group != Group.CONTROLS and not m.runs[0].naming.varied]
    fixed = others * (len(others) <= MOST_LEVELS) + [
        method for method in methods if method.group == Group.CONTROLS and not method.runs[0].naming.varied
    ]
    panels: list[list[Panel]] = [[] for _ in boards]
    for board, own in zip(boards, panels, strict=True):
        for column in board.task_columns + ([board.mean] if board.mean else []):
            if not any(name in column.estimates for each in series for name in each.values):
                continue
            levels = [
                Level(label_of(m), replace(style.palette[m.name], marker=""), column.estimates[m.name].value)
                for m in fixed
                if m.name in column.estimates
            ]
            levels += _papers(board, column, series) if style.published else []
            legend |= {(level.label, level.look): None for level in levels}
            draw = partial(_draw, board=board, column=column, series=series, levels=levels, by_cost=by_cost)
            title = panel_title(board.title_of(column), board, boards)
            own.append(Panel(title, x_label, board.measure.name, draw))
    return Band(band_title(boards), panels, list(legend))


def _series(methods: list[Method], key: str, style: Style) -> list[Series]:
    """Each has the look of its first row."""
    found: dict[tuple[str, ...], Series] = {}
    for method in methods:
        run = method.runs[0]
        if key in run.naming.varied:
            others = {name: value for name, value in run.naming.varied.items() if name != key}
            # What follows the suite's name for a row keeps it apart from a namesake.
            marks = method.name.removeprefix(run.plain_name)
            label = run.label_with(others) + method.label.removeprefix(run.label)
            first = Series(label, style.palette[method.name], {})
            series = found.setdefault((describe_variation(run.entry_name, others), marks), first)
            series.values[method.name] = run.naming.varied[key]
    return list(found.values())


def _papers(board: Scoreboard, column: Column, series: list[Series]) -> Iterator[Level]:
    for each in series:
        methods = [method for method in board.comparison.methods if method.name in each.values]
        cells = [[r for method in methods for r in method.records_on(task)] for task in _tasks(board, column)]
        figures = [paper_figure(records[0]) if records else None for records in cells]
        if len(known := list(filter(None, figures))) == len(figures):
            look = Look(each.look.color, "", "--")
            yield Level(f"{known[0][0]}, in the paper", look, fmean(score for _, score in known))


def _tasks(board: Scoreboard, column: Column) -> list[str]:
    return board.comparison.tasks if column is board.mean else [column.name]


def _draw(
    axes: Axes, board: Scoreboard, column: Column, series: list[Series], levels: list[Level], by_cost: bool
) -> None:
    values = {
        name: value for each in series for name, value in each.values.items() if name in column.estimates
    }
    places = _by_cost(axes, board, column, list(values)) if by_cost else _by_value(axes, values)
    for each in series:
        names = sorted((name for name in each.values if name in places), key=places.__getitem__)
        estimates, look = [column.estimates[name] for name in names], each.look
        xs, ys = [places[name] for name in names], np.array([estimate.value for estimate in estimates])
        axes.plot(xs, ys, color=look.color, marker=look.marker, linestyle=look.dash, zorder=3)
        ends = ys + np.outer([-1, 1], [estimate.margin or 0 for estimate in estimates])
        ends = ends.clip(0, 100) if board.measure.name == SUCCESS.name else ends
        axes.vlines(xs, ends[0], ends[1], color=look.color, linewidth=0.6)
    for method in (method for method in board.comparison.methods if method.name in places):
        if (sample := method.samples.get(column.name)) and sample.shortfall:
            point = places[method.name], column.estimates[method.name].value
            axes.annotate(sample.shortfall, point, (0, 4), textcoords="offset points", ha="center", size=6)
    for level in levels:
        axes.axhline(level.score, color=level.look.color, linestyle=level.look.dash, linewidth=0.9)
    axes.grid(axis="y")


def _by_value(axes: Axes, values: dict[str, JsonValue]) -> dict[str, float]:
    """Each row's place on the horizontal axis, which this sets up."""
    numbers = {name: float(value) for name, value in values.items() if isinstance(value, int | float)}
    if len(numbers) < len(values):
        kinds = list(dict.fromkeys(map(spell_value, values.values())))
        axes.set_xticks(range(len(kinds)), list(map(drawable, kinds)))
        axes.set_xlim(-0.5, len(kinds) - 0.5)
        return {name: kinds.index(spell_value(value)) for name, value in values.items()}
    _scale(axes, list(numbers.values()))
    if len(ticks := sorted(set(numbers.values()))) <= MOST_TICKS and _are_apart(axes, ticks):
        axes.set_xticks(ticks, list(map(short_number, ticks)))
        axes.set_xticks([], minor=True)
    return numbers


def _by_cost(axes: Axes, board: Scoreboard, column: Column, names: list[str]) -> dict[str, float]:
    seconds = {
        method.name: fmean(
            r.cost.cpu_seconds for task in _tasks(board, column) for r in method.records_on(task)
        )
        for method in board.comparison.methods
        if method.name in names
    }
    _scale(axes, list(seconds.values()))
    return seconds


def _scale(axes: Axes, numbers: list[float]) -> None:
    if 0 < LOG_RATIO * min(numbers) <= max(numbers):
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if max(numbers) < 100 * min(numbers) else (1,)))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.xaxis.set_major_formatter(lambda number, _: short_number(number))
    else:
        count_along(axes)


def _are_apart(axes: Axes, ticks: list[float]) -> bool:
    """Whether their labels would have room."""
    places = np.log(ticks) if axes.get_xscale() == "log" else np.array(ticks)
    return bool((np.diff(places) >= np.ptp(places) / (MOST_TICKS + 1)).all())
