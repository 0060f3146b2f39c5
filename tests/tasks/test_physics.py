import numpy as np
import pytest

from gcbench.tasks.gym.building import make_registered
from gcbench.tasks.maze2d.episodes import ENV_ID, gymnasium_settings
from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.maze2d.physics import REACH, step_all
from gcbench.tasks.maze2d.published import PUBLISHED_MAZES

PILLARS = Maze.parse("#######/#.....#/#.#.#.#/#..#..#/#.....#/#######")


@pytest.mark.parametrize(
    "maze", [PUBLISHED_MAZES["umaze"].maze, PUBLISHED_MAZES["large"].maze, PILLARS], ids=str
)
def test_kernel_matches_gymnasium_step_for_step(maze):
    environment = make_registered(ENV_ID, **gymnasium_settings(maze, dense=False, evaluation=False)).unwrapped
    rng = np.random.default_rng(0)
    actions = rng.uniform(-1.3, 1.3, (500, 2)).repeat(24, axis=0)
    before, after = [], []
    for t, action in enumerate(actions):
        if t % 240 == 0:
            state = environment.reset(seed=t)[0]["observation"]
        before.append(state)
        state = environment.step(action)[0]["observation"]
        after.append(state)
    before = np.array(before)

    np.testing.assert_allclose(step_all(maze.walls, before, actions, 1), after, atol=1e-5, rtol=0)

    def blocked(x, y):
        return ~maze.is_free(before[:, :2] + (x, y))

    across, along = blocked(REACH, 0) | blocked(-REACH, 0), blocked(0, REACH) | blocked(0, -REACH)
    diagonal = np.any([blocked(0.07 * x, 0.07 * y) for x in (-1, 1) for y in (-1, 1)], axis=0)
    assert (across ^ along).sum() > 1000  # walls
    assert (across & along).sum() > 50  # inner corners
    assert (diagonal & ~across & ~along).sum() > 0  # outer corners


def test_holding_an_action_is_repeating_it():
    states, actions = np.array([[0.0, 1.5, 4.0, 4.0]]), np.array([[1.0, 1.0]])
    repeated = states
    for _ in range(30):
        repeated = step_all(PILLARS.walls, repeated, actions, 1)
    np.testing.assert_array_equal(step_all(PILLARS.walls, states, actions, 30), repeated)
