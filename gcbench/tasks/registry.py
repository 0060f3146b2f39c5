"""Which family a task belongs to."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from gcbench.data.datasets import Dataset
from gcbench.errors import InputError
from gcbench.plugins.code import Code, digest_of, package_at
from gcbench.tasks.family import Family, Request
from gcbench.tasks.folders import modules_named
from gcbench.tasks.problem import DatasetProblem
from gcbench.tasks.sources import Mode


@cache
def families() -> list[Family]:
    """The built-in ones, narrowest first."""
    found = [_family_in(Code.builtin(module)) for module in modules_named("family")]
    return sorted(found, key=lambda family: family.breadth)


def family_for(keys: Mapping[str, Any]) -> Family:
    return next(family for family in families() if family.claims(keys))


def users_family(folder: Path) -> tuple[Family, Code]:
    if not (file := folder / "family.py").is_file():
        raise InputError(f"there is no file {file}")
    code = Code(file, f"{package_at(folder)}.family", folder, digest_of([file], folder))
    return _family_in(code), code


def fetch(dataset_id: str, mode: Mode, dry_run: bool = False) -> Dataset:
    """Bring a dataset into the store, or a regenerated one in its stead, as a run would."""
    family = family_for({"dataset": dataset_id})
    plan = family.plan(
        family.keys.model_validate({"dataset": dataset_id}), Request(dataset_id, Path(), None, None)
    )
    problem = plan.open(mode, dry_run)
    assert isinstance(problem, DatasetProblem)
    return problem.dataset


def _family_in(code: Code) -> Family:
    return code.subclass_of(Family, "gcbench.tasks.family.Family")()  # type: ignore[type-abstract]
