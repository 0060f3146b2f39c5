"""`gcbench init`, `validate` and `list`: help with writing suites and methods."""

import re
import shutil
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

import typer

from gcbench.cli.run import SuiteName
from gcbench.errors import InputError

if TYPE_CHECKING:
    from pydantic import BaseModel

STARTER = Path(__file__).with_name("starter")
Topic = Literal["suites", "tasks", "algorithms", "policies"]


def init(folder: Annotated[Path, typer.Argument(metavar="[DIR]", file_okay=False)] = Path()) -> None:
    """Write a working suite and an example method to edit."""
    names = ("suite.yaml", "mine.py")
    for name in names:
        if (folder / name).exists():
            raise InputError(f"{folder / name} exists already; choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    suite = (STARTER / names[0]).read_text(encoding="utf-8")
    named = re.sub(r"(?m)^name:.*\n", lambda _: _name_line(folder), suite, count=1)
    (folder / names[0]).write_text(named, encoding="utf-8")
    shutil.copyfile(STARTER / names[1], folder / names[1])
    print(f"Wrote {folder / names[0]} and {folder / names[1]}. Next: gcbench run {folder / names[0]}")


def _name_line(folder: Path) -> str:
    """Suites are told apart by name, so each starter takes its folder's."""
    import yaml

    name = folder.resolve().name.encode(errors="replace").decode().strip()[:200] or "my_suite"
    return yaml.safe_dump({"name": name}, allow_unicode=True, width=10_000)


def validate(suite: SuiteName) -> None:
    """Check a suite, and try each of its plug-ins for a few steps. Fetches no data."""
    from gcbench.report.setting import varying_fields
    from gcbench.report.table import printable
    from gcbench.suite.contract import check_contract
    from gcbench.suite.file import load_suite
    from gcbench.suite.plan import Choices, check_suite

    loaded = load_suite(suite)
    pairings = check_suite(loaded, Choices())
    for name, pairing in {pairing.method.name: pairing for pairing in pairings}.items():
        if any(code.root for code in pairing.method.parts.values()):
            check_contract(pairing.method, pairing.configs)
            print(printable(f"{name}: keeps the learner contract"))
    print(printable(f"{loaded.name}: valid"))
    for pairing in {pairing.task.name: pairing for pairing in pairings}.values():
        print(printable(f"  task {pairing.task.name}: {pairing.task.describe(pairing.episodes)}"))
    for name, method in {pairing.method.name: pairing.method for pairing in pairings}.items():
        given = [pairing.params(given_only=True) for pairing in pairings if pairing.method.name == name]
        varying = varying_fields(given)
        shared = {key: value for key, value in given[0].items() if key not in varying}
        by_task = f"; by task: {', '.join(varying)}" if varying else ""
        print(
            printable(
                f"  method {name}: {method.algo}, policy {method.policy}, {shared or 'defaults'}{by_task}"
            )
        )
    print(f"  seeds {loaded.header.seeds}, data {loaded.header.data}")


def list_(topic: Annotated[Topic | None, typer.Argument(help="Default: all of them.")] = None) -> None:
    """Show the bundled suites, tasks, algorithms with their params, and policies."""
    listings = {"suites": _suites, "tasks": _tasks, "algorithms": _algorithms, "policies": _policies}
    for name in [topic] if topic else get_args(Topic):
        print(name.capitalize())
        for title, *details in listings[name]():
            print(f"  {title}")
            for detail in filter(None, details):
                print(textwrap.fill(detail, 100, initial_indent=" " * 6, subsequent_indent=" " * 6))


def _suites() -> Iterator[tuple[str, ...]]:
    from gcbench.suite.file import bundled_suites

    for name, path in bundled_suites().items():
        yield name, path.read_text(encoding="utf-8").partition("\n")[0].removeprefix("# ")


def _tasks() -> Iterator[tuple[str, ...]]:
    from gcbench.suite.environments import ENVIRONMENTS
    from gcbench.tasks.maze2d.protocols import PLACEMENTS
    from gcbench.tasks.maze2d.published import PUBLISHED_MAZES
    from gcbench.tasks.mountain_car import dataset as car
    from gcbench.tasks.mountain_car.problem import PROTOCOLS

    for name, maze in PUBLISHED_MAZES.items():
        yield f"D4RL/pointmaze/{name}-v2, {name}-dense-v2", f"horizon {maze.horizon}"
    yield "a maze drawn in the suite, or a D4RL .hdf5 file", f"protocols of any maze: {', '.join(PLACEMENTS)}"
    yield car.DATASET_ID, f"protocols: {', '.join(PROTOCOLS)}"
    yield "any other Minari id with goal-dictionary observations", "protocol: minari"
    yield (
        f"env: {', '.join(ENVIRONMENTS)}",
        "no data: for online methods, and with `collect` for any; protocol: success",
    )


def _algorithms() -> Iterator[tuple[str, ...]]:
    from gcbench.engine.references import REFERENCES
    from gcbench.suite.catalog import ALGORITHMS

    yield from ((name, *_describe(module)) for name, module in ALGORITHMS.items())
    yield from (
        (name, "A reference row, not trained.", _defaults(config)) for name, config in REFERENCES.items()
    )


def _policies() -> Iterator[tuple[str, ...]]:
    from gcbench.suite.catalog import MODELS, OWN_ACTOR, POLICIES

    yield OWN_ACTOR, "The method's own actor, trained with it."
    yield from ((name, *_describe(module, f"{name}.")) for name, module in POLICIES.items())
    yield from (
        (f"{name} (a model that policies share)", *_describe(module, f"{name}."))
        for name, module in MODELS.items()
    )


def _describe(module: str, prefix: str = "") -> tuple[str, str]:
    from importlib import import_module

    from gcbench.engine.code import Code

    summary = str(import_module(module).__doc__).partition("\n")[0]
    return summary, _defaults(Code.builtin(module).config, prefix)


def _defaults(config: type[BaseModel], prefix: str = "") -> str:
    return " ".join(f"{prefix}{key}={str(value).lower()}" for key, value in config().model_dump().items())
