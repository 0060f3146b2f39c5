"""Suites: which methods meet which tasks, over which seeds."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field

from gcbench.errors import InputError, describe_unknown
from gcbench.fields import Entry, FieldError, Name, Names, Params, Place, as_number, normal_name, validate
from gcbench.results.folder import describe_variation
from gcbench.results.packaged import packaged
from gcbench.suite.yaml_file import YamlFile
from gcbench.tasks.sources import Mode

MAX_SEEDS = 1_000
MAX_VARIATIONS = 1_000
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
# What tables and figures show for a name. It decides no result, so it is in no digest.
Label = Annotated[Name | None, Field(exclude=True)]


class TaskEntry(Entry):
    """The keys that every task has. The others are for its family to check."""

    model_config = ConfigDict(extra="allow")

    name: Name
    label: Label = None
    family: Name | None = None  # a folder of the user's; a built-in family knows its tasks by their keys
    horizon: Annotated[int, Field(ge=1, le=MAX_HORIZON), BeforeValidator(as_number)] | None = None
    protocols: Names | None = None
    episodes: Episodes | None = None
    params: Params = Field(default_factory=dict)  # for every method that has them
    overrides: dict[Name, Params] = Field(default_factory=dict)  # by method


class MethodEntry(Entry):
    name: Name
    label: Label = None
    algo: Name | None = None  # the name, if not given
    policy: Name | None = None  # a built-in or a plug-in; the default depends on the learner and the task
    params: Params = Field(default_factory=dict)
    vary: Params = Field(default_factory=dict, exclude=True)  # a list of values for each param


class MethodRow(MethodEntry):
    """An entry as it stands, or with one choice of the values that it varies."""

    index: int = Field(default=0, exclude=True)  # of its entry
    entry_name: str = Field(exclude=True)
    varied: dict[str, Any] = Field(default_factory=dict)

    @property
    def place(self) -> Place:
        return "methods", self.index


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
    methods: list[MethodRow]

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
            _rows(_entries(MethodEntry, header.methods, "methods")),
        )
    except FieldError as error:
        raise file.error(error.place, error.cause) from None


def select[Named: (TaskEntry, MethodRow)](
    entries: list[Named], names: Sequence[str], kind: str
) -> dict[int, Named]:
    """The entries of these names, or all if none is given, by their place in the suite."""
    wanted = [normal_name(name) for name in names]
    known = dict.fromkeys(name for entry in entries for name in names_of(entry))
    for name in wanted:
        if name not in known:
            raise InputError(describe_unknown(kind, name, known))
    return {i: entry for i, entry in enumerate(entries) if not wanted or set(names_of(entry)) & set(wanted)}


def names_of(entry: TaskEntry | MethodRow) -> list[str]:
    """A method's name stands for all the rows that it varies into."""
    return [entry.entry_name, entry.name] if isinstance(entry, MethodRow) else [entry.name]


def _rows(entries: list[MethodEntry]) -> list[MethodRow]:
    rows: dict[str, MethodRow] = {}
    for index, entry in enumerate(entries):
        for varied in _variations(entry.vary, ("methods", index, "vary")):
            name = describe_variation(entry.name, varied)
            if varied and name in {*rows, *(other.name for other in entries)}:
                raise FieldError(("methods", index, "vary"), f"two rows would be called {name!r}")
            own = {"name": name, "algo": entry.algo or entry.name} if varied else {}
            fields: dict[str, Any] = dict(entry) | own
            rows[name] = MethodRow.model_construct(
                **fields, index=index, entry_name=entry.name, varied=varied
            )
    return list(rows.values())


def _variations(vary: dict[str, Any], place: Place) -> Iterator[dict[str, Any]]:
    """Every combination. `{rollout: {steps: [...]}}` is `{rollout.steps: [...]}`, as in `params`."""
    axes: dict[str, list[Any]] = {}
    for key, given in vary.items():
        nested = (
            {f"{key}.{k}": v for k, v in given.items()} if given and isinstance(given, dict) else {key: given}
        )
        for name, values in nested.items():
            if not (values and isinstance(values, list)):
                raise FieldError(
                    (*place, key), f"expected a list of values, such as [1, 2, 4], got {values!r:.60}"
                )
            if axes.setdefault(name, values) is not values:
                raise FieldError((*place, key), f"{name} is varied twice")
    if (count := math.prod(map(len, axes.values()))) > MAX_VARIATIONS:
        raise FieldError(place, f"this makes {count:,} rows, and the limit is {MAX_VARIATIONS:,}")
    return (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()))


def _entries[Named: (TaskEntry, MethodEntry)](model: type[Named], values: list[Any], key: str) -> list[Named]:
    entries: dict[str, Named] = {}
    for i, value in enumerate(values):
        is_shorthand = model is MethodEntry and isinstance(value, str)
        entry = validate(model, {"name": value} if is_shorthand else value, (key, i))
        if entries.setdefault(entry.name, entry) is not entry:
            raise FieldError((key, i, "name"), f"{entry.name!r} is the name of an earlier entry too")
    return list(entries.values())
