"""Scoring a policy that was trained elsewhere, in any framework."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gcbench.engine.evaluation import record_of
from gcbench.errors import InputError
from gcbench.library.suites import load_results
from gcbench.report.summary import write_summary
from gcbench.results.folder import ResultsFolder
from gcbench.suite.external import plan_external
from gcbench.suite.file import load_suite
from gcbench.suite.plan import Choices
from gcbench.tasks.observations import Observation, observation_of
from gcbench.tasks.rollouts import Floats
from gcbench.tasks.sources import Mode


def evaluate(
    policy: Callable[[Observation], Any],
    suite: str | Path,
    out: str | Path = "results",
    *,
    name: str,
    seed: int = 0,
    tasks: Sequence[str] = (),
    episodes: int | None = None,
    data: Mode = "auto",
) -> pd.DataFrame:
    """Score the policy on a suite's tasks, as the row `name`, and return the folder's results.

    It takes a batch of goal-dictionary observations, and gives a batch of actions in [-1, 1]. Any `reset()`
    that it has is called before each batch of episodes. `seed` says which of its training runs this is.
    """
    if not callable(policy):
        raise InputError(f"the policy must be callable, and is a {type(policy).__name__}")
    folder = ResultsFolder(Path(out).expanduser().absolute())
    choices = Choices(tasks, seeds=[seed], episodes=episodes, data=data)
    plan = plan_external(load_suite(suite), name, choices, folder.manifest())
    # Every task is scored before any is stored, so that a policy that fails leaves the row as it was.
    scored = []
    for job in plan.evaluations:
        spaces = job.problem.state_columns, job.problem.walks().actions.shape[1]
        scored.append(job.problem.roll_out(partial(ExternalPilot, policy, *spaces), job.protocol))
    for job, episodes_played in zip(plan.evaluations, scored, strict=True):
        folder.save(record_of(job, episodes_played, folder))
    folder.expect(plan.rows, plan.source)
    write_summary(folder)
    return load_results(out)


@dataclass
class ExternalPilot:
    policy: Any
    state_columns: tuple[int, ...] | None
    action_size: int

    def __post_init__(self) -> None:
        if hasattr(self.policy, "reset"):
            self.policy.reset()

    @property
    def has_memory(self) -> bool:
        return getattr(self.policy, "has_memory", hasattr(self.policy, "reset"))

    def __call__(self, states: Floats, goals: Floats) -> NDArray[np.floating]:
        actions = np.asarray(self.policy(observation_of(states, goals, self.state_columns)))
        if actions.shape != (expected := (len(states), self.action_size)):
            raise InputError(
                f"the policy gave actions of shape {actions.shape}, and this batch needs {expected}"
            )
        return actions.astype(np.float32 if actions.dtype == np.float32 else float)
