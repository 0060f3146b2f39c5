"""Where a dataset comes from: OGBench's folder, its site, or its recipe run again here."""

import os
import sys
from pathlib import Path

from gcbench.data.datasets import Dataset
from gcbench.errors import InputError
from gcbench.results.cache import cache_folder
from gcbench.results.ids import digest
from gcbench.results.inputs import path_digest
from gcbench.results.records import DataSpec
from gcbench.tasks.ogbench.data import arm_collector, maze_collector
from gcbench.tasks.ogbench.data.files import open_file, write
from gcbench.tasks.ogbench.names import PREFIX, PUBLISHED, Body, Recipe
from gcbench.tasks.ogbench.walker import WEIGHTS

FOLDER_VARIABLE, URL_VARIABLE = "GCBENCH_OGBENCH_DIR", "GCBENCH_OGBENCH_URL"
FOLDER, URL = "~/.ogbench/data", "https://rail.eecs.berkeley.edu/datasets/ogbench"  # OGBench's own
RECIPE_VERSION = 1  # raise it when a collector's output changes
STEP_SECONDS: dict[Body, float] = {"point": 3e-6, "ant": 2e-4, "arm": 1.3e-3}


def download(recipe: Recipe) -> None:
    """Unless OGBench's folder has the file already."""
    from gcbench.tasks.ogbench.data.download import fetch

    if not (path := _published_path(recipe)).exists():
        url = f"{(os.environ.get(URL_VARIABLE) or URL).rstrip('/')}/{path.name}"
        print(f"Downloading {url}", file=sys.stderr)
        fetch(url, path, lambda staged: _require_published_size(open_file(staged, recipe.arena), recipe))


def published(recipe: Recipe, dry_run: bool) -> Dataset:
    path, name = _published_path(recipe), PREFIX + recipe.name
    if dry_run and not path.exists():
        return _unfetched(DataSpec(source="published", name=name, digest=name), path)
    download(recipe)
    dataset = open_file(
        path, recipe.arena, DataSpec(source="published", name=name, digest=digest(path_digest(path)))
    )
    _require_published_size(dataset, recipe)
    return dataset


def generated(recipe: Recipe, dry_run: bool) -> Dataset:
    from filelock import FileLock

    arena = recipe.arena
    if not arena.is_collected_here:
        raise InputError(
            f"{PREFIX}{recipe.name} cannot be generated, since gcbench has no humanoid that walks. "
            f"Put OGBench's file at {_published_path(recipe)}, and run with `--data download`"
        )
    walker = path_digest(WEIGHTS) if arena.body == "ant" else None
    identity = digest(RECIPE_VERSION, recipe.name, recipe.episodes, recipe.length, walker)
    spec = DataSpec(source="generated", name=generated_name(recipe), digest=identity)
    path = cache_folder("ogbench") / f"generated-{recipe.name}-{identity}.npz"
    if dry_run and not path.exists():
        return _unfetched(spec, path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            seconds = max(1, recipe.episodes * recipe.length * STEP_SECONDS[arena.body])
            print(f"Generating {spec.name}, in about {seconds:,.0f} s", file=sys.stderr)
            write(path, (maze_collector if arena.is_maze else arm_collector).collect(recipe))
    try:
        return open_file(path, arena, spec)
    except InputError as error:
        raise InputError(f"{error}. Delete it, and it will be generated again.") from None


def generated_name(recipe: Recipe) -> str:
    size = "" if recipe in PUBLISHED.values() else f" ({recipe.episodes:,} episodes of {recipe.length:,})"
    return f"gcbench/{PREFIX}{recipe.name}{size}"


def _published_path(recipe: Recipe) -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or FOLDER).expanduser().absolute() / f"{recipe.name}.npz"


def _require_published_size(dataset: Dataset, recipe: Recipe) -> None:
    """OGBench publishes no checksums, so its size is all that tells its file from another."""
    if (dataset.episodes, dataset.steps) != (recipe.episodes, recipe.episodes * recipe.length):
        raise InputError(
            f"{dataset.path} is not the published file: it has {dataset.steps:,} steps in "
            f"{dataset.episodes:,} episodes, not {recipe.episodes:,} episodes of {recipe.length:,}. "
            "A task can name other data as its `file`"
        )


def _unfetched(spec: DataSpec, path: Path) -> Dataset:
    return Dataset(spec, references=None, env_spec=None, steps=0, episodes=0, path=path)
