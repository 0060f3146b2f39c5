"""The point mazes' datasets: Minari's, D4RL's files, and those that gcbench generates."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from gcbench.data.conventions import Reading
from gcbench.data.formats.metadata import Metadata
from gcbench.data.walks import Recording
from gcbench.tasks.conventions import Measured
from gcbench.tasks.gym.conventions import GymConventions
from gcbench.tasks.gym.specs import EnvironmentSpec
from gcbench.tasks.maze2d.published import PUBLISHED_MAZES, parse_dataset_id

PUBLISHED_PREFIX, GENERATED_PREFIX = "D4RL/pointmaze/", "gcbench/pointmaze/"
D4RL_SUFFIXES = (".hdf5", ".h5")


@dataclass(frozen=True)
class MazeConventions(GymConventions):
    """The methods import what they need: most datasets are opened from the cache, which needs none of it."""

    breadth = 1
    published_references: ClassVar = {
        references: Measured(horizon, dense)
        for maze in PUBLISHED_MAZES.values()
        for references, horizon, dense in [
            (maze.minari, maze.horizon, False),
            (maze.minari_dense, maze.horizon, True),
            (maze.d4rl, maze.d4rl_horizon, False),
            (maze.d4rl_dense, maze.d4rl_horizon, True),
        ]
    }

    def claims(self, dataset: str | Path) -> bool:
        if isinstance(dataset, Path):
            return dataset.suffix.lower() in D4RL_SUFFIXES
        return dataset.startswith((PUBLISHED_PREFIX, GENERATED_PREFIX))

    def is_published(self, name: str) -> bool:
        return name.startswith(PUBLISHED_PREFIX)

    def may_teleport(self, spec: EnvironmentSpec | None) -> bool:
        return False

    def read_file(self, path: Path) -> Reading:
        from gcbench.tasks.maze2d.datasets.d4rl_files import read_d4rl

        return read_d4rl(path)

    def stand_in(self, dataset_id: str) -> str | None:
        from gcbench.tasks.maze2d.datasets.recipes import Generation

        return Generation.in_place_of(dataset_id).dataset_id if parse_dataset_id(dataset_id) else None

    def remake(self, metadata: Metadata) -> Recording | None:
        from gcbench.tasks.maze2d.datasets.recipes import Generation

        generation = Generation.described_by(metadata)
        return generation.collect() if generation else None


CONVENTIONS = MazeConventions()
