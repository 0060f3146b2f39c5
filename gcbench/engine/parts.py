"""The learner or policy that a piece of code defines."""

import typing
from functools import cache

from gcbench.api import Learner, Part, Settings
from gcbench.plugins.code import Code


@cache
def part_of(code: Code) -> type[Part]:
    return code.subclass_of(Part, "gcbench.api.Learner or Policy")


@cache
def config_of(code: Code) -> type[Settings]:
    config: type[Settings] = typing.get_type_hints(part_of(code))["config"]
    return config


def is_trained(code: Code) -> bool:
    return issubclass(part_of(code), Learner)


def gives(code: Code, method: str) -> bool:
    """Whether it has its own `act` or `distance`."""
    return getattr(part_of(code), method, None) not in (None, getattr(Learner, method))
