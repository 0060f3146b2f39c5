"""OGBench's QRL: a quasimetric, stretched while no step may exceed 1. The actor descends it in a model."""

import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn

from gcbench.algos.ogbench.baseline import Baseline, BaselineConfig, paper_of
from gcbench.algos.ogbench.extraction import ascent_with_cloning
from gcbench.algos.ogbench.networks import Network
from gcbench.algos.published.qrl import lagrangian, spread
from gcbench.api import Batch, Losses, Sampler, Task, metrics
from gcbench.nets.mlp import without_training
from gcbench.nets.quasimetrics import IQE

COMPONENT_SIZE = 8
OFFSET, BETA = 500, 0.01  # pairs farther apart than the offset are hardly pushed


class OGBenchQRLConfig(BaselineConfig):
    components: PositiveInt = 8  # of IQE
    scale: PositiveFloat = 10  # of the encoder's output, so that small weights can span a maze
    multiplier_lr: PositiveFloat = 0.01
    slack: PositiveFloat = 0.05  # the mean square by which steps may exceed 1
    alpha: NonNegativeFloat = 0.003  # the weight of cloning


class OGBenchQRL(Baseline):
    config: OGBenchQRLConfig
    paper = paper_of(
        "QRL", {"components": 64, "scale": 1, "multiplier_lr": 3e-4}, {"slack": 0.05}, by_dataset=("alpha",)
    )

    def __init__(self, task: Task, config: OGBenchQRLConfig) -> None:
        super().__init__(task, config)
        latent = config.components * COMPONENT_SIZE
        self.encoder = Network(self.features.size, latent, config)
        self.change = Network(latent + task.action_size, latent, config)
        self.head = IQE(COMPONENT_SIZE)
        nn.init.zeros_(self.head.max_logit)
        self.log_multiplier = nn.Parameter(torch.zeros(()))

    def learning_rates(self) -> dict[str, float]:
        return {"log_multiplier": self.config.multiplier_lr}

    def transitions(self, data: Sampler, rows: Tensor) -> Batch:
        return super().transitions(data, rows) | {
            "next_state": data.states[rows + 1],
            "goal": data.states[data.rows(rows.shape)],
        }

    def losses(self, batch: Batch) -> Losses:
        config, head, action = self.config, self.head, batch["action"]
        state, next_state, goal, actor_goal = self.seen(batch, "state", "next_state", "goal", "actor_goal")
        z, z_next, z_goal = (self._encode(each) for each in (state, next_state, goal))
        to_goal, to_next = head(z, z_goal), head(z, z_next)
        violation, multiplier = (to_next - 1).relu().square().mean() - config.slack, self.log_multiplier.exp()

        predicted, mean = z + self.change(z, action), self.actor(state, actor_goal)
        chosen = z.detach() + without_training(self.change, z.detach(), mean.clamp(-1, 1))
        remaining = without_training(head, chosen, self._encode(actor_goal).detach())
        return {
            "spread": spread(to_goal, OFFSET, BETA),
            **lagrangian(multiplier, violation),
            "transition": (head(predicted, z_next) + head(z_next, predicted)).mean() / 2,
            "actor": ascent_with_cloning(-remaining, mean, action, config.alpha),
        } | metrics(
            random_distance=to_goal.mean(), step_distance=to_next.mean(), lagrange_multiplier=multiplier
        )

    def steps_between(self, state: Tensor, goal: Tensor) -> Tensor:
        return self.head.forward(self._encode(state), self._encode(goal))

    def _encode(self, state: Tensor) -> Tensor:
        return self.config.scale * self.encoder.forward(state)
