"""What learners and policies have in common."""

from abc import ABC
from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from torch import nn

from gcbench.api.paper import Paper
from gcbench.api.settings import Exploration, Settings
from gcbench.api.task import Task

type Trait = Literal["continuous actions", "discrete actions", "a point mass"]


class Part(nn.Module, ABC):
    """One piece of a method. Annotate `config` with the class of its settings."""

    config: Settings
    # Handed to the constructor by name: a trained "critic" or "world", or the true "simulator".
    needs: ClassVar[tuple[str, ...]] = ()
    requires: ClassVar[tuple[Trait, ...]] = ()  # what a task must have for this part to run on it
    paper: ClassVar[Paper | None] = None  # the one that it is named after, whose departures get a footnote

    def __init__(self, task: Task, config: Any) -> None:
        super().__init__()
        self.task, self.config = task, config

    @classmethod
    def notes(cls, config: Any) -> list[str]:
        """Sentences that every table which shows this part must carry: by default, its departures."""
        footnote = cls.paper and cls.paper.footnote(config)
        return [footnote] if footnote else []

    @classmethod
    def needs_geometry(cls, config: Any) -> bool:
        """Whether it takes goals for points, and so cannot work where they are whole poses or pictures."""
        return False

    @classmethod
    def check(cls, config: Any, needs: Mapping[str, Any]) -> None:
        """Raise a `ValueError` if these settings cannot work, so that nothing is trained in vain.

        `needs` has the settings of each part that it needs, and a simulator's `at_once`.
        """

    @classmethod
    def exploration(cls, config: Any) -> Exploration | None:
        """For a learner that needs a simulator: how the engine is to fill a replay for it to draw from."""
        return None
