from dataclasses import dataclass

import numpy as np

from gcbench.api import Task
from gcbench.tasks.environment import Environment
from gcbench.tasks.ground import Ground
from gcbench.tasks.rollouts import Step

SPEED = 0.2


@dataclass
class Walkers:
    places: np.ndarray
    goals: np.ndarray
    limits: np.ndarray

    def reset(self):
        return self.places, self.goals

    def step(self, actions, hold=1):
        self.places = (self.places + hold * SPEED * actions).clip(-self.limits, self.limits)
        at_goal = np.linalg.norm(self.places - self.goals, axis=1) < Corridor.radius
        return Step(self.places, self.goals, at_goal.astype(float), at_goal)


@dataclass(frozen=True)
class Corridor(Environment):
    length: int

    name, radius, horizon = "corridor", 0.25, 40

    @property
    def ground(self):
        wall = "#" * (self.length + 2)
        return Ground((wall, f"#{'.' * self.length}#", wall))

    @property
    def task(self):
        return Task.with_scales([0, 0], [self.length / 4, 0.3], goal_size=2, action_size=2, stride=SPEED)

    def episodes(self, seed, numbers, repeats=1):
        limits = np.array([self.length, 1]) / 2
        drawn = [np.random.default_rng([seed, number]).uniform(-limits, limits, (2, 2)) for number in numbers]
        return Walkers(*np.repeat(drawn, repeats, axis=0).swapaxes(0, 1), limits)
