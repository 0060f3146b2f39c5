"""The rows that learn nothing, and D4RL's way of collecting."""

import numpy as np
import pytest
from runner.tiny import invoke, plan_of, write_suite

import gcbench
from gcbench.tasks.maze2d.datasets import generate
from gcbench.tasks.maze2d.datasets.recipes import Generation
from gcbench.tasks.maze2d.expert import Recipe, collect
from gcbench.tasks.maze2d.layout import Maze

LOOP = Maze.parse("######/#G...#/#.##.#/#....#/######")
SUITE = """\
seeds: [0]
episodes: 30
protocols: [single-goal]
params: {world.steps: 500, rollout: {steps: 400, width: 32, lr: 8e-3}}
tasks:
  - {name: hall, maze: "######/#G...#/######", recipe: {steps: 5000}, horizon: 200}
  - {name: hairpin, maze: "#######/#G....#/#####.#/#.....#/#######", recipe: {steps: 20000}, horizon: 400}
methods: [straight-line, no-critic]
"""


def test_the_controls_cross_a_hall_and_stop_at_a_wall(tmp_path):
    table = gcbench.run(write_suite(tmp_path, text=SUITE), tmp_path / "out", jobs=1)
    success = table.set_index(["task", "method"]).success
    assert success["hall"].tolist() == [1, 1]
    assert (success["hairpin"] < 0.7).all()


def test_no_critics_policy_loads_like_any_built_ins(tmp_path):
    method = "  - {name: no-critic, params: {rollout.steps: 2, world.steps: 2}}\n"
    gcbench.run(write_suite(tmp_path, method), tmp_path / "out", data="generate", jobs=1)
    policy = gcbench.load_policy(tmp_path / "out", "hall", "no-critic")
    observation = {"observation": np.zeros(4), "achieved_goal": np.zeros(2), "desired_goal": np.ones(2)}
    assert policy(observation).shape == (2,)


@pytest.mark.parametrize(("routes", "has_detours"), [("depth-first", True), ("shortest", False)])
def test_only_minaris_routes_go_the_long_way_round(routes, has_detours):
    data = collect(LOOP, Recipe(steps=20_000, routes=routes))
    detours = []
    for walk in np.split(data.observations[:, :2], np.flatnonzero(data.truncations)[:-1] + 1)[:-1]:
        squares = LOOP.square_of(walk)
        fewest = LOOP.moves_from(squares[0])[tuple(squares[-1])]
        detours.append(len(np.unique(squares, axis=0)) > fewest + 2)
    assert any(detours) == has_detours


def test_d4rls_collector_passes_through_its_own_goal_points():
    data = collect(LOOP, Recipe(steps=5000, routes="shortest"))
    ends = np.flatnonzero(data.truncations)[:-1]
    points = LOOP.centre(LOOP.square_of(data.goals[ends])) + np.array([0.2, -0.2])
    assert np.linalg.norm(data.next_observations[ends, :2] - points, axis=1).max() <= 0.1


def test_data_of_either_recipe_passes_the_audit_as_generated():
    for routes in ("depth-first", "shortest"):
        dataset = generate(LOOP, Recipe(steps=5000, routes=routes))
        assert invoke("data", "check", dataset.spec.name).exit_code == 0
        assert generate(LOOP, Recipe(steps=5000, routes=routes)).spec == dataset.spec


def test_a_recipe_on_a_published_maze_is_generated_under_every_mode(tmp_path):
    task = "{name: t, dataset: D4RL/pointmaze/large-dense-v2, recipe: {routes: shortest}}"
    suite = write_suite(tmp_path, text=f"tasks: [{task}]\nmethods: [random]")
    problem = plan_of(suite, dry_run=True, data="download").evaluations[0].problem
    assert (problem.data.source, problem.dense) == ("generated", True)
    assert problem.data.digest != Generation.in_place_of("D4RL/pointmaze/large-dense-v2").digest
