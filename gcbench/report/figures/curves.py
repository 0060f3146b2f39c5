"""Learning curves against what the training cost."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon

from gcbench.report import statistics
from gcbench.report.comparison import Method, rows_across
from gcbench.report.figures.charts import Band, Panel, band_title, by_suite, chart, count_along, panel_title
from gcbench.report.figures.palette import Look
from gcbench.report.figures.style import Style, label_of
from gcbench.report.scoreboard import Scoreboard
from gcbench.results.records import Record

BAND_INK = 0.45  # the opacity that a panel's bands share, so that many do not hide the lines
COST_NAMES = {"updates": "Updates", "cpu_seconds": "CPU seconds", "env_steps": "Environment steps"}


def draw_curves(boards: Sequence[Scoreboard], style: Style, cost: str = "updates") -> Figure | None:
    """`cost` is the field of `Cost` that goes on the horizontal axis."""
    shown = (board for board in boards if _with_curves(board.comparison.records, cost))
    return chart([_band(suite, style, cost) for suite in by_suite(shown)], style)


def _band(boards: list[Scoreboard], style: Style, cost: str) -> Band:
    panels = [
        [
            Panel(
                panel_title(board.comparison.task_label(task), board, boards),
                COST_NAMES[cost],
                board.measure.name,
                partial(_draw_panel, curves=curves, style=style, cost=cost),
            )
            for task in board.comparison.tasks
            if (curves := _curves(board, task, cost))
        ]
        for board in boards
    ]
    rows = rows_across([board.comparison for board in boards])
    drawn = [row[0] for row in rows if any(_with_curves(method.records, cost) for method in row)]
    return Band(band_title(boards), panels, [(label_of(each), style.palette[each.name]) for each in drawn])


def _curves(board: Scoreboard, task: str, cost: str) -> list[tuple[Method, list[Record]]]:
    found = [(method, _with_curves(method.records_on(task), cost)) for method in board.comparison.methods]
    return [(method, records) for method, records in found if records]


def _with_curves(records: list[Record], cost: str) -> list[Record]:
    return [record for record in records if record.curve and getattr(record.curve[-1].cost, cost) > 0]


def _draw_panel(axes: Axes, curves: list[tuple[Method, list[Record]]], style: Style, cost: str) -> None:
    for method, records in curves:
        _draw_curve(axes, records, cost, style.palette[method.name], min(0.15, BAND_INK / len(curves)))
    if axes.dataLim.x0 < axes.dataLim.x1 / 3:  # else every curve starts late, after its critic
        axes.set_xlim(left=0)
    count_along(axes)
    axes.grid()


def _draw_curve(axes: Axes, records: list[Record], cost: str, look: Look, band_alpha: float) -> None:
    # Seeds share their checkpoints but not their CPU times, so the nth checkpoints are averaged.
    checkpoints = list(zip(*(record.curve for record in records), strict=False))
    spent = np.array([[getattr(point.cost, cost) for point in seeds] for seeds in checkpoints]).mean(axis=1)
    scores = np.array([[records[0].protocol.score(p.mean_return) for p in seeds] for seeds in checkpoints])
    margins = np.array([statistics.mean([seeds]).margin or 0 for seeds in scores])
    band = scores.mean(axis=1) + np.outer([-1, 1], margins)
    if records[0].protocol.counts_success:
        band = band.clip(0, 100)
    # The seeds set the limits, since one wide interval would flatten every curve.
    outline = np.column_stack([np.r_[spent, spent[::-1]], np.r_[band[0], band[1, ::-1]]])
    axes.add_artist(Polygon(outline, color=look.color, alpha=band_alpha, linewidth=0, zorder=1))
    axes.update_datalim([(spent[-1], scores.min()), (spent[-1], scores.max())])
    axes.plot(
        spent,
        scores.mean(axis=1),
        linestyle=look.dash,
        color=look.color,
        marker=look.marker,
        markevery=slice((len(spent) - 1) % 2, None, 2),
        markersize=3,
    )
