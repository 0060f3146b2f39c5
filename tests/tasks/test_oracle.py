import numpy as np
import pytest

from gcbench.tasks.maze2d.episodes import KernelEpisodes
from gcbench.tasks.maze2d.expert import Expert
from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.maze2d.protocols import PLACEMENTS
from gcbench.tasks.maze2d.published import PUBLISHED_MAZES
from gcbench.tasks.maze2d.rows import bellman
from gcbench.tasks.maze2d.rows.oracle import Oracle, Resolution, solution_for
from gcbench.tasks.rollouts import roll_out

UMAZE = PUBLISHED_MAZES["umaze"].maze


def play(policy, protocol):
    placement = PLACEMENTS[protocol]
    return roll_out(policy, KernelEpisodes(UMAZE, *placement.draw(UMAZE, 40, 0), placement.radius), 200)


@pytest.mark.parametrize("protocol", ["d4rl", "minari", "d4rl-multi"])
def test_the_oracle_always_arrives_stays_and_beats_the_expert(protocol):
    optimal = play(Oracle(UMAZE, PLACEMENTS[protocol], Resolution()), protocol)
    assert optimal.outcomes.success == 1
    assert (optimal.returns == 200 - optimal.at_goal.argmax(axis=1)).all()
    assert optimal.returns.mean() > play(Expert(UMAZE), protocol).returns.mean() + 3


def test_the_cost_to_go_predicts_the_oracles_own_returns():
    placement = PLACEMENTS["d4rl"]
    predicted = solution_for(UMAZE, (1, 1), placement, Resolution()).cost(placement.draw(UMAZE, 40, 0)[0])
    np.testing.assert_allclose(
        200 - play(Oracle(UMAZE, placement, Resolution()), "d4rl").returns, predicted, atol=2, rtol=0.06
    )


def test_a_straight_run_takes_the_time_that_the_physics_gives():
    corridor = Maze.parse("#######/#G....#/#######")
    solution = solution_for(corridor, (1, 1), PLACEMENTS["single-goal"], Resolution())
    # At top speed a step moves 0.0523, and the goal's edge is 4 - 0.45 away.
    assert solution.cost(np.array([[2.0, 0.0, -5.0, 0.0]]))[0] == pytest.approx(3.55 / 0.0523, abs=2)


def test_a_longer_route_needs_no_more_backups_of_each_node(monkeypatch):
    sweep, swept = bellman.sweep, []
    monkeypatch.setattr(bellman, "sweep", lambda *given: swept.append(len(given[-1])) or sweep(*given))

    def backups_per_node(length):
        swept.clear()
        corridor = Maze.parse(f"{'#' * (length + 2)}/#G{'.' * (length - 1)}#/{'#' * (length + 2)}")
        values = solution_for(corridor, (1, 1), PLACEMENTS["single-goal"], Resolution()).solve()
        return sum(swept) / len(values)

    assert backups_per_node(30) < 1.3 * backups_per_node(6)


def test_values_do_not_leak_between_walls_that_touch_at_a_corner():
    pinched = Maze.parse("######/#....#/#.#G.#/#..###/######")
    cost = solution_for(pinched, (2, 3), PLACEMENTS["single-goal"], Resolution()).cost
    assert cost(np.array([[-0.07, -0.57, 0.0, 0.0]]))[0] > 80  # a hair from the goal's square
