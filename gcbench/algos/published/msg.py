"""Model standard-deviation gradients, as published (Ghasemipour, Gu and Nachum, 2022), as run on AntMaze.

Each critic of an ensemble learns from its own target, so they drift apart wherever the data does not
hold them together. The actor raises a lower confidence bound. The goal is one more input to every network.

Shapes: C critics, B transitions.
"""

import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn

from gcbench.algos.shared.departures import FOURIER_FEATURES, GOAL_STATE
from gcbench.algos.shared.ensemble import Ensemble
from gcbench.algos.shared.relabelling import RELABELLING, Relabelling, RelabellingConfig
from gcbench.algos.shared.tanh_gaussian import TanhGaussianActor
from gcbench.api import Batch, Losses, Paper, Sampler, Share, Task, metrics
from gcbench.nets.mlp import follow, frozen_copy, without_training

PAPER = Paper(
    "MSG",
    "Ghasemipour et al., 2022",
    budget={
        "steps": 2_200_000, "batch_size": 256, "critics": 64, "width": 256, "depth": 3,
        "cloning_share": 0.023, "lr": 3e-4, "actor_lr": 3e-5, "target_rate": 0.005, "anneal": False,
    },
    settings={"activation": "relu", "discount": 0.99, "caution": 8, "support_weight": 0.1},
    departures=(RELABELLING, GOAL_STATE, FOURIER_FEATURES),
)  # fmt: skip


class PublishedMSGConfig(RelabellingConfig):
    steps: PositiveInt = 12_000
    width: PositiveInt = 64
    critics: int = Field(default=4, ge=2)
    lr: PositiveFloat = 2e-3
    actor_lr: PositiveFloat = 1e-3
    cloning_share: Share = 0.1  # of the updates: the first ones, in which the actor only copies the data

    caution: NonNegativeFloat = 8  # -β: standard deviations between the mean and the bound
    support_weight: NonNegativeFloat = 0.1  # α


class PublishedMSG(Relabelling):
    config: PublishedMSGConfig
    paper = PAPER
    requires = ("continuous actions",)
    updates: Tensor  # so far

    def __init__(self, task: Task, config: PublishedMSGConfig) -> None:
        super().__init__(task, config)
        self.actor = TanhGaussianActor(self.features.size, task.action_size, config)
        self.critics = Ensemble(config.critics, 2 * self.features.size + task.action_size, 1, config)
        self.targets = frozen_copy(self.critics)
        self.log_temperature = nn.Parameter(torch.zeros(()))
        self.register_buffer("updates", torch.zeros((), dtype=torch.long))

    def learning_rates(self) -> dict[str, float]:
        return {"actor": self.config.actor_lr}

    def transitions(self, data: Sampler, rows: Tensor) -> Batch:
        noise, next_noise = (torch.randn_like(data.actions[rows]) for _ in range(2))
        return super().transitions(data, rows) | {"noise": noise, "next_noise": next_noise}

    def losses(self, batch: Batch) -> Losses:
        config = self.config
        state, next_state, goal = self.inputs(batch)
        policy = self.actor(state, goal)
        action = policy.sample(batch["noise"])

        # Policy evaluation, with independent targets: yᵢ = r + γ Q̄ᵢ(s′, π(s′)).
        with torch.no_grad():
            next_action = self.actor(next_state, goal).sample(batch["next_noise"])
            backup = self.backup(batch, self.targets(next_state, goal, next_action)[..., 0])  # [C, B]
        q = self.critics(state, goal, batch["action"])[..., 0]  # [C, B]
        # The support penalty: H = E[Qᵢ(s, π(s))] - E[Qᵢ(s, a)].
        overreach = self.critics(state, goal, action.detach())[..., 0] - q  # [C, B]

        # Policy optimisation: max E[mean(Q) + β std(Q)], with a temperature that steers the entropy to 0.
        values = without_training(self.critics, state, goal, action)[..., 0]  # [C, B]
        deviation, mean = torch.std_mean(values, dim=0, correction=0)
        entropy, temperature = -policy.log_prob(action).mean(), self.log_temperature.exp()
        improvement = -(mean - config.caution * deviation).mean() - temperature.detach() * entropy
        is_cloning = self.updates < config.cloning_share * config.steps
        return {
            "q": (backup - q).square().mean(dim=1).sum() / 2,
            "support": config.support_weight * overreach.mean(dim=1).sum(),
            "actor": torch.where(is_cloning, -policy.log_prob(batch["action"]).mean(), improvement),
            "temperature": ~is_cloning * temperature * entropy.detach(),
        } | metrics(mean_q=q.mean(), disagreement=deviation.mean(), entropy=entropy)

    def after_step(self) -> None:
        follow(self.targets, self.critics, self.config.target_rate)
        self.updates.add_(1)

    def action_towards(self, state: Tensor, goal: Tensor) -> Tensor:
        return self.actor.forward(state, goal).action

    def steps_between(self, state: Tensor, goal: Tensor) -> Tensor:
        return self.steps_of(self.critics(state, goal, self.action_towards(state, goal))[..., 0].mean(dim=0))
