"""On-policy methods side by side as they train: the signal that each learns from, and where it goes."""

from functools import partial

import numpy as np
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure

from gcbench.report.figures.places.scene import Scene, mark_goals
from gcbench.report.figures.style import Style, wrapped
from gcbench.report.table import abbreviate

CHECKPOINTS = 3  # the first, the last, and one between them that is evenly spaced in the logarithm


def draw_signals(scene: Scene, style: Style) -> Figure | None:
    shots = [shot for shot in scene.shots if shot.trace.signals is not None]
    if not shots:
        return None
    checkpoints = CHECKPOINTS if style.width > 5 else 2
    height = (style.width - 0.5) / (2 * checkpoints) * scene.aspect
    figure = style.figure(0.75 + len(shots) * (height + 0.18), scene.title("Learning signal and visitation"))
    grid = figure.subplots(len(shots), 2 * checkpoints, squeeze=False)
    for row, shot in zip(grid, shots, strict=True):
        trace = shot.trace
        assert trace.signals is not None
        assert trace.visits is not None
        assert trace.signal_ends is not None
        row[0].set_ylabel(f"{wrapped(shot.method.label, height)}\nseed {shot.record.seed}", fontsize=7)
        shown = np.geomspace(1, len(trace.signals), checkpoints).round().astype(int) - 1
        for left, right, i in zip(row[:checkpoints], row[checkpoints:], shown, strict=True):
            signal = scene.paint(left, _stretched(trace.signals[i]), "magma_r", Normalize(0, 1))
            visits = scene.paint(right, trace.visits[i], "viridis_r", LogNorm(1e-4, 1))
            for axes in (left, right):
                scene.draw_ground(axes)
                axes.set_title(f"{abbreviate(shot.record.curve[i].cost.env_steps)} steps", fontsize=7, pad=2)
                axes.plot(*trace.signal_ends[0], "o", color="white", markeredgecolor="black")
                mark_goals(axes, trace.signal_ends[1:])
    colorbar = partial(figure.colorbar, location="bottom", shrink=0.8, aspect=30, pad=0.05 / len(shots))
    label = wrapped("f'(u), or minus the reward (each panel's own scale)", 0.4 * style.width)
    colorbar(signal, ax=grid[:, :checkpoints], label=label).set_ticks([0, 1], labels=["sought", "avoided"])
    label = wrapped("Share of visits (white: none); ○ start, ☆ goal", 0.4 * style.width)
    colorbar(
        visits, ax=grid[:, checkpoints:], label=label, format="%g", ticks=[1e-4, 1e-2, 1]
    ).minorticks_off()
    return figure


def _stretched(image: np.ndarray) -> np.ndarray:
    """From 0 to 1, by a cube root: the goal's signal would leave no colours for the rest."""
    low, high = np.nanmin(image), np.nanmax(image)
    return np.asarray(1 - np.cbrt((high - image) / (high - low)) if high > low else image - low + 0.5)
