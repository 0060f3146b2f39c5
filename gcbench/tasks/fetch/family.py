"""Three Fetch tasks as simulators, with scales, symmetries and a camera of their own."""

from collections.abc import Iterator, Mapping
from typing import Any

from gcbench.fields import FieldError, Name
from gcbench.tasks.family import Family, Request, TaskPlan
from gcbench.tasks.fetch.arms import FetchPush, FetchReach, FetchSlide
from gcbench.tasks.fetch.images import FetchImages
from gcbench.tasks.simulator_plan import SimulatorKeys, SimulatorPlan

ARMS = {each.name: each for each in (FetchReach(), FetchPush(), FetchSlide())}
FILMED = (FetchReach.name, FetchPush.name)


class FetchKeys(SimulatorKeys):
    env: Name
    images: bool = False


class Fetch(Family):
    keys = FetchKeys

    def claims(self, keys: Mapping[str, Any]) -> bool:
        return str(keys.get("env")) in ARMS and not keys.get("dataset")

    def plan(self, keys: FetchKeys, request: Request) -> TaskPlan:
        if keys.images and keys.env not in FILMED:
            raise FieldError(("images",), f"only {' and '.join(FILMED)} have images")
        arm = ARMS[keys.env]
        return SimulatorPlan.of(FetchImages(arm) if keys.images else arm, keys.collect, request)

    def listing(self) -> Iterator[tuple[str, str]]:
        yield f"env: {', '.join(ARMS)}", "the first two also with `images: true`; protocol: success"
