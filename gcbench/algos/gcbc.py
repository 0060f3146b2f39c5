"""Goal-conditioned behavioural cloning (Lynch et al., 2019; Ghosh et al., 2021).

Whatever the data did was a way to reach the states that came after.
"""

from pydantic import PositiveFloat, PositiveInt
from torch import Tensor

from gcbench.api import Batch, Discount, Learner, Losses, Sampler, Shape, Share, Task
from gcbench.nets.actor import actor_for
from gcbench.nets.mlp import NetworkConfig


class GCBCConfig(NetworkConfig):
    steps: PositiveInt = 10_000
    lr: PositiveFloat = 4e-3
    discount: Discount = 0.98
    evenness: Share = 0.5


class GCBC(Learner):
    config: GCBCConfig

    def __init__(self, task: Task, config: GCBCConfig) -> None:
        super().__init__(task, config)
        self.actor = actor_for(task, config)

    def draw(self, data: Sampler, shape: Shape) -> Batch:
        rows = data.rows(shape, evenness=self.config.evenness)
        goal = data.achieved[data.future(rows, self.config.discount)]
        return {"state": data.states[rows], "action": data.actions[rows], "goal": goal}

    def losses(self, batch: Batch) -> Losses:
        mean = self.actor(batch["state"], batch["goal"])
        return {"cloning": -self.actor.log_prob(mean, batch["action"]).mean()}

    def act(self, state: Tensor, goal: Tensor) -> Tensor:
        action: Tensor = self.actor(state, goal)
        return action
