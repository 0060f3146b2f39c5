"""A maze with its data."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from gcbench.data.formats.metadata import Metadata, read_metadata
from gcbench.data.walks import Walks
from gcbench.errors import InputError
from gcbench.results.records import ProtocolSpec
from gcbench.tasks.gym.conventions import readable_spec
from gcbench.tasks.gym.mazes import map_of
from gcbench.tasks.maze2d.environment import PointMaze
from gcbench.tasks.maze2d.episodes import VELOCITY_COLUMNS, KernelEpisodes, MujocoEpisodes
from gcbench.tasks.maze2d.expert import Recipe, collect
from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.maze2d.protocols import PLACEMENTS
from gcbench.tasks.maze2d.published import PUBLISHED_MAZES, References, find_published
from gcbench.tasks.maze2d.score_scale import measure_references
from gcbench.tasks.problem import DatasetProblem, SampleProblem, Split
from gcbench.tasks.rollouts import EPISODE_SEEDS, MakePilot, Rollouts, roll_out

SAMPLE_MAZE, SAMPLE_STEPS = Maze.parse("#####/#G..#/###.#/#####"), 20_000


@dataclass(frozen=True)
class MazeProblem(DatasetProblem):
    maze: Maze
    dense: bool = False
    d4rl_coordinates: bool = False
    d4rl_horizon: int | None = None  # of D4RL's protocols, if not `horizon`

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
        if (own := self._datas_walls(positions)) is not None and not np.array_equal(own, self.maze.walls):
            drawing = "/".join("".join(row) for row in np.where(own, "#", "."))
            raise InputError(f"{name} is not from this maze, but from {drawing}, whose walls differ")

    def _datas_walls(self, positions: NDArray[np.float32]) -> NDArray[np.bool_] | None:
        """A maze with fewer walls than the data's holds all of its positions too."""
        path = self.dataset.path
        collection = readable_spec(read_metadata(path, Metadata).env_spec) if path.is_dir() else None
        if (squares := map_of(collection)) is not None:
            return np.array(squares == 1)
        visited = np.unique(self.maze.square_of(positions), axis=0)
        mazes = [each.maze for each in PUBLISHED_MAZES.values()]
        return next((maze.walls for maze in mazes if np.array_equal(maze.free_squares, visited)), None)

    def protocol(self, name: str, episodes: int, split: Split) -> ProtocolSpec:
        horizon = (name.startswith("d4rl") and self.d4rl_horizon) or self.horizon
        published = self._published_references(name, horizon)
        low, high = published or measure_references(self.maze, name, horizon, self.dense)
        if high <= low:
            raise InputError(f"in {horizon} steps the expert does no better than chance; raise `horizon`")
        radius = PLACEMENTS[name].radius
        return ProtocolSpec(
            name=name,
            horizon=horizon,
            radius=radius,
            episodes=episodes,
            split=split,
            references=(low, high),
        )

    def notes(self, protocol: ProtocolSpec) -> list[str]:
        notes = ["The data's reward is dense, and so is the score's: exp(-distance) a step."] * self.dense
        if not self._published_references(protocol.name, protocol.horizon):
            notes.append(
                "No references are published for this task: "
                "0 and 100 are gcbench's random and expert returns."
            )
        return notes

    def roll_out(self, make_pilot: MakePilot, protocol: ProtocolSpec, final: bool = True) -> Rollouts:
        placement = PLACEMENTS[protocol.name]
        states, goals = placement.draw(self.maze, protocol.episodes, EPISODE_SEEDS[protocol.split])
        physics = MujocoEpisodes if final and protocol.name == "minari" else KernelEpisodes
        episodes = physics(self.maze, states, goals, placement.radius, self.dense)
        return roll_out(make_pilot(), episodes, protocol.horizon)

    def for_rehearsal(self) -> SampleProblem:
        return sample_problem(self.horizon)

    def _published_references(self, protocol: str, horizon: int) -> References | None:
        """They hold only for the maze, goal, reward and horizon that they were measured on."""
        published = find_published(self.maze)
        if published and protocol == "minari" and horizon == published.horizon:
            own = self.dataset.references if self.dataset.spec.source == "published" else None
            return own or (published.minari_dense if self.dense else published.minari)
        if published and protocol.startswith("d4rl") and horizon == published.d4rl_horizon:
            return published.d4rl_dense if self.dense else published.d4rl
        return None


def sample_problem(horizon: int) -> SampleProblem:
    """One walk in a small maze."""
    recording = collect(SAMPLE_MAZE, Recipe(steps=SAMPLE_STEPS))
    return SampleProblem(recording, np.full(SAMPLE_STEPS, SAMPLE_STEPS - 1), horizon, PointMaze(SAMPLE_MAZE))


def _turn(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.stack([vectors[:, 1], -vectors[:, 0]], axis=1)
