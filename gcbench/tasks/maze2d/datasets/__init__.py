"""A maze's data: Minari's own, or its recipe run again here."""

import sys

from gcbench.data.datasets import Dataset
from gcbench.data.store import is_stored
from gcbench.data.walks import Description, Recording
from gcbench.results.records import DataSpec
from gcbench.tasks.maze2d.datasets.recipes import Generation
from gcbench.tasks.maze2d.expert import Recipe
from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.sources import (
    SOURCE_OF,
    Mode,
    choose_source,
    download_from_hub,
    from_hub,
    generated,
    unfetched,
)


def fetch_published(dataset_id: str, mode: Mode, dry_run: bool = False) -> Dataset:
    """One of Minari's point mazes, or a regenerated one in its stead."""
    if (SOURCE_OF[mode] or choose_source([lambda: download_from_hub(dataset_id)], dry_run)) == "generated":
        return _generated(Generation.in_place_of(dataset_id), dry_run)
    if dry_run and not is_stored(dataset_id):
        return unfetched(DataSpec(source="published", name=dataset_id, digest=dataset_id))
    return from_hub(dataset_id, mode)


def generate(maze: Maze, recipe: Recipe, dense: bool = False, dry_run: bool = False) -> Dataset:
    return _generated(Generation(maze, recipe, dense), dry_run)


def _generated(generation: Generation, dry_run: bool) -> Dataset:
    def make() -> tuple[Recording, Description]:
        print(f"Generating {generation.dataset_id}: {generation.recipe.steps:,} steps", file=sys.stderr)
        return generation.collect(), generation.describe()

    return generated(generation.dataset_id, generation.digest, make, dry_run)
