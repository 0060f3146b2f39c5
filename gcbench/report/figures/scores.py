"""Each method's score with its interval and its seeds, task by task."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gcbench.report.comparison import Method, group_across, rows_across
from gcbench.report.figures.charts import Band, Panel, band_title, by_suite, chart, panel_title
from gcbench.report.figures.style import LETTER, LINE, Style, label_of, wrapped
from gcbench.report.scoreboard import Column, Scoreboard


def draw_scores(boards: Sequence[Scoreboard], style: Style) -> Figure | None:
    suites = by_suite(board for board in boards if board.comparison.records)
    return chart([_band(suite, style) for suite in suites], style)


def _band(boards: list[Scoreboard], style: Style) -> Band:
    rows = rows_across([board.comparison for board in boards])
    labels = [wrapped(label_of(row[0]), 0.4 * style.width) for row in rows]
    panels = [
        [
            Panel(
                panel_title(board.title_of(column), board, boards),
                board.measure.name,
                "",
                partial(_draw_column, board=board, column=column, rows=rows, labels=labels, style=style),
            )
            for column in board.task_columns + ([board.mean] if board.mean else [])
        ]
        for board in boards
    ]
    lines = [label.splitlines() for label in labels]
    margin = 0.1 + LETTER * max(len(line) for label in lines for line in label)
    height = 0.55 + LINE * max(map(len, lines)) * len(rows)
    return Band(band_title(boards), panels, margin=margin, panel_height=height)


def _draw_column(
    axes: Axes, board: Scoreboard, column: Column, rows: list[list[Method]], labels: list[str], style: Style
) -> None:
    methods, groups = (
        {method.name: method for method in board.comparison.methods},
        list(map(group_across, rows)),
    )
    for y, name in enumerate(row[0].name for row in rows):
        if y and groups[y] != groups[y - 1]:
            axes.axhline(y - 0.5, color="0.6", linewidth=0.5)
        if name in methods and (sample := methods[name].samples.get(column.name)) and sample.shortfall:
            axes.text(0.02, y, sample.shortfall, transform=axes.get_yaxis_transform(), va="center", size=6)
        estimate, look = column.estimates.get(name), style.palette[name]
        if estimate is None:
            continue
        axes.errorbar(estimate.value, y, xerr=estimate.margin, color=look.color, marker=look.marker)
        if column is not board.mean and len(seeds := board.scores[name][column.name]) > 1:
            axes.plot(seeds, np.full(len(seeds), y), "|", color=look.color, markersize=7, alpha=0.6)
    axes.set_yticks(range(len(rows)), labels)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], min_n_ticks=2))
    axes.grid(axis="x")
    axes.tick_params(axis="y", length=0)
