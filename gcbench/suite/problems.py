"""A suite's task, resolved: checked first, and given its data only once the whole suite is sound."""

from dataclasses import dataclass
from pathlib import Path

from gcbench.data.datasets import open_dataset
from gcbench.data.store import dataset_folder
from gcbench.engine.references import CAR_REFERENCES
from gcbench.errors import InputError, describe_unknown
from gcbench.results.records import SUCCESS_PROTOCOL, Regime
from gcbench.suite.catalog import OWN_ACTOR, POLICIES
from gcbench.suite.environments import find_collection, find_environment
from gcbench.suite.file import Suite, TaskEntry
from gcbench.suite.methods import Method
from gcbench.suite.yaml_file import FieldError, Place, validate
from gcbench.tasks.collection import Collection
from gcbench.tasks.environment import Environment
from gcbench.tasks.fetch_images import FetchImages
from gcbench.tasks.gym import GymProblem
from gcbench.tasks.maze2d.environment import PointMaze
from gcbench.tasks.maze2d.expert import Recipe
from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.maze2d.problem import MazeProblem
from gcbench.tasks.maze2d.protocols import PLACEMENTS
from gcbench.tasks.maze2d.published import PUBLISHED_MAZES, find_published, horizon_of, parse_dataset_id
from gcbench.tasks.mountain_car import dataset as car
from gcbench.tasks.mountain_car.problem import PROTOCOLS as CAR_PROTOCOLS
from gcbench.tasks.mountain_car.problem import CarProblem
from gcbench.tasks.problem import Problem
from gcbench.tasks.simulated import SimulatedProblem
from gcbench.tasks.sources import Mode, fetch, generate


@dataclass(frozen=True)
class TaskPlan:
    name: str
    data: str | Path | Recipe | Environment  # a Minari id, a D4RL file, how to generate, or no data at all
    maze: Maze | None
    horizon: int | None
    protocols: list[str]
    collection: Collection | None = None

    @property
    def published_id(self) -> str | None:
        return self.data if isinstance(self.data, str) and parse_dataset_id(self.data) else None

    @property
    def is_car(self) -> bool:
        return self.data == car.DATASET_ID

    def refusal(self, method: Method) -> str | None:
        """Why the method cannot run here, if it cannot."""
        if isinstance(self.data, Environment) and method.parts:
            return self._refusal_without_data(method)
        has_maze = self.maze and not isinstance(self.data, Environment)
        if method.algo == "random" or (self.is_car and method.algo in CAR_REFERENCES):
            return None
        if method.algo == "dataset-oracle" or (method.policy == "greedy" and not self.is_car):
            return f"{method.name} needs discrete actions, as MountainCar has and {self.name} has not"
        if (method.regime != "offline" or method.policy == "controller") and not has_maze:
            return f"{method.name} needs a maze with its dataset, and {self.name} is not one"
        if self.is_car and method.policy not in (OWN_ACTOR, "greedy"):
            return f"{self.name}'s actions are discrete: give {method.name} the greedy policy or its actor"
        return None

    def _refusal_without_data(self, method: Method) -> str | None:
        lack = f"{method.name} needs a dataset, and {self.name} has only a simulator"
        if len(method.parts) > 1:
            return lack + "; there it can only act with `policy: actor`" * (method.policy in POLICIES)
        if method.regime == "offline" and not self.collection:
            return f"{lack}; give the task a budget, as in `collect: {{steps: 1e5}}`"
        if method.regime == "online" and isinstance(self.data, FetchImages):
            return f"{method.name} cannot learn from images"
        return None

    def regime(self, method: Method) -> Regime:
        return "online" if self.collection and method.parts else method.regime

    def describe(self, episodes: int) -> str:
        if self.is_car:
            protocols = " and ".join(self.protocols)
            return f"{self.data}, horizon {self.horizon or car.HORIZON}, {protocols}, from every start"
        return f"{self._describe_setting()}, {episodes} episodes"

    def _describe_setting(self) -> str:
        if isinstance(self.data, Environment):
            rows = getattr(self.data, "rows", None)
            starts, goals = ([row + 1 for row in each] for each in rows or ((), ()))
            details = [f"maze {self.maze}"] * bool(self.maze) + [f"rows {starts} to {goals}"] * bool(rows)
            details += [f"collecting {self.collection}"] * bool(self.collection)
            return ", ".join([self.data.name, *details, f"horizon {self.horizon or self.data.horizon}"])
        data = f"generated ({self.data})" if isinstance(self.data, Recipe) else self.data
        horizon = self.horizon or (horizon_of(self.maze) if self.maze else "the dataset's")
        return f"{data}, maze {self.maze or 'none'}, horizon {horizon}, {' and '.join(self.protocols)}"

    def open(self, mode: Mode, dry_run: bool = False) -> Problem:
        if isinstance(self.data, Environment):
            return SimulatedProblem(self.data, self.horizon or self.data.horizon, self.collection)
        if self.is_car:
            return CarProblem(fetch(car.DATASET_ID, mode, dry_run), self.horizon or car.HORIZON)
        if self.maze is None:
            return GymProblem.of(fetch(str(self.data), mode, dry_run), self.horizon)
        horizon = self.horizon or horizon_of(self.maze)
        if isinstance(self.data, Recipe):
            return MazeProblem(generate(self.maze, self.data, dry_run=dry_run), horizon, self.maze)
        if self.published_id:
            dense = "-dense-" in self.published_id
            return MazeProblem(fetch(self.published_id, mode, dry_run), horizon, self.maze, dense)
        dataset = open_dataset(self.data) if isinstance(self.data, Path) else fetch(self.data, mode, dry_run)
        problem = MazeProblem(dataset, horizon, self.maze, d4rl_coordinates=isinstance(self.data, Path))
        problem.check_data()
        return problem


def resolve_task(entry: TaskEntry, place: Place, suite: Suite) -> TaskPlan:
    published = parse_dataset_id(entry.dataset or "")
    try:
        maze = _find_maze(entry.maze, published[0] if published else None)
    except InputError as error:
        raise FieldError((*place, "maze"), str(error)) from None
    if entry.env != PointMaze.name and (entry.start_rows or entry.goal_rows):
        raise FieldError(place, f"start_rows and goal_rows are for `env: {PointMaze.name}`")
    if not entry.env and (entry.images or entry.collect):
        raise FieldError(place, "images and collect are for a task with an `env`")
    data = find_environment(entry, place, maze) if entry.env else _find_data(entry, place, suite.folder, maze)

    known = [SUCCESS_PROTOCOL] if entry.env else list(PLACEMENTS) if maze else ["minari"]
    if data == car.DATASET_ID:
        if maze:
            raise FieldError((*place, "maze"), "MountainCar takes no maze")
        known = list(CAR_PROTOCOLS)
    defaults = _default_protocols(maze) if maze and not entry.env else known
    protocols = entry.protocols or suite.header.protocols or defaults
    where = (*place, "protocols") if entry.protocols else ("protocols",)
    for protocol in protocols:
        if protocol not in known:
            raise FieldError(where, describe_unknown(f"protocol for {entry.name}", protocol, known))
        if maze and not entry.env and PLACEMENTS[protocol].single_goal and maze.goal_cell is None:
            raise FieldError(where, f"{protocol} needs a 'G' in the maze of {entry.name}")
    collection = find_collection(entry, place, data) if isinstance(data, Environment) else None
    return TaskPlan(entry.name, data, maze, entry.horizon, list(dict.fromkeys(protocols)), collection)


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


def _find_data(entry: TaskEntry, place: Place, folder: Path, maze: Maze | None) -> str | Path | Recipe:
    if entry.dataset is None:
        if maze is None:
            hint = "without the |, # starts a comment"
            raise FieldError(place, f"give a `dataset` or an `env`, or draw a maze under `maze: |` ({hint})")
        return validate(Recipe, entry.recipe, (*place, "recipe"))
    if entry.recipe:
        raise FieldError((*place, "recipe"), "a recipe makes data for a drawn maze; this task has a dataset")
    if not entry.dataset.lower().endswith((".hdf5", ".h5")):
        try:
            dataset_folder(entry.dataset)
            if entry.dataset.lower().startswith("d4rl/pointmaze/") and not parse_dataset_id(entry.dataset):
                ids = [
                    f"D4RL/pointmaze/{name}{kind}-v2" for name in PUBLISHED_MAZES for kind in ("", "-dense")
                ]
                raise InputError(describe_unknown("dataset", entry.dataset, ids))
        except InputError as error:
            raise FieldError((*place, "dataset"), str(error)) from None
        return entry.dataset
    path = folder / Path(entry.dataset.replace("\\", "/")).expanduser()
    if not path.is_file():
        raise FieldError((*place, "dataset"), f"there is no file {path}")
    if maze is None:
        raise FieldError(place, "D4RL's files do not name their maze; add one, such as `maze: umaze`")
    return path


def _default_protocols(maze: Maze) -> list[str]:
    if find_published(maze):
        return ["minari", "d4rl", "d4rl-multi"]
    return ["single-goal", "multi-goal"] if maze.goal_cell else ["multi-goal"]
