"""MountainCar's one dataset, and the environment that it names."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from gcbench.data.formats.metadata import Metadata
from gcbench.data.walks import Recording
from gcbench.tasks.gym.conventions import GymConventions, readable_spec
from gcbench.tasks.mountain_car.dataset import DATASET_ID, ENTRY_POINT, HORIZON, RECIPE_DIGEST, collect

ENTRY_POINT_IN_0_3 = "gcbench.tasks.car.environment:GridMountainCar"


@dataclass(frozen=True)
class CarConventions(GymConventions):
    breadth = 0
    entry_points: ClassVar = dict.fromkeys((ENTRY_POINT, ENTRY_POINT_IN_0_3), ENTRY_POINT)

    def claims(self, dataset: str | Path) -> bool:
        return dataset == DATASET_ID

    def remake(self, metadata: Metadata) -> Recording | None:
        spec = readable_spec(metadata.eval_env_spec)
        is_ours = spec and spec.entry_point in self.entry_points and spec.max_episode_steps == HORIZON
        return collect()[0] if is_ours and metadata.gcbench_recipe == RECIPE_DIGEST else None


CONVENTIONS = CarConventions()
