"""A suite's method, resolved: the code and the full settings of each of its parts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from gcbench.engine.code import Code
from gcbench.engine.references import REFERENCES
from gcbench.errors import InputError, describe_unknown
from gcbench.results.records import Regime
from gcbench.suite.catalog import MODELS, OWN_ACTOR, POLICIES, find_algorithm
from gcbench.suite.file import MethodEntry, TaskEntry
from gcbench.suite.yaml_file import FieldError, Place, validate
from gcbench.tasks.mountain_car import dataset as car

# Settings by dotted key, each with the place where it was given.
type Settings = dict[str, tuple[Any, Place]]
LEARNER = ""  # the part whose keys have no prefix


@dataclass(frozen=True)
class Method:
    name: str
    algo: str
    policy: str
    parts: dict[str, Code]  # LEARNER, then any policy and models; none for a reference

    @property
    def models(self) -> dict[str, type[BaseModel]]:
        return {part: code.config for part, code in self.parts.items()} or {LEARNER: REFERENCES[self.algo]}

    @property
    def keys(self) -> list[str]:
        return [
            f"{part}.{key}".lstrip(".") for part, model in self.models.items() for key in model.model_fields
        ]

    @property
    def acting_part(self) -> str:
        return self.policy if self.policy in self.parts else LEARNER

    @property
    def regime(self) -> Regime:
        if not self.parts:
            return "reference"
        return "online" if "simulator" in self.parts[LEARNER].learner.needs else "offline"

    def label(self, part: str) -> str:
        return part if part in MODELS else f"{self.name} {part}".strip()

    def part_for(self, need: str) -> str:
        """The learner itself is the critic, and `algo: diffuser` is its own model."""
        return need if need in self.parts else LEARNER

    def configure(self, settings: Settings) -> dict[str, BaseModel]:
        """Each part's config."""
        values: dict[str, dict[str, Any]] = {part: {} for part in self.models}
        if self.policy == OWN_ACTOR and "actor" in self.keys:
            values[LEARNER]["actor"] = True
        for key, (value, place) in settings.items():
            if key not in self.keys:
                raise FieldError(place, describe_unknown(f"param of {self.name}", key, self.keys))
            part, _, field = key.rpartition(".")
            values[part][field] = value
        configs = {}
        for part, model in self.models.items():
            try:
                configs[part] = validate(model, values[part])
            except FieldError as error:
                key = f"{part}.{error.place[0]}".lstrip(".") if error.place else ""
                if key in settings:
                    raise FieldError(settings[key][1], error.cause) from None
                raise InputError(f"the params of {self.name}: {error}") from None
        if self.policy == OWN_ACTOR and getattr(configs[LEARNER], "actor", True) is False:
            raise FieldError(settings["actor"][1], "`policy: actor` needs the actor to be trained")
        return configs


def resolve_method(entry: MethodEntry, place: Place, folder: Path, tasks: Sequence[TaskEntry] = ()) -> Method:
    algo = entry.algo or entry.name
    if algo in REFERENCES:
        if entry.policy:
            raise FieldError((*place, "policy"), f"{algo} is not trained, so it takes no policy")
        return Method(entry.name, algo, algo, {})
    try:
        code = find_algorithm(algo, folder)
        policy = entry.policy or _default_policy(code, tasks)
    except InputError as error:
        raise FieldError((*place, "algo"), str(error)) from None

    if policy not in (OWN_ACTOR, *POLICIES):
        raise FieldError((*place, "policy"), describe_unknown("policy", policy, [OWN_ACTOR, *POLICIES]))
    parts = {LEARNER: code} | ({} if policy == OWN_ACTOR else {policy: Code.builtin(POLICIES[policy])})
    if lack := _lack(code, algo, parts.get(policy)):
        raise FieldError((*place, "policy"), f"the {policy} policy needs {lack}")
    if unknown := set(code.learner.needs) - {"world", "simulator"}:
        raise FieldError((*place, "algo"), describe_unknown("need", min(unknown), ["world", "simulator"]))
    needs = {need for part in parts.values() for need in part.learner.needs} - {algo}
    parts |= {name: Code.builtin(module) for name, module in MODELS.items() if name in needs}
    return Method(entry.name, algo, policy, parts)


def _default_policy(code: Code, tasks: Sequence[TaskEntry]) -> str:
    if code.module == MODELS["diffuser"]:
        return "unguided"
    is_online = "simulator" in code.learner.needs or {bool(task.env) for task in tasks} == {True}
    if not code.gives("distance") or (is_online and code.gives("act")):
        return OWN_ACTOR
    return "greedy" if {task.dataset for task in tasks} == {car.DATASET_ID} else "rollout"


def _lack(code: Code, algo: str, policy: Code | None) -> str | None:
    """What the policy needs of the learner, and does not find."""
    if policy and "critic" not in policy.learner.needs:
        return None if algo == "diffuser" else "`algo: diffuser`, since it has no use for a critic"
    required = "distance" if policy else "act"
    return None if code.gives(required) else f"a `{required}` method, and {algo} has none"


def flatten(params: dict[str, Any], place: Place) -> Settings:
    """`{rollout: {steps: 5}}` and `{rollout.steps: 5}` are the same setting."""
    settings: Settings = {}
    for key, value in params.items():
        if key in (*POLICIES, *MODELS) and isinstance(value, dict):
            found = {f"{key}.{inner}": (item, (*place, key, inner)) for inner, item in value.items()}
        else:
            found = {key: (value, (*place, key))}
        for twice in found.keys() & settings.keys():
            raise FieldError((*place, key), f"{twice} is set twice")
        settings |= found
    return settings
