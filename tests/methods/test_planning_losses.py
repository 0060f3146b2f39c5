"""The ensembles', planners' and discrete learners' rules, on numbers small enough to work out by hand."""

import math
from types import SimpleNamespace

import pytest
import torch
from methods.by_hand import LINE, LINEAR, column, fix, fix_actor, logit, values

from gcbench.algos.msg import MSG, MSGConfig
from gcbench.algos.q_learning import QLearning, QLearningConfig
from gcbench.algos.qrl import QRL, QRLConfig
from gcbench.algos.shared.hindsight import logit_of, steps_of
from gcbench.api import Sampler, Task
from gcbench.models.diffuser import Diffuser, DiffuserConfig, mix
from gcbench.policies.greedy import Greedy, GreedyConfig
from gcbench.policies.path_integral import PathIntegral, PathIntegralConfig


def test_msgs_critics_keep_their_own_targets_and_its_actor_heeds_their_spread():
    learner = MSG(LINE, MSGConfig(**LINEAR, critics=2, caution=3, discount=0.5))
    batch = {"reward": torch.tensor([0.0, 1.0]), "carry": torch.tensor([0.5, 0.0])}
    later = torch.tensor([[logit(0.2), logit(0.8)]] * 2)
    assert learner.targets(batch, later).flatten().tolist() == pytest.approx([0.1, 0.4, 1, 1])

    for critic, steps in zip(learner.trained.critics, (1, 3), strict=True):
        fix(critic, bias=logit(0.5**steps))
    features = learner.features(column(0), column(1))
    assert learner.steps_after(features, column(0)).item() == pytest.approx(2 + 3 * math.sqrt(2))


def test_discrete_q_learning_backs_up_the_best_action():
    task = Task(torch.zeros(1), torch.ones(1), 1, action_size=3, stride=1.0, discrete_actions=True)
    learner = QLearning(task, QLearningConfig(**LINEAR, squared_error=True))
    for networks in (learner.trained, learner.target):
        fix(networks.critics[0], 0, 0, 0, logit(0.2), logit(0.9), logit(0.5))
    batch = {name: column(0) for name in ("state", "later_state", "goal")}
    batch |= {"action": torch.eye(3)[:1], "noise": torch.zeros(1, 3)}
    losses = learner.losses(batch | {"reward": torch.zeros(1), "carry": torch.tensor([0.5])})
    assert values(losses) == {"q": (0.2 - 0.45) ** 2}
    assert learner.act(column(0), column(0)).tolist() == [[0, 1, 0]]


def test_a_quasimetrics_steps_become_a_value_and_back():
    steps = torch.tensor([0.0, 1.0, 300.0])
    assert steps_of(logit_of(steps, 0.98), 0.98).tolist() == pytest.approx((steps + 0.01).tolist(), rel=1e-3)


def test_qrl_clones_steps_by_what_they_saved():
    settings = {"extraction": "advantage", "temperature": 1, "cloning_weight": 1, "actor_depth": 0}
    learner = QRL(LINE, QRLConfig(**LINEAR, head="symmetric", latent_size=2, scale=1, actor=True, **settings))
    fix(learner.critics[0].encoder, 1.0)
    fix_actor(learner.actor, 0.5)
    batch = {"state": column(0, 4), "later_state": column(2, 5), "steps": torch.tensor([2.0, 1.0])}
    batch |= {"action": column(1, -0.5), "future_goal": column(9, 9), "later_region": torch.tensor([0, 0])}
    # The first comes a step a step nearer its future goal, 9. The second leaves the first's place, 2.
    expected = (math.e * 0.5**2 + 1 / math.e * 1**2) / (math.e + 1 / math.e)
    assert learner.losses(batch)["cloning"].item() == pytest.approx(expected)


def test_a_leak_pushes_a_component_that_is_zero():
    def gradient(leak):
        config = QRLConfig(**LINEAR, latent_size=2, component_size=2, scale=1, offset=3, beta=1, leak=leak)
        learner = QRL(LINE, config)
        learner.critics[0].encoder.layers[0].weight.data = torch.tensor([[0.0, -1.0], [0.0, -2.0]])
        batch = {"state": column(0, 1), "later_state": column(1, 2), "steps": torch.ones(2)}
        learner.losses(batch | {"later_region": torch.tensor([0, 0])})["spread"].backward()
        return learner.critics[0].encoder.layers[0].weight.grad[:, 1].tolist()

    assert gradient(0) == [0, 0]
    assert gradient(0.5) == pytest.approx([-0.5 / (1 + math.exp(-3.5)), 0])


def test_mppi_averages_plans_by_the_exponential_of_their_cost():
    class Rightwards(PathIntegral):
        def cost(self, state, goal, actions):
            return -actions.sum(dim=(1, 2))

    planner = Rightwards(LINE, PathIntegralConfig(samples=3, decisions=1, noise=0.5, temperature=0.5))
    plan = planner.plan(column(0), column(0), column(0.5)[None], lambda *_: column(9, -1, 4)[..., None])
    weights = [math.exp(2 * action) for action in (0.5, 0, 1)]  # the last plan itself, and two changed
    assert plan.item() == pytest.approx((0.5 * weights[0] + weights[2]) / sum(weights))


def test_a_trajectory_waits_at_its_goal_and_the_model_is_scored_on_the_clean_one():
    learner = Diffuser(
        LINE, DiffuserConfig(**LINEAR, waypoints=3, reach=12, evenness=0, goal_discount=1 - 1e-9)
    )
    data = Sampler(column(*range(7)), column(1, 1, 1, 1, 0, 1, 0), torch.full((7,), 6), goal_size=1)
    data.drawable = torch.arange(7) == 0
    batch = {name: each[0] for name, each in learner.draw(data, (1, 1)).items()}
    assert learner.decode(batch["trajectory"], batch["state"]).tolist() == [[[4, 1], [6, 0.5], [6, 0]]]
    fix(learner.denoiser, bias=1.0)
    assert learner.losses(batch)["denoising"].item() == pytest.approx((9 + 25 + 25 + 0 + 0.25 + 1) / 6)
    clean, noise = torch.ones(3, 1, 1), torch.full((3, 1, 1), 2.0)
    mixed = mix(clean, noise, torch.tensor([0, 0.5, 1])).flatten().tolist()
    assert mixed == pytest.approx([1, 3 / math.sqrt(2), 2], abs=1e-6)


@pytest.mark.parametrize(("stall_cost", "choice"), [(0, [1, 0]), (1, [0, 1])])
def test_the_greedy_policy_leaves_a_dip_that_it_would_stand_in(stall_cost, choice):
    task = Task(torch.zeros(1), torch.ones(1), 1, action_size=2, stride=1.0, discrete_actions=True)
    critic = SimpleNamespace(distance=lambda state, _: state[:, 0].abs() / 2)
    world = SimpleNamespace(hold=lambda state, action: (state + 3 * action[:, 1:])[:, None])
    policy = Greedy(task, GreedyConfig(pace=2, stall_cost=stall_cost), critic, world)
    assert policy.step(policy.start(column(0), column(9)), column(0), column(9))[0].tolist() == [choice]
