"""A benchmark for goal-conditioned reinforcement learning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gcbench.library.external import evaluate
    from gcbench.library.suites import FailedJobsError, load_results, run
    from gcbench.library.trained import TrainedPolicy, load_policy

__all__ = ["FailedJobsError", "TrainedPolicy", "evaluate", "load_policy", "load_results", "run"]
__version__ = "0.4.0"

_HOMES = {"evaluate": "external", "TrainedPolicy": "trained", "load_policy": "trained"}


def __getattr__(name: str) -> Any:
    """The library loads torch, which `gcbench --help` should not wait for."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"gcbench.library.{_HOMES.get(name, 'suites')}"), name)
