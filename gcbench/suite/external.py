"""The cells that a policy from outside gets in a suite's table."""

from dataclasses import replace

from pydantic import TypeAdapter, ValidationError

from gcbench.errors import InputError
from gcbench.fields import Name
from gcbench.results.folder import Manifest
from gcbench.suite.file import MethodRow, Suite, names_of, parse_seeds
from gcbench.suite.plan import Choices, Plan, check_suite, make_plan

NOTE = "Trained outside gcbench, which cannot vouch for its data, its budget or what it was told."


def plan_external(suite: Suite, name: str, choices: Choices, manifest: Manifest) -> Plan:
    try:
        name, seeds = TypeAdapter(Name).validate_python(name), parse_seeds(choices.seeds)
    except ValidationError:
        raise InputError(f"the name must be text of 1 to 200 characters, not {name!r:.60}") from None
    except ValueError as error:
        raise InputError(f"seed: {error}") from None
    if name in (each for entry in suite.methods for each in names_of(entry)):
        raise InputError(f"{name!r} is a method of {suite.name}; give the policy a name of its own")
    # Planned as a `random` row, which every task has, so that it gets the same episodes as any other row.
    tasks = [entry.model_copy(update={"params": {}, "overrides": {}}) for entry in suite.tasks]
    header = suite.header.model_copy(update={"params": {}})
    alone = replace(
        suite, header=header, tasks=tasks, methods=[MethodRow(name=name, entry_name=name, algo="random")]
    )
    plan = make_plan(alone, check_suite(alone, choices), replace(choices, seeds=seeds), manifest)
    external = [
        replace(
            job,
            algo="external",
            policy="external",
            regime="external",
            notes=[NOTE, *job.notes],
            reference=None,
        )
        for job in plan.evaluations
    ]
    return replace(plan, evaluations=external)
