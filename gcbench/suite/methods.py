"""A suite's method, resolved: the code and the full settings of each of its parts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from gcbench.api import Config, Policy
from gcbench.engine.parts import config_of, gives, is_trained, part_of
from gcbench.errors import InputError, describe_unknown
from gcbench.fields import FieldError, Place, validate, within
from gcbench.plugins.code import Code
from gcbench.results.records import Regime
from gcbench.suite.catalog import (
    CONTROLS,
    MODELS,
    OWN_ACTOR,
    POLICIES,
    PUBLISHED_FORMS,
    find_algorithm,
    find_policy,
)
from gcbench.suite.file import MethodEntry
from gcbench.tasks.family import TaskPlan
from gcbench.tasks.references import Reference
from gcbench.tasks.registry import families

# Settings by dotted key, each with the place where it was given.
type Settings = dict[str, tuple[Any, Place]]
LEARNER = ""  # the part whose keys have no prefix
USERS_POLICY = "policy"  # the part, and so the prefix, of a policy that is a plug-in


@dataclass(frozen=True)
class Method:
    name: str
    algo: str
    policy: str
    parts: dict[str, Code]  # LEARNER, then any policy and models; none for a reference
    reference: type[Reference] | None = None

    @property
    def models(self) -> dict[str, type[BaseModel]]:
        if self.reference:
            return {LEARNER: self.reference}
        return {part: config_of(code) for part, code in self.parts.items()}

    @property
    def keys(self) -> list[str]:
        return [
            f"{part}.{key}".lstrip(".") for part, model in self.models.items() for key in model.model_fields
        ]

    @property
    def acting_part(self) -> str:
        return next((part for part in self.parts if part in (*POLICIES, USERS_POLICY)), LEARNER)

    @property
    def regime(self) -> Regime:
        if not self.parts:
            return "reference"
        return "online" if "simulator" in part_of(self.parts[LEARNER]).needs else "offline"

    def is_as_published(self, configs: dict[str, BaseModel]) -> bool:
        """Whether it has its paper's losses and acts as its paper does. Size and budget may differ."""
        if self.policy != OWN_ACTOR:
            return False
        code, config = self.parts[LEARNER], configs[LEARNER]
        if not code.root and str(code.module).startswith(PUBLISHED_FORMS):
            return True
        paper = vars(part_of(code)).get("paper")  # not an inherited one, which is another method's
        return paper is not None and paper.footnote(config) is None

    def label(self, part: str) -> str:
        return part if part in MODELS else f"{self.name} {part}".strip()

    def part_for(self, need: str) -> str:
        """The part that meets a need. The learner does for "critic", and for the model that it is itself."""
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
                configs[part] = config = validate(model, values[part])
                if isinstance(config, Config):  # a subclass that redeclares these fields loses their bounds
                    validate(Config, {key: getattr(config, key) for key in ("steps", "batch_size")})
            except FieldError as error:
                key = f"{part}.{error.place[0]}".lstrip(".") if error.place else ""
                if key in settings:
                    raise FieldError(settings[key][1], error.cause) from None
                raise InputError(f"the params of {self.name}: {error}") from None
        if self.policy == OWN_ACTOR and getattr(configs[LEARNER], "actor", True) is False:
            raise FieldError(settings["actor"][1], "`policy: actor` needs the actor to be trained")
        return configs


def resolve_method(entry: MethodEntry, place: Place, folder: Path, task: TaskPlan | None = None) -> Method:
    """The task decides the default policy, and what a reference row is."""
    algo, references = entry.algo or entry.name, every_reference() | dict(task.references if task else {})
    if algo in references:
        if entry.policy:
            raise FieldError((*place, "policy"), f"{algo} is not trained, so it takes no policy")
        return Method(entry.name, algo, algo, {}, references[algo])
    with within(*place, "algo"):
        code = find_algorithm(algo, folder, references)
        if not is_trained(code) and algo not in CONTROLS:
            raise InputError(f"{code.file} defines a policy and no learner; give it as the `policy`")
        _require_needs(code, ["world", "simulator"])
    parts, policy = {LEARNER: code}, entry.policy or _default_policy(code, task)
    with within(*place, "policy"):
        acting = None if policy == OWN_ACTOR else find_policy(policy, folder)
        if lack := _lack(code, algo, acting):
            raise InputError(f"the {policy} policy needs {lack}")
        if acting:
            _require_needs(acting, ["critic", *MODELS])
            parts[USERS_POLICY if acting.root else policy] = acting
    needs = {need for part in parts.values() for need in part_of(part).needs} - {algo}
    parts |= {name: Code.builtin(module) for name, module in MODELS.items() if name in needs}
    return Method(entry.name, algo, policy, parts)


def every_reference() -> dict[str, type[Reference]]:
    return {name: row for family in families() for name, row in family.references.items()}


def _require_needs(code: Code, known: list[str]) -> None:
    if unknown := set(part_of(code).needs) - set(known):
        raise InputError(describe_unknown("need", min(unknown), known))


def _acts(code: Code) -> bool:
    return gives(code, "act") or issubclass(part_of(code), Policy)


def _default_policy(code: Code, task: TaskPlan | None) -> str:
    if code.module == MODELS["diffuser"]:
        return "unguided"
    learner: Any = part_of(code)
    # What a user wrote is what is scored. An `act` that was only inherited from a built-in is not that.
    wrote_act = gives(code, "act") and not learner.act.__module__.startswith("gcbench.")
    is_online = "simulator" in learner.needs or bool(task and not task.has_data)
    lacks_geometry = bool(task and not task.has_geometry)
    if issubclass(learner, Policy) or wrote_act or (is_trained(code) and learner.prefers_own_actor):
        return OWN_ACTOR
    if not gives(code, "distance") or (_acts(code) and (is_online or lacks_geometry)):
        return OWN_ACTOR
    if task and "discrete actions" in task.traits:
        return "greedy"
    return "awr" if lacks_geometry else "rollout"


def _lack(code: Code, algo: str, policy: Code | None) -> str | None:
    """What the policy needs and the learner lacks, worded to follow "needs"; None if nothing is lacking."""
    if policy is None:
        return None if _acts(code) else f"an `act` method, and {algo} has none"
    if not _acts(policy):
        return "a `step` or an `act` method, and has neither"
    if "critic" not in part_of(policy).needs:
        if algo == "diffuser":
            return None
        return (
            f"{algo} among its `needs`, as 'critic'"
            if policy.root
            else "`algo: diffuser`, since it has no use for a critic"
        )
    # A plug-in may ask its critic for actions instead, and is tried out before it is run.
    return None if policy.root or gives(code, "distance") else f"a `distance` method, and {algo} has none"


def flatten(params: dict[str, Any], place: Place) -> Settings:
    """`{rollout: {steps: 5}}` and `{rollout.steps: 5}` are the same setting."""
    settings: Settings = {}
    for key, value in params.items():
        if key in (*POLICIES, *MODELS, USERS_POLICY) and isinstance(value, dict):
            found = {f"{key}.{inner}": (item, (*place, key, inner)) for inner, item in value.items()}
        else:
            found = {key: (value, (*place, key))}
        for twice in found.keys() & settings.keys():
            raise FieldError((*place, key), f"{twice} is set twice")
        settings |= found
    return settings
