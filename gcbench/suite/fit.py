"""Whether a method can run on a task: all of it that can be known before any training."""

from pydantic import BaseModel

from gcbench.api import Policy
from gcbench.engine.parts import is_trained, part_of
from gcbench.errors import InputError
from gcbench.suite.methods import LEARNER, Method
from gcbench.tasks.family import TaskPlan


def require_fit(method: Method, task: TaskPlan) -> None:
    """Check that the task has the data, simulator and kind of actions that the method needs."""
    if method.reference:
        if method.algo not in task.references:
            raise InputError(
                f"{task.name} has no {method.algo} row; its own are {', '.join(task.references)}"
            )
        return
    if not task.has_data:
        _require_fit_without_data(method, task)
    if method.regime == "online" and not task.simulator and task.is_known:
        raise InputError(f"{method.name} needs a simulator to train in, and {task.name} has only a dataset")
    for code in method.parts.values():
        for trait in part_of(code).requires:
            if trait not in task.traits:
                raise InputError(
                    f"{method.name} needs {trait} for its {method.policy} policy, which {task.name} lacks"
                )


def require_workable(method: Method, configs: dict[str, BaseModel], task: TaskPlan) -> None:
    """Check what depends on the params: the need for a geometry, each part's own `check`, and limits."""
    for name, code in method.parts.items():
        part, config = part_of(code), configs[name]
        if not task.has_geometry and part.needs_geometry(config):
            way_out = "" if name == LEARNER else "; `policy: actor` and `policy: awr` need none"
            raise InputError(
                f"{method.label(name)} needs a geometry, in which goals are points, and those of "
                f"{task.name} are whole poses or pictures{way_out}"
            )
        needs = {
            need: task.simulator if need == "simulator" else configs[method.part_for(need)]
            for need in part.needs
        }
        if not all(needs.values()):
            continue  # the simulator is named by a dataset that is yet to be fetched
        try:
            part.check(config, needs)
        except ValueError as error:
            raise InputError(f"{method.label(name)} on {task.name}: {error}") from None
        exploration = part.exploration(config)
        if exploration and task.simulator and exploration.at_once > task.simulator.at_once:
            raise InputError(
                f"{method.name} plays {exploration.at_once:,} episodes a round, and {task.simulator.name} "
                f"runs at most {task.simulator.at_once:,} side by side; lower `episodes`"
            )


def _require_fit_without_data(method: Method, task: TaskPlan) -> None:
    lack = f"{method.name} needs a dataset, and {task.name} has only a simulator"
    if any(is_trained(code) or not code.root for part, code in method.parts.items() if part != LEARNER):
        has_policy = method.acting_part != LEARNER
        raise InputError(lack + "; there it can only act with `policy: actor`" * has_policy)
    if method.regime == "offline" and not task.collection:
        raise InputError(f"{lack}; give the task a budget, as in `collect: {{steps: 1e5}}`")
    if task.simulator and task.simulator.has_pictures:
        if method.regime == "online":
            raise InputError(f"{method.name} cannot learn from images")
        if issubclass(part_of(method.parts[method.acting_part]), Policy):
            raise InputError(f"{method.name} has memory, which a method that learns from images cannot")
