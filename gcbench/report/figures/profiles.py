"""Performance profiles: the share of a method's runs, over all tasks, that beat each score."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from gcbench.report.figures.style import Palette, add_legend, label_of, stacked
from gcbench.report.scoreboard import Scoreboard
from gcbench.report.statistics import performance_profile

LINE_STYLES = {"offline": "-", "online": "--", "external": "-.", "reference": ":"}


def draw_profiles(boards: Sequence[Scoreboard], palette: Palette) -> Figure | None:
    boards = [board for board in boards if board.can_aggregate and board.complete]
    if not boards:
        return None
    heights = [max(2.3, 0.16 * len(board.complete)) for board in boards]
    figure, bands = stacked([board.comparison.title for board in boards], heights)
    for board, band in zip(boards, bands, strict=True):
        axes = band.subplots()
        everything = np.concatenate([scores for tasks in board.complete.values() for scores in tasks])
        padding = 0.03 * (np.ptp(everything) or 1)
        ends = [everything.min() - padding, everything.max() + padding]
        for method in filter(board.comparison.has_all_tasks, board.comparison.methods):
            tasks, look = board.complete[method.name], palette[method.name]
            thresholds = np.unique(np.concatenate([*tasks, ends]))
            axes.step(
                thresholds,
                performance_profile(tasks, thresholds),
                where="post",
                linestyle=LINE_STYLES[method.records[0].regime],
                color=look.color,
                marker=look.marker,
                markevery=[(len(thresholds) - 1) // 2],
                gid=label_of(method),
            )
        axes.set(xlabel=board.measure.name, ylabel="Share of runs above", xlim=ends)
        axes.grid()
        add_legend(band)
    return figure
