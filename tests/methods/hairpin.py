"""A maze in which every tested goal lies behind a wall, and small learners trained on it."""

from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from typing import get_type_hints

import numpy as np
import torch
from scipy.stats import spearmanr

from gcbench.api import Part, Sampler, Task
from gcbench.engine.loop import seed_torch, train_round
from gcbench.engine.simulator import TrueSimulator
from gcbench.engine.sources import Collected, Fixed
from gcbench.engine.step import accelerate
from gcbench.policies.acting import Acting
from gcbench.suite.catalog import ALGORITHMS, MODELS, POLICIES
from gcbench.tasks.maze2d.environment import PointMaze
from gcbench.tasks.maze2d.expert import Recipe, collect
from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.maze2d.physics import step_all
from gcbench.tasks.maze2d.protocols import PLACEMENTS
from gcbench.tasks.maze2d.rows.oracle import Resolution, solution_for

MAZE = Maze.parse("#####/#G..#/###.#/#...#/#####")
CORRIDOR = MAZE.centre(np.array([(1, 1), (1, 2), (1, 3), (2, 3), (3, 3), (3, 2), (3, 1)]))
# Squares of the corridor, as (start, goal). The wall is between the first two and the last two.
JOURNEYS = [(0, 6), (0, 5), (1, 6), (1, 5), (6, 0), (5, 0), (6, 1), (5, 1)]
STEPS, HORIZON, RADIUS = 20_000, 304, 0.5
SUCCESS, RANK_CORRELATION = 0.6, 0.75  # what learning means here
SMALL = {"width": 32, "batch_size": 128, "lr": 1e-2, "steps": 1000, "frequencies": 8}


@dataclass(frozen=True)
class Hairpin:
    hold: int = 1  # steps of the ball in one of the learner's; one-step methods learn far sooner with 8
    whole_goals: bool = False  # goals are whole observations of 14 numbers, and have no geometry

    def observe(self, states):
        """With whole goals: the state, eight waves over it on unlike scales, and two numbers of noise."""
        if not self.whole_goals:
            return states
        mixing = np.random.default_rng(0).normal(size=(4, 8)) * [[1], [1], [0.2], [0.2]]
        noise = np.sin(1e4 * states @ mixing[:, :2])
        return np.hstack([states, np.sin(states @ mixing) * np.geomspace(0.1, 10, 8), 5 * noise])

    def goal_at(self, places):
        return self.observe(np.hstack([places, 0 * places])) if self.whole_goals else places

    @cached_property
    def walk(self):
        """The expert's states and actions, or where they are held, those of a random walk."""
        if self.hold == 1:
            recording = collect(MAZE, Recipe(steps=STEPS))
            return recording.observations, recording.actions
        actions, states = np.random.default_rng(0).uniform(-1, 1, (STEPS, 2)), np.zeros((STEPS, 4))
        states[0, :2] = CORRIDOR[3]
        for t in range(STEPS - 1):
            states[t + 1] = step_all(MAZE.walls, states[t : t + 1], actions[t : t + 1], self.hold)
        return states, actions

    @cached_property
    def data(self):
        states, actions = (torch.tensor(each).float() for each in (self.observe(self.walk[0]), self.walk[1]))
        goal_size = states.shape[1] if self.whole_goals else 2
        last = torch.full((STEPS,), STEPS - 1)
        return Sampler(states, actions, last, goal_size, has_geometry=not self.whole_goals)

    def build(self, name, needs=None, **params):
        """An untrained learner or policy, by its name in a suite."""
        part = part_named(name)
        config = get_type_hints(part)["config"](**params)
        simulator = (
            {"simulator": TrueSimulator(PointMaze(MAZE), HORIZON)} if "simulator" in part.needs else {}
        )
        seed_torch(0)
        return part(Task.of(self.data), config, **simulator, **(needs or {}))

    def fit(self, learner):
        source, done = Fixed(self.data), 0
        update = accelerate(learner, "cpu")
        if plan := learner.exploration(learner.config):
            source = Collected(learner, TrueSimulator(PointMaze(MAZE), HORIZON), plan)
        while done < learner.config.steps:
            data = source.sampler(min(1, (done + learner.round_steps) / learner.config.steps))
            done += train_round(learner, data, update, done)[0]
        return learner.requires_grad_(False)

    def paths(self, act, episodes=slice(None), horizon=HORIZON):
        """[steps, episodes, 2]: offsets from the goals."""
        starts, goals = CORRIDOR[np.array(JOURNEYS * 4).T]
        starts = starts + np.random.default_rng(0).uniform(-0.2, 0.2, starts.shape)
        states, goals, offsets = np.hstack([starts, 0 * starts])[episodes], goals[episodes], []
        for _ in range(horizon // self.hold):
            states = step_all(MAZE.walls, states, act(self.observe(states), self.goal_at(goals)), self.hold)
            offsets.append(states[:, :2] - goals)
        return np.array(offsets)

    def at_goal(self, act):
        return np.linalg.norm(self.paths(act), axis=2) <= RADIUS

    def success(self, act):
        return self.at_goal(act).any(axis=0).mean()

    def rank_correlation(self, distance):
        """With the oracle's steps to G and, in the mirror, to the other end.

        For one end alone, a network that only slopes the right way would rank well.
        """
        states, truth = self.walk[0][:: STEPS // 500], oracle()
        goals, mirror = np.tile(truth.goal, (len(states), 1)), np.array([1, -1, 1, -1])
        both = self.observe(np.vstack([states, states * mirror])), np.vstack([goals, goals * mirror[:2]])
        with torch.no_grad():
            learned = distance(torch.tensor(both[0]).float(), torch.tensor(self.goal_at(both[1])).float())
        return spearmanr(learned, np.tile(truth.cost(states), 2))[0]

    def shortfalls(self, part, judged):
        """Each of the `judged` measures, "success" and "ranks", that is below its bound."""
        found = {}
        if "success" in judged and (success := self.success(Acting(part))) < SUCCESS:
            found["success"] = success
        if "ranks" in judged and (ranks := self.rank_correlation(part.distance)) < RANK_CORRELATION:
            found["ranks"] = ranks
        return found


EXPERT, WHOLE_EXPERT = Hairpin(), Hairpin(whole_goals=True)
RANDOM_WALK, WHOLE_RANDOM_WALK = Hairpin(hold=8), Hairpin(hold=8, whole_goals=True)


@cache
def oracle():
    return solution_for(MAZE, MAZE.goal_square, PLACEMENTS["single-goal"], Resolution())


def part_named(name):
    module = import_module((ALGORITHMS | POLICIES | MODELS)[name])
    own = [each for each in vars(module).values() if getattr(each, "__module__", None) == module.__name__]
    (part,) = (each for each in own if isinstance(each, type) and issubclass(each, Part))
    return part
