"""Scoring a policy in the maze kernel, against scoring it in Gymnasium."""

from collections.abc import Iterator
from functools import partial

from benchmarks.effort import Effort, small_and_large
from benchmarks.learners import make_learner
from benchmarks.table import Table, growth, speed_up
from benchmarks.timing import Usage, measure, measure_once
from gcbench.engine.acting import as_policy
from gcbench.results.records import ProtocolSpec
from gcbench.tasks.maze2d.episodes import KernelEpisodes, roll_out_in_gymnasium
from gcbench.tasks.maze2d.protocols import PLACEMENTS
from gcbench.tasks.maze2d.published import PUBLISHED_MAZES
from gcbench.tasks.rollouts import Policy, roll_out

UMAZE = PUBLISHED_MAZES["umaze"]


def tables(effort: Effort) -> Iterator[Table]:
    policy = as_policy(make_learner("qrl", "rollout", "rollout"))
    _compare(policy, 1, effort)  # builds the environments
    results = {count: _compare(policy, count, effort) for count in small_and_large(effort.episodes)}
    yield Table(
        "Evaluation",
        f"An untrained rollout actor through episodes of {UMAZE.horizon} steps in the U maze, the network's "
        "time included. The baseline runs the same episodes in Gymnasium, as the `minari` protocol does, "
        "with the policy batched over many environments.",
        [
            {"Episodes": f"{count:,}"}
            | speed_up(usage.seconds, baseline)
            | growth(usage, results[effort.episodes][0])
            for count, (usage, baseline) in results.items()
        ],
    )


def _compare(policy: Policy, count: int, effort: Effort) -> tuple[Usage, float]:
    maze, placement = UMAZE.maze, PLACEMENTS["minari"]
    episodes = partial(KernelEpisodes, maze, *placement.draw(maze, count, seed=0), placement.radius)
    protocol = ProtocolSpec(
        name="minari", horizon=UMAZE.horizon, radius=placement.radius, episodes=count, references=None
    )
    usage = measure(lambda: roll_out(policy, episodes(), protocol.horizon), effort.seconds)
    return usage, measure_once(lambda: roll_out_in_gymnasium(lambda: policy, protocol, episodes())).seconds
