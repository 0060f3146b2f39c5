"""Learning curves against what the training cost."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from matplotlib.ticker import FuncFormatter, MaxNLocator

from gcbench.report import statistics
from gcbench.report.comparison import Method
from gcbench.report.figures.style import Look, Palette, add_legend, label_of, panels, rows_for, stacked
from gcbench.report.scoreboard import Scoreboard
from gcbench.report.tables import abbreviate
from gcbench.results.records import Record

BAND_INK = 0.5  # the opacity that a panel's bands share, so that many do not hide the lines
COST_NAMES = {"updates": "Updates", "cpu_seconds": "CPU seconds", "env_steps": "Environment steps"}


def draw_curves(boards: Sequence[Scoreboard], palette: Palette, cost: str = "updates") -> Figure | None:
    """`cost` is the field of `Cost` that goes on the horizontal axis."""
    shown = [(board, tasks) for board in boards if (tasks := _tasks_with_curves(board, cost))]
    if not shown:
        return None
    heights = [max(0.5 + 1.7 * rows_for(len(tasks)), 0.16 * len(b.comparison.methods)) for b, tasks in shown]
    figure, bands = stacked([board.comparison.title for board, _ in shown], heights)
    for (board, tasks), band in zip(shown, bands, strict=True):
        for axes, task in zip(panels(band, tasks), tasks, strict=True):
            curves = [
                (m, records)
                for m in board.comparison.methods
                if (records := _with_curves(m.records_on(task), cost))
            ]
            for method, records in curves:
                _draw_curve(
                    axes, method, records, cost, palette[method.name], min(0.12, BAND_INK / len(curves))
                )
            axes.set_xlim(left=0)
            axes.xaxis.set_major_locator(MaxNLocator(4))
            axes.xaxis.set_major_formatter(
                FuncFormatter(lambda x, _: abbreviate(x) if x >= 1e3 else f"{x:g}")
            )
            axes.grid()
        band.supxlabel(
            f"{COST_NAMES[cost]}, earlier stages included. Line: mean over seeds; band: its 95% interval"
        )
        band.supylabel(board.measure.name)
        add_legend(band)
    return figure


def _with_curves(records: list[Record], cost: str) -> list[Record]:
    return [record for record in records if record.curve and getattr(record.curve[-1].cost, cost) > 0]


def _tasks_with_curves(board: Scoreboard, cost: str) -> list[str]:
    tasks, methods = board.comparison.tasks, board.comparison.methods
    return [task for task in tasks if any(_with_curves(method.records_on(task), cost) for method in methods)]


def _draw_curve(
    axes: Axes, method: Method, records: list[Record], cost: str, look: Look, band_alpha: float
) -> None:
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
    axes.add_artist(Polygon(outline, color=look.color, alpha=band_alpha, linewidth=0))
    axes.update_datalim([(spent[-1], scores.min()), (spent[-1], scores.max())])
    axes.plot(
        spent,
        scores.mean(axis=1),
        "--" if method.regime == "online" and records[0].data.source != "none" else "-",
        color=look.color,
        marker=look.marker,
        markevery=slice((len(spent) - 1) % 2, None, 2),
        markersize=3,
        gid=label_of(method),
    )
