"""Whatever no other family claims: any Gymnasium goal environment, any dataset, or the two together."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gcbench.data.datasets import Dataset, open_dataset
from gcbench.data.episodes import ActionBounds
from gcbench.data.store import dataset_folder, is_stored
from gcbench.errors import InputError
from gcbench.fields import FieldError, Name, path_from, within
from gcbench.results.records import SUCCESS_PROTOCOL
from gcbench.tasks.conventions import conventions_for
from gcbench.tasks.family import Family, Request, TaskPlan
from gcbench.tasks.gym.environment import GymEnvironment
from gcbench.tasks.gym.makers import FromMetadata, Maker, find_maker
from gcbench.tasks.gym.problem import GymProblem
from gcbench.tasks.gym.robotics import ANT_MAZE_DATASETS
from gcbench.tasks.gym.survey import survey
from gcbench.tasks.simulator_plan import SimulatorKeys, SimulatorPlan
from gcbench.tasks.sources import Mode, from_hub

REWARD_PROTOCOL = "minari"  # the environment's own reward
MOST_POINT_DIMENSIONS = 3  # a longer goal is taken for a pose, between which straight lines mean nothing


class GymKeys(SimulatorKeys):
    env: Name | None = None
    dataset: Name | None = None
    geometry: bool | None = None  # whether goals are points; by default, if they are short enough


@dataclass(frozen=True, kw_only=True)
class GymPlan(TaskPlan):
    data: str | Path  # a Minari id, or an .npz file
    named: GymEnvironment | None  # by the suite, in place of the one in the dataset's metadata
    horizon: int | None
    geometry: bool | None

    def describe(self, episodes: int) -> str:
        horizon = self.simulator.horizon if self.simulator else self.horizon or "the dataset's"
        place = f" in {self.simulator.name}" if self.simulator else ""
        return f"{self.data}{place}, horizon {horizon}, {' and '.join(self.protocols)}, {episodes} episodes"

    def open(self, mode: Mode, dry_run: bool = False) -> GymProblem:
        dataset = self._dataset(mode, dry_run)
        environment = self.named or _environment(_maker_in(dataset), self.horizon, self.geometry)
        _require_same_spaces(dataset, environment)
        # References hold only in the environment, and for the horizon, that they were measured under.
        own_horizon = json.loads(dataset.env_spec or "{}").get("max_episode_steps")
        references = dataset.references if not self.named and environment.horizon == own_horizon else None
        environment = replace(environment, data_columns=dataset.walks().other_columns)
        return GymProblem(dataset, environment.horizon, environment, references)

    def _dataset(self, mode: Mode, dry_run: bool) -> Dataset:
        conventions = conventions_for(self.data)
        if self.named:
            bounds = ActionBounds(*self.named.survey.action_bounds)
            conventions = replace(conventions, action_bounds=bounds, is_scored_as_it_says=False)
        if isinstance(self.data, Path):
            return open_dataset(self.data, conventions)
        return from_hub(self.data, mode, dry_run, conventions)


class Gym(Family):
    keys = GymKeys
    breadth = 2

    def claims(self, keys: Mapping[str, Any]) -> bool:
        return True

    def plan(self, keys: GymKeys, request: Request) -> TaskPlan:
        named = None
        if keys.env:
            with within("env"):
                named = _environment(find_maker(keys.env, request.folder), request.horizon, keys.geometry)
            if not keys.dataset:
                return SimulatorPlan.of(named, keys.collect, request, named.maker.runs_users_code)
        if keys.collect:
            raise FieldError(("collect",), "this is for a task with an `env` and no `dataset`")
        with within("dataset"):
            data = _find_data(str(keys.dataset), request.folder, named)
        protocols = [SUCCESS_PROTOCOL, REWARD_PROTOCOL] if named else [REWARD_PROTOCOL, SUCCESS_PROTOCOL]
        plan = GymPlan(
            name=request.name,
            protocols=request.choose_protocols(protocols, protocols[:1]),
            has_geometry=named.has_geometry if named else keys.geometry is not False,
            simulator=named,
            data=data,
            named=named,
            horizon=request.horizon,
            geometry=keys.geometry,
        )
        if isinstance(data, str) and not is_stored(data):
            return replace(plan, is_known=bool(named))
        with within("dataset"):
            environment = plan.open("auto").simulator
        return replace(plan, simulator=environment, has_geometry=environment.has_geometry)

    def listing(self) -> Iterator[tuple[str, str]]:
        for dataset_id in ANT_MAZE_DATASETS:
            yield dataset_id, "download only; protocols: minari, success"
        yield "any other Minari id with goal-dictionary observations", "protocols: minari, success"
        yield (
            "env: any registered goal environment, or ./FILE.py:CLASS",
            "alone, with `collect`, or with a `dataset`, which may be an .npz file; protocol: success",
        )


def _environment(maker: Maker, horizon: int | None, geometry: bool | None) -> GymEnvironment:
    surveyed = survey(maker, horizon)
    return GymEnvironment(
        maker, surveyed, surveyed.goal_size <= MOST_POINT_DIMENSIONS if geometry is None else geometry
    )


def _maker_in(dataset: Dataset) -> Maker:
    if dataset.env_spec is None:
        raise InputError(
            f"{dataset.spec.name} names no environment to be scored in; give its task an `env` or a `maze`"
        )
    return FromMetadata(json.loads(dataset.env_spec)["id"], dataset.env_spec)


def _find_data(name: str, folder: Path, environment: GymEnvironment | None) -> str | Path:
    if not name.lower().endswith(".npz"):
        dataset_folder(name)  # which checks the id
        return name
    if not (path := path_from(folder, name)).is_file():
        raise InputError(f"there is no file {path}")
    if not environment:
        raise InputError("an .npz file names no environment to be scored in; give its task an `env`")
    return path


def _require_same_spaces(dataset: Dataset, environment: GymEnvironment) -> None:
    walks, surveyed, name = dataset.walks(), environment.survey, dataset.spec.name
    if walks.goal_size != surveyed.goal_size:
        raise InputError(
            f"{name} has goals of {walks.goal_size} numbers, and {environment.name} of {surveyed.goal_size}; "
            "an .npz file without `achieved_goals` has whole observations for goals"
        )
    if (theirs := walks.actions.shape[1]) != (ours := len(surveyed.action_bounds[0])):
        raise InputError(f"{name} has actions of {theirs} numbers, and {environment.name} of {ours}")
    columns = set(walks.other_columns)
    if not set(surveyed.other_columns) <= columns <= set(range(len(surveyed.state_columns))):
        raise InputError(
            f"{name}'s observations are not laid out as {environment.name}'s: their goals or widths differ"
        )
