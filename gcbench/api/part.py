"""What learners and policies have in common."""

from abc import ABC
from typing import Any, ClassVar

from torch import nn

from gcbench.api.settings import Settings
from gcbench.api.task import Task


class Part(nn.Module, ABC):
    """One piece of a method. Annotate `config` with the class of its settings."""

    config: Settings
    # Handed to the constructor by name: a trained "critic" or "world", or the true "simulator".
    needs: ClassVar[tuple[str, ...]] = ()

    def __init__(self, task: Task, config: Any) -> None:
        super().__init__()
        self.task, self.config = task, config

    @classmethod
    def notes(cls, config: Any) -> list[str]:
        """Sentences that every table which shows this part must carry."""
        return []

    @classmethod
    def needs_geometry(cls, config: Any) -> bool:
        """Whether it takes goals for points, and so cannot work where they are whole poses or pictures."""
        return False
