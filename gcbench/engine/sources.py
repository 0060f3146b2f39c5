"""What a round of training draws its batches from: a dataset, or a replay that grows as the learner acts."""

import math

import torch
from torch import Tensor, nn

from gcbench.api import Exploration, Learner, Sampler
from gcbench.data.replay import Replay
from gcbench.engine.simulator import TrueSimulator
from gcbench.tasks.environment import Symmetry


class Source(nn.Module):
    """Whatever must survive an interruption is a buffer."""

    def sampler(self, progress: float) -> Sampler:
        """The data for the round that ends at this fraction of training."""
        raise NotImplementedError


class Fixed(Source):
    """A dataset. An on-policy learner ignores it, and plays fresh rollouts as it draws."""

    def __init__(self, data: Sampler) -> None:
        super().__init__()
        self.data = data

    def sampler(self, progress: float) -> Sampler:
        return self.data


class Collected(Source):
    """A replay, filled by the learner's own noisy actions."""

    drawable: Tensor  # [episodes, horizon + 1]

    def __init__(self, learner: Learner, simulator: TrueSimulator, plan: Exploration) -> None:
        super().__init__()
        self.act, self.task, self.simulator, self.plan = learner.act, learner.task, simulator, plan
        capacity = min(plan.capacity or plan.episodes, plan.episodes)
        dtype = torch.uint8 if self.task.image_side else torch.float32
        self.replay = Replay(capacity, plan.horizon, self.task.state_size, self.task.action_size, dtype)
        self.register_buffer("drawable", torch.ones(capacity, plan.horizon + 1, dtype=torch.bool))

    def sampler(self, progress: float) -> Sampler:
        plan = self.plan
        batches = math.ceil(progress * (plan.episodes - plan.random_episodes) / plan.at_once)
        self._play_until(plan.random_episodes, random_share=1)
        self._play_until(min(plan.random_episodes + batches * plan.at_once, plan.episodes), plan.random_share)

        states, actions = self.replay.filled
        for symmetry in self.simulator.environment.symmetries if self.plan.augment else ():
            states, actions = transform(states, actions, symmetry)
        data = Sampler.of_episodes(
            states,
            actions,
            self.task.goal_size,
            self.task.stride,
            self.task.has_geometry,
            self.replay.lengths[: len(states)],
        )
        data.drawable = self.drawable[: len(states)].flatten()
        return data

    @torch.no_grad()
    def _play_until(self, episodes: int, random_share: float) -> None:
        def explore(state: Tensor, goal: Tensor) -> Tensor:
            action = self.act(state, goal)
            noisy = action + self.plan.noise * torch.randn_like(action)
            is_random = torch.rand_like(action[:, :1]) < random_share
            return self.task.nearest_action(torch.where(is_random, 2 * torch.rand_like(action) - 1, noisy))

        for first in range(int(self.replay.added), episodes, self.plan.at_once):
            state, goal = self.simulator.reset(min(self.plan.at_once, episodes - first), 1)
            path, actions = [state], list[Tensor]()
            for _ in range(self.plan.horizon // self.plan.hold):
                actions += [explore(path[-1], goal)] * self.plan.hold
                path += [self.simulator.step(actions[-1], 1) for _ in range(self.plan.hold)]
            states = torch.stack(path, dim=1)
            slots = self.replay.add(
                states, torch.stack(actions, dim=1), torch.from_numpy(self.simulator.lengths)
            )
            if self.plan.still_share < 1:
                self.drawable[slots] = self._thin_out_stillness(states)

    def _thin_out_stillness(self, states: Tensor) -> Tensor:
        """Once an object lies still for good, the rest of its episode shows no way to any other goal."""
        yet_to_move = self.task.achieved(states[:, -1:] - states).norm(dim=2)
        kept: Tensor = (yet_to_move > self.task.stride / 2) | (
            torch.rand_like(yet_to_move) < self.plan.still_share
        )
        kept[0, 0] = True  # so that there is always something to draw
        return kept


def transform(states: Tensor, actions: Tensor, axis: Symmetry) -> tuple[Tensor, Tensor]:
    """Move each of the [episodes, steps, columns] along the axis by a random length, and mirror half."""
    mirror, move = 2 * torch.rand(2, len(states), 1, dtype=states.dtype, device=states.device) - 1
    sign = mirror.sign()
    state_signs, shifts, action_signs = (torch.ones_like(each[:, 0]) for each in (states, states, actions))
    state_signs[:, [*axis.places, *axis.reversed]] = action_signs[:, [axis.action]] = sign
    shifts.zero_()[:, list(axis.places)] = (1 - sign) * axis.middle + move * axis.leeway
    return torch.addcmul(shifts[:, None], states, state_signs[:, None]), actions * action_signs[:, None]
