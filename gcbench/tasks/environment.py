"""A simulator that online methods train in."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from gcbench.api import Task
from gcbench.tasks.ground import Ground
from gcbench.tasks.rollouts import Episodes

# A thin wall's two ends, in squares from the top left corner.
type Fence = tuple[tuple[int, int], tuple[int, int]]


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
    judges_success = False  # by a rule of its own, of which `radius` is only a guess
    horizon: int  # unless the task gives its own
    hold = 1  # steps for which an exploring action is usually held
    episode_seconds = 0.015  # of scoring, roughly
    at_once = 100_000  # episodes that can run side by side
    other_columns: tuple[int, ...] = ()  # of an observation: those that follow the achieved goal in a state
    state_columns: tuple[int, ...] | None = None  # for each of an observation's, if the two are not the same
    fences: tuple[Fence, ...] = ()
    # As in `task`, for checking a suite without building the simulator.
    discrete_actions = False
    has_geometry = True
    has_pictures = False

    def describe(self) -> str:
        return self.name

    @property
    def ground(self) -> Ground | None:
        """What figures draw its paths on."""
        return None

    @property
    def symmetries(self) -> list[Symmetry]:
        return []

    @property
    @abstractmethod
    def task(self) -> Task:
        """The spaces and their scales, which a dataset would otherwise give."""

    @abstractmethod
    def episodes(self, seed: int, numbers: range, repeats: int = 1) -> Episodes:
        """These of the seed's episodes, each `repeats` times in a row."""
