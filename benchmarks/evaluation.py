"""Scoring a policy in the maze kernel, against scoring it in MuJoCo."""

from collections.abc import Iterator

from benchmarks.effort import Effort, small_and_large
from benchmarks.learners import make_learner
from benchmarks.table import Table, growth, speed_up
from benchmarks.timing import Usage, measure, measure_once
from gcbench.policies.acting import Acting
from gcbench.tasks.maze2d.episodes import KernelEpisodes, MujocoEpisodes
from gcbench.tasks.maze2d.protocols import PLACEMENTS
from gcbench.tasks.maze2d.published import PUBLISHED_MAZES
from gcbench.tasks.rollouts import Pilot, roll_out

UMAZE = PUBLISHED_MAZES["umaze"]


def tables(effort: Effort) -> Iterator[Table]:
    policy = Acting(make_learner("qrl", "rollout", "rollout"))
    _compare(policy, 1, effort)  # builds the environments
    results = {count: _compare(policy, count, effort) for count in small_and_large(effort.episodes)}
    yield Table(
        "Evaluation",
        f"An untrained rollout actor through episodes of {UMAZE.horizon} steps in the U maze, the network's "
        "time included. The baseline runs the same episodes in MuJoCo, as the `minari` protocol does.",
        [
            {"Episodes": f"{count:,}"}
            | speed_up(usage.seconds, baseline)
            | growth(usage, results[effort.episodes][0])
            for count, (usage, baseline) in results.items()
        ],
    )


def _compare(policy: Pilot, count: int, effort: Effort) -> tuple[Usage, float]:
    maze, placement = UMAZE.maze, PLACEMENTS["minari"]

    def play(physics: type[KernelEpisodes]) -> None:
        roll_out(policy, physics(maze, *placement.draw(maze, count, seed=0), placement.radius), UMAZE.horizon)

    return measure(lambda: play(KernelEpisodes), effort.seconds), measure_once(
        lambda: play(MujocoEpisodes)
    ).seconds
