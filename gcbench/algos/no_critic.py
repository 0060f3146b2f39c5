"""A control: the straight-line distance in place of a critic, to show what a policy scores without one."""

from typing import Any

from torch import Tensor

from gcbench.api import Part


class NoCritic(Part):
    @classmethod
    def needs_geometry(cls, config: Any) -> bool:
        return True

    @classmethod
    def notes(cls, config: Any) -> list[str]:
        return ["A control: the straight-line distance stands in for a critic."]

    def distance(self, state: Tensor, goal: Tensor) -> Tensor:
        steps: Tensor = (self.task.achieved(state) - goal).norm(dim=1) / self.task.stride
        return steps
