"""A stored run's policy, for use outside gcbench."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gcbench.api import Part
from gcbench.engine.stages import Blueprint, load_trained
from gcbench.errors import InputError, describe_unknown
from gcbench.plugins.code import Code
from gcbench.policies.acting import Acting
from gcbench.results.checkpoints import StageFolder
from gcbench.results.folder import ResultsFolder
from gcbench.suite.catalog import ALGORITHMS, CONTROLS, MODELS, POLICIES
from gcbench.tasks.observations import states_and_goals

# Where checkpoints of formats 1 and 2 say that the shared models are.
MOVED_MODULES = {f"gcbench.policies.{name}": module for name, module in MODELS.items()}


@dataclass
class TrainedPolicy:
    """Maps a goal-dictionary observation, or a batch of them, to actions in [-1, 1].

    Each call is an episode's first step, unless `reset` has begun some: then it remembers from call to call.
    """

    learner: Part
    other_columns: tuple[int, ...]
    _acting: Acting | None = field(default=None, repr=False)

    @property
    def has_memory(self) -> bool:
        return bool(self._acting and self._acting.has_memory)

    def reset(self) -> None:
        self._acting = Acting(self.learner)

    def __call__(self, observation: Mapping[str, NDArray[np.floating]]) -> NDArray[np.floating]:
        actions = (self._acting or Acting(self.learner))(*states_and_goals(observation, self.other_columns))
        return actions.reshape(*np.shape(observation["desired_goal"])[:-1], -1)


def load_policy(
    folder: str | Path,
    task: str,
    method: str,
    seed: int = 0,
    algo: str | Path | None = None,
    policy: str | Path | None = None,
) -> TrainedPolicy:
    """A run's last checkpoint. `algo` and `policy` name any plug-ins: results never choose code to run."""
    stored = ResultsFolder(Path(folder).expanduser())
    cells = [cell for cell in stored.cells(superseded=True) if cell.record and cell.record.stage]
    for key, wanted in (("task", task), ("method", method), ("seed", seed)):
        known = dict.fromkeys(str(getattr(cell, key)) for cell in cells)
        if not (cells := [cell for cell in cells if getattr(cell, key) == wanted]):
            raise InputError(f"{folder}: {describe_unknown(f'trained {key}', str(wanted), known)}")
    cells = [cell for cell in cells if cell.standing != "superseded"] or cells
    stage_id, *others = {str(cell.record.stage) for cell in cells if cell.record}
    if others:
        raise InputError(
            f"{folder} holds several runs of {method} on {task}, from different suites or settings"
        )
    blueprints = _blueprints(stored, stage_id)
    codes = {
        each: _code_of(blueprint, method, algo if blueprint.role == "algo" else policy)
        for each, blueprint in blueprints.items()
    }
    return TrainedPolicy(load_trained(stored, stage_id, codes), blueprints[stage_id].other_columns)


def _blueprints(folder: ResultsFolder, stage_id: str) -> dict[str, Blueprint]:
    if not (files := StageFolder(folder.stage_path(stage_id))).is_finished():
        raise InputError(f"the weights in {files.path} are missing or cut off")
    found = {stage_id: Blueprint.model_validate(files.summary().learner)}
    for part in found[stage_id].parts.values():
        found |= _blueprints(folder, part)
    return found


def _code_of(blueprint: Blueprint, method: str, plugin: str | Path | None) -> Code:
    module = MOVED_MODULES.get(blueprint.module or "", blueprint.module)
    if module in (*ALGORITHMS.values(), *CONTROLS.values(), *POLICIES.values(), *MODELS.values()):
        return Code.builtin(module)
    if plugin is None:
        raise InputError(
            f"{method} is a plug-in: name its file or module, as in {blueprint.role}='./mine.py'"
        )
    return Code.find(str(plugin), Path.cwd())
