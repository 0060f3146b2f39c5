"""Which figures a set of results gives, and the files that they go into."""

import re
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO

import matplotlib.style
from matplotlib.figure import Figure

from gcbench.errors import InputError
from gcbench.report.comparison import Comparison
from gcbench.report.figures.curves import draw_curves
from gcbench.report.figures.maps import draw_coverage, draw_values
from gcbench.report.figures.maze import Scene, scenes_of
from gcbench.report.figures.paths import draw_trajectories, write_rollouts
from gcbench.report.figures.profiles import draw_profiles
from gcbench.report.figures.scores import draw_scores
from gcbench.report.figures.signals import draw_signals
from gcbench.report.figures.style import RC, Palette, make_palette, notice
from gcbench.report.figures.value_grids import draw_value_grids
from gcbench.report.options import ImageFormat, Kind
from gcbench.report.scoreboard import score
from gcbench.results.atomic import atomic_file

PRINT_DPI, SCREEN_DPI = 300, 150
CURVE_COSTS = {Kind.CURVES: "updates", Kind.CURVES_CPU: "cpu_seconds", Kind.CURVES_ENV_STEPS: "env_steps"}
# Without a date, the same results give the same bytes.
METADATA: dict[str, dict[str, None]] = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}


def save_overview(comparisons: Sequence[Comparison], scores_path: Path, curves_path: Path) -> None:
    with matplotlib.style.context(["default", RC]):
        for kind, path in ((Kind.SCORES, scores_path), (Kind.CURVES, curves_path)):
            drawn = dict(_figures(kind, comparisons, make_palette(comparisons)))
            with atomic_file(path) as file:
                _write(drawn.get(kind) or notice(f"These results have no {kind} to show."), file, "png", 200)


def page_images(comparisons: Sequence[Comparison]) -> list[tuple[str, bytes]]:
    """Every still figure as a PNG, with its name."""
    palette, images = make_palette(comparisons), []
    with matplotlib.style.context(["default", RC]):
        for kind in Kind:
            for name, figure in _figures(kind, comparisons, palette):
                png = BytesIO()
                _write(figure, png, "png", SCREEN_DPI)
                images.append((name, png.getvalue()))
    return images


def save_figures(
    comparisons: Sequence[Comparison],
    palette: Palette,
    kinds: Sequence[Kind] | None,
    formats: Sequence[ImageFormat],
    folder: Path,
) -> Iterator[Path]:
    """Yield each file once it is written. A kind that was asked for by name must give one."""
    empty = []
    with matplotlib.style.context(["default", RC]):
        for kind in kinds or Kind:
            paths = list(_save_kind(kind, comparisons, palette, formats, folder))
            yield from paths
            empty += [] if paths else [kind]
    if len(empty) == len(Kind) or (kinds and empty):
        raise InputError(
            f"nothing to draw for {', '.join(empty)}: figures need finished runs; curves need a trained "
            "method, maps and paths a maze task, value maps a critic, and signals an on-policy method"
        )


def _save_kind(
    kind: Kind,
    comparisons: Sequence[Comparison],
    palette: Palette,
    formats: Sequence[ImageFormat],
    folder: Path,
) -> Iterator[Path]:
    if kind == Kind.ROLLOUTS:
        for name, scene in _named_scenes(kind, comparisons):
            with atomic_file(folder / f"{name}.gif") as file:
                write_rollouts(scene, palette, file)
            yield folder / f"{name}.gif"
    for name, figure in _figures(kind, comparisons, palette):
        for format in formats:
            with atomic_file(folder / f"{name}.{format}") as file:
                _write(figure, file, format, PRINT_DPI)
            yield folder / f"{name}.{format}"


def _figures(kind: Kind, comparisons: Sequence[Comparison], palette: Palette) -> Iterator[tuple[str, Figure]]:
    """The still figures of a kind, drawn one at a time, each with a name that is safe for a file."""
    drawn: Iterable[tuple[str, Figure | None]]
    match kind:
        case Kind.SCORES:
            drawn = [(kind, draw_scores(score(comparisons), palette))]
        case Kind.CURVES | Kind.CURVES_CPU | Kind.CURVES_ENV_STEPS:
            drawn = [(kind, draw_curves(score(comparisons), palette, CURVE_COSTS[kind]))]
        case Kind.PROFILES:
            drawn = [(kind, draw_profiles(score(comparisons), palette))]
        case Kind.VALUES:
            mazes = ((name, draw_values(scene)) for name, scene in _named_scenes(kind, comparisons))
            drawn = chain(mazes, _named_value_grids(comparisons))
        case Kind.TRAJECTORIES:
            drawn = ((name, draw_trajectories(s, palette)) for name, s in _named_scenes(kind, comparisons))
        case Kind.COVERAGE:
            drawn = ((name, draw_coverage(scene)) for name, scene in _named_scenes(kind, comparisons))
        case Kind.SIGNALS:
            drawn = ((name, draw_signals(scene)) for name, scene in _named_scenes(kind, comparisons))
        case Kind.ROLLOUTS:
            drawn = []
    return ((name, figure) for name, figure in drawn if figure)


def _named_scenes(kind: Kind, comparisons: Sequence[Comparison]) -> Iterator[tuple[str, Scene]]:
    names: set[str] = set()
    datasets: set[tuple[str, ...]] = set()
    for scene in scenes_of(comparisons):
        labels = [kind, scene.comparison.suite, scene.task, scene.comparison.protocol]
        if kind in (Kind.COVERAGE, Kind.SIGNALS):  # which are the same under every protocol
            labels.pop()
            if (dataset := (*labels, scene.shots[0].record.data.digest)) in datasets:
                continue
            datasets.add(dataset)
        yield _new_name(labels, names), scene


def _named_value_grids(comparisons: Sequence[Comparison]) -> Iterator[tuple[str, Figure | None]]:
    names: set[str] = set()
    for comparison in comparisons:
        for task in (task for task, setting in comparison.settings.items() if not setting.maze):
            name = _new_name([Kind.VALUES, comparison.suite, task, comparison.protocol], names)
            yield name, draw_value_grids(comparison, task)


def _new_name(labels: list[str], taken: set[str]) -> str:
    stem = "-".join(re.sub(r"[^\w-]+", "_", label, flags=re.ASCII)[:50] for label in labels)
    candidates = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    name = next(name for name in candidates if name.lower() not in taken)
    taken.add(name.lower())
    return name


def _write(figure: Figure, file: BinaryIO, format: str, dpi: int) -> None:
    figure.savefig(file, format=format, dpi=dpi, metadata=METADATA[format])
