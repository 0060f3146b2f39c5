"""Which figures a set of results gives, and the files that they go into."""

import re
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from matplotlib.figure import Figure

from gcbench.errors import InputError
from gcbench.report.comparison import Comparison
from gcbench.report.figures.ablation import draw_ablations
from gcbench.report.figures.curves import draw_curves
from gcbench.report.figures.losses import draw_losses
from gcbench.report.figures.palette import make_palette
from gcbench.report.figures.places.maps import draw_coverage, draw_values
from gcbench.report.figures.places.paths import draw_trajectories, write_rollouts
from gcbench.report.figures.places.scene import Scene, scenes_of
from gcbench.report.figures.places.signals import draw_signals
from gcbench.report.figures.places.value_grids import draw_value_grids
from gcbench.report.figures.profiles import draw_profiles
from gcbench.report.figures.scores import draw_scores
from gcbench.report.figures.style import Style, notice, printing
from gcbench.report.options import ImageFormat, Kind
from gcbench.report.scoreboard import score
from gcbench.report.table import unique_name
from gcbench.results.atomic import atomic_file

PRINT_DPI, SCREEN_DPI = 300, 150
CURVE_COSTS = {Kind.CURVES: "updates", Kind.CURVES_CPU: "cpu_seconds", Kind.CURVES_ENV_STEPS: "env_steps"}
# Without a date, the same results give the same bytes.
METADATA: dict[str, dict[str, None]] = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
NEEDS = {
    **dict.fromkeys(Kind, "a finished run"),
    **dict.fromkeys((Kind.CURVES, Kind.CURVES_CPU), "a trained method"),
    **dict.fromkeys((Kind.ABLATION, Kind.ABLATION_CPU), "a method with `vary` in its suite"),
    **dict.fromkeys(
        (Kind.TRAJECTORIES, Kind.ROLLOUTS), "a maze or goals that are points, and the folder's traces/"
    ),
    Kind.CURVES_ENV_STEPS: "an online method",
    Kind.LOSSES: "the folder's losses/, which releases up to 0.3 did not write",
    Kind.VALUES: "a critic in a maze or in MountainCar",
    Kind.COVERAGE: "a maze with a dataset",
    Kind.SIGNALS: "an on-policy method in a maze or the gridworld",
}


def save_overview(comparisons: Sequence[Comparison], scores_path: Path, curves_path: Path) -> None:
    style = Style(make_palette(comparisons), titled=True)
    with printing(comparisons):
        for kind, path in ((Kind.SCORES, scores_path), (Kind.CURVES, curves_path)):
            drawn = dict(_figures(kind, comparisons, style))
            with atomic_file(path) as file:
                _write(drawn.get(kind) or notice(f"These results have no {kind} to show."), file, "png", 200)


def page_images(comparisons: Sequence[Comparison]) -> list[tuple[str, bytes]]:
    """Every still figure but the many of losses, as a PNG with its name."""
    style, images = Style(make_palette(comparisons), titled=True), []
    with printing(comparisons):
        for kind in (kind for kind in Kind if kind != Kind.LOSSES):
            for name, figure in _figures(kind, comparisons, style):
                png = BytesIO()
                _write(figure, png, "png", SCREEN_DPI)
                images.append((name, png.getvalue()))
    return images


def save_figures(
    comparisons: Sequence[Comparison],
    style: Style,
    kinds: Sequence[Kind] | None,
    formats: Sequence[ImageFormat],
    folder: Path,
) -> Iterator[Path]:
    """Yield each file once it is written. A kind that was asked for by name must give one."""
    empty = []
    with printing(comparisons):
        for kind in kinds or Kind:
            paths = list(_save_kind(kind, comparisons, style, formats, folder))
            yield from paths
            empty += [] if paths else [kind]
    if kinds and empty:
        raise InputError(
            "\n".join(f"nothing to draw for {kind}, which needs {NEEDS[kind]}" for kind in empty)
        )
    if len(empty) == len(Kind):
        raise InputError("nothing to draw: no run has finished")


def _save_kind(
    kind: Kind, comparisons: Sequence[Comparison], style: Style, formats: Sequence[ImageFormat], folder: Path
) -> Iterator[Path]:
    if kind == Kind.ROLLOUTS:
        taken: set[str] = set()
        for labels, scene in _labelled_scenes(kind, comparisons):
            path = folder / f"{_new_name([kind, *labels], taken)}.gif"
            with atomic_file(path) as file:
                write_rollouts(scene, style, file)
            yield path
    for name, figure in _figures(kind, comparisons, style):
        for format in formats:
            with atomic_file(folder / f"{name}.{format}") as file:
                _write(figure, file, format, PRINT_DPI)
            yield folder / f"{name}.{format}"


def _figures(kind: Kind, comparisons: Sequence[Comparison], style: Style) -> Iterator[tuple[str, Figure]]:
    """The still figures of a kind, drawn one at a time, each with a name that is safe for a file."""
    drawn: Iterable[tuple[list[str], Figure | None]]
    scenes = _labelled_scenes(kind, comparisons)
    match kind:
        case Kind.SCORES:
            drawn = [([], draw_scores(score(comparisons), style))]
        case Kind.CURVES | Kind.CURVES_CPU | Kind.CURVES_ENV_STEPS:
            drawn = [([], draw_curves(score(comparisons), style, CURVE_COSTS[kind]))]
        case Kind.PROFILES:
            drawn = [([], draw_profiles(score(comparisons), style))]
        case Kind.ABLATION | Kind.ABLATION_CPU:
            ablations = draw_ablations(score(comparisons), style, by_cost=kind == Kind.ABLATION_CPU)
            drawn = (([key], figure) for key, figure in ablations)
        case Kind.LOSSES:
            drawn = draw_losses(comparisons, style)
        case Kind.VALUES:
            grids = (
                ([each.suite, task, each.protocol], draw_value_grids(each, task, style))
                for each in comparisons
                for task, setting in each.settings.items()
                if not setting.maze
            )
            drawn = chain(((labels, draw_values(scene, style)) for labels, scene in scenes), grids)
        case Kind.TRAJECTORIES:
            drawn = ((labels, draw_trajectories(scene, style)) for labels, scene in scenes)
        case Kind.COVERAGE:
            drawn = ((labels, draw_coverage(scene, style)) for labels, scene in scenes)
        case Kind.SIGNALS:
            drawn = ((labels, draw_signals(scene, style)) for labels, scene in scenes)
        case Kind.ROLLOUTS:
            drawn = []
    taken: set[str] = set()
    return ((_new_name([kind, *labels], taken), figure) for labels, figure in drawn if figure)


def _labelled_scenes(kind: Kind, comparisons: Sequence[Comparison]) -> Iterator[tuple[list[str], Scene]]:
    datasets: set[tuple[str, ...]] = set()
    for scene in scenes_of(comparisons):
        labels = [scene.comparison.suite, scene.task, scene.comparison.protocol]
        if kind in (Kind.COVERAGE, Kind.SIGNALS):  # which are the same under every protocol
            labels.pop()
            if (dataset := (*labels, scene.shots[0].record.data.digest)) in datasets:
                continue
            datasets.add(dataset)
        yield labels, scene


def _new_name(labels: list[str], taken: set[str]) -> str:
    return unique_name(
        "-".join(re.sub(r"[^\w-]+", "_", label, flags=re.ASCII)[:50] for label in labels), taken
    )


def _write(figure: Figure, file: BinaryIO, format: str, dpi: int) -> None:
    figure.savefig(file, format=format, dpi=dpi, metadata=METADATA[format])
