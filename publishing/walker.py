"""`python -m publishing.walker`: train the ant that collects antmaze's generated data, and ship its weights.

It is soft actor-critic in OGBench's open field, rewarded for each step's displacement in a given direction.
"""

import math
import time
from typing import Any

import gymnasium
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from gcbench.api import Batch, Learner, Losses, Sampler, Shape, Task
from gcbench.engine.step import accelerate
from gcbench.nets.mlp import MLP, NetworkConfig, follow, frozen_copy, without_training
from gcbench.tasks.ogbench.walker import WEIGHTS

INPUTS, JOINTS = 29, 8
STEPS, RANDOM_STEPS, ANTS = 400_000, 10_000, 16
ROUND_STEPS, ROUND_UPDATES = 400, 200
DISCOUNT, TARGET_RATE, TARGET_ENTROPY, FIRST_TEMPERATURE = 0.99, 0.005, -4, 0.02
CONFIG = NetworkConfig(width=256, depth=2, activation="relu", lr=5e-4, steps=STEPS // 2)


class SoftActorCritic(Learner):
    def __init__(self) -> None:
        task = Task.with_scales([0] * INPUTS, [1] * INPUTS, goal_size=0, action_size=JOINTS, stride=1)
        super().__init__(task, CONFIG)
        self.actor = MLP(INPUTS, 2 * JOINTS, CONFIG)
        self.critics = nn.ModuleList(MLP(INPUTS + JOINTS, 1, CONFIG) for _ in range(2))
        self.targets = frozen_copy(self.critics)
        self.log_temperature = nn.Parameter(torch.tensor(math.log(FIRST_TEMPERATURE)))

    def sample(self, state: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        """Actions, and their log densities."""
        outputs = self.actor(state)
        log_std = outputs[:, JOINTS:].clamp(-5, 2)
        raw = outputs[:, :JOINTS] + log_std.exp() * noise
        squashing = 2 * (math.log(2) - raw - functional.softplus(-2 * raw))
        return raw.tanh(), -(noise.square() / 2 + math.log(2 * math.pi) / 2 + log_std + squashing).sum(dim=1)

    def draw(self, data: Sampler, shape: Shape) -> Batch:
        raise NotImplementedError("its replay has rewards, which a Sampler does not")

    def losses(self, batch: Batch) -> Losses:
        state, temperature = batch["state"], self.log_temperature.detach().exp()
        with torch.no_grad():
            action, log_density = self.sample(batch["next"], batch["next_noise"])
            pair = torch.cat([batch["next"], action], dim=1)
            value = torch.minimum(*(q(pair)[:, 0] for q in self.targets)) - temperature * log_density
            target = batch["reward"] + DISCOUNT * batch["upright"] * value
        taken = torch.cat([state, batch["action"]], dim=1)
        first, second = ((q(taken)[:, 0] - target).square().mean() for q in self.critics)
        action, log_density = self.sample(state, batch["noise"])
        pair = torch.cat([state, action], dim=1)
        value = torch.minimum(*(without_training(q, pair)[:, 0] for q in self.critics))
        return {
            "critics": first + second,
            "actor": (temperature * log_density - value).mean(),
            "temperature": -self.log_temperature * (log_density.detach().mean() + TARGET_ENTROPY),
        }

    def after_step(self) -> None:
        follow(self.targets, self.critics, TARGET_RATE)


class Field:
    """Ants side by side, and all that they have done."""

    def __init__(self) -> None:
        from ogbench.online_locomotion.wrappers import GymXYWrapper

        self.ants: list[Any] = [GymXYWrapper(gymnasium.make("online-ant-v0")) for _ in range(ANTS)]
        self.states = np.array([ant.reset(seed=seed)[0] for seed, ant in enumerate(self.ants)], np.float32)
        shapes = {"state": [INPUTS], "next": [INPUTS], "action": [JOINTS], "reward": [], "upright": []}
        self.replay = {name: np.zeros((STEPS, *shape), np.float32) for name, shape in shapes.items()}
        self.steps = 0

    def step(self, actions: Tensor) -> None:
        for i, (ant, action) in enumerate(zip(self.ants, actions.numpy(), strict=True)):
            after, reward, fell, timed_out, _ = ant.step(action)
            row = self.states[i], after, action, reward, not fell
            for column, value in zip(self.replay.values(), row, strict=True):
                column[self.steps] = value
            self.states[i] = ant.reset()[0] if fell or timed_out else after
            self.steps += 1

    def draw(self) -> Batch:
        rows = torch.randint(self.steps, (ROUND_UPDATES, CONFIG.batch_size))
        noises = {name: torch.randn(*rows.shape, JOINTS) for name in ("noise", "next_noise")}
        return {name: torch.from_numpy(column)[rows] for name, column in self.replay.items()} | noises


def train() -> MLP:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    np.random.seed(0)  # the wrapper's directions
    learner, field = SoftActorCritic(), Field()
    update = accelerate(learner, "cpu")
    while field.steps < RANDOM_STEPS:
        field.step(2 * torch.rand(ANTS, JOINTS) - 1)
    while field.steps < STEPS:
        learner.set_progress(field.steps / STEPS)
        update.run_round(field.draw)
        with torch.no_grad():
            for _ in range(ROUND_STEPS // ANTS):
                field.step(learner.sample(torch.from_numpy(field.states), torch.randn(ANTS, JOINTS))[0])
        if field.steps % 20_000 == 0:
            speed, upright = (field.replay[name][: field.steps][-20_000:] for name in ("reward", "upright"))
            progress = f"{field.steps:,} steps, {time.process_time():.0f} CPU-s"
            print(f"{progress}: {speed.mean():.3f} a step, {(1 - upright).sum():.0f} falls", flush=True)
    return learner.actor


if __name__ == "__main__":
    layers = [each.detach().half().numpy() for each in train().parameters()]
    np.savez_compressed(WEIGHTS, *layers[:-2], *(each[:JOINTS] for each in layers[-2:]))
