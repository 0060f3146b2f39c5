"""Quasimetric RL, as published (Wang, Torralba, Isola and Zhang, 2023), with its settings for maze2d.

Push all states apart, while no observed step may be longer than its cost. Under a quasimetric, the
farthest that two states can then get is the length of the shortest path between them.

Shapes: C critics, B transitions, L latent numbers.
"""

import math

import torch
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import softplus

from gcbench.algos.shared.departures import FOURIER_FEATURES, GOAL_STATE
from gcbench.algos.shared.ensemble import Ensemble
from gcbench.algos.shared.state_goals import StateGoals, StateGoalsConfig
from gcbench.algos.shared.tanh_gaussian import TanhGaussianActor
from gcbench.api import Batch, Discount, Losses, Paper, Sampler, Task, metrics
from gcbench.nets.actor import cheapest_choice
from gcbench.nets.mlp import without_training
from gcbench.nets.quasimetrics import IQE

FIRST_MULTIPLIER = 0.01

PAPER = Paper(
    "QRL",
    "Wang et al., 2023",
    budget={
        "steps": 200_000, "batch_size": 4096, "width": 1024, "depth": 3, "latent_size": 256,
        "projector_depth": 2, "components": 64, "component_size": 32, "scale": 1,
        "lr": 5e-4, "actor_lr": 3e-5, "multiplier_lr": 0.01, "anneal": None,
    },
    settings={
        "activation": "relu", "critics": 2, "offset": 500, "beta": 0.01, "epsilon": 0.25,
        "transition_weight": 1,  # as in the released script; the text has 10
        "cloning_weight": 0.05, "future_discount": 0.99,
    },
    departures=(GOAL_STATE, FOURIER_FEATURES),
)  # fmt: skip


class PublishedQRLConfig(StateGoalsConfig):
    steps: PositiveInt = 12_000
    width: PositiveInt = 64
    latent_size: PositiveInt = 16
    projector_depth: NonNegativeInt = 1
    components: PositiveInt = 16  # of IQE
    component_size: PositiveInt = 4
    scale: PositiveFloat = 10  # of the projector's output, so that small weights can span a maze
    lr: PositiveFloat = 2e-3
    actor_lr: PositiveFloat = 1e-3
    multiplier_lr: PositiveFloat = 0.1

    critics: PositiveInt = 2
    offset: float = 500  # pairs farther apart than this are hardly pushed
    beta: PositiveFloat = 0.01
    epsilon: PositiveFloat = 0.25
    transition_weight: NonNegativeFloat = 1
    cloning_weight: NonNegativeFloat = 0.05
    future_discount: Discount = 0.99


def spread(distance: Tensor, offset: float, beta: float) -> Tensor:
    """-E[φ(d(s, g))] over the last axis. φ is concave, so pairs that are far apart are pushed less."""
    return softplus(offset - distance, beta=beta).mean(dim=-1)


def lagrangian(multiplier: Tensor, violation: Tensor) -> Losses:
    """min over θ, max over λ of λ · violation, as one loss for each side."""
    return {
        "constraint": (multiplier.detach() * violation).sum(),
        "multiplier": (-multiplier * violation.detach()).sum(),
    }


class Critics(nn.Module):
    """d(s, g) = IQE(projector(f(s)), projector(f(g))), with a model T of the latents z = f(s)."""

    def __init__(self, features: int, actions: int, config: PublishedQRLConfig) -> None:
        super().__init__()
        count, latent, projected = (
            config.critics,
            config.latent_size,
            config.components * config.component_size,
        )
        self.encoder = Ensemble(count, features, latent, config)
        self.change = Ensemble(count, latent + actions, latent, config, from_zero=True)
        self.projector = Ensemble(count, latent, projected, config, config.projector_depth)
        self.heads = nn.ModuleList(IQE(config.component_size) for _ in range(count))
        self.scale = config.scale

    def predict(self, z: Tensor, action: Tensor) -> Tensor:
        """T(z, a): [C, B, L]."""
        predicted: Tensor = z + self.change(z, action)
        return predicted

    def project(self, *latents: Tensor) -> tuple[Tensor, ...]:
        projected: Tensor = self.projector(torch.cat(latents, dim=1))
        return projected.chunk(len(latents), dim=1)

    def between(self, origin: Tensor, destination: Tensor) -> Tensor:
        """[C, B] distances, of projected latents."""
        each = zip(self.heads, origin, destination, strict=True)
        return self.scale * torch.stack([head(x, y) for head, x, y in each])

    def forward(self, z: Tensor, action: Tensor, z_goal: Tensor) -> Tensor:
        """-Q(s, a; g) ≈ d(T(z, a), z_g), by the most pessimistic critic: [B]."""
        return self.between(*self.project(self.predict(z, action), z_goal)).amax(dim=0)


class PublishedQRL(StateGoals):
    config: PublishedQRLConfig
    paper = PAPER

    def __init__(self, task: Task, config: PublishedQRLConfig) -> None:
        super().__init__(task, config)
        self.critics = Critics(self.features.size, task.action_size, config)
        self.raw_multipliers = nn.Parameter(torch.full((config.critics,), math.expm1(FIRST_MULTIPLIER)).log())
        if not task.discrete_actions:  # else each action is tried in the model
            self.actor = TanhGaussianActor(self.features.size, task.action_size, config)

    def learning_rates(self) -> dict[str, float]:
        return {"raw_multipliers": self.config.multiplier_lr, "actor": self.config.actor_lr}

    def transitions(self, data: Sampler, rows: Tensor) -> Batch:
        return {
            "state": data.states[rows],
            "action": data.actions[rows],
            "next_state": data.states[rows + 1],
            "cost": data.cost(rows, rows + 1),
            "future_state": data.states[data.future(rows, self.config.future_discount)],
            "noise": torch.randn_like(data.actions[rows]),
        }

    def losses(self, batch: Batch) -> Losses:
        config, critics = self.config, self.critics
        states = self.features(torch.cat([batch["state"], batch["next_state"]]))
        z, z_next = critics.encoder(states).chunk(2, dim=1)  # [C, B, L]
        now, following, predicted = critics.project(z, z_next, critics.predict(z, batch["action"]))

        # The objective (Eq. 6 in arXiv's v3). Rolling the batch gives each state a random goal.
        to_goal, to_next = (
            critics.between(now, following.roll(1, 1)),
            critics.between(now, following),
        )  # [C, B]
        violation = (to_next - batch["cost"]).relu().square().mean(dim=1) - config.epsilon**2  # [C]
        multiplier = softplus(self.raw_multipliers)
        losses = {"spread": spread(to_goal, config.offset, config.beta).sum()} | lagrangian(
            multiplier, violation
        )

        # The transition loss (Section 3.4): ½ (d(ẑ′, z′)² + d(z′, ẑ′)²).
        errors = (
            critics.between(predicted, following).square() + critics.between(following, predicted).square()
        )
        losses["transition"] = config.transition_weight * errors.mean(dim=1).sum() / 2

        if not self.task.discrete_actions:
            # The policy loss, min E[d(T(z, a), z_g)] on the same random goals, and cloning on future ones.
            state, next_state = states.chunk(2)
            action = self.actor(state, next_state.roll(1, 0)).sample(batch["noise"])
            losses["actor"] = without_training(critics, z.detach(), action, z_next.detach().roll(1, 1)).mean()
            log_prob = self.actor(state, self.features(batch["future_state"])).log_prob(batch["action"])
            losses["cloning"] = -config.cloning_weight * log_prob.mean()
        return losses | metrics(
            random_distance=to_goal.mean(),
            step_distance=to_next.mean(),
            violation=violation.mean(),
            lagrange_multiplier=multiplier.mean(),
        )

    def action_towards(self, state: Tensor, goal: Tensor) -> Tensor:
        if self.task.discrete_actions:
            z, z_goal = self.critics.encoder(state), self.critics.encoder(goal)
            return cheapest_choice(
                lambda action: self.critics(z, action, z_goal), state, self.task.action_size
            )
        return self.actor.forward(state, goal).action

    def steps_between(self, state: Tensor, goal: Tensor) -> Tensor:
        critics = self.critics
        return critics.between(*critics.project(critics.encoder(state), critics.encoder(goal))).amax(dim=0)
