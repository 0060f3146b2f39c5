"""A diffusion model of trajectories from a state to a goal, after Diffuser (Janner et al., 2022).

A trajectory is a row of waypoints, dense at first and sparser later. Each holds a state, as a change from
the start, and the mean action that led to it. One that reaches its goal early stays there.
"""

import math
from collections.abc import Callable
from typing import Any

import torch
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator
from torch import Tensor

from gcbench.api import Batch, Discount, Learner, Losses, Sampler, Shape, Share, Task
from gcbench.nets.features import PairFeatures
from gcbench.nets.mlp import MLP, NetworkConfig

FIRST_GAP = 4  # steps to the first waypoint
SPREAD = 0.6  # of the data's pace: the typical size of a waypoint's change


class DiffuserConfig(NetworkConfig):
    steps: PositiveInt = 10_000
    lr: PositiveFloat = 4e-3
    batch_size: int = Field(default=128, ge=2)
    width: PositiveInt = 256
    depth: NonNegativeInt = 3
    waypoints: int = Field(default=16, ge=2)
    reach: PositiveInt = 400  # steps to the last waypoint
    goal_discount: Discount = 0.995  # a goal is k steps on with probability ∝ discount^k
    evenness: Share = 0.5

    @model_validator(mode="after")
    def _waypoints_fit(self) -> DiffuserConfig:
        if self.reach < FIRST_GAP * self.waypoints:
            raise ValueError(f"{self.waypoints} waypoints need a reach of {FIRST_GAP * self.waypoints} steps")
        return self


def mix(clean: Tensor, noise: Tensor, level: Tensor) -> Tensor:
    """The cosine schedule: [batch] levels run from 0, no noise, to 1, nothing else."""
    angle = math.pi / 2 * level[:, None, None]
    return angle.cos() * clean + angle.sin() * noise


class Diffuser(Learner):
    config: DiffuserConfig
    times: Tensor  # [waypoints]: steps from the start
    scale: Tensor  # [waypoints, state]: of the changes

    def __init__(self, task: Task, config: DiffuserConfig) -> None:
        super().__init__(task, config)
        self.shape = (config.waypoints, task.state_size + task.action_size)
        self.features = PairFeatures(task, config)
        self.denoiser = MLP(math.prod(self.shape) + self.features.size + 1, math.prod(self.shape), config)
        count = torch.arange(config.waypoints)
        widening = (config.reach - FIRST_GAP * config.waypoints) * (count / count[-1]) ** 2
        self.register_buffer("times", FIRST_GAP * (count + 1) + widening.round().long())
        scale = task.state_std.repeat(config.waypoints, 1)
        scale[:, : task.goal_size].clamp_(max=SPREAD * task.stride * self.times[:, None])
        self.register_buffer("scale", scale)

    @classmethod
    def notes(cls, config: Any) -> list[str]:
        return ["Its trajectory model is a small variant of Diffuser's, whose plans may arrive early."]

    def draw(self, data: Sampler, shape: Shape) -> Batch:
        config = self.config
        rows = data.rows(shape, evenness=config.evenness)
        ends = data.future(rows, config.goal_discount)
        path = torch.minimum(rows[..., None] + self.times, ends[..., None])
        changes = (data.states[path] - data.states[rows][..., None, :]) / self.scale
        actions = data.mean_action(torch.cat([rows[..., None], path[..., :-1]], dim=-1), path)
        return {
            "state": data.states[rows],
            "goal": data.achieved[ends],
            "trajectory": torch.cat([changes, actions], dim=-1),
            "level": torch.rand(shape, device=rows.device),
        }

    def losses(self, batch: Batch) -> Losses:
        clean, level = batch["trajectory"], batch["level"]
        noisy = mix(clean, torch.randn_like(clean), level)
        guess = self.denoise(noisy, level, self.features(batch["state"], batch["goal"]))
        return {"denoising": (guess - clean).square().mean()}

    def denoise(self, noisy: Tensor, level: Tensor, features: Tensor) -> Tensor:
        """The clean trajectories that these probably came from."""
        guess: Tensor = self.denoiser(torch.cat([noisy.flatten(1), features, 4 * level[:, None] - 2], dim=1))
        return guess.view_as(noisy)

    def sample(
        self,
        state: Tensor,
        goal: Tensor,
        noises: Tensor,
        guide: Callable[[Tensor], Tensor] = lambda clean: clean,
    ) -> Tensor:
        """Trajectories from [rounds, batch, waypoints, columns] of noise. `guide` may mend each guess."""
        features, clean = self.features(state, goal), torch.zeros_like(noises[0])
        for done, noise in enumerate(noises):
            level = torch.full((len(state),), 1 - done / len(noises))
            clean = self.denoise(mix(guide(clean) if done else clean, noise, level), level, features)
        return clean

    def decode(self, trajectory: Tensor, state: Tensor) -> Tensor:
        """The same waypoints as whole states, each followed by its action."""
        changes, actions = trajectory.tensor_split([self.task.state_size], dim=-1)
        return torch.cat([state[:, None] + changes * self.scale, actions], dim=-1)
