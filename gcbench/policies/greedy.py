"""For discrete actions: hold each in a model fitted to the dataset, and take the one that ends nearest."""

from typing import Any

from torch import Tensor

from gcbench.api import Learner, Settings, Task
from gcbench.nets.actor import cheapest_choice
from gcbench.policies.planner import Untrained
from gcbench.policies.prospects import Teachers
from gcbench.policies.world import World


class Greedy(Untrained):
    config: Settings
    needs = ("critic", "world")

    def __init__(self, task: Task, config: Settings, critic: Learner, world: World) -> None:
        super().__init__(task, config)
        self.teachers = Teachers(critic, world)

    @classmethod
    def notes(cls, config: Any) -> list[str]:
        return ["Acts greedily through a learned model of the states, not in its paper's way."]

    def act(self, state: Tensor, goal: Tensor) -> Tensor:
        critic, world = self.teachers
        return cheapest_choice(
            lambda action: critic.distance(world.hold(state, action)[:, -1], goal),
            state,
            self.task.action_size,
        )
