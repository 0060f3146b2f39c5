"""An example method: learn the steps to a goal by expectile regression. Make it your own.

It gives only a distance, and gcbench trains a policy on that. Add `act` to choose the actions yourself.
"""

import torch
from torch import Tensor
from torch.nn.functional import softplus

from gcbench.api import Batch, Learner, Losses, Sampler, Shape, Task
from gcbench.nets.features import PairFeatures
from gcbench.nets.mlp import MLP, NetworkConfig, follow, frozen_copy


class MyConfig(NetworkConfig):
    """Each field is a param that a suite or `--set` can change."""

    steps: int = 5_000
    lr: float = 4e-3
    width: int = 64
    span: int = 16  # steps that a backup covers
    expectile: float = 0.8  # the nearer to 1, the more the best routes in the data count


class Mine(Learner):
    config: MyConfig

    def __init__(self, task: Task, config: MyConfig) -> None:
        super().__init__(task, config)
        self.features = PairFeatures(task, config)
        self.network = MLP(self.features.size, 1, config)
        self.target = frozen_copy(self.network)

    def draw(self, data: Sampler, shape: Shape) -> Batch:
        rows = data.rows(shape, room=self.config.span, evenness=0.5)
        return {
            "state": data.states[rows],
            "later_state": data.states[rows + self.config.span],
            "goal": data.achieved[data.goal_rows(rows, discount=0.98, random_share=0.5)],
        }

    def losses(self, batch: Batch) -> Losses:
        state, goal = batch["state"], batch["goal"]
        with torch.no_grad():
            strides_away = (self.task.achieved(state) - goal).norm(dim=1) / self.task.stride
            backup = self.config.span + self.steps_by(self.target, batch["later_state"], goal)
            target = torch.where(strides_away < self.config.span, strides_away, backup)
        error = self.distance(state, goal) - target
        weight = torch.where(error > 0, self.config.expectile, 1 - self.config.expectile)
        return {"distance": (weight * error.square()).mean()}

    def after_step(self) -> None:
        follow(self.target, self.network, rate=0.05)

    def distance(self, state: Tensor, goal: Tensor) -> Tensor:
        return self.steps_by(self.network, state, goal)

    def steps_by(self, network: MLP, state: Tensor, goal: Tensor) -> Tensor:
        return 100 * softplus(network(self.features(state, goal))[:, 0])
