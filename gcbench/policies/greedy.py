"""For discrete actions: hold each in a model fitted to the dataset, and take the one that ends nearest."""

from typing import Any

from pydantic import NonNegativeFloat
from torch import Tensor

from gcbench.api import Learner, Policy, Settings, Task
from gcbench.models.world import World
from gcbench.nets.actor import cheapest_choice
from gcbench.policies.prospects import Teachers


class GreedyConfig(Settings):
    # A critic has small dips, in which a policy with no memory would stand for ever.
    pace: NonNegativeFloat = 4  # strides that a choice should move in the model's span
    stall_cost: NonNegativeFloat = 1.5  # steps for each stride that it moves less


class Greedy(Policy):
    config: GreedyConfig
    needs = ("critic", "world")
    requires = ("discrete actions",)

    def __init__(self, task: Task, config: GreedyConfig, critic: Learner, world: World) -> None:
        super().__init__(task, config)
        self.teachers = Teachers(critic, world)

    @classmethod
    def needs_geometry(cls, config: Any) -> bool:
        return True

    @classmethod
    def notes(cls, config: Any) -> list[str]:
        return ["Acts greedily through a learned model of the states, not in its paper's way."]

    def step(self, memory: None, state: Tensor, goal: Tensor) -> tuple[Tensor, None]:
        config, task, (critic, world) = self.config, self.task, self.teachers

        def cost_of(action: Tensor) -> Tensor:
            end = world.hold(state, action)[:, -1]
            moved: Tensor = task.achieved(end - state).norm(dim=1) / task.stride
            return critic.distance(end, goal) + config.stall_cost * (config.pace - moved).relu()

        return cheapest_choice(cost_of, state, task.action_size), None
