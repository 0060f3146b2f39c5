"""Minari datasets of any Gymnasium goal environment."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from gcbench.data.checks.motion import check_jumps
from gcbench.data.conventions import Reading
from gcbench.data.episodes import ActionBounds, Episodes, Labels
from gcbench.data.findings import Finding, Level, UnreadableError
from gcbench.data.formats.metadata import Metadata
from gcbench.errors import InputError
from gcbench.tasks.conventions import FamilyConventions
from gcbench.tasks.gym.building import make_environment
from gcbench.tasks.gym.checks import check_goal_columns, check_rewards, check_specs
from gcbench.tasks.gym.mazes import in_own_maze, with_fixed_goal
from gcbench.tasks.gym.reference_returns import with_fitting_references
from gcbench.tasks.gym.robotics import ANT_MAZE_DATASETS, ROBOTICS
from gcbench.tasks.gym.specs import EnvironmentSpec, parse_spec


@dataclass(frozen=True)
class GymConventions(FamilyConventions):
    breadth = 2

    def claims(self, dataset: str | Path) -> bool:
        return isinstance(dataset, str)

    def is_published(self, name: str) -> bool:
        return name in ANT_MAZE_DATASETS

    def check_metadata(self, metadata: Metadata) -> Iterable[Finding]:
        return check_specs(metadata) if self.is_scored_as_it_says else ()

    def bounds_of(self, metadata: Metadata) -> ActionBounds:
        collection = readable_spec(metadata.env_spec)
        is_bounded = np.isfinite(metadata.action_space.low + metadata.action_space.high).all()
        if is_bounded or not (collection and collection.is_wrapped_in("ClipAction")):
            return super().bounds_of(metadata)
        try:
            with make_environment(str(metadata.env_spec)) as environment:  # which leaves that wrapper out
                space: Any = environment.action_space
        except InputError as error:
            if self.action_bounds:
                return self.action_bounds
            raise UnreadableError("action_space", f"ClipAction hides the bounds: {error}") from None
        return ActionBounds(tuple(space.low.tolist()), tuple(space.high.tolist()))

    def interpret(self, reading: Reading) -> Reading:
        if reading.metadata is None:
            return super().interpret(reading)
        scoring, collection = readable_spec(reading.env_spec), readable_spec(reading.metadata.env_spec)
        reading = replace(reading, episodes=_with_automatic_resets(reading.episodes, collection))
        level: Level = "warning" if self.may_teleport(collection or scoring) else "error"
        reading = reading.with_findings(check_jumps(reading.episodes, level))
        if scoring is None:
            return reading
        reading = replace(reading, dense=scoring.is_dense)
        if not self.is_scored_as_it_says:
            return reading
        reading = reading.with_findings(check_goal_columns(reading.episodes, scoring))
        reading = in_own_maze(reading, scoring, collection)
        reading = with_fixed_goal(reading, parse_spec(str(reading.env_spec)))
        return with_fitting_references(reading, scoring)

    def may_teleport(self, spec: EnvironmentSpec | None) -> bool:
        """If not, a jump can only be a reset."""
        return spec is None or spec.entry_point not in ROBOTICS

    def check_labels(self, reading: Reading, labels: Labels) -> Iterable[Finding]:
        collection = readable_spec(reading.metadata.env_spec) if reading.metadata else None
        return check_rewards(reading.episodes, labels, collection) if collection else ()


def readable_spec(env_spec_json: str | None) -> EnvironmentSpec | None:
    """The spec, unless there is none or `check_specs` reports it."""
    with suppress(UnreadableError):
        return parse_spec(env_spec_json) if env_spec_json else None
    return None


def _with_automatic_resets(episodes: Episodes, collection: EnvironmentSpec | None) -> Episodes:
    """Minari records such a reset as a step: an episode's first, or in Gymnasium 0.29 its last."""
    if collection and collection.is_wrapped_in("Autoreset"):
        firsts, states = episodes.firsts[1:], episodes.states
        return replace(episodes, resets=tuple(firsts[(states[firsts] == states[firsts - 1]).all(axis=1)]))
    if collection and (collection.autoreset or collection.is_wrapped_in("AutoResetWrapper")):
        return replace(episodes, resets=tuple(episodes.lasts - 1))
    return episodes


CONVENTIONS = GymConventions()
