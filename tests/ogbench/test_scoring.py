"""gcbench's episodes beside plain loops over OGBench's own environments."""

import gymnasium
import numpy as np
import pytest

from gcbench.tasks.ogbench.data import sources
from gcbench.tasks.ogbench.episodes import CrowdEpisodes, OwnEpisodes
from gcbench.tasks.ogbench.maze import maze_of
from gcbench.tasks.ogbench.names import PUBLISHED
from gcbench.tasks.ogbench.problem import OGBenchProblem
from gcbench.tasks.ogbench.references import Expert
from gcbench.tasks.ogbench.tuning import tuning_task

ARENAS = {recipe.arena.name: recipe.arena for recipe in PUBLISHED.values()}
TELEPORT = ARENAS["pointmaze-teleport"]


def problem_in(arena, horizon=None):
    recipe = next(each for each in PUBLISHED.values() if each.arena == arena)
    return OGBenchProblem(sources.generated(recipe, dry_run=True), horizon or arena.horizon, arena)


def reckless(states, goals):
    """It takes teleporters, scrapes along walls, and asks for more than an action may be."""
    maze = maze_of(TELEPORT)
    here, there = maze.square_of(states), maze.square_of(goals)
    aims = np.where((here == there)[:, None], goals, maze.centre_of(maze.next_squares[here, there]) + 1.4)
    return 2 * (aims - states)


def plain_loop(environment, policy, episode, horizon):
    np.random.seed(episode)
    environment.action_space.seed(episode)
    observation, info = environment.reset(seed=episode, options={"task_id": episode % 5 + 1})
    goal = info["goal"]
    for step in range(1, horizon + 1):
        action = policy(observation[None], goal[None])[0].clip(-1, 1)
        observation, _, terminated, _, info = environment.step(action)
        if terminated:
            return step if info["success"] else None
    return None


def test_a_score_is_that_of_a_plain_loop_episode_by_episode():
    environment, problem = gymnasium.make("ogbench:pointmaze-teleport-v0"), problem_in(TELEPORT, 350)
    expected = [plain_loop(environment, reckless, episode, 350) for episode in range(15)]
    assert 3 <= expected.count(None) <= 12
    protocol = problem.protocol("ogbench", 15, "report")
    for roll_out in (problem.roll_out, problem.roll_out_quickly):
        outcomes = roll_out(lambda: reckless, protocol).outcomes
        assert outcomes.steps_to_goal == expected
        assert protocol.score(outcomes.mean_return) == pytest.approx(100 * (1 - expected.count(None) / 15))


def test_scoring_leaves_the_global_generator_alone():
    np.random.seed(5)
    expected = np.random.rand()
    np.random.seed(5)
    OwnEpisodes(TELEPORT, "report", range(2)).play(reckless, 5)
    assert np.random.rand() == expected


def test_an_ant_in_a_crowd_moves_as_in_its_own_maze_even_against_a_wall():
    arena, rng, everyone = ARENAS["antmaze-medium"], np.random.default_rng(0), np.arange(1)
    own, quick = (kind(arena, "report", range(1)) for kind in (OwnEpisodes, CrowdEpisodes))
    environment, walls_touched = own.environments[0], 0
    environment.set_xy([-1.3, 0])
    quick.crowd.states[0] = environment.get_ob()
    for action in rng.uniform(-1, 1, (12, 1, 8)):
        own.advance(everyone, action)
        quick.advance(everyone, action)
        names = [environment.model.geom(int(geom)).name for geom in environment.data.contact.geom.flat]
        walls_touched += any(name.startswith("block") for name in names)
    assert walls_touched
    np.testing.assert_allclose(quick.states, own.states, atol=1e-4)


@pytest.mark.parametrize("name", ["antmaze-teleport", "humanoidmaze-medium", "cube-single"])
def test_an_episode_is_the_same_whatever_was_played_before(name):
    arena = ARENAS[name]

    def play(number):
        episodes = OwnEpisodes(arena, "report", range(number, number + 1))
        episodes.play(lambda states, _: np.full((1, arena.action_size), 0.3), 3)
        return np.hstack([episodes.states, episodes.goals])

    first, other, again = play(7), play(2), play(7)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_every_horizon_is_the_packages():
    maze_of(TELEPORT)  # which imports it
    assert {name: gymnasium.spec(f"{name}-v0").max_episode_steps for name in ARENAS} == {
        name: arena.horizon for name, arena in ARENAS.items()
    }


def test_tuning_never_meets_a_reported_goal_or_needs_a_teleporter():
    maze, tasks = maze_of(TELEPORT), [tuning_task(TELEPORT, seed) for seed in range(200)]
    goals = {task["goal_ij"] for task in tasks}
    assert len(goals) > 30
    assert goals.isdisjoint(task["goal_ij"] for task in maze.environment.task_infos)
    starts, ends = (np.array([task[key] for task in tasks]) @ (12, 1) for key in ("init_ij", "goal_ij"))
    assert np.isfinite(maze.safe_distances[starts, ends]).all()


def test_an_action_that_is_no_number_is_refused():
    with pytest.raises(FloatingPointError, match="not a number"):
        CrowdEpisodes(TELEPORT, "report", range(1)).play(lambda states, _: states * np.nan, 5)


def test_the_shipped_walker_crosses_a_maze():
    problem = problem_in(ARENAS["antmaze-medium"], 500)
    assert Expert().score(problem, problem.protocol("ogbench", 5, "tune")).outcomes.success >= 0.6
