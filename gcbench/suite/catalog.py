"""The names by which a suite asks for a learner or a policy."""

from collections.abc import Iterable
from pathlib import Path

from gcbench.errors import InputError, describe_unknown
from gcbench.plugins.code import Code

PUBLISHED_FORMS = ("gcbench.algos.published.", "gcbench.algos.ogbench.")  # begin their modules' names
ALGORITHMS = {
    name: f"gcbench.algos.{name.replace('-', '_')}"
    for names in (
        ("qrl", "crl", "iql", "td3-her", "q-learning", "msg", "gcbc", "fpg-offline", "waypoints", "errands"),
        ("fpg", "ppo", "gail", "aim", "td3-her-online"),
    )
    for name in names
} | {"diffuser": "gcbench.models.diffuser"}
ALGORITHMS |= {
    f"{name}-published": f"gcbench.algos.published.{name.replace('-', '_')}"
    for name in ("qrl", "crl", "iql", "td3-her", "msg")
}
ALGORITHMS |= {
    name: f"gcbench.algos.ogbench.{name.removesuffix('-ogbench')}"
    for name in ("gcbc-ogbench", "gcivl", "gciql", "qrl-ogbench", "crl-ogbench", "hiql")
}
CONTROLS = {"no-critic": "gcbench.algos.no_critic"}  # stand in for a learner, and learn nothing
OWN_ACTOR = "actor"
POLICIES = {
    name: f"gcbench.policies.{name}"
    for name in ("rollout", "awr", "graph", "greedy", "mppi", "unguided", "guided", "controller")
}
# Trained once on a task's data, and lent to whatever needs them.
MODELS = {name: f"gcbench.models.{name}" for name in ("world", "diffuser")}


def find_algorithm(name: str, folder: Path, references: Iterable[str] = ()) -> Code:
    """A built-in's name, a path relative to the suite's folder, or `package.module`."""
    built_in = ALGORITHMS | CONTROLS
    return _find(name, folder, built_in, describe_unknown("algorithm", name, [*built_in, *references]))


def find_policy(name: str, folder: Path) -> Code:
    return _find(name, folder, POLICIES, describe_unknown("policy", name, [OWN_ACTOR, *POLICIES]))


def _find(name: str, folder: Path, built_in: dict[str, str], otherwise: str) -> Code:
    if name in built_in:
        return Code.builtin(built_in[name])
    if "." not in name:
        raise InputError(otherwise)
    return Code.find(name, folder)
