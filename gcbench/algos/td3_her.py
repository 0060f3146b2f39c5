"""gcbench's variant of TD3+BC with relabelling, whose values stand for distances. See published/td3_her.py.

Where actions are discrete there is no actor: the best of them is looked up.
"""

from dataclasses import replace
from typing import Literal

import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.functional import mse_loss

from gcbench.algos.published import td3_her as published
from gcbench.algos.shared.hindsight import (
    HINDSIGHT_DEPARTURES,
    HindsightConfig,
    backup,
    draw_transitions,
    logit_of,
    steps_of,
)
from gcbench.api import Batch, Departure, Learner, Losses, Sampler, Shape, Task, metrics
from gcbench.nets.actor import cheapest_choice
from gcbench.nets.features import PairFeatures
from gcbench.nets.mlp import MLP, follow, frozen_copy, without_training
from gcbench.nets.quasimetrics import IQE, MRN

LATENT_SIZE = 64  # of a quasimetric critic

QUASIMETRIC = Departure(
    "an {head} critic",
    "The critic is a quasimetric from a latent of the state and action to one of the goal",
    "An MLP",
    undone_by={"head": "mlp"},
    tuned_by=("scale", "goal_sees_state"),
)
PAPER = replace(
    published.PAPER,
    settings={**published.PAPER.settings, "relabel": True, "cloning_weight": 1, "action_weight": 0},
    departures=(*HINDSIGHT_DEPARTURES, QUASIMETRIC, published.NO_DELAY),
)


class TD3Config(HindsightConfig):
    steps: PositiveInt = 6_000
    lr: PositiveFloat = 5e-3
    width: PositiveInt = 64
    critics: PositiveInt = 2
    alpha: NonNegativeFloat = 2.5  # the value's weight against cloning
    cloning_weight: NonNegativeFloat = 1
    action_weight: NonNegativeFloat = 0  # of a penalty on the inputs of the actor's tanh, which may saturate
    target_noise: NonNegativeFloat = 0.2
    noise_clip: NonNegativeFloat = 0.5
    squared_error: bool = False  # the paper's regression, in place of cross-entropy

    head: Literal["mlp", "mrn", "iqe"] = "mlp"  # the last two make a critic a quasimetric
    scale: PositiveFloat = 60  # steps per unit of a quasimetric; keep it near the typical distance
    goal_sees_state: bool = False  # as in MRN's paper; the triangle inequality then holds for no two states


class QuasimetricCritic(nn.Module):
    """The value of the steps from a state and an action to a goal, as a quasimetric between their latents."""

    def __init__(self, features: PairFeatures, config: TD3Config) -> None:
        super().__init__()
        self.config, self.state_size, self.pair_size = config, features.state.size, features.size
        # The inputs are the state's features, the goal's, the offset between them, and the action.
        goal_alone = range(self.state_size, self.state_size + features.goal.size)
        self.goal_columns = range(features.size) if config.goal_sees_state else goal_alone
        self.origin = MLP(self.state_size + features.task.action_size, LATENT_SIZE, config)
        self.destination = MLP(len(self.goal_columns), LATENT_SIZE, config)
        self.head = MRN() if config.head == "mrn" else IQE(component_size=8)

    def forward(self, inputs: Tensor) -> Tensor:
        origin = self.origin(torch.cat([inputs[:, : self.state_size], inputs[:, self.pair_size :]], dim=1))
        destination = self.destination(inputs[:, self.goal_columns.start : self.goal_columns.stop])
        return logit_of(self.config.scale * self.head(origin, destination), self.config.discount)[:, None]


class Networks(nn.Module):
    """All that has a target copy."""

    def __init__(self, features: PairFeatures, config: TD3Config) -> None:
        super().__init__()
        self.choices = features.task.action_size if features.task.discrete_actions else 0
        if not self.choices:
            self.actor = MLP(features.size, features.task.action_size, config)
        self.critics = nn.ModuleList(
            MLP(features.size + features.task.action_size, 1, config)
            if config.head == "mlp"
            else QuasimetricCritic(features, config)
            for _ in range(config.critics)
        )

    def act(self, features: Tensor) -> Tensor:
        if self.choices:
            return cheapest_choice(
                lambda action: -self.logits(features, action).amin(dim=1), features, self.choices
            )
        return torch.tanh(self.actor(features))

    def logits(self, features: Tensor, action: Tensor) -> Tensor:
        """[batch, critics]: each critic's value."""
        inputs = torch.cat([features, action], dim=1)
        return torch.cat([critic(inputs) for critic in self.critics], dim=1)


class TD3HER(Learner):
    config: TD3Config
    paper = PAPER

    def __init__(self, task: Task, config: TD3Config) -> None:
        super().__init__(task, config)
        self.features = PairFeatures(task, config)
        self.trained = Networks(self.features, config)
        self.target = frozen_copy(self.trained)

    def draw(self, data: Sampler, shape: Shape) -> Batch:
        batch = draw_transitions(data, shape, self.config)
        noise = self.config.target_noise * torch.randn_like(batch["action"])
        return batch | {"noise": noise.clamp(-self.config.noise_clip, self.config.noise_clip)}

    def losses(self, batch: Batch) -> Losses:
        config, now = self.config, self.features(batch["state"], batch["goal"])
        with torch.no_grad():
            later = self.features(batch["later_state"], batch["goal"])
            later_action = self.task.nearest_action(self.target.act(later) + batch["noise"])
            target = self.targets(batch, self.target.logits(later, later_action))
        logits = self.trained.logits(now, batch["action"])
        error = mse_loss(logits.sigmoid(), target) if config.squared_error else cross_entropy(logits, target)
        losses = {"q": error} | metrics(mean_backup=target.mean())
        if self.task.discrete_actions:
            return losses

        unsquashed = self.trained.actor(now)
        action = unsquashed.tanh()
        steps = self.steps_after(now.detach(), action).mean()
        losses["actor"] = config.alpha * steps / steps.detach()  # always alpha, but its gradient is TD3+BC's
        losses["cloning"] = config.cloning_weight * mse_loss(action, batch["action"])
        if config.action_weight:
            losses["action"] = config.action_weight * unsquashed.square().mean()
        return losses | metrics(actor_steps=steps)

    def targets(self, batch: Batch, later_logits: Tensor) -> Tensor:
        """[batch, critics]: all learn from the most pessimistic."""
        return backup(batch, later_logits.amin(dim=1))[:, None].expand_as(later_logits)

    def steps_after(self, features: Tensor, action: Tensor) -> Tensor:
        """What the actor minimises."""
        logit = without_training(self.trained.critics[0], torch.cat([features, action], dim=1))
        return steps_of(logit, self.config.discount)

    def after_step(self) -> None:
        follow(self.target, self.trained, self.config.target_rate)

    def distance(self, state: Tensor, goal: Tensor) -> Tensor:
        features = self.features(state, goal)
        return steps_of(
            self.trained.logits(features, self.trained.act(features)).amin(dim=1), self.config.discount
        )

    def act(self, state: Tensor, goal: Tensor) -> Tensor:
        return self.trained.act(self.features(state, goal))
