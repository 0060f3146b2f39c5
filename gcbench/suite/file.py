"""Suites: which methods meet which tasks, over which seeds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field

from gcbench.errors import InputError, describe_unknown
from gcbench.fields import Entry, FieldError, Name, Names, Params, as_number, normal_name, validate
from gcbench.results.packaged import packaged
from gcbench.suite.yaml_file import YamlFile
from gcbench.tasks.sources import Mode

MAX_SEEDS = 1_000
MAX_EPISODES = 100_000
MAX_HORIZON = 100_000

BUNDLED = packaged("suites")


def parse_seeds(value: Any) -> list[int]:
    """`0-4`, `0,2`, `[0, 2]` or a mix of them."""
    text = ",".join(map(str, value)) if isinstance(value, list | tuple | range) else str(value)
    seeds: list[int] = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?", part)
        if not match or int(match[2] or match[1]) < int(match[1]):
            raise ValueError(f"{part.strip()!r} is not a seed or a rising range of seeds, such as 3 or 0-4")
        seeds += range(int(match[1]), int(match[2] or match[1]) + 1)[: MAX_SEEDS + 1]
        if len(seeds) > MAX_SEEDS:
            raise ValueError(f"more than the limit of {MAX_SEEDS:,} seeds")
    if len(set(seeds)) < len(seeds):
        raise ValueError("a seed is given twice")
    return seeds


Episodes = Annotated[int, Field(ge=1, le=MAX_EPISODES), BeforeValidator(as_number)]


class TaskEntry(Entry):
    """The keys that every task has. The others are for its family to check."""

    model_config = ConfigDict(extra="allow")

    name: Name
    family: Name | None = None  # a folder of the user's; a built-in family knows its tasks by their keys
    horizon: Annotated[int, Field(ge=1, le=MAX_HORIZON), BeforeValidator(as_number)] | None = None
    protocols: Names | None = None
    episodes: Episodes | None = None
    params: Params = Field(default_factory=dict)  # for every method that has them
    overrides: dict[Name, Params] = Field(default_factory=dict)  # by method


class MethodEntry(Entry):
    name: Name
    algo: Name | None = None  # the name, if not given
    policy: Name | None = None  # a built-in or a plug-in; the default depends on the learner and the task
    params: Params = Field(default_factory=dict)


class Header(Entry):
    name: Name | None = None  # the file's, if not given
    seeds: Annotated[list[int], BeforeValidator(parse_seeds)] = Field(default_factory=lambda: [0, 1, 2])
    data: Mode = "auto"
    episodes: Episodes = 100
    protocols: Names | None = None
    params: Params = Field(default_factory=dict)  # for every method that has them
    tasks: Annotated[list[Any], Field(min_length=1)]
    methods: Annotated[list[Any], Field(min_length=1)]


@dataclass(frozen=True)
class Suite:
    file: YamlFile
    header: Header
    tasks: list[TaskEntry]
    methods: list[MethodEntry]

    @property
    def name(self) -> str:
        return self.header.name or normal_name(self.file.path.stem)

    @property
    def folder(self) -> Path:
        return self.file.path.absolute().parent


def bundled_suites() -> dict[str, Path]:
    return {path.stem: path for path in sorted(BUNDLED.glob("*.yaml"))}


def load_suite(name: str | Path) -> Suite:
    """Read a suite from its path, or a bundled one by name."""
    path = Path(name).expanduser()
    if not path.is_file():
        if str(name) not in bundled_suites():
            raise InputError(
                f"{name} is not a file, and an {describe_unknown('suite', str(name), bundled_suites())}"
            )
        path = bundled_suites()[str(name)]
    file = YamlFile.read(path)
    try:
        header = validate(Header, file.content)
        return Suite(
            file,
            header,
            _entries(TaskEntry, header.tasks, "tasks"),
            _entries(MethodEntry, header.methods, "methods"),
        )
    except FieldError as error:
        raise file.error(error.place, error.cause) from None


def select[Named: (TaskEntry, MethodEntry)](
    entries: list[Named], names: Sequence[str], kind: str
) -> dict[int, Named]:
    """The entries of these names, or all if none is given, by their place in the suite."""
    wanted, known = [normal_name(name) for name in names], [entry.name for entry in entries]
    for name in wanted:
        if name not in known:
            raise InputError(describe_unknown(kind, name, known))
    return {i: entry for i, entry in enumerate(entries) if entry.name in (wanted or known)}


def _entries[Named: (TaskEntry, MethodEntry)](model: type[Named], values: list[Any], key: str) -> list[Named]:
    entries: dict[str, Named] = {}
    for i, value in enumerate(values):
        is_shorthand = model is MethodEntry and isinstance(value, str)
        entry = validate(model, {"name": value} if is_shorthand else value, (key, i))
        if entries.setdefault(entry.name, entry) is not entry:
            raise FieldError((key, i, "name"), f"{entry.name!r} is the name of an earlier entry too")
    return list(entries.values())
