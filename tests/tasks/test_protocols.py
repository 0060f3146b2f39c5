from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest

from gcbench.data.datasets import Dataset, open_dataset
from gcbench.errors import InputError
from gcbench.results.records import DataSpec
from gcbench.tasks.gym.building import make_registered
from gcbench.tasks.maze2d.conventions import MazeConventions
from gcbench.tasks.maze2d.episodes import ENV_ID, KernelEpisodes, gymnasium_settings
from gcbench.tasks.maze2d.expert import Expert, Recipe, collect
from gcbench.tasks.maze2d.problem import MazeProblem
from gcbench.tasks.maze2d.protocols import PLACEMENTS
from gcbench.tasks.maze2d.published import PUBLISHED_MAZES
from gcbench.tasks.rollouts import random_policy, roll_out

PUBLISHED_EPISODES = {"open": 9_525, "umaze": 13_210, "medium": 4_752, "large": 3_360}


def steer(states, goals):
    return 10 * (goals - states[:, :2]) - states[:, 2:]


def problem_of(name, source="generated", references=None, **changes):
    dataset = Dataset(DataSpec(source=source, name=name, digest=name), references, None, 0, 0, Path())
    return replace(MazeProblem(dataset, PUBLISHED_MAZES[name].horizon, PUBLISHED_MAZES[name].maze), **changes)


@pytest.mark.parametrize("name", PUBLISHED_MAZES)
def test_the_recipe_gives_the_published_number_of_episodes(name):
    episodes = collect(PUBLISHED_MAZES[name].maze, Recipe()).truncations.sum()
    assert episodes == pytest.approx(PUBLISHED_EPISODES[name], rel=0.03)


@pytest.mark.parametrize("name", PUBLISHED_MAZES)
@pytest.mark.parametrize("dense", [False, True])
def test_random_and_expert_returns_agree_with_minaris_references(name, dense):
    problem = problem_of(name, dense=dense)
    protocol = problem.protocol("minari", 300, "report")
    for make_policy, reference in zip(
        (random_policy(2), lambda: Expert(problem.maze)), protocol.references, strict=True
    ):
        returns = problem.roll_out(make_policy, protocol, final=False).returns
        # Minari's figure is itself a mean of 100 episodes.
        assert abs(returns.mean() - reference) < 3 * returns.std() * np.sqrt(1 / 100 + 1 / 300)


@pytest.mark.parametrize("dense", [False, True])
def test_mujoco_and_the_kernel_score_the_same_episodes(dense):
    problem = problem_of("umaze", dense=dense)
    protocol = problem.protocol("minari", 27, "report")
    final, fast = (problem.roll_out(lambda: Expert(problem.maze), protocol, final) for final in (True, False))
    np.testing.assert_allclose(final.paths, fast.paths, atol=1e-3)
    np.testing.assert_allclose(final.returns, fast.returns, atol=0.01)
    assert final.outcomes.steps_to_goal == fast.outcomes.steps_to_goal


@pytest.mark.parametrize("dense", [False, True])
def test_a_minari_score_is_what_a_plain_loop_over_gymnasium_gives(dense):
    problem = problem_of("umaze", dense=dense)
    scored = problem.roll_out(lambda: steer, problem.protocol("minari", 6, "report"))
    settings = gymnasium_settings(problem.maze, dense, evaluation=True)
    environment = make_registered(ENV_ID, **settings).unwrapped
    for state, goal, ours in zip(*PLACEMENTS["minari"].draw(problem.maze, 6, 0), scored.returns, strict=True):
        environment.reset(seed=0)
        environment.goal, earned = goal, 0
        environment.point_env.set_state(state[:2], state[2:])
        for _ in range(300):
            observation, reward, *_ = environment.step(steer(state[None], goal[None])[0])
            state, earned = observation["observation"], earned + reward
        assert ours == pytest.approx(earned, abs=1e-6)
    assert np.ptp(scored.returns) > 100  # some arrive, and some push against a wall


def test_d4rl_episodes_sit_at_whole_numbers_of_its_own_coordinates():
    maze = PUBLISHED_MAZES["large"].maze
    states, goals = PLACEMENTS["d4rl"].draw(maze, 2000, 0)
    starts, goals = maze.to_drawing(states[:, :2])[:, ::-1] - 0.7, maze.to_drawing(goals)[:, ::-1] - 0.7
    np.testing.assert_allclose(goals, np.broadcast_to((7, 9), goals.shape))
    assert 0.099 < abs(starts - starts.round()).max() <= 0.1
    assert len(np.unique(starts.round(), axis=0)) == len(maze.free_squares)
    assert states[:, 2:].std() == pytest.approx(0.1, rel=0.05)


def test_minari_episodes_start_at_rest_outside_the_goal_square():
    maze = PUBLISHED_MAZES["umaze"].maze
    states, goals = PLACEMENTS["minari"].draw(maze, 500, 0)
    assert not states[:, 2:].any()
    assert (maze.square_of(goals) == maze.goal_square).all()
    assert len(np.unique(maze.square_of(states[:, :2]), axis=0)) == len(maze.free_squares) - 1


def test_an_episode_does_not_depend_on_the_others():
    maze, placement = PUBLISHED_MAZES["medium"].maze, PLACEMENTS["d4rl-multi"]
    states, goals = placement.draw(maze, 12, 0)
    np.testing.assert_array_equal(placement.draw(maze, 5, 0)[0], states[:5])
    forwards, backwards = (
        roll_out(
            Expert(maze), KernelEpisodes(maze, states[::order].copy(), goals[::order].copy(), 0.5), 300
        ).returns
        for order in (1, -1)
    )
    np.testing.assert_array_equal(forwards, backwards[::-1])


def test_references_are_tied_to_their_horizon_and_source():
    def references(**settings):
        return problem_of("umaze", **settings).protocol("minari", 1, "report").references

    assert references() == (13.49, 218.70)
    assert references(source="published", references=(1.0, 2.0)) == (1.0, 2.0)
    assert references(horizon=200)[1] == pytest.approx(218.70 - 100, abs=10)


def test_an_action_that_is_not_a_number_is_an_error():
    problem = problem_of("umaze")
    with pytest.raises(FloatingPointError):
        problem.roll_out(lambda: lambda _, goals: goals * np.nan, problem.protocol("d4rl", 2, "report"))


def test_d4rl_files_are_turned_into_gymnasiums_coordinates(tmp_path):
    maze = PUBLISHED_MAZES["medium"].maze
    recording = collect(maze, Recipe(steps=4000))
    x, y, vx, vy = recording.observations.T
    with h5py.File(tmp_path / "maze2d.hdf5", "w") as file:
        file["observations"] = np.stack([3.3 - y, x + 3.3, -vy, vx], axis=1).astype(np.float32)
        file["actions"] = recording.actions[:, ::-1] * (-1, 1)
        file["rewards"], file["terminals"] = np.zeros(4000), np.zeros(4000, bool)
        file["timeouts"] = recording.truncations
    problem = MazeProblem(
        open_dataset(tmp_path / "maze2d.hdf5", MazeConventions()), 600, maze, d4rl_coordinates=True
    )
    problem.check_data()
    np.testing.assert_allclose(problem.walks().states, recording.observations, atol=1e-5)
    np.testing.assert_allclose(problem.walks().actions[:-1], recording.actions[:-1])
    with pytest.raises(InputError, match="not from this maze"):
        replace(problem, maze=PUBLISHED_MAZES["large"].maze).check_data()
