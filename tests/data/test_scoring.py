"""The environment, reward and references that a dataset is scored under."""

import json
from pathlib import Path

import numpy as np
import pytest
from data.samples import (
    PUBLISHED_ID,
    REFERENCES,
    WALLS,
    collect_with_minari,
    d4rl_fields,
    edit_field,
    edit_metadata,
    old_spec,
    opened,
    write_d4rl,
    write_published,
)

from gcbench.errors import InputError
from gcbench.tasks.family import Request
from gcbench.tasks.gym.building import make_registered
from gcbench.tasks.registry import family_for
from gcbench.tasks.rollouts import random_policy

ID = "lab/walk-v0"
RAIL = """
import gymnasium, numpy as np
from gymnasium.spaces import Box, Dict

class Rail(gymnasium.Env):
    box = Box(-9, 9, (3,))
    observation_space = Dict(observation=box, achieved_goal=box, desired_goal=box)
    action_space = Box(0, 4, (1,))

    def reset(self, seed=None, options=None):
        self.at = np.zeros(3)
        return dict.fromkeys(self.observation_space, self.at), {}

    def step(self, action):
        self.at = self.at + (action[0] - 2, 0, 0)
        return dict.fromkeys(self.observation_space, self.at), 0.0, False, False, {"success": False}
"""


@pytest.fixture
def local(store):
    return write_published(store / ID, ID)


def problem(horizon=None, **keys):
    family = family_for(keys)
    return family.plan(family.keys.model_validate(keys), Request("t", Path(), horizon, None)).open("generate")


def scale(problem, name):
    protocol = problem.protocol(name, 2, "report")
    return protocol.horizon, protocol.references


def pays_densely(problem, name):
    rollouts = problem.roll_out(random_policy(2), problem.protocol(name, 2, "report"), final=False)
    return bool((rollouts.returns % 1).all())


def drawn(drawing):
    return [[{"#": 1, ".": 0}.get(mark, mark) for mark in row] for row in drawing.split("/")]


def test_a_dense_spec_is_paid_densely_under_every_protocol(local):
    edit_metadata(local, eval_env_spec=old_spec(reward_type="dense"))
    dense = problem(dataset=ID, maze="umaze")
    assert scale(dense, "minari") == (300, (59.25, 223.97))
    assert scale(dense, "d4rl") == (300, (68.54, 193.66))
    assert all(pays_densely(dense, name) for name in ("minari", "d4rl-multi"))


def test_stored_rewards_tell_dense_from_sparse_where_no_spec_does(local, tmp_path):
    edit_metadata(local, env_spec=None, eval_env_spec=None)
    assert scale(problem(dataset=ID, maze="umaze"), "minari") == (300, REFERENCES)
    edit_field(local, "rewards", lambda rewards: np.linspace(0, 1, len(rewards)))
    assert pays_densely(problem(dataset=ID, maze="umaze"), "minari")

    fields = d4rl_fields()
    for name, rewards in {
        "dense": np.exp(-fields["observations"][:, 0]),
        "shifted": fields["rewards"] - 1.0,
    }.items():
        path = write_d4rl(tmp_path / f"{name}.hdf5", fields | {"rewards": rewards})
        assert pays_densely(problem(dataset=str(path), maze="umaze"), "d4rl") == (name == "dense")


def test_the_open_maze_has_d4rls_own_horizon_and_references():
    keys = {"maze": "open", "recipe": {"steps": 1000}}
    assert scale(problem(**keys), "d4rl") == scale(problem(150, **keys), "d4rl") == (150, (0.01, 20.66))
    assert scale(problem(**keys), "minari") == (300, (7.20, 229.86))
    horizon, (_, high) = scale(problem(300, **keys), "d4rl")
    assert (horizon, high > 100) == (300, True)


@pytest.mark.parametrize(
    ("spec", "references", "fit"),
    [
        (old_spec(), REFERENCES, True),
        (old_spec(1000), (50, 900), True),
        (old_spec(350), (13.4899, 218.7001), False),
        (old_spec(reward_type="dense"), REFERENCES, False),
        (old_spec(100), (10, 200), False),
        (old_spec(1000), (10, 200), False),
        (old_spec(continuing_task=False), (10, 200), False),
    ],
)
def test_only_references_that_fit_the_evaluation_are_used(local, spec, references, fit):
    edit_metadata(local, eval_env_spec=spec, ref_min_score=references[0], ref_max_score=references[1])
    dataset = opened(ID)
    assert dataset.references == (references if fit else None)
    assert bool(dataset.notes) != fit


def test_a_robots_references_must_be_of_its_horizon(store):
    name = collect_with_minari(make_registered("FetchReach-v4", max_episode_steps=100), steps=20)
    for low, expected in {-49: None, -98: (-98, -3)}.items():
        edit_metadata(store / name, ref_min_score=low, ref_max_score=-3)
        assert opened(name).references == expected


def test_a_goal_that_would_move_stays_put(local):
    fixed = opened(ID).spec.digest
    edit_metadata(local, eval_env_spec=old_spec(reset_target=True))  # with one place for it, it never moves
    assert opened(ID).references == REFERENCES

    edit_metadata(local, eval_env_spec=old_spec(maze_map=WALLS, reset_target=True))
    scored = problem(dataset=ID)
    assert scored.data.digest != fixed
    assert scale(scored, "minari") == (300, None)
    assert "moves the goal" in scored.notes(scored.protocol("minari", 2, "report"))[0]
    environment = scored.simulator.maker.make(None).unwrapped
    environment.reset(seed=0)
    environment.update_goal(goal := environment.goal.copy())
    assert np.array_equal(environment.goal, goal)


@pytest.mark.parametrize(
    ("stated", "scored", "references"),
    [
        ("#####/#..r#/#.###/#..g#/#####", "#####/#g..#/###.#/#r..#/#####", REFERENCES),
        ("#####/#g..#/#...#/#r..#/#####", "#####/#g..#/###.#/#r..#/#####", None),
    ],
)
def test_the_evaluation_maze_gets_the_datas_walls(local, stated, scored, references):
    edit_metadata(local, eval_env_spec=old_spec(maze_map=drawn(stated)))
    dataset = opened(ID)
    assert json.loads(dataset.env_spec)["kwargs"]["maze_map"] == drawn(scored)
    assert dataset.references == references


def test_minaris_mirrored_ant_maze_is_turned_back():
    own = make_registered("AntMaze_UMaze-v4", maze_map=drawn("#####/#g..#/###.#/#r..#/#####"))
    mirrored = make_registered("AntMaze_UMaze-v4", maze_map=drawn("#####/#..r#/#.###/#..g#/#####"))
    dataset = opened(collect_with_minari(own, steps=30, eval_env=mirrored))
    assert json.loads(dataset.env_spec)["kwargs"] == own.spec.kwargs


def test_another_maze_is_refused(local, published, tmp_path):
    edit_metadata(published, eval_env_spec=old_spec(maze_map=drawn("####/#g.#/####")))
    with pytest.raises(InputError, match="the evaluation maze is not the data's"):
        opened(PUBLISHED_ID)
    edit_metadata(local, eval_env_spec=old_spec(maze_map=drawn("####/#g.#/####")))
    assert scale(problem(dataset=ID, maze="umaze"), "minari") == (300, REFERENCES)
    # These mazes hold every position of the data, and lack its wall.
    with pytest.raises(InputError, match="whose walls differ"):
        problem(dataset=ID, maze="#####/#G..#/#...#/#...#/#####")
    with pytest.raises(InputError, match="but from #####/"):
        problem(dataset=str(write_d4rl(tmp_path / "maze.hdf5", d4rl_fields())), maze="open")


def test_a_named_environment_needs_nothing_of_the_datasets_own(local):
    edit_metadata(local, eval_env_spec=old_spec() | {"entry_point": "lab.envs:Gone"})
    assert scale(problem(dataset=ID, env="PointMaze_UMaze-v3"), "minari") == (300, None)


def test_an_npz_files_actions_are_in_the_named_environments_units(tmp_path):
    (tmp_path / "rail.py").write_text(RAIL)
    actions = np.random.default_rng(0).uniform(0, 4, 60)
    observations = np.zeros((60, 3))
    observations[:, 0] = (actions - 2).cumsum() - (actions - 2)
    np.savez(tmp_path / "rail.npz", observations=observations, actions=actions, terminals=np.arange(60) == 59)
    walks = problem(5, dataset=str(tmp_path / "rail.npz"), env=f"{tmp_path / 'rail.py'}:Rail").walks()
    assert np.allclose(walks.actions[:-1, 0], actions[:-1] / 2 - 1, atol=1e-6)
