"""Value maps over a grid of states: the true distance and each critic's, for every goal of a protocol."""

import numpy as np
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from gcbench.report.comparison import Comparison
from gcbench.report.figures.style import PAGE_WIDTH
from gcbench.report.figures.traces import first_traced
from gcbench.results.traces import ValueGrids
from gcbench.text import printable

SHOWN_SHARE = (
    0.95  # of the states that can reach a goal; the scale ends there, so that outliers do not flatten it
)


def draw_value_grids(comparison: Comparison, task: str) -> Figure | None:
    """A row for each goal, and a column for each critic's lowest seed."""
    found = [(method, first_traced(method, task, ValueGrids)) for method in comparison.methods]
    critics = [(method, *each) for method, each in found if each]
    if not critics:
        return None
    truth = critics[0][2]
    titles = ["True\n"] + [
        printable(method.name) + (f"\nrank corr. {accuracy.rank_correlation:.2f}" if accuracy else "\n")
        for method, accuracy in ((method, record.value_accuracy) for method, record, _ in critics)
    ]
    side = min(2, (PAGE_WIDTH - 0.5) / len(titles))
    figure = Figure(figsize=(PAGE_WIDTH, 1.2 + side * len(truth.names)), layout="compressed")
    figure.suptitle(printable(f"Steps to the goal on {task}") + "\n" + printable(comparison.title))
    directions = "" if truth.axes is None else "Across: {}. Up: {}. ".format(*truth.axes)
    figure.supxlabel(
        f"{printable(directions)}Dark is near, on each map's own scale. "
        "Red: where the goal counts as reached. White: no way there.",
        fontsize=6,
    )
    grid = figure.subplots(len(truth.names), len(titles), squeeze=False)
    columns = [truth.true_steps, *(grids.learned_steps for *_, grids in critics)]
    for (goal, column), axes in np.ndenumerate(grid):
        steps = np.where(np.isfinite(truth.true_steps[goal]), columns[column][goal], np.nan).astype(float)
        scale = Normalize(*np.nanquantile(steps, [0, SHOWN_SHARE]))
        axes.imshow(steps.T, origin="lower", cmap="viridis", norm=scale)
        axes.contour(truth.inside[goal].T, [0.5], colors="red", linewidths=0.6)
        axes.set(xticks=[], yticks=[], frame_on=False)
        axes.set_title(titles[column] * (goal == 0), fontsize=6)
        axes.set_ylabel(str(truth.names[goal]) * (column == 0), fontsize=6)
    return figure
