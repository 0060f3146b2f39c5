"""What can be said of goals that are points: how long a step is, what is near, and how to blur a place."""

from dataclasses import dataclass

import torch
from torch import Tensor

PATCH_STRIDES = 6  # the side of the patches of goal space in which visits are counted


@dataclass(frozen=True)
class Geometry:
    """A task has none if its goals are pictures or whole poses, where a straight line means nothing."""

    stride: float  # the mean distance that a step moves in goal space: the unit of every length setting

    def is_near(self, achieved: Tensor, goal: Tensor, strides: float) -> Tensor:
        is_near: Tensor = (achieved - goal.float()).norm(dim=-1) <= strides * self.stride
        return is_near

    def patch(self, achieved: Tensor) -> Tensor:
        """A number for each place, which those in the same patch share."""
        corners = (achieved / (PATCH_STRIDES * self.stride)).floor().long()
        return (corners * 1009 ** torch.arange(corners.shape[1], device=corners.device)).sum(
            dim=1
        ) % 1_000_003
