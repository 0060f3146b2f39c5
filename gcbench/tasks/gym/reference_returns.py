"""Whether a dataset's reference returns fit its evaluation. Minari does not record their horizon."""

from dataclasses import replace

import numpy as np

from gcbench.data.checks.metadata import REFERENCES_FIELD
from gcbench.data.conventions import Reading
from gcbench.data.findings import Finding
from gcbench.tasks.conventions import all_conventions
from gcbench.tasks.gym.mazes import map_of
from gcbench.tasks.gym.robotics import FETCH, HANDS, MAZES, POINT_MAZE
from gcbench.tasks.gym.specs import REWARD_RESHAPERS, EnvironmentSpec

STEPS_PER_SQUARE = 40  # of a point maze's free ones; the published experts lose 20 at most on their way
MOST_AT_GOAL_BY_CHANCE = 0.25  # of a robot's steps


def with_fitting_references(reading: Reading, spec: EnvironmentSpec) -> Reading:
    if not (reading.references and (misfit := _misfit(*reading.references, spec))):
        return reading
    low, high = reading.references
    note = f"The dataset's references, {low:g} and {high:g}, {misfit}, so they are not used."
    reading = replace(reading, references=None, notes=(*reading.notes, note))
    return reading.with_findings([Finding("warning", REFERENCES_FIELD, note)])


def _misfit(low: float, high: float, spec: EnvironmentSpec) -> str | None:
    if spec.is_wrapped_in(*REWARD_RESHAPERS):
        return "are of a reward that a wrapper reshaped"
    if not (horizon := spec.max_episode_steps):
        return "are of an unknown horizon"
    for family in all_conventions():
        for references, measured in family.published_references.items():
            if np.allclose(references, (low, high), rtol=0, atol=0.01) and measured != (
                horizon,
                spec.is_dense,
            ):
                reward = "dense" if measured.dense else "sparse"
                return f"were published for a horizon of {measured.horizon} and the {reward} reward"
    if spec.is_wrapped_in("ClipReward") or _are_plausible(low, high, horizon, spec):
        return None
    return f"are of another horizon than {horizon}, or of another reward"


def _are_plausible(low: float, high: float, horizon: int, spec: EnvironmentSpec) -> bool:
    if spec.entry_point in MAZES:
        stays = spec.kwargs.get("continuing_task", True)
        squares = map_of(spec) if stays and spec.entry_point == POINT_MAZE else None
        least_high = 0 if squares is None else horizon - STEPS_PER_SQUARE * int((squares != 1).sum())
        return low >= 0 and least_high <= high <= (horizon if stays or spec.is_dense else 1)
    if spec.entry_point in {*FETCH, *HANDS}:
        return high <= 0 and (spec.is_dense or -horizon <= low <= -horizon * (1 - MOST_AT_GOAL_BY_CHANCE))
    return True
