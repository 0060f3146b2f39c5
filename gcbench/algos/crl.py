"""gcbench's variant of Contrastive RL, made to give a policy a smooth distance. See published/crl.py.

A critic learns to tell a state's own future from the futures of the other states in its batch. Its
logit is then the log of how much likelier the goal is from here than in general.
"""

import math
from dataclasses import replace
from typing import Literal

import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt, model_validator
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from gcbench.algos.published import crl as published
from gcbench.algos.shared.departures import EVENNESS, FOURIER_FEATURES
from gcbench.api import Batch, Departure, Discount, Learner, Losses, Sampler, Shape, Share, Task, metrics
from gcbench.nets.actor import Actor, cheapest_choice
from gcbench.nets.features import Features
from gcbench.nets.mlp import MLP, NetworkConfig, without_training
from gcbench.nets.quasimetrics import IQE

COMPONENT_SIZE = 4  # of the "iqe" energy

PAPER = replace(
    published.PAPER,
    settings={**published.PAPER.settings, "energy": "dot", "objective": "binary"},
    choices=("actor",),
    departures=(
        Departure(
            "one critic that sees actions only for its own actor",
            "One critic, which sees no action unless `policy: actor`. That actor is a Gaussian around a "
            "tanh, with one deviation for all states, and also gets the offset to the goal",
            "Two critics of states and actions; the actor is the tanh of a Gaussian",
        ),
        Departure(
            "noise on inputs",
            "Gaussian noise on states and goals, where goals are points",
            "None",
            undone_by={"position_noise": 0, "state_noise": 0},
        ),
        FOURIER_FEATURES,
        EVENNESS,
    ),
)


class CRLConfig(NetworkConfig):
    steps: PositiveInt = 10_500
    lr: PositiveFloat = 4e-3
    width: PositiveInt = 64
    wavelength: PositiveFloat = 250
    latent_size: PositiveInt = 32
    discount: Discount = 0.995
    energy: Literal["euclidean", "dot", "iqe"] = "euclidean"
    objective: Literal["infonce", "binary"] = "infonce"
    evenness: Share = 0.5
    # Noise smooths the critic where the data does not go, which a policy would otherwise exploit.
    position_noise: NonNegativeFloat = 4  # strides
    state_noise: NonNegativeFloat = 0.75  # standard deviations of the other coordinates

    actor: bool = False  # let the critic see actions, and train the paper's actor on it
    cloning_weight: Share = 0.05

    @model_validator(mode="after")
    def _components_fit(self) -> CRLConfig:
        if self.energy == "iqe" and self.latent_size % COMPONENT_SIZE:
            raise ValueError(f"the iqe energy needs a latent_size that {COMPONENT_SIZE} divides")
        return self


class CRL(Learner):
    config: CRLConfig
    paper = PAPER

    def __init__(self, task: Task, config: CRLConfig) -> None:
        super().__init__(task, config)
        self.state_features = Features(task, config, task.state_size)
        self.goal_features = Features(task, config, task.goal_size)
        self.phi = MLP(self.state_features.size + config.actor * task.action_size, config.latent_size, config)
        self.psi = MLP(self.goal_features.size, config.latent_size, config)
        if config.energy == "iqe":
            self.quasimetric = IQE(COMPONENT_SIZE)
        if config.actor and not task.discrete_actions:
            self.actor = Actor(task, config)

    def draw(self, data: Sampler, shape: Shape) -> Batch:
        config = self.config
        rows = data.rows(shape, evenness=config.evenness)
        return {
            "state": self.task.jitter(data.states[rows], config.position_noise, config.state_noise),
            "action": data.actions[rows],
            "goal": self.task.jitter(
                data.achieved[data.future(rows, config.discount)], config.position_noise
            ),
        }

    def losses(self, batch: Batch) -> Losses:
        config, state = self.config, batch["state"]
        phi, psi = self.phi(self.inputs(state, batch["action"])), self.psi(self.goal_features(batch["goal"]))
        logits = self.all_logits(phi, psi)  # [batch, batch]; each state's own future is on the diagonal
        if config.objective == "infonce":  # pick the goal given the state, and the state given the goal
            loss = -(logits.log_softmax(dim=1) + logits.log_softmax(dim=0)).diagonal().mean()
        else:
            loss = binary_cross_entropy_with_logits(logits, torch.eye(len(logits), device=logits.device))
        losses = {"contrastive": loss}
        if config.actor and not self.task.discrete_actions:
            mean = self.actor(state, batch["goal"])
            chosen = without_training(self.phi, self.inputs(state, self.actor.sample(mean).clamp(-1, 1)))
            losses["actor"] = -(1 - config.cloning_weight) * self.logit(chosen, psi.detach()).mean()
            losses["cloning"] = -config.cloning_weight * self.actor.log_prob(mean, batch["action"]).mean()
        return losses | metrics(own_logit=logits.diagonal().mean(), random_logit=logits.diagonal(1).mean())

    def inputs(self, state: Tensor, action: Tensor | None) -> Tensor:
        features: Tensor = self.state_features(state)
        return torch.cat([features, action], dim=1) if action is not None and self.config.actor else features

    def logit(self, phi: Tensor, psi: Tensor) -> Tensor:
        if self.config.energy == "iqe":
            return -self.quasimetric.forward(phi, psi)
        return (phi * psi).sum(dim=1) if self.config.energy == "dot" else -(phi - psi).norm(dim=1)

    def all_logits(self, phi: Tensor, psi: Tensor) -> Tensor:
        """[states, goals]: `logit` of every pair."""
        if self.config.energy == "iqe":
            return self.logit(phi.repeat_interleave(len(psi), 0), psi.repeat(len(phi), 1)).view(len(phi), -1)
        return phi @ psi.T if self.config.energy == "dot" else -torch.cdist(phi, psi)

    def distance(self, state: Tensor, goal: Tensor) -> Tensor:
        """A goal d steps away is discount^d times as likely as it is from the goal itself."""
        states = torch.cat([state, self.task.typical_state(goal)])
        phi = self.phi(
            self.inputs(states, self.act(states, goal.repeat(2, 1)) if self.config.actor else None)
        )
        from_state, from_goal = self.logit(phi, self.psi(self.goal_features(goal)).repeat(2, 1)).chunk(2)
        return (from_state - from_goal) / math.log(self.config.discount)

    def act(self, state: Tensor, goal: Tensor) -> Tensor:
        if self.task.discrete_actions:
            psi = self.psi(self.goal_features(goal))
            return cheapest_choice(
                lambda action: -self.logit(self.phi(self.inputs(state, action)), psi),
                state,
                self.task.action_size,
            )
        action: Tensor = self.actor(state, goal)
        return action
