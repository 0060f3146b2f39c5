"""How actions are drawn from what was learned."""

from abc import abstractmethod
from typing import Any

from torch import Tensor

from gcbench.api.part import Part


class Policy(Part):
    """A way of acting. The parts that it `needs` come trained; to be trained itself, it is a `Learner` too.

    Memory is a value that the evaluator holds and hands back, so that no episode can leak into another.
    """

    def start(self, states: Tensor, goals: Tensor) -> Any:
        """The memory of a batch of episodes that have just begun."""
        return None

    @abstractmethod
    def step(self, memory: Any, states: Tensor, goals: Tensor) -> tuple[Tensor, Any]:
        """Actions in [-1, 1], and the next memory."""
