"""The Python interface, which `gcbench` exports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gcbench.api import Learner
from gcbench.engine.acting import as_policy
from gcbench.engine.code import Code
from gcbench.engine.devices import Device
from gcbench.engine.stages import Blueprint, load_trained
from gcbench.errors import InputError, describe_unknown
from gcbench.execute.run import Execution, run_suite
from gcbench.execute.work import Workplace
from gcbench.report.frame import results_frame
from gcbench.results.attempts import begin_attempt
from gcbench.results.checkpoints import StageFolder
from gcbench.results.folder import ResultsFolder
from gcbench.suite.catalog import ALGORITHMS, MODELS, POLICIES, find_algorithm
from gcbench.suite.file import load_suite
from gcbench.suite.plan import Choices
from gcbench.tasks.gym import states_and_goals
from gcbench.tasks.sources import Mode

# Where checkpoints of formats 1 and 2 say that the shared models are.
MOVED_MODULES = {f"gcbench.policies.{name}": module for name, module in MODELS.items()}


class FailedJobsError(RuntimeError):
    """Some cells failed. The rest are stored, and `load_results` reads them."""


def run(
    suite: str | Path,
    out: str | Path = "results",
    *,
    tasks: Sequence[str] = (),
    methods: Sequence[str] = (),
    seeds: Sequence[int] = (),
    params: Mapping[str, Any] | None = None,
    episodes: int | None = None,
    data: Mode = "auto",
    jobs: int | None = None,
    device: Device = "auto",
) -> pd.DataFrame:
    """Do what `gcbench run` does, and return the folder's results."""
    begin_attempt(out, suite, tasks, methods)
    choices = Choices(tasks, methods, seeds, dict(params or {}), episodes, data)
    place = Workplace(ResultsFolder(Path(out).expanduser().absolute()), device)
    if failures := run_suite(load_suite(suite), choices, Execution(place, jobs)).failures:
        raise FailedJobsError("\n".join(failures))
    return load_results(out)


def load_results(*folders: str | Path) -> pd.DataFrame:
    """The rows of `gcbench report --format csv`."""
    return results_frame([Path(folder).expanduser() for folder in folders or ["results"]])


@dataclass(frozen=True)
class TrainedPolicy:
    """Maps a goal-dictionary observation, or a batch of them, to actions in [-1, 1]."""

    learner: Learner
    other_columns: tuple[int, ...]

    def __call__(self, observation: Mapping[str, NDArray[np.floating]]) -> NDArray[np.floating]:
        actions = as_policy(self.learner)(*states_and_goals(observation, self.other_columns))
        return actions.reshape(*np.shape(observation["desired_goal"])[:-1], -1)


def load_policy(
    folder: str | Path, task: str, method: str, seed: int = 0, algo: str | Path | None = None
) -> TrainedPolicy:
    """A run's last checkpoint. For a plug-in, `algo` names its code: results never choose code to run."""
    stored = ResultsFolder(Path(folder).expanduser())
    cells = [cell for cell in stored.cells(superseded=True) if cell.record and cell.record.stage]
    for field, wanted in (("task", task), ("method", method), ("seed", seed)):
        known = dict.fromkeys(str(getattr(cell, field)) for cell in cells)
        if not (cells := [cell for cell in cells if getattr(cell, field) == wanted]):
            raise InputError(f"{folder}: {describe_unknown(f'trained {field}', str(wanted), known)}")
    cells = [cell for cell in cells if cell.standing != "superseded"] or cells
    stage_id, *others = {str(cell.record.stage) for cell in cells if cell.record}
    if others:
        raise InputError(
            f"{folder} holds several runs of {method} on {task}, from different suites or settings"
        )
    blueprints = _blueprints(stored, stage_id)
    codes = {each: _code_of(blueprint, method, algo) for each, blueprint in blueprints.items()}
    return TrainedPolicy(load_trained(stored, stage_id, codes), blueprints[stage_id].other_columns)


def _blueprints(folder: ResultsFolder, stage_id: str) -> dict[str, Blueprint]:
    if not (files := StageFolder(folder.stage_path(stage_id))).is_finished():
        raise InputError(f"the weights in {files.path} are missing or cut off")
    found = {stage_id: Blueprint.model_validate(files.summary().learner)}
    for part in found[stage_id].parts.values():
        found |= _blueprints(folder, part)
    return found


def _code_of(blueprint: Blueprint, method: str, algo: str | Path | None) -> Code:
    module = MOVED_MODULES.get(blueprint.module or "", blueprint.module)
    if module in (*ALGORITHMS.values(), *POLICIES.values(), *MODELS.values()):
        return Code.builtin(module)
    if algo is None:
        raise InputError(f"{method} is a plug-in: name its file or module, as in algo='./mine.py'")
    return find_algorithm(str(algo), Path.cwd())
