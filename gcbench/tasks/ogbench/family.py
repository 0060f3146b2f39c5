"""OGBench's state-based mazes and arm tasks."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import Field

from gcbench.data.datasets import Dataset
from gcbench.errors import InputError, describe_unknown
from gcbench.fields import Entry, FieldError, Name, path_from
from gcbench.tasks.family import Family, Request, TaskPlan
from gcbench.tasks.inspector import Inspector
from gcbench.tasks.ogbench.data import sources
from gcbench.tasks.ogbench.data.files import open_file
from gcbench.tasks.ogbench.inspector import MazeInspector
from gcbench.tasks.ogbench.names import PREFIX, PROTOCOL, PUBLISHED, Recipe
from gcbench.tasks.ogbench.package import require_installed
from gcbench.tasks.ogbench.problem import OGBenchProblem
from gcbench.tasks.ogbench.references import ANYWHERE, FOR_WALKERS
from gcbench.tasks.sources import Mode, choose_source

MOST_STEPS = 20_000_000


class Size(Entry):
    episodes: int | None = Field(default=None, ge=1)
    length: int | None = Field(default=None, ge=1)


class OGBenchKeys(Entry):
    dataset: Name
    recipe: Size | None = None  # generate this much, whatever could be downloaded
    file: Name | None = None  # the user's own data for that dataset's environment


@dataclass(frozen=True, kw_only=True)
class OGBenchPlan(TaskPlan):
    recipe: Recipe
    file: Path | None
    horizon: int

    def describe(self, episodes: int) -> str:
        recipe = self.recipe
        data = self.published_id or self.file or sources.generated_name(recipe)
        return f"{data} in {recipe.arena.name}-v0, horizon {self.horizon}, {PROTOCOL}, {episodes} episodes"

    def download(self) -> None:
        require_installed()
        sources.download(self.recipe)

    def open(self, mode: Mode, dry_run: bool = False) -> OGBenchProblem:
        require_installed()
        if self.published_id and mode == "auto" and choose_source([self.download], dry_run) == "published":
            mode = "download"
        dataset: Dataset
        if self.file:
            dataset = open_file(self.file, self.recipe.arena)
        elif self.published_id and mode == "download":
            dataset = sources.published(self.recipe, dry_run)
        else:
            dataset = sources.generated(self.recipe, dry_run)
        return OGBenchProblem(dataset, self.horizon, self.recipe.arena)


class OGBench(Family):
    keys = OGBenchKeys
    references = FOR_WALKERS

    def claims(self, keys: Mapping[str, Any]) -> bool:
        return str(keys.get("dataset")).strip().lower().startswith(PREFIX)

    def plan(self, keys: OGBenchKeys, request: Request) -> TaskPlan:
        if keys.dataset not in PUBLISHED:
            raise FieldError(("dataset",), describe_unknown("dataset", keys.dataset, PUBLISHED))
        if keys.recipe and keys.file:
            raise InputError("give a `recipe` or a `file`, and not both")
        recipe = _resized(PUBLISHED[keys.dataset], keys.recipe)
        file, arena = path_from(request.folder, keys.file) if keys.file else None, recipe.arena
        if file and not file.is_file():
            raise FieldError(("file",), f"there is no file {file}")
        return OGBenchPlan(
            name=request.name,
            protocols=request.choose_protocols([PROTOCOL]),
            has_geometry=arena.body == "point",
            published_id=None if keys.recipe or file else keys.dataset,
            references=FOR_WALKERS if arena.body in ("point", "ant") else ANYWHERE,
            inspector=MazeInspector() if arena.is_maze else Inspector(),
            recipe=recipe,
            file=file,
            horizon=request.horizon or arena.horizon,
        )

    def listing(self) -> Iterator[tuple[str, str]]:
        for arena in sorted({recipe.arena for recipe in PUBLISHED.values()}, key=lambda arena: arena.name):
            kinds = ",".join(recipe.kind for recipe in PUBLISHED.values() if recipe.arena == arena)
            data = "can be generated" if arena.is_collected_here else "from OGBench's files only"
            yield f"{PREFIX}{arena.name}-{{{kinds}}}-v0", f"horizon {arena.horizon}; {data}"


def _resized(recipe: Recipe, size: Size | None) -> Recipe:
    if size is None:
        return recipe
    recipe = replace(recipe, **size.model_dump(exclude_none=True))
    if recipe.episodes * recipe.length > MOST_STEPS:
        raise FieldError(("recipe",), f"episodes x length is over the limit of {MOST_STEPS:,} steps")
    return recipe
