"""A simulator that online methods train in."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.rollouts import Episodes

type Fence = tuple[tuple[int, int], tuple[int, int]]  # a thin wall's ends, in cells from the top left corner


@dataclass(frozen=True)
class Spaces:
    """What a dataset would otherwise tell a method: the fields of `gcbench.api.Task`."""

    state_mean: list[float]
    state_std: list[float]
    goal_size: int
    action_size: int
    stride: float
    discrete_states: bool = False
    discrete_actions: bool = False
    image_side: int = 0
    has_geometry: bool = True


@dataclass(frozen=True)
class Symmetry:
    """An axis along which an episode can be mirrored and moved, and still be one that might have happened."""

    middle: float
    leeway: float  # how far it can be moved, either way
    places: tuple[int, ...]  # a state's columns that are places on the axis
    reversed: tuple[int, ...]  # those that change sign in a mirror
    action: int  # the action's column that does


class Environment(ABC):
    """Subclasses are frozen dataclasses, whose `repr` identifies them."""

    name: str
    radius: float  # a goal this near is reached
    horizon: int  # unless the task gives its own
    hold = 1  # steps for which an exploring action is usually held
    at_once = 100_000  # episodes that can run side by side
    other_columns: tuple[int, ...] = ()  # of an observation: those that follow the achieved goal in a state
    fences: tuple[Fence, ...] = ()

    @property
    def map(self) -> Maze | None:
        """The ground that figures are drawn on."""
        return None

    @property
    def symmetries(self) -> list[Symmetry]:
        return []

    @property
    @abstractmethod
    def spaces(self) -> Spaces: ...

    @abstractmethod
    def episodes(self, seed: int, numbers: range, repeats: int = 1) -> Episodes:
        """These of the seed's episodes, each `repeats` times in a row."""
