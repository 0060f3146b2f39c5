"""Point mazes: Minari's, D4RL's files, mazes drawn in a suite, and any of those as a simulator."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from gcbench.data.datasets import open_dataset
from gcbench.data.store import dataset_folder
from gcbench.errors import InputError, describe_unknown
from gcbench.fields import FieldError, Name, Params, path_from, validate, within
from gcbench.tasks.family import Family, Request, TaskPlan
from gcbench.tasks.maze2d.conventions import D4RL_SUFFIXES, PUBLISHED_PREFIX, MazeConventions
from gcbench.tasks.maze2d.datasets import fetch_published, generate
from gcbench.tasks.maze2d.environment import PointMaze
from gcbench.tasks.maze2d.expert import Recipe
from gcbench.tasks.maze2d.inspector import MazeInspector
from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.maze2d.problem import MazeProblem
from gcbench.tasks.maze2d.protocols import PLACEMENTS
from gcbench.tasks.maze2d.published import PUBLISHED_MAZES, find_published, horizon_of, parse_dataset_id
from gcbench.tasks.maze2d.rows.references import CONTROLS, REFERENCES
from gcbench.tasks.simulator_plan import SimulatorKeys, SimulatorPlan
from gcbench.tasks.sources import Mode, from_hub

Rows = Annotated[list[int], BeforeValidator(lambda v: v if isinstance(v, list) else [v]), Field(min_length=1)]
ID_PREFIX = PUBLISHED_PREFIX.lower()


class MazeKeys(SimulatorKeys):
    dataset: Name | None = None
    env: Name | None = None
    maze: str | None = None
    recipe: Params = Field(default_factory=dict)
    start_rows: Rows | None = None
    goal_rows: Rows | None = None


@dataclass(frozen=True, kw_only=True)
class MazePlan(TaskPlan):
    data: str | Path | Recipe  # a Minari id, a D4RL file, or how to generate it
    maze: Maze
    horizon: int
    d4rl_horizon: int
    dense: bool  # as its published dataset is, if it names one

    def describe(self, episodes: int) -> str:
        data = f"generated ({self.data})" if isinstance(self.data, Recipe) else self.data
        protocols = " and ".join(self.protocols)
        differs = self.d4rl_horizon != self.horizon and "d4rl" in protocols
        horizon = f"{self.horizon} (D4RL's {self.d4rl_horizon})" if differs else self.horizon
        return f"{data}, maze {self.maze}, horizon {horizon}, {protocols}, {episodes} episodes"

    def open(self, mode: Mode, dry_run: bool = False) -> MazeProblem:
        data = self.data
        problem_of = partial(
            MazeProblem, horizon=self.horizon, maze=self.maze, d4rl_horizon=self.d4rl_horizon
        )
        if isinstance(data, Recipe):
            return problem_of(generate(self.maze, data, self.dense, dry_run), dense=self.dense)
        if self.published_id:
            dataset = fetch_published(self.published_id, mode, dry_run)
            return problem_of(dataset, dense=self.dense)
        conventions = MazeConventions(is_scored_as_it_says=False)
        is_file = isinstance(data, Path)
        dataset = (
            open_dataset(data, conventions) if is_file else from_hub(str(data), mode, dry_run, conventions)
        )
        problem = problem_of(dataset, dense=dataset.dense, d4rl_coordinates=is_file)
        problem.check_data()
        return problem


class Maze2d(Family):
    keys = MazeKeys
    references = REFERENCES
    breadth = 1

    def claims(self, keys: Mapping[str, Any]) -> bool:
        if keys.get("env"):
            return bool(keys["env"] == PointMaze.name)
        dataset = str(keys.get("dataset") or "").strip().lower()
        return (
            bool(keys.get("maze"))
            or not dataset
            or dataset.startswith(ID_PREFIX)
            or dataset.endswith(D4RL_SUFFIXES)
        )

    def plan(self, keys: MazeKeys, request: Request) -> TaskPlan:
        published = parse_dataset_id(keys.dataset or "")
        with within("maze"):
            maze = _find_maze(keys.maze, published[0] if published else None)
        if keys.env:
            plan = SimulatorPlan.of(_simulator(keys, maze), keys.collect, request)
            return replace(plan, references=CONTROLS)
        if keys.start_rows or keys.goal_rows:
            raise InputError(f"start_rows and goal_rows are for `env: {PointMaze.name}`")
        if keys.collect:
            raise FieldError(("collect",), "this is for a task with an `env`")
        data = _find_data(keys, request.folder)
        if maze is None and keys.dataset:
            raise InputError("D4RL's files do not name their maze; add one, such as `maze: umaze`")
        if maze is None:
            hint = "without the |, # starts a comment"
            raise InputError(f"give a `dataset` or an `env`, or draw a maze under `maze: |` ({hint})")
        horizon, original = request.horizon or horizon_of(maze), find_published(maze)
        return MazePlan(
            name=request.name,
            protocols=_protocols(maze, request),
            traits=frozenset({"continuous actions", "a point mass"}),
            simulator=PointMaze(maze),
            published_id=keys.dataset if published and not keys.recipe else None,
            dense=bool(published and published[1]),
            references=REFERENCES,
            inspector=MazeInspector(),
            data=data,
            maze=maze,
            horizon=horizon,
            d4rl_horizon=original.d4rl_horizon if original and not request.horizon else horizon,
        )

    def listing(self) -> Iterator[tuple[str, str]]:
        for name, maze in PUBLISHED_MAZES.items():
            yield f"D4RL/pointmaze/{name}-v2, {name}-dense-v2", f"horizon {maze.horizon}; can be generated"
        yield (
            "a maze drawn in the suite, or a D4RL .hdf5 file",
            f"protocols of any maze: {', '.join(PLACEMENTS)}",
        )
        yield f"env: {PointMaze.name}", "any maze as a simulator; protocol: success"


def _find_maze(text: str | None, datasets_own: str | None) -> Maze | None:
    own = PUBLISHED_MAZES[datasets_own].maze if datasets_own else None
    if text is None:
        return own
    if "#" not in text and text not in PUBLISHED_MAZES:
        raise InputError(describe_unknown("maze", text, PUBLISHED_MAZES))
    maze = PUBLISHED_MAZES[text].maze if text in PUBLISHED_MAZES else Maze.parse(text)
    if own and (maze.walls.shape != own.walls.shape or (maze.walls != own.walls).any()):
        raise InputError(f"the dataset was collected in the {datasets_own} maze, whose walls differ")
    return maze


def _find_data(keys: MazeKeys, folder: Path) -> str | Path | Recipe:
    if keys.dataset is None or (keys.recipe and parse_dataset_id(keys.dataset)):
        return validate(Recipe, keys.recipe, ("recipe",))
    if keys.recipe:
        raise FieldError(
            ("recipe",), "a recipe makes data for a drawn or published maze, not for this dataset"
        )
    with within("dataset"):
        if keys.dataset.lower().endswith(D4RL_SUFFIXES):
            if not (path := path_from(folder, keys.dataset)).is_file():
                raise InputError(f"there is no file {path}")
            return path
        dataset_folder(keys.dataset)  # which checks the id
        if keys.dataset.lower().startswith(ID_PREFIX) and not parse_dataset_id(keys.dataset):
            ids = [f"D4RL/pointmaze/{name}{kind}-v2" for name in PUBLISHED_MAZES for kind in ("", "-dense")]
            raise InputError(describe_unknown("dataset", keys.dataset, ids))
    return keys.dataset


def _protocols(maze: Maze, request: Request) -> list[str]:
    drawn = ["single-goal", "multi-goal"] if maze.goal_square else ["multi-goal"]
    protocols = request.choose_protocols(
        list(PLACEMENTS), ["minari", "d4rl", "d4rl-multi"] if find_published(maze) else drawn
    )
    for protocol in protocols:
        if PLACEMENTS[protocol].single_goal and maze.goal_square is None:
            raise FieldError(("protocols",), f"{protocol} needs a 'G' in the maze of {request.name}")
    return protocols


def _simulator(keys: MazeKeys, maze: Maze | None) -> PointMaze:
    if keys.dataset or keys.recipe:
        raise FieldError(
            ("env",),
            f"a task with `env: {keys.env}` has no `dataset` or `recipe`; a maze's dataset needs no `env`",
        )
    if maze is None:
        raise InputError(f"{keys.env} needs a `maze`: a published one's name, or a drawing")
    if not (keys.start_rows or keys.goal_rows):
        return PointMaze(maze)
    if not (keys.start_rows and keys.goal_rows):
        raise InputError("give both start_rows and goal_rows, or neither")
    starts, goals = _rows(keys.start_rows, "start_rows", maze), _rows(keys.goal_rows, "goal_rows", maze)
    if set(starts) & set(goals):
        raise FieldError(("goal_rows",), "start_rows and goal_rows must have no row in common")
    return PointMaze(maze, (starts, goals))


def _rows(numbers: list[int], key: str, maze: Maze) -> tuple[int, ...]:
    """A suite counts rows from 1, at the top wall."""
    for number in numbers:
        if number - 1 not in maze.free_squares[:, 0]:
            raise FieldError((key,), f"row {number} has no free square; the top wall is row 1")
    return tuple(sorted({number - 1 for number in numbers}))
