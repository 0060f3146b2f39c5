"""Each method's score with its interval and its seeds, task by task."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gcbench.report.figures.style import Palette, label_of, panels, rows_for, stacked
from gcbench.report.scoreboard import Column, Scoreboard


def draw_scores(boards: Sequence[Scoreboard], palette: Palette) -> Figure | None:
    boards = [board for board in boards if board.comparison.records]
    if not boards:
        return None
    heights = [0.45 + rows_for(len(_columns(b))) * (0.5 + 0.15 * len(b.comparison.methods)) for b in boards]
    figure, bands = stacked([board.comparison.title for board in boards], heights)
    for board, band in zip(boards, bands, strict=True):
        columns, methods = _columns(board), board.comparison.methods
        grid = panels(band, [column.name for column in columns], share_y=True)
        for axes, column in zip(grid, columns, strict=True):
            _draw_column(axes, board, column, palette)
        grid[0].set_yticks(range(len(methods)), [label_of(method) for method in methods])
        grid[0].set_ylim(len(methods) - 0.5, -0.5)
        band.supxlabel(f"{board.measure.name}: mean, 95% interval, and a tick for each seed")
    return figure


def _columns(board: Scoreboard) -> list[Column]:
    return board.task_columns + ([board.mean] if board.mean else [])


def _draw_column(axes: Axes, board: Scoreboard, column: Column, palette: Palette) -> None:
    methods = board.comparison.methods
    for row, method in enumerate(methods):
        if row and method.group != methods[row - 1].group:
            axes.axhline(row - 0.5, color="0.6", linewidth=0.5)
        if (sample := method.samples.get(column.name)) and sample.shortfall:
            axes.text(0.02, row, sample.shortfall, transform=axes.get_yaxis_transform(), va="center", size=6)
        estimate, look = column.estimates.get(method.name), palette[method.name]
        if estimate is None:
            continue
        axes.errorbar(estimate.value, row, xerr=estimate.margin, color=look.color, marker=look.marker)
        if column is not board.mean and len(seeds := board.scores[method.name][column.name]) > 1:
            axes.plot(seeds, np.full(len(seeds), row), "|", color=look.color, markersize=7, alpha=0.6)
    axes.grid(axis="x")
    axes.tick_params(axis="y", length=0)
