"""gcbench's own policy: an actor trained by backpropagation through short rollouts of a learned model."""

from typing import Any, Literal

import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor
from torch.nn.functional import softplus

from gcbench.api import Batch, Learner, Losses, Sampler, Shape, Share, Task, metrics, next_buffers
from gcbench.models.world import World
from gcbench.nets.actor import Actor
from gcbench.nets.mlp import NetworkConfig
from gcbench.policies.prospects import ProspectConfig, Teachers, steps_left

FUTURE_DISCOUNT = 0.99
ARRIVED = 6  # strides


class RolloutConfig(ProspectConfig, NetworkConfig):
    steps: PositiveInt = 2_600
    lr: PositiveFloat = 4e-3
    batch_size: int = Field(default=128, ge=2)
    width: PositiveInt = 96
    activation: Literal["relu", "silu"] = "relu"
    decisions: PositiveInt = 4  # each is held for the model's span

    support_weight: NonNegativeFloat = 0.25
    support_margin: float = 2  # the log-odds of being off the data at which the penalty sets in
    saturation_weight: NonNegativeFloat = 4e-3

    position_noise: NonNegativeFloat = 4  # strides, added to starts and goals
    state_noise: NonNegativeFloat = 0.3  # standard deviations, added to a start's other coordinates
    near_share: Share = 0.25  # of goals: those that the data reaches within a rollout
    random_share: Share = 0.5  # of the other goals; the rest are from the data's future
    evenness: Share = 1.0
    persistence: Share = 0.95  # the chance that an unfinished rollout goes on


class Rollout(Learner):
    config: RolloutConfig
    needs = ("critic", "world")
    requires = ("continuous actions",)
    carried: Tensor  # [batch, state + goal]: where the last update's rollouts ended
    unfinished: Tensor

    def __init__(self, task: Task, config: RolloutConfig, critic: Learner, world: World) -> None:
        super().__init__(task, config)
        self.teachers = Teachers(critic, world)
        self.actor = Actor(task, config)
        self.register_buffer("carried", torch.zeros(config.batch_size, task.state_size + task.goal_size))
        self.register_buffer("unfinished", torch.zeros(config.batch_size, dtype=torch.bool))

    @classmethod
    def needs_geometry(cls, config: Any) -> bool:
        return True

    @classmethod
    def notes(cls, config: Any) -> list[str]:
        return ["Acts with gcbench's own rollout policy, not with its paper's actor."]

    def draw(self, data: Sampler, shape: Shape) -> Batch:
        config = self.config
        rows = data.rows(shape, evenness=config.evenness)
        near_rows = data.after(
            rows, torch.randint_like(rows, config.decisions * self.teachers.world.config.span)
        )
        far_rows = data.goal_rows(rows, FUTURE_DISCOUNT, config.random_share, config.evenness)
        is_near, goes_on = torch.rand(2, *shape, device=rows.device)
        goal = data.achieved[torch.where(is_near < config.near_share, near_rows, far_rows)]
        goes_on[:, shape[1] // 2 :] = 1  # half of every batch starts afresh
        # The data follows thin tracks; the actor must also know its way back to them.
        return {
            "state": self.task.jitter(data.states[rows], config.position_noise, config.state_noise),
            "goal": self.task.jitter(goal, config.position_noise),
            "goes_on": goes_on < config.persistence,
        }

    def losses(self, batch: Batch) -> Losses:
        config, task, (critic, world) = self.config, self.task, self.teachers
        # Rollouts that have not arrived go on, so the places where the actor stalls fill up the batch.
        goes_on = (batch["goes_on"] & self.unfinished)[:, None]
        start = torch.where(goes_on, self.carried, torch.cat([batch["state"], batch["goal"]], dim=1))
        state, goal = start.split([task.state_size, task.goal_size], dim=1)

        outputs, waypoints = [], []
        for _ in range(config.decisions):
            outputs.append(self.actor.unsquashed(state, goal))
            path = world.hold(state, outputs[-1].tanh())
            state = path[:, -1]
            waypoints.append(task.achieved(state))
        off_support = (
            world.off_support(torch.cat(waypoints)).view(config.decisions, -1) - config.support_margin
        )

        remaining = steps_left(critic, state, waypoints[-1] - task.achieved(path[:, -2]), goal, config)
        offset = (waypoints[-1].detach() - goal).norm(dim=1) / task.stride

        unfinished = (offset > ARRIVED) & (off_support[-1] < 1)
        return {
            "remaining": remaining.mean() / (config.decisions * world.config.span),
            "support": config.support_weight * softplus(off_support).mean(),
            "saturation": config.saturation_weight * torch.cat(outputs).square().mean(),
            **metrics(unfinished=unfinished.float().mean()),
            **next_buffers(carried=torch.cat([state, goal], dim=1), unfinished=unfinished),
        }

    def act(self, state: Tensor, goal: Tensor) -> Tensor:
        action: Tensor = self.actor(state, goal)
        return action
