"""Maps of a maze: critics' distances beside the true ones, and where the dataset goes."""

import numpy as np
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure

from gcbench.report.figures.places.scene import Scene, Shot, mark_goals
from gcbench.report.figures.style import Style
from gcbench.text import printable


def draw_values(scene: Scene, style: Style) -> Figure | None:
    """Each map has its own scale: a critic counts the data's steps, which may be far slower than the best."""
    critics = [shot for shot in scene.shots if shot.trace.learned_steps is not None]
    maps = [(_title(shot), shot.trace.learned_steps, shot.trace.map_goal) for shot in critics]
    truths = [shot.trace for shot in critics if shot.trace.true_steps is not None]
    maps = [("True (oracle)", trace.true_steps, trace.map_goal) for trace in truths[:1]] + maps
    if not critics:
        return None
    figure, grid = scene.canvas(
        style, "Steps from rest to the goal", [title for title, _, _ in maps], 0.3, 0.15
    )
    figure.supxlabel("Steps from rest to the goal (☆)", fontsize=7)
    for axes, (_, steps, goal) in zip(grid, maps, strict=True):
        assert steps is not None
        image = scene.paint(axes, steps, "viridis_r", Normalize(vmin=0))
        figure.colorbar(image, ax=axes, location="bottom", shrink=0.8, pad=0.02)
        if goal is not None:
            mark_goals(axes, goal[None])
    return figure


def draw_coverage(scene: Scene, style: Style) -> Figure | None:
    shot = scene.shots[0]
    if (coverage := shot.trace.coverage) is None or not (coverage > 0).any():
        return None
    figure, [axes] = scene.canvas(
        style, "Dataset coverage", [printable(shot.record.data.name) * style.titled]
    )
    image = scene.paint(axes, np.where(coverage > 0, coverage, np.nan), "cividis_r", LogNorm())
    bar = figure.colorbar(image, ax=axes, label="Share of visits (white: none)", format="%g")
    bar.minorticks_off()
    return figure


def _title(shot: Shot) -> str:
    accuracy = shot.record.value_accuracy
    return shot.label + (f"\nrank correlation {accuracy.rank_correlation:.2f}" if accuracy else "")
