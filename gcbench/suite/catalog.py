"""The names by which a suite asks for a learner or a policy."""

import importlib.util
from pathlib import Path

from gcbench.engine.code import Code
from gcbench.engine.plugin_path import import_from
from gcbench.engine.references import REFERENCES
from gcbench.errors import InputError, describe_unknown
from gcbench.results.ids import files_digest

ALGORITHMS = {
    name: f"gcbench.algos.{name.replace('-', '_')}"
    for names in (
        ("qrl", "crl", "iql", "td3-her", "q-learning", "msg", "gcbc", "fpg-offline"),
        ("fpg", "ppo", "gail", "aim", "td3-her-online"),
    )
    for name in names
} | {"diffuser": "gcbench.models.diffuser"}
OWN_ACTOR = "actor"
POLICIES = {
    name: f"gcbench.policies.{name}"
    for name in ("rollout", "awr", "greedy", "mppi", "unguided", "guided", "controller")
}
# Trained once on a task's data, and lent to whatever needs them.
MODELS = {name: f"gcbench.models.{name}" for name in ("world", "diffuser")}


def find_algorithm(name: str, folder: Path) -> Code:
    """A built-in's name, a path relative to the suite's folder, or `package.module`."""
    if name in ALGORITHMS:
        return Code.builtin(ALGORITHMS[name])
    if name.endswith(".py"):
        file = (folder / Path(name.replace("\\", "/")).expanduser()).resolve()
        if not file.is_file():
            raise InputError(f"there is no file {file}")
        module, root = None, file.parent
    else:
        file, module = _find_module(name, folder), name
        root = file.parents[name.count(".") + (file.name == "__init__.py")]
    try:
        return Code(file, module, root, files_digest([file], root))
    except SyntaxError as error:
        raise InputError(f"{error.filename}:{error.lineno}: {error.msg}") from None


def _find_module(name: str, folder: Path) -> Path:
    if "." not in name:
        raise InputError(describe_unknown("algorithm", name, [*ALGORITHMS, *REFERENCES]))
    import_from(folder)
    try:
        spec = importlib.util.find_spec(name)
    except Exception as error:  # finding a module runs its packages' code
        raise InputError(f"cannot import {name!r}: {error}") from None
    if spec is None or spec.origin is None:
        raise InputError(f"there is no module {name!r}")
    return Path(spec.origin)
