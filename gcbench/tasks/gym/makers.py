"""The ways in which a task names a Gymnasium environment. Each can travel to a worker, and build it there."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import gymnasium

from gcbench.errors import InputError, describe_unknown
from gcbench.plugins.code import Code, describe_error
from gcbench.plugins.path import import_from
from gcbench.tasks.gym.building import make_environment, make_registered
from gcbench.tasks.gym.specs import names_users_code


class Maker(ABC):
    """Subclasses are frozen dataclasses, whose `repr` identifies the environment on any machine."""

    name: str

    @property
    def runs_users_code(self) -> bool:
        return True

    @abstractmethod
    def make(self, horizon: int | None) -> gymnasium.Env[Any, Any]:
        """With this time limit, or else with its own."""


@dataclass(frozen=True)
class FromMetadata(Maker):
    name: str
    spec: str  # a dataset's, in JSON

    @property
    def runs_users_code(self) -> bool:
        return names_users_code(self.spec)

    def make(self, horizon: int | None) -> gymnasium.Env[Any, Any]:
        return make_environment(
            json.dumps(json.loads(self.spec) | ({"max_episode_steps": horizon} if horizon else {}))
        )


@dataclass(frozen=True)
class Registered(Maker):
    name: str  # an id, or `module:id` if importing that module registers it
    folder: Path = field(repr=False)

    @property
    def runs_users_code(self) -> bool:
        return ":" in self.name

    def make(self, horizon: int | None) -> gymnasium.Env[Any, Any]:
        if self.runs_users_code:
            import_from(self.folder)
        try:
            return make_registered(self.name, max_episode_steps=horizon)
        except gymnasium.error.UnregisteredEnv as error:
            hint = "`gcbench list tasks` has gcbench's own, and a class of yours is `env: ./FILE.py:CLASS`"
            raise InputError(f"{error} {hint}") from None
        except Exception as error:  # constructors fail with errors of every kind
            raise InputError(f"cannot build {self.name}: {describe_error(error)}") from error


@dataclass(frozen=True)
class UsersClass(Maker):
    name: str
    digest: str
    code: Code = field(repr=False)

    def make(self, horizon: int | None) -> gymnasium.Env[Any, Any]:
        defined = vars(self.code.load())
        if self.name not in defined:
            classes = [name for name, each in defined.items() if isinstance(each, type)]
            raise InputError(f"{self.code.file}: {describe_unknown('class', self.name, classes)}")
        environment = defined[self.name]()
        if not isinstance(environment, gymnasium.Env):
            raise InputError(f"{self.code.file}: {self.name} is not a gymnasium.Env")
        return gymnasium.wrappers.TimeLimit(environment, horizon) if horizon else environment


def find_maker(env: str, folder: Path) -> Maker:
    """`./room.py:Room`, `package.module:Room`, or a registered id."""
    place, _, name = env.rpartition(":")
    if env.endswith(".py"):
        raise InputError(f"name the class too, as in {env}:CLASS")
    if not (place and name.isidentifier()):
        return Registered(env, folder)
    code = Code.find(place, folder)
    return UsersClass(name, code.digest, code)


@cache
def pooled(maker: Maker, horizon: int | None, slot: int) -> gymnasium.Env[Any, Any]:
    """Kept for the next batch, since building one can take longer than an episode."""
    return maker.make(horizon)
