"""A suite's task, handed to its family."""

from dataclasses import dataclass

from gcbench.errors import describe_unknown
from gcbench.fields import FieldError, path_from, validate, within
from gcbench.plugins.code import Code
from gcbench.suite.file import Suite, TaskEntry
from gcbench.tasks.family import Family, Request, TaskPlan
from gcbench.tasks.registry import families, family_for, users_family


@dataclass(frozen=True)
class ResolvedTask:
    plan: TaskPlan
    family: Code | None  # a user's own


def resolve_task(index: int, suite: Suite) -> ResolvedTask:
    entry = suite.tasks[index]
    keys = {key: value for key, value in (entry.model_extra or {}).items() if value is not None}
    request = Request(entry.name, suite.folder, entry.horizon, entry.protocols or suite.header.protocols)
    try:
        with within("tasks", index):
            with within("family"):
                own = users_family(path_from(suite.folder, entry.family).resolve()) if entry.family else None
            family, code = own or (family_for(keys), None)
            _require_known(entry, family)
            return ResolvedTask(family.plan(validate(family.keys, keys), request), code)
    except FieldError as error:
        if error.place[2:] == ("protocols",) and not entry.protocols:  # they are the suite's
            raise FieldError(("protocols",), error.cause) from None
        raise


def _require_known(entry: TaskEntry, family: Family) -> None:
    own = family.keys.model_fields
    for key in (key for key in entry.model_extra or () if key not in own):
        if not any(key in other.keys.model_fields for other in families()):
            every = dict.fromkeys(key for each in (family, *families()) for key in each.keys.model_fields)
            raise FieldError((key,), describe_unknown("key", key, [*TaskEntry.model_fields, *every]))
        if getattr(entry, key) is not None:
            raise FieldError((key,), f"this kind of task takes no {key}; its own keys are {', '.join(own)}")
