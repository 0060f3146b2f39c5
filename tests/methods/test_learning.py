"""Each method learns to get round a corner, keeps the learner contract, and stays on its device."""

from functools import cache
from pathlib import Path

import pytest
import torch
from scipy.stats import spearmanr

from benchmarks.toy import MAZE, toy_data, toy_learner, toy_setup, toy_simulator
from gcbench.api import Task
from gcbench.engine.loop import seed_torch, train_round
from gcbench.engine.parts import part_of
from gcbench.engine.rehearsal import rehearse
from gcbench.policies.acting import Acting
from gcbench.suite.catalog import ALGORITHMS
from gcbench.suite.file import MethodEntry
from gcbench.suite.methods import LEARNER, flatten, resolve_method
from gcbench.suite.plan import acting_stage
from gcbench.tasks.maze2d.episodes import KernelEpisodes
from gcbench.tasks.maze2d.oracle import Resolution, solution_for
from gcbench.tasks.maze2d.protocols import PLACEMENTS
from gcbench.tasks.rollouts import random_policy, roll_out

CRITICS = ("qrl", "crl", "iql", "td3-her")
ROWS = (
    [(algo, "actor") for algo in ALGORITHMS if algo != "diffuser"]
    + [(algo, "rollout") for algo in CRITICS]
    + [("qrl", "awr")]
)
PLANNERS = [("qrl", "mppi"), ("qrl", "guided"), ("diffuser", "unguided"), ("diffuser", "controller")]
SMALL = {"width": 32, "batch_size": 128, "lr": 1e-2, "frequencies": 8}
ON_POLICY = {"steps": 200, "goals": 8, "horizon": 120, "updates": 8}


def resolve(algo, policy, **params):
    method = resolve_method(MethodEntry(name=algo, policy=policy), (), Path())
    return method, method.configure(flatten(params, ()))


def fit(learner):
    done = 0
    while done < learner.config.steps:
        done += train_round(learner, toy_data(), learner.update, done)[0]
    return learner.requires_grad_(False)


@cache
def trained(algo, policy, part=LEARNER, **params):
    part_params = SMALL | {"steps": 400} | params
    method, configs = resolve(
        algo, policy, **{f"{part}.{key}".lstrip("."): value for key, value in part_params.items()}
    )
    suppliers = {
        "world": lambda: trained("qrl", "rollout", "world"),
        "critic": lambda: trained(algo, "rollout"),
        "simulator": toy_simulator,
    }
    learner = part_of(method.parts[part])
    needs = {need: suppliers[need]() for need in learner.needs}
    seed_torch(0)
    return fit(learner(Task.of(toy_data()), configs[part], **needs))


def play(policy):
    return roll_out(
        policy, KernelEpisodes(MAZE, *PLACEMENTS["multi-goal"].draw(MAZE, 100, 5), 0.45), 100
    ).outcomes


@pytest.mark.parametrize(
    ("algo", "params"),
    [
        ("qrl", {}),
        ("qrl", {"head": "iqe", "component_size": 8}),
        ("qrl", {"head": "mrn"}),
        ("qrl", {"head": "symmetric"}),
        ("crl", {}),
        ("iql", {}),
        ("td3-her", {}),
        ("q-learning", {"span": 16, "head": "iqe", "cloning_weight": 1, "lr": 3e-3}),
        ("q-learning", {"span": 16, "head": "mrn", "cloning_weight": 1, "lr": 3e-3}),
    ],
)
def test_a_critic_learns_how_far_away_goals_are(algo, params):
    critic, data = trained(algo, "rollout", **params), toy_data()
    seed_torch(0)
    states = data.states[data.rows((500,))]
    truth = solution_for(MAZE, MAZE.goal_square, PLACEMENTS["single-goal"], Resolution())
    learned = critic.distance(states, torch.tensor(truth.goal).repeat(500, 1))
    assert spearmanr(learned, truth.cost(states.numpy()))[0] > 0.6


@pytest.mark.parametrize(
    ("algo", "policy", "part", "params", "success"),
    [
        ("qrl", "rollout", "rollout", {"steps": 150}, 0.95),
        ("qrl", "awr", "awr", {}, 0.7),
        ("qrl", "actor", LEARNER, {"span": 1, "actor_lr": 1e-2, "cloning_weight": 1}, 0.6),
        ("crl", "actor", LEARNER, {"discount": 0.95, "cloning_weight": 0.5}, 0.6),
        ("iql", "actor", LEARNER, {}, 0.7),
        ("td3-her", "actor", LEARNER, {}, 0.7),
        ("td3-her-online", "actor", LEARNER, {"steps": 600, "updates": 50, "discount": 0.97}, 0.7),
        ("gcbc", "actor", LEARNER, {}, 0.7),
        ("qrl", "actor", LEARNER, {"extraction": "advantage", "temperature": 2, "actor_lr": 1e-2}, 0.6),
        ("msg", "actor", LEARNER, {"critics": 2}, 0.6),
        ("fpg", "actor", LEARNER, ON_POLICY, 0.9),
        ("fpg", "actor", LEARNER, ON_POLICY | {"divergence": "rkl", "goal_distribution": "metric"}, 0.8),
        ("fpg", "actor", LEARNER, ON_POLICY | {"divergence": "js", "goal_distribution": "dirac"}, 0.8),
        ("fpg", "actor", LEARNER, ON_POLICY | {"entropy": "policy"}, 0.8),
        ("fpg-offline", "actor", LEARNER, ON_POLICY, 0.9),
        ("ppo", "actor", LEARNER, ON_POLICY, 0.8),
        ("ppo", "actor", LEARNER, ON_POLICY | {"shaping": "fkl"}, 0.8),
        ("gail", "actor", LEARNER, ON_POLICY | {"sparse_weight": 0}, 0.8),
        ("aim", "actor", LEARNER, ON_POLICY | {"sparse_weight": 0}, 0.8),
    ],
)
def test_a_policy_learns_to_reach_goals(algo, policy, part, params, success):
    assert play(Acting(trained(algo, policy, part, **params))).success >= success
    assert play(random_policy(2)()).success < 0.2


def planner(algo, policy):
    method, configs = resolve(algo, policy)
    suppliers = {
        "world": lambda: trained("qrl", "rollout", "world"),
        "critic": lambda: trained(algo, "rollout"),
        "diffuser": lambda: trained("diffuser", "unguided", width=96, steps=1200, waypoints=6, reach=80),
    }
    learner = part_of(method.parts[policy])
    needs = {need: suppliers[need]() for need in learner.needs}
    seed_torch(0)
    return learner(Task.of(toy_data()), configs[policy], **needs)


@pytest.mark.parametrize(("algo", "policy"), PLANNERS)
def test_a_planner_reaches_goals(algo, policy):
    assert play(Acting(planner(algo, policy))).success >= (0.85 if policy in ("mppi", "controller") else 0.5)


def test_guidance_earns_more_than_plain_sampling():
    guided, plain = (play(Acting(planner(*row))).mean_return for row in PLANNERS[1:3])
    assert guided > 1.2 * plain


@pytest.mark.parametrize(("algo", "policy"), PLANNERS)
def test_a_plan_does_not_depend_on_the_other_episodes(algo, policy):
    states, goals = PLACEMENTS["multi-goal"].draw(MAZE, 6, 5)

    def paths(chosen):
        episodes = KernelEpisodes(MAZE, states[chosen], goals[chosen], 0.45)
        return roll_out(Acting(planner(algo, policy)), episodes, 20).paths

    assert paths([4, 1]) == pytest.approx(paths(slice(None))[[4, 1]], abs=1e-3)


@pytest.mark.parametrize(("algo", "policy"), ROWS + PLANNERS)
def test_built_ins_keep_the_contract(algo, policy):
    method, configs = resolve(algo, policy)
    assert rehearse(acting_stage(method, configs, toy_setup(), 0)) is None


@pytest.mark.parametrize(("algo", "policy"), [*ROWS, ("diffuser", "unguided")])
def test_losses_stay_on_their_device(algo, policy):
    """On the meta device, reading a value or mixing in a CPU tensor is an error, as it is in a CUDA graph."""
    method, configs = resolve(algo, policy)
    learner = toy_learner(method, configs, LEARNER if algo == "diffuser" else method.acting_part)
    batches = learner.draw(toy_data(), (1, learner.config.batch_size))
    for module in (
        learner,
        *getattr(learner, "teachers", ()),
        *([learner.critic_distance.__self__] if policy == "awr" else []),
    ):
        module.to("meta").task.move_to("meta")
    sum(learner.losses({name: tensor[0].to("meta") for name, tensor in batches.items()}).values()).backward()
    assert any(parameter.grad is not None and parameter.grad.is_meta for parameter in learner.parameters())
