"""Learners whose goals are whole states, on tasks that may name only part of one, such as a position."""

from abc import abstractmethod
from typing import Literal

import torch
from pydantic import NonNegativeInt
from torch import Tensor

from gcbench.api import Batch, Learner, Sampler, Shape, Task
from gcbench.nets.features import Features
from gcbench.nets.mlp import NetworkConfig
from gcbench.nets.pure import pure

KEPT = 4096  # states of the data, among which goal states are looked up
SEVERAL = 8


class StateGoalsConfig(NetworkConfig):
    activation: Literal["relu", "silu"] = "relu"
    frequencies: NonNegativeInt = 0
    # The rest of a goal's state: the data's mean, which for a velocity is rest; that of the data's
    # nearest state; or those of several near ones, over which actions are averaged.
    goal_state: Literal["rest", "nearest", "several"] = "rest"


class StateGoals(Learner):
    """A subclass trains from states to states. The task's goals appear only in `act` and `distance`."""

    config: StateGoalsConfig
    prefers_own_actor = True
    kept: Tensor  # [KEPT, state]; empty if goals are whole states already

    def __init__(self, task: Task, config: StateGoalsConfig) -> None:
        super().__init__(task, config)
        self.features = Features(task, config, task.state_size)
        self.register_buffer("kept", torch.zeros(KEPT * (task.goal_size < task.state_size), task.state_size))

    @abstractmethod
    def transitions(self, data: Sampler, rows: Tensor) -> Batch:
        """What the losses need of these uniformly drawn rows."""

    @abstractmethod
    def action_towards(self, state: Tensor, goal: Tensor) -> Tensor:
        """[batch, action], from the features of states and of goal states."""

    @abstractmethod
    def steps_between(self, state: Tensor, goal: Tensor) -> Tensor:
        """[batch] distances, from the features of states and of goal states."""

    def draw(self, data: Sampler, shape: Shape) -> Batch:
        if len(self.kept):  # anew each round, since a replay grows
            self.kept.copy_(data.states[data.rows((KEPT,))])
        return self.transitions(data, data.rows(shape))

    @pure
    def act(self, state: Tensor, goal: Tensor) -> Tensor:
        actions = self.action_towards(*self._pairs(state, goal))
        return actions.view(len(state), -1, actions.shape[1]).mean(dim=1)

    def distance(self, state: Tensor, goal: Tensor) -> Tensor:
        return self.steps_between(*self._pairs(state, goal)).view(len(state), -1).amin(dim=1)

    def goal_states(self, goal: Tensor) -> Tensor:
        """[batch, count, state]: states that achieve each goal."""
        if not len(self.kept) or self.config.goal_state == "rest":
            return self.task.typical_state(goal)[:, None]
        count = SEVERAL if self.config.goal_state == "several" else 1
        nearest = torch.cdist(goal, self.task.achieved(self.kept)).topk(count, largest=False).indices
        return torch.cat([goal[:, None].expand(-1, count, -1), self.kept[nearest, goal.shape[1] :]], dim=2)

    def _pairs(self, state: Tensor, goal: Tensor) -> tuple[Tensor, Tensor]:
        goals = self.goal_states(goal)
        return self.features(state).repeat_interleave(goals.shape[1], dim=0), self.features(
            goals.flatten(0, 1)
        )
