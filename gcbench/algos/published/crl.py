"""Contrastive RL (NCE), as published (Eysenbach, Zhang, Levine and Salakhutdinov, 2022), in its offline form.

A critic f(s, a, g) = φ(s, a) · ψ(g) learns to tell an action's own future from the futures of the others
in its batch. It is then log Q(s, a, g) - log p(g) (Lemma 4.1), which the actor raises.

Shapes: C critics, B transitions, L latent numbers.
"""

import math

import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor
from torch.nn.functional import softplus

from gcbench.algos.shared.departures import FOURIER_FEATURES, GOAL_STATE
from gcbench.algos.shared.ensemble import Ensemble
from gcbench.algos.shared.state_goals import StateGoals, StateGoalsConfig
from gcbench.algos.shared.tanh_gaussian import TanhGaussianActor
from gcbench.api import Batch, Discount, Losses, Paper, Sampler, Share, Task, metrics
from gcbench.nets.actor import cheapest_choice
from gcbench.nets.mlp import without_training

PAPER = Paper(
    "Contrastive RL",
    "Eysenbach et al., 2022",
    budget={
        "steps": 1_000_000, "batch_size": 1024, "width": 1024, "depth": 2, "latent_size": 16,
        "lr": 3e-4, "actor_lr": 3e-4, "anneal": False,
    },
    settings={"activation": "relu", "critics": 2, "discount": 0.99, "cloning_weight": 0.05},
    departures=(GOAL_STATE, FOURIER_FEATURES),
)  # fmt: skip


class PublishedCRLConfig(StateGoalsConfig):
    steps: PositiveInt = 20_000
    width: PositiveInt = 64
    latent_size: PositiveInt = 16
    lr: PositiveFloat = 4e-3
    actor_lr: PositiveFloat = 4e-3

    critics: PositiveInt = 2
    discount: Discount = 0.99
    cloning_weight: Share = 0.05  # λ


class PublishedCRL(StateGoals):
    config: PublishedCRLConfig
    paper = PAPER

    def __init__(self, task: Task, config: PublishedCRLConfig) -> None:
        super().__init__(task, config)
        self.phi = Ensemble(config.critics, self.features.size + task.action_size, config.latent_size, config)
        self.psi = Ensemble(config.critics, self.features.size, config.latent_size, config)
        if not task.discrete_actions:  # else the critic is asked about each action
            self.actor = TanhGaussianActor(self.features.size, task.action_size, config)

    def learning_rates(self) -> dict[str, float]:
        return {"actor": self.config.actor_lr}

    def transitions(self, data: Sampler, rows: Tensor) -> Batch:
        return {
            "state": data.states[rows],
            "action": data.actions[rows],
            "goal": data.states[data.future(rows, self.config.discount)],
            "noise": torch.randn_like(data.actions[rows]),
        }

    def losses(self, batch: Batch) -> Losses:
        state, goal = self.features(batch["state"]), self.features(batch["goal"])
        phi, psi = self.phi(state, batch["action"]), self.psi(goal)  # [C, B, L]

        # Eq. 6, as in Algorithm 1: the cross-entropy of every pair, whose label is 1 on the diagonal alone.
        logits, own = phi @ psi.mT, (phi * psi).sum(dim=2)  # [C, B, B], and its diagonal [C, B]
        losses = {"contrastive": softplus(logits).mean() - own.mean() / len(state)}

        if not self.task.discrete_actions:
            # Eq. 7, with the offline cloning term: max (1 - λ) f(s, π(s, g), g) + λ log π(a | s, g).
            policy, weight = self.actor(state, goal), self.config.cloning_weight
            chosen = without_training(self.phi, state, policy.sample(batch["noise"]))
            losses["actor"] = -(1 - weight) * least_logit(chosen, psi.detach()).mean()
            losses["cloning"] = -weight * policy.log_prob(batch["action"]).mean()
        return losses | metrics(own_logit=own.mean(), random_logit=logits.diagonal(1, 1, 2).mean())

    def action_towards(self, state: Tensor, goal: Tensor) -> Tensor:
        if self.task.discrete_actions:
            psi, choices = self.psi(goal), self.task.action_size
            return cheapest_choice(lambda action: -least_logit(self.phi(state, action), psi), state, choices)
        return self.actor.forward(state, goal).action

    def steps_between(self, state: Tensor, goal: Tensor) -> Tensor:
        """A goal d steps away is γ^d times as likely as it is from the goal itself."""
        psi = self.psi(goal)
        from_state, from_goal = (
            least_logit(self.phi(origin, self.action_towards(origin, goal)), psi) for origin in (state, goal)
        )
        return (from_state - from_goal) / math.log(self.config.discount)


def least_logit(phi: Tensor, psi: Tensor) -> Tensor:
    """[B]: f by the most pessimistic critic."""
    return (phi * psi).sum(dim=2).amin(dim=0)
