"""Fetch through a camera: a state is a picture, and a goal is a picture of the job done."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcbench.api import Task
from gcbench.tasks.environment import Environment
from gcbench.tasks.fetch.arms import FetchReach, robot
from gcbench.tasks.fetch.camera import SIDE, Camera
from gcbench.tasks.gym.episodes import GymEpisodes
from gcbench.tasks.rollouts import Floats, Step

# Close enough that the block is six pixels wide; Gymnasium's own view leaves it two.
VIEW = {"azimuth": 155, "elevation": -32, "distance": 0.78}
BESIDE_OBJECT = (-0.07, 0, 0)  # where a goal's picture shows the gripper
POSING_STEPS = 10


@dataclass
class FilmedEpisodes:
    arms: GymEpisodes
    camera: Camera
    goals: NDArray[Any]

    def reset(self) -> tuple[Floats, Floats]:
        return self._pictures(), self.goals

    def step(self, actions: NDArray[np.floating], hold: int = 1) -> Step:
        return self.arms.step(actions, hold)._replace(states=self._pictures(), goals=self.goals)

    def _pictures(self) -> NDArray[Any]:
        return np.stack([self.camera.picture(each.data.qpos) for each in self.arms.environments])


@dataclass(frozen=True)
class FetchImages(Environment):
    """The episodes and the test of success are those of `arm`."""

    arm: FetchReach

    radius = FetchReach.radius
    horizon = FetchReach.horizon
    episode_seconds = 0.5
    at_once = 10
    has_geometry = False
    has_pictures = True

    def __repr__(self) -> str:
        """Stored records and baselines know the task by a digest of this text."""
        return f"FetchImages(world={self.arm!r})"

    @property
    def name(self) -> str:  # type: ignore[override]
        return f"{self.arm.name} from images"

    @property
    def task(self) -> Task:
        """Centred on a first picture, so that networks see what has changed."""
        first = self.episodes(0, range(1)).reset()[0][0]
        return Task.with_scales(
            first.tolist(),
            [64.0] * len(first),
            goal_size=len(first),
            action_size=4,
            stride=1,
            image_side=SIDE,
            has_geometry=False,
        )

    def episodes(self, seed: int, numbers: range, repeats: int = 1) -> FilmedEpisodes:
        arms, camera = self.arm.arms(seed, numbers, repeats), _camera(self.arm.name)
        goals = [camera.picture(_pose_at(self.arm.name, each.goal)) for each in arms.environments]
        return FilmedEpisodes(arms, camera, np.stack(goals))


def _pose_at(name: str, goal: Floats) -> Floats:
    """The joints of a spare robot that has been steered to the goal, with any object put there."""
    model = robot(name, "poser")
    observation = model.reset(seed=0)[0]
    if model.has_object:
        block = model.data.joint("object0:joint").qpos
        block[:2] += 5  # out of the gripper's way
    for _ in range(POSING_STEPS):
        offset = goal + model.has_object * np.array(BESIDE_OBJECT) - observation["observation"][:3]
        observation = model.step(np.append(offset / 0.05, 0).clip(-1, 1))[0]
    if model.has_object:
        block[:] = *goal, 1, 0, 0, 0
    joints: Floats = model.data.qpos.copy()
    return joints


@cache
def _camera(name: str) -> Camera:
    model = robot(name, "poser")
    return Camera(model.model, lookat=model.initial_gripper_xpos, **VIEW)
