"""Contrastive RL (Eysenbach, Zhang, Levine and Salakhutdinov, 2022).

A critic learns to tell a state's own future from the futures of the other states in its batch. Its
logit is then the log of how much likelier the goal is from here than in general.
"""

import math
from typing import Literal

import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt, model_validator
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from gcbench.api import Batch, Discount, Learner, Losses, Sampler, Shape, Share, Task
from gcbench.nets.actor import Actor, cheapest_choice
from gcbench.nets.features import Features
from gcbench.nets.mlp import MLP, NetworkConfig, without_training
from gcbench.nets.quasimetrics import IQE

COMPONENT_SIZE = 4  # of the "iqe" energy


class CRLConfig(NetworkConfig):
    steps: PositiveInt = 10_500
    lr: PositiveFloat = 4e-3
    width: PositiveInt = 64
    wavelength: PositiveFloat = 250
    latent_size: PositiveInt = 32
    discount: Discount = 0.995
    energy: Literal["euclidean", "dot", "iqe"] = "euclidean"  # the paper's is "dot"
    objective: Literal["infonce", "binary"] = "infonce"  # the paper's is "binary"
    evenness: Share = 0.5
    # The critic describes the data's habits, and without noise is rough wherever the data does not go.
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
        logits = self.all_logits(phi, psi)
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
        return losses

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
