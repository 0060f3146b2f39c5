"""Where each method went: as a still with its failures marked, and as an animation."""

from typing import BinaryIO

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from gcbench.report.figures.places.scene import GOAL, Scene, mark_goals
from gcbench.report.figures.style import LINE, Style

GIF_FRAMES = 60
GIF_PIXELS = 760  # across
FRAME_MILLISECONDS = 80
TAIL_FRAMES = 4


def draw_trajectories(scene: Scene, style: Style) -> Figure:
    keys = {
        "start": Line2D([], [], linestyle="", marker="o", markersize=2, color="0.3"),
        "never reached the goal": Line2D([], [], linestyle=":", linewidth=0.6, marker="x", color="black"),
    }
    figure, grid = _stage(scene, style, "Trajectories", keys)
    for axes, shot in zip(grid, scene.shots, strict=True):
        paths, reached, color = shot.trace.paths, shot.trace.reached, style.palette[shot.method.name].color
        axes.add_collection(LineCollection(list(paths[reached]), colors=color, linewidths=0.7, alpha=0.8))
        axes.add_collection(
            LineCollection(list(paths[~reached]), colors="black", linewidths=0.6, linestyles=":")
        )
        axes.plot(*paths[:, 0].T, "o", color=color, markersize=2)
        axes.plot(*paths[~reached, -1].T, "x", color="black", zorder=5)
    return figure


def write_rollouts(scene: Scene, style: Style, file: BinaryIO) -> None:
    """Write a GIF in which every method plays its episodes at once."""
    keys = {"never reaches the goal": Line2D([], [], linestyle="", marker="x", color="black")}
    figure, grid = _stage(scene, style, "Rollouts", keys)
    figure.set_dpi(GIF_PIXELS / style.width)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)
    actors = []
    for axes, shot in zip(grid, scene.shots, strict=True):
        color = style.palette[shot.method.name].color
        tails = LineCollection([], colors=color, linewidths=1, alpha=0.6)
        axes.add_collection(tails)
        [successes], [failures] = axes.plot([], [], "o", color=color), axes.plot([], [], "kx")
        actors.append((shot.trace, tails, successes, failures))

    frames = []
    for progress in np.linspace(0, 1, GIF_FRAMES):
        canvas.restore_region(background)
        for trace, tails, successes, failures in actors:
            last = trace.paths.shape[1] - 1
            now = round(progress * last)
            start = max(0, now - max(1, TAIL_FRAMES * last // GIF_FRAMES))
            tails.set_segments(list(trace.paths[:, start : now + 1]))
            successes.set_data(*trace.paths[trace.reached, now].T)
            failures.set_data(*trace.paths[~trace.reached, now].T)
            for artist in (tails, successes, failures):
                figure.draw_artist(artist)
        frames.append(Image.fromarray(np.array(canvas.buffer_rgba())).convert("RGB"))

    # One palette for all frames keeps colours from flickering.
    colors = frames[GIF_FRAMES // 4].quantize()
    first, *rest = (frame.quantize(palette=colors, dither=Image.Dither.NONE) for frame in frames)
    first.save(
        file, "GIF", save_all=True, append_images=rest, duration=FRAME_MILLISECONDS, loop=0, optimize=False
    )


def _stage(scene: Scene, style: Style, subject: str, keys: dict[str, Line2D]) -> tuple[Figure, list[Axes]]:
    titles = [f"{shot.label}\nsuccess {shot.record.outcomes.success:.0%}" for shot in scene.shots]
    figure, grid = scene.canvas(style, subject, titles, below_all=2 * LINE)
    keys = {"goal": Line2D([], [], **GOAL)} | keys
    figure.legend(keys.values(), keys, loc="outside lower center", ncols=len(keys))
    for axes, shot in zip(grid, scene.shots, strict=True):
        mark_goals(axes, shot.trace.goals)
    return figure, grid
