"""A maze with its data."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from gcbench.data.walks import Walks
from gcbench.errors import InputError
from gcbench.results.records import ProtocolSpec
from gcbench.tasks.maze2d.environment import PointMaze
from gcbench.tasks.maze2d.episodes import VELOCITY_COLUMNS, KernelEpisodes, MujocoEpisodes
from gcbench.tasks.maze2d.expert import Recipe, collect
from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.maze2d.protocols import PLACEMENTS
from gcbench.tasks.maze2d.published import References, find_published
from gcbench.tasks.maze2d.score_scale import measure_references
from gcbench.tasks.problem import DatasetProblem, SampleProblem, Split
from gcbench.tasks.rollouts import EPISODE_SEEDS, MakePilot, Rollouts, roll_out

SAMPLE_MAZE, SAMPLE_STEPS = Maze.parse("#####/#G..#/###.#/#####"), 20_000


@dataclass(frozen=True)
class MazeProblem(DatasetProblem):
    maze: Maze
    dense: bool = False  # only the `minari` protocol has a dense reward
    d4rl_coordinates: bool = False

    @property
    def environment(self) -> PointMaze:
        return PointMaze(self.maze)

    def identity(self) -> tuple[object, ...]:
        return self.dataset.spec.digest, str(self.maze), self.d4rl_coordinates

    def walks(self) -> Walks:
        """Always in Gymnasium's coordinates."""
        walks = super().walks()
        if not self.d4rl_coordinates:
            return walks
        # D4RL's x is the row and its y the column, and a square's centre lies 0.2 before the whole numbers.
        positions = self.maze.from_drawing(walks.states[:, 1::-1] + np.float64(0.7))
        states = np.hstack([positions, _turn(walks.states[:, 2:])], dtype=np.float32)
        return replace(walks, states=states, actions=_turn(walks.actions))

    def check_data(self) -> None:
        """Refuse data from some other maze, on which training would go well and scores would mean nothing."""
        name, walks = self.dataset.spec.name, super().walks()
        if (walks.goal_size, walks.other_columns, walks.actions.shape[1]) != (2, VELOCITY_COLUMNS, 2):
            raise InputError(f"{name} is not a point maze's data, so its task takes no `maze`")
        positions = self.walks().states[::10, :2]
        if (in_walls := 1 - self.maze.is_free(positions).mean()) > 0.001:
            raise InputError(f"{name} is not from this maze: {in_walls:.0%} of its positions lie in walls")

    def protocol(self, name: str, episodes: int, split: Split) -> ProtocolSpec:
        low, high = self._published_references(name) or measure_references(
            self.maze, name, self.horizon, self._is_dense(name)
        )
        if high <= low:
            raise InputError(
                f"in {self.horizon} steps the expert does no better than chance; raise `horizon`"
            )
        radius = PLACEMENTS[name].radius
        return ProtocolSpec(
            name=name,
            horizon=self.horizon,
            radius=radius,
            episodes=episodes,
            split=split,
            references=(low, high),
        )

    def notes(self, protocol: ProtocolSpec) -> list[str]:
        if self._published_references(protocol.name):
            return []
        return [
            "No references are published for this task: 0 and 100 are gcbench's random and expert returns."
        ]

    def roll_out(self, make_pilot: MakePilot, protocol: ProtocolSpec, final: bool = True) -> Rollouts:
        placement = PLACEMENTS[protocol.name]
        states, goals = placement.draw(self.maze, protocol.episodes, EPISODE_SEEDS[protocol.split])
        physics = MujocoEpisodes if final and protocol.name == "minari" else KernelEpisodes
        episodes = physics(self.maze, states, goals, placement.radius, self._is_dense(protocol.name))
        return roll_out(make_pilot(), episodes, protocol.horizon)

    def for_rehearsal(self) -> SampleProblem:
        return sample_problem(self.horizon)

    def _is_dense(self, protocol: str) -> bool:
        return self.dense and protocol == "minari"

    def _published_references(self, protocol: str) -> References | None:
        """They hold only for the maze, goal and horizon that they were measured on."""
        published = find_published(self.maze)
        if published is None or published.horizon != self.horizon:
            return None
        if protocol == "minari":
            own = self.dataset.references if self.dataset.spec.source == "published" else None
            return own or (published.minari_dense if self.dense else published.minari)
        return published.d4rl if protocol.startswith("d4rl") else None


def sample_problem(horizon: int) -> SampleProblem:
    """One walk in a small maze."""
    recording = collect(SAMPLE_MAZE, Recipe(steps=SAMPLE_STEPS))
    return SampleProblem(recording, np.full(SAMPLE_STEPS, SAMPLE_STEPS - 1), horizon, PointMaze(SAMPLE_MAZE))


def _turn(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.stack([vectors[:, 1], -vectors[:, 0]], axis=1)
