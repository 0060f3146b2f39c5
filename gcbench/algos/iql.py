"""gcbench's variant of implicit Q-learning, whose values stand for distances. See published/iql.py.

V follows an upper expectile of Q over the data's actions, so no unseen action is ever valued.
"""

from dataclasses import replace

import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from gcbench.algos.published import iql as published
from gcbench.algos.shared.hindsight import (
    HINDSIGHT_DEPARTURES,
    HindsightConfig,
    backup,
    draw_transitions,
    steps_of,
)
from gcbench.api import Batch, Learner, Losses, Sampler, Shape, Share, Task, metrics
from gcbench.nets.actor import Actor
from gcbench.nets.features import PairFeatures
from gcbench.nets.mlp import MLP, follow, frozen_copy

PAPER = replace(
    published.PAPER,
    settings={**published.PAPER.settings, "relabel": True},
    choices=("actor",),
    departures=HINDSIGHT_DEPARTURES,
)


class IQLConfig(HindsightConfig):
    steps: PositiveInt = 9_000
    lr: PositiveFloat = 5e-3
    width: PositiveInt = 64
    critics: PositiveInt = 1
    expectile: Share = 0.8
    squared_error: bool = False  # the paper's regression, in place of cross-entropy

    actor: bool = False  # also train the paper's advantage-weighted actor
    temperature: PositiveFloat = 3.0  # per `span` steps of advantage
    max_weight: PositiveFloat = 100


class IQL(Learner):
    config: IQLConfig
    paper = PAPER

    def __init__(self, task: Task, config: IQLConfig) -> None:
        super().__init__(task, config)
        self.features = PairFeatures(task, config)
        self.value = MLP(self.features.size, 1, config)
        self.critics = nn.ModuleList(
            MLP(self.features.size + task.action_size, 1, config) for _ in range(config.critics)
        )
        self.targets = frozen_copy(self.critics)
        if config.actor:
            self.actor = Actor(task, config)

    def draw(self, data: Sampler, shape: Shape) -> Batch:
        return draw_transitions(data, shape, self.config)

    def losses(self, batch: Batch) -> Losses:
        config = self.config
        now = self.features(batch["state"], batch["goal"])
        taken = torch.cat([now, batch["action"]], dim=1)
        value = self.value(now)[:, 0]  # [batch] logits, as are all the networks' outputs
        with torch.no_grad():
            q_target = backup(batch, self.value(self.features(batch["later_state"], batch["goal"]))[:, 0])
            q = torch.cat([target(taken) for target in self.targets], dim=1).amin(dim=1)
            expectile_weight = published.expectile_weight(q - value, config.expectile)
        losses = {
            "value": (expectile_weight * self.error(value, q.sigmoid())).mean(),
            "q": torch.stack([self.error(critic(taken)[:, 0], q_target) for critic in self.critics]).mean(),
        }
        if config.actor:
            steps_saved = steps_of(value.detach(), config.discount) - steps_of(q, config.discount)
            weight = (config.temperature * steps_saved / config.span).exp().clamp(max=config.max_weight)
            log_prob = self.actor.log_prob(self.actor(batch["state"], batch["goal"]), batch["action"])
            losses["actor"] = -(weight * log_prob).mean()
        return losses | metrics(mean_value=value.detach().sigmoid().mean(), mean_backup=q_target.mean())

    def error(self, logit: Tensor, target: Tensor) -> Tensor:
        if self.config.squared_error:
            return (logit.sigmoid() - target).square()
        return cross_entropy(logit, target, reduction="none")

    def after_step(self) -> None:
        follow(self.targets, self.critics, self.config.target_rate)

    def distance(self, state: Tensor, goal: Tensor) -> Tensor:
        return steps_of(self.value(self.features(state, goal))[:, 0], self.config.discount)

    def act(self, state: Tensor, goal: Tensor) -> Tensor:
        action: Tensor = self.actor(state, goal)
        return action
