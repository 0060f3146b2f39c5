"""The simulator that a suite's task names with `env`."""

from gcbench.errors import describe_unknown
from gcbench.suite.file import TaskEntry
from gcbench.suite.yaml_file import FieldError, Place, validate
from gcbench.tasks.collection import Collection
from gcbench.tasks.environment import Environment
from gcbench.tasks.fetch import FetchPush, FetchReach, FetchSlide
from gcbench.tasks.fetch_images import FetchImages
from gcbench.tasks.gridworld import Gridworld
from gcbench.tasks.maze2d.environment import PointMaze
from gcbench.tasks.maze2d.layout import Maze

WITHOUT_SETTINGS = {each.name: each for each in (Gridworld(), FetchReach(), FetchPush(), FetchSlide())}
FILMED = {each.name: FetchImages(each) for each in (FetchReach(), FetchPush())}
ENVIRONMENTS = (PointMaze.name, *WITHOUT_SETTINGS)
MAX_STEPS, MAX_IMAGE_STEPS = 50_000_000, 1_000_000  # every step is kept in memory, and a picture is 12 kB


def find_environment(entry: TaskEntry, place: Place, maze: Maze | None) -> Environment:
    if entry.env not in ENVIRONMENTS:
        raise FieldError((*place, "env"), describe_unknown("env", str(entry.env), ENVIRONMENTS))
    if entry.dataset or entry.recipe:
        raise FieldError((*place, "env"), "a task with an `env` has no `dataset` or `recipe`")
    if entry.images and entry.env not in FILMED:
        raise FieldError((*place, "images"), f"only {' and '.join(FILMED)} have images")
    if entry.env in WITHOUT_SETTINGS:
        if maze:
            raise FieldError((*place, "maze"), f"{entry.env} takes no maze")
        return FILMED[entry.env] if entry.images else WITHOUT_SETTINGS[entry.env]
    if maze is None:
        raise FieldError(place, f"{entry.env} needs a `maze`: a published one's name, or a drawing")
    if not (entry.start_rows or entry.goal_rows):
        return PointMaze(maze)
    starts, goals = (_rows(getattr(entry, key), (*place, key), maze) for key in ("start_rows", "goal_rows"))
    if set(starts) & set(goals):
        raise FieldError((*place, "goal_rows"), "start_rows and goal_rows must have no row in common")
    return PointMaze(maze, (starts, goals))


def find_collection(entry: TaskEntry, place: Place, environment: Environment) -> Collection | None:
    if not entry.collect:
        return None
    collection, horizon = (
        validate(Collection, entry.collect, (*place, "collect")),
        entry.horizon or environment.horizon,
    )
    horizon = collection.horizon or horizon
    most = MAX_IMAGE_STEPS if entry.images else MAX_STEPS
    if not horizon <= collection.steps <= most:
        raise FieldError(
            (*place, "collect", "steps"), f"must be from one episode, {horizon:,}, to the limit of {most:,}"
        )
    if collection.random_steps > collection.steps:
        raise FieldError((*place, "collect", "random_steps"), "these are part of `steps`, so cannot be more")
    if collection.augment and not environment.symmetries:
        raise FieldError(
            (*place, "collect", "augment"), f"{environment.name} has no symmetries to augment by"
        )
    return collection


def _rows(numbers: list[int] | None, place: Place, maze: Maze) -> tuple[int, ...]:
    """A suite counts rows from 1, at the top wall."""
    if not numbers:
        raise FieldError(place[:-1], "give both start_rows and goal_rows, or neither")
    for number in numbers:
        if number - 1 not in maze.free_cells[:, 0]:
            raise FieldError(place, f"row {number} has no free cell; the top wall is row 1")
    return tuple(sorted({number - 1 for number in numbers}))
