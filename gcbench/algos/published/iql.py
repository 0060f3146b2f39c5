"""Implicit Q-learning, as published (Kostrikov, Nair and Levine, 2022), with its settings for AntMaze.

V follows an upper expectile of Q over the data's actions, so no unseen action is ever valued.
The goal is one more input to every network.

Shapes: C critics, B transitions.
"""

import math

import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor, nn

from gcbench.algos.shared.departures import FOURIER_FEATURES, GOAL_STATE
from gcbench.algos.shared.ensemble import Ensemble
from gcbench.algos.shared.relabelling import RELABELLING, Relabelling, RelabellingConfig
from gcbench.api import Batch, Losses, Paper, Share, Task, metrics
from gcbench.nets.mlp import follow, frozen_copy

LOG_STD_RANGE = (-5, 2)

PAPER = Paper(
    "IQL",
    "Kostrikov et al., 2022",
    budget={
        "steps": 1_000_000, "batch_size": 256, "width": 256, "depth": 2,
        "lr": 3e-4, "target_rate": 0.005, "anneal": "the actor's alone",
    },
    settings={
        "activation": "relu", "critics": 2, "discount": 0.99,
        "expectile": 0.9, "temperature": 10, "max_weight": 100,
    },
    departures=(RELABELLING, GOAL_STATE, FOURIER_FEATURES),
)  # fmt: skip


class PublishedIQLConfig(RelabellingConfig):
    steps: PositiveInt = 30_000
    width: PositiveInt = 64
    lr: PositiveFloat = 2e-3

    critics: PositiveInt = 2
    expectile: Share = 0.9  # τ
    temperature: PositiveFloat = 10  # β, an inverse temperature
    max_weight: PositiveFloat = 100


def expectile_weight(difference: Tensor, expectile: float) -> Tensor:
    """|τ - 1(u < 0)|."""
    return torch.where(difference > 0, expectile, 1 - expectile)


class PublishedIQL(Relabelling):
    config: PublishedIQLConfig
    paper = PAPER
    requires = ("continuous actions",)

    def __init__(self, task: Task, config: PublishedIQLConfig) -> None:
        super().__init__(task, config)
        pair = 2 * self.features.size
        self.value = Ensemble(1, pair, 1, config)
        self.critics = Ensemble(config.critics, pair + task.action_size, 1, config)
        self.targets = frozen_copy(self.critics)
        self.actor = Ensemble(1, pair, task.action_size, config)
        self.log_std = nn.Parameter(torch.zeros(task.action_size))

    def losses(self, batch: Batch) -> Losses:
        config, action = self.config, batch["action"]
        state, next_state, goal = self.inputs(batch)
        with torch.no_grad():
            q_target = self.targets(state, goal, action)[..., 0].amin(dim=0)  # [B]
            backup = self.backup(batch, self.value(next_state, goal).flatten())  # [B]
        value, q = self.value(state, goal).flatten(), self.critics(state, goal, action)[..., 0]  # [B], [C, B]
        advantage = q_target - value
        weight = (config.temperature * advantage.detach()).exp().clamp(max=config.max_weight)
        return {
            # L_V = E[L₂^τ(Q̂(s, a) - V(s))]
            "value": (expectile_weight(advantage, config.expectile) * advantage.square()).mean(),
            # L_Q = E[(r + γ V(s′) - Q(s, a))²], for each critic
            "q": (backup - q).square().mean(dim=1).sum(),
            # L_π = E[exp(β (Q̂(s, a) - V(s))) log π(a | s)], which is maximised
            "actor": -(weight * self.log_prob(self.action_towards(state, goal), action)).mean(),
        } | metrics(mean_value=value.mean(), advantage=advantage.mean(), actor_weight=weight.mean())

    def log_prob(self, mean: Tensor, action: Tensor) -> Tensor:
        """[B]: a Gaussian with one deviation for all states."""
        log_std = self.log_std.clamp(*LOG_STD_RANGE)
        deviations = (action - mean) / log_std.exp()
        return -(deviations.square() / 2 + log_std + math.log(2 * math.pi) / 2).sum(dim=1)

    def after_step(self) -> None:
        follow(self.targets, self.critics, self.config.target_rate)

    def action_towards(self, state: Tensor, goal: Tensor) -> Tensor:
        return self.actor.forward(state, goal)[0].tanh()

    def steps_between(self, state: Tensor, goal: Tensor) -> Tensor:
        return self.steps_of(self.value(state, goal).flatten())
