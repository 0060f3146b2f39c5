"""Value maps over a grid of states: the true distance and each critic's, for every goal of a protocol."""

import numpy as np
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from gcbench.report.comparison import Comparison
from gcbench.report.figures.places.traces import first_traced
from gcbench.report.figures.style import Style, wrapped
from gcbench.results.traces import ValueGrids

# Of the states that can reach a goal. The colour scale ends there, so that outliers do not flatten it.
SHOWN_SHARE = 0.95


def draw_value_grids(comparison: Comparison, task: str, style: Style) -> Figure | None:
    """A row for each goal, and a column for each critic's lowest seed."""
    found = [(method, first_traced(method, task, ValueGrids)) for method in comparison.methods]
    critics = [(method, *each) for method, each in found if each]
    if not critics:
        return None
    truth = critics[0][2]
    side = min(2, (style.width - 0.3) / (len(critics) + 1))
    titles = ["True\n"] + [
        wrapped(method.label, 1.15 * side)
        + (f"\nrank corr. {accuracy.rank_correlation:.2f}" if accuracy else "\n")
        for method, accuracy in ((method, record.value_accuracy) for method, record, _ in critics)
    ]
    title = f"Steps to the goal on {comparison.task_label(task)} ({comparison.title})"
    figure = style.figure(0.75 + side * len(truth.names), title)
    directions = "" if truth.axes is None else "Across: {}. Up: {}. ".format(*truth.axes)
    key = "Dark is near, on each map's own scale. Red: where the goal counts as reached. White: no way there."
    figure.supxlabel(wrapped(directions + key, 1.15 * style.width), fontsize=6)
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
