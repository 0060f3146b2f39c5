"""The returns that score 0 and 100, measured where none are published."""

import json

from gcbench.results.atomic import write_text
from gcbench.results.cache import cache_folder
from gcbench.results.ids import code_digest, digest
from gcbench.tasks.maze2d.episodes import KernelEpisodes
from gcbench.tasks.maze2d.expert import Expert
from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.maze2d.protocols import PLACEMENTS
from gcbench.tasks.rollouts import EPISODE_SEEDS, Pilot, random_policy, roll_out

EPISODES = 500


def measure_references(maze: Maze, protocol: str, horizon: int, dense: bool = False) -> tuple[float, float]:
    """The mean returns of uniform random actions and of the expert, on episodes of their own."""
    path = cache_folder("references") / digest(str(maze), protocol, horizon, dense, code_digest(__name__))

    def mean_return(policy: Pilot) -> float:
        placement = PLACEMENTS[protocol]
        states, goals = placement.draw(maze, EPISODES, EPISODE_SEEDS["references"])
        rollouts = roll_out(policy, KernelEpisodes(maze, states, goals, placement.radius, dense), horizon)
        return round(float(rollouts.returns.mean()), 2)

    if not path.exists():
        write_text(path, json.dumps([mean_return(random_policy(2)()), mean_return(Expert(maze))]))
    low, high = json.loads(path.read_bytes())
    return low, high
