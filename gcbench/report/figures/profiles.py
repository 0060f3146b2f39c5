"""Performance profiles: the share of a method's runs, over all tasks, that beat each score."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gcbench.report.comparison import rows_across
from gcbench.report.figures.charts import Band, Panel, band_title, by_suite, chart, panel_title
from gcbench.report.figures.style import Style, label_of
from gcbench.report.scoreboard import Scoreboard
from gcbench.report.statistics import performance_profile


def draw_profiles(boards: Sequence[Scoreboard], style: Style) -> Figure | None:
    suites = by_suite(board for board in boards if board.can_aggregate and board.complete)
    return chart([_band(suite, style) for suite in suites], style)


def _band(boards: list[Scoreboard], style: Style) -> Band:
    panels = [
        Panel(
            panel_title("", board, boards),
            board.measure.name,
            "Share of runs above",
            partial(_draw, board, style),
        )
        for board in boards
    ]
    methods = (row[0] for row in rows_across([board.comparison for board in boards]))
    drawn = [method for method in methods if any(method.name in board.complete for board in boards)]
    return Band(band_title(boards), [panels], [(label_of(each), style.palette[each.name]) for each in drawn])


def _draw(board: Scoreboard, style: Style, axes: Axes) -> None:
    everything = np.concatenate([scores for tasks in board.complete.values() for scores in tasks])
    padding = 0.03 * (np.ptp(everything) or 1)
    ends = [everything.min() - padding, everything.max() + padding]
    for name, tasks in board.complete.items():
        look, thresholds = style.palette[name], np.unique(np.concatenate([*tasks, ends]))
        axes.step(
            thresholds,
            performance_profile(tasks, thresholds),
            where="post",
            linestyle=look.dash,
            color=look.color,
            marker=look.marker,
            markevery=[(len(thresholds) - 1) // 2],
        )
    axes.set(xlim=ends)
    axes.grid()
