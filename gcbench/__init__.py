"""A benchmark for goal-conditioned reinforcement learning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gcbench.library import FailedJobsError, TrainedPolicy, load_policy, load_results, run

__all__ = ["FailedJobsError", "TrainedPolicy", "load_policy", "load_results", "run"]
__version__ = "0.3.0"


def __getattr__(name: str) -> Any:
    """The library loads torch, which `gcbench --help` should not wait for."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module("gcbench.library"), name)
