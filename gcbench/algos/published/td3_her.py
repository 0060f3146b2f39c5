"""TD3+BC, as published (Fujimoto and Gu, 2021), on goals relabelled in hindsight (Andrychowicz et al., 2017).

TD3's critics, and an actor that a cloning term holds near the data's actions. States are standardised
(Eq. 4), and the goal is one more input to every network.

Shapes: C critics, B transitions.
"""

import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor

from gcbench.algos.shared.departures import FOURIER_FEATURES, GOAL_STATE
from gcbench.algos.shared.ensemble import Ensemble
from gcbench.algos.shared.relabelling import RELABELLING, Relabelling, RelabellingConfig
from gcbench.api import Batch, Departure, Losses, Paper, Sampler, Task, metrics
from gcbench.nets.mlp import follow, frozen_copy, without_training

NO_DELAY = Departure("no policy delay", "The actor and the targets move at every update", "At every other")
PAPER = Paper(
    "TD3+BC",
    "Fujimoto and Gu, 2021",
    budget={
        "steps": 1_000_000, "batch_size": 256, "width": 256, "depth": 2,
        "lr": 3e-4, "actor_lr": 3e-4, "target_rate": 0.005, "anneal": False,
    },
    settings={
        "activation": "relu", "critics": 2, "discount": 0.99,
        "alpha": 2.5, "target_noise": 0.2, "noise_clip": 0.5,
    },
    departures=(RELABELLING, GOAL_STATE, NO_DELAY, FOURIER_FEATURES),
)  # fmt: skip


class PublishedTD3Config(RelabellingConfig):
    steps: PositiveInt = 30_000
    width: PositiveInt = 64
    lr: PositiveFloat = 2e-3
    actor_lr: PositiveFloat = 1e-3

    critics: PositiveInt = 2
    alpha: NonNegativeFloat = 2.5  # the value's weight against cloning
    target_noise: NonNegativeFloat = 0.2
    noise_clip: NonNegativeFloat = 0.5


class PublishedTD3HER(Relabelling):
    config: PublishedTD3Config
    paper = PAPER
    requires = ("continuous actions",)

    def __init__(self, task: Task, config: PublishedTD3Config) -> None:
        super().__init__(task, config)
        pair = 2 * self.features.size
        self.actor = Ensemble(1, pair, task.action_size, config)
        self.critics = Ensemble(config.critics, pair + task.action_size, 1, config)
        self.target_actor, self.targets = frozen_copy(self.actor), frozen_copy(self.critics)

    def learning_rates(self) -> dict[str, float]:
        return {"actor": self.config.actor_lr}

    def transitions(self, data: Sampler, rows: Tensor) -> Batch:
        return super().transitions(data, rows) | {"noise": torch.randn_like(data.actions[rows])}

    def losses(self, batch: Batch) -> Losses:
        config = self.config
        state, next_state, goal = self.inputs(batch)

        # TD3's target: the lower critic's value of the target actor's action, smoothed by clipped noise.
        with torch.no_grad():
            noise = (config.target_noise * batch["noise"]).clamp(-config.noise_clip, config.noise_clip)
            next_action = (self.target_actor(next_state, goal)[0].tanh() + noise).clamp(-1, 1)
            backup = self.backup(
                batch, self.targets(next_state, goal, next_action)[..., 0].amin(dim=0)
            )  # [B]
        q = self.critics(state, goal, batch["action"])[..., 0]  # [C, B]

        # Eq. 3: max λ Q₁(s, π(s)) - (π(s) - a)², where λ = α / E|Q₁|.
        action = self.action_towards(state, goal)
        value = without_training(self.critics, state, goal, action)[0]
        return {
            "q": (backup - q).square().mean(dim=1).sum(),
            "actor": -config.alpha * value.mean() / value.detach().abs().mean(),
            "cloning": (action - batch["action"]).square().mean(),
        } | metrics(mean_q=q.mean(), actor_q=value.mean())

    def after_step(self) -> None:
        follow(self.targets, self.critics, self.config.target_rate)
        follow(self.target_actor, self.actor, self.config.target_rate)

    def action_towards(self, state: Tensor, goal: Tensor) -> Tensor:
        return self.actor.forward(state, goal)[0].tanh()

    def steps_between(self, state: Tensor, goal: Tensor) -> Tensor:
        return self.steps_of(self.critics(state, goal, self.action_towards(state, goal))[..., 0].amin(dim=0))
