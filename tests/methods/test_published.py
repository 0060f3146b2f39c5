"""The published forms' losses, on numbers small enough to work out by hand."""

import math
from dataclasses import replace
from statistics import NormalDist

import pytest
import torch
from methods.by_hand import LINE, LOG_ROOT_2PI, column, softplus, values

from gcbench.algos.published.crl import PublishedCRL, PublishedCRLConfig
from gcbench.algos.published.iql import PublishedIQL, PublishedIQLConfig
from gcbench.algos.published.msg import PublishedMSG, PublishedMSGConfig
from gcbench.algos.published.qrl import PublishedQRL, PublishedQRLConfig
from gcbench.algos.published.td3_her import PublishedTD3Config, PublishedTD3HER
from gcbench.algos.shared.tanh_gaussian import LEAST_STD, TanhGaussian
from gcbench.api import Sampler, Task

HALF = math.atanh(0.5)
# The first transition reaches its goal, and the second does not.
BATCH = {
    "state": column(0, 1),
    "action": column(0.5, 0),
    "next_state": column(1, 2),
    "goal": column(1, 5),
    "reward": torch.tensor([0.0, -1.0]),
    "goes_on": torch.tensor([0.0, 1.0]),
    "noise": column(0, 0),
    "next_noise": column(0, 0),
}
# Under a Gaussian around atanh(0.5) of deviation 1, through the tanh.
LOG_PROB_OF_HALF, LOG_PROB_OF_ZERO = -LOG_ROOT_2PI - math.log(0.75), -LOG_ROOT_2PI - HALF**2 / 2


@torch.no_grad()
def fix(ensemble, *members):
    """Each member is a linear layer of one output, given as its weights and then its bias."""
    (weights,), (biases,) = ensemble.weights, ensemble.biases
    table = torch.tensor(members, dtype=torch.float32)
    weights.copy_(table[:, :-1, None])
    biases.copy_(table[:, -1:, None])


def aim_at_half(actor):
    actor.mlp.biases[0].data = torch.tensor([[[HALF, math.log(math.expm1(1 - LEAST_STD))]]])


def trained_by(learner, loss, batch=BATCH):
    """The networks that a loss has a gradient in."""
    learner.zero_grad()
    learner.losses(batch)[loss].backward()
    return {name.split(".")[0] for name, weight in learner.named_parameters() if weight.grad is not None}


def test_a_tanh_gaussian_has_a_density_inside_and_a_mass_at_each_edge():
    policy = TanhGaussian(column(HALF, HALF, HALF), column(1, 1, 1))
    normal, edge = NormalDist(HALF), math.atanh(0.999)
    tails = [math.log(mass / 0.001) for mass in (1 - normal.cdf(edge), normal.cdf(-edge))]
    assert policy.log_prob(column(0.5, 1, -1)).tolist() == pytest.approx([LOG_PROB_OF_HALF, *tails], abs=1e-3)
    assert policy.sample(column(0, -HALF, -2 * HALF))[:, 0].tolist() == pytest.approx([0.5, 0, -0.5])


def line_qrl(task=LINE):
    """d(s, g) is relu(g - s) by one critic, and twice that by the other."""
    sizes = {"depth": 0, "projector_depth": 0, "latent_size": 1, "components": 1, "component_size": 1}
    learner = PublishedQRL(task, PublishedQRLConfig(**sizes, scale=1, offset=3, beta=1, transition_weight=10))
    fix(learner.critics.encoder, (1, 0), (2, 0))
    fix(learner.critics.projector, (1, 0), (1, 0))
    return learner


def test_qrl():
    learner = line_qrl()
    fix(learner.critics.change, (0, 2, 0), (0, 2, 0))  # T(z, a) = z + 2a
    aim_at_half(learner.actor)
    batch = BATCH | {
        "next_state": column(2, 4),
        "cost": torch.tensor([1.0, 2.0]),
        "future_state": column(0, 0),
    }
    violations = ((2 - 1) ** 2 + (3 - 2) ** 2) / 2 + ((4 - 1) ** 2 + (6 - 2) ** 2) / 2 - 2 * 0.25**2
    assert values(learner.losses(batch)) == {
        "spread": (softplus(3 - 4) + softplus(3 - 1) + softplus(3 - 8) + softplus(3 - 2))
        / 2,  # 0 to 4, 1 to 2
        "constraint": 0.01 * violations,
        "multiplier": -0.01 * violations,
        "transition": 10 * ((1**2 + 3**2) / 2 + (3**2 + 6**2) / 2) / 2,  # T falls short, so d(z′, ẑ′) is 0
        "actor": ((8 - 1) + (4 - 3)) / 2,  # by the second critic
        "cloning": -0.05 * (LOG_PROB_OF_HALF + LOG_PROB_OF_ZERO) / 2,
    }
    assert trained_by(learner, "actor", batch) == {"actor"}
    assert trained_by(learner, "constraint", batch) == {"critics"}
    assert trained_by(learner, "multiplier", batch) == {"raw_multipliers"}
    assert learner.distance(column(1, 4), column(4, 1)).tolist() == [6, 0]


def test_qrl_tries_each_discrete_action_in_its_model():
    learner = line_qrl(replace(LINE, action_size=3, discrete_actions=True))
    fix(learner.critics.change, *[(0, -1, 1, 0, 0)] * 2)
    assert learner.act(column(0), column(4)).tolist() == [[0, 1, 0]]


def test_crl():
    learner = PublishedCRL(LINE, PublishedCRLConfig(depth=0, latent_size=1))
    fix(learner.phi, (1, 2, 0), (0, 0, 1))  # s + 2a, and 1
    fix(learner.psi, (1, 0), (1, 0))
    aim_at_half(learner.actor)
    batch = BATCH | {"goal": column(1, -2)}  # both critics' logits are [[1, -2], [1, -2]]
    assert values(learner.losses(batch)) == {
        "contrastive": (softplus(-1) + softplus(-2) + softplus(1) + softplus(2)) / 4,
        "actor": -0.95 * (min(1, 1) + min(-4, -2)) / 2,
        "cloning": -0.05 * (LOG_PROB_OF_HALF + LOG_PROB_OF_ZERO) / 2,
    }
    assert trained_by(learner, "actor", batch) == {"actor"}


def test_iql():
    learner = PublishedIQL(LINE, PublishedIQLConfig(depth=0, discount=0.5))
    fix(learner.value, (-1, 0, -2))  # -2 and -3 now, and -4 after the second
    fix(learner.targets, (-2.1, 0, 0, -1), (0, 0, 0, 0))  # the lower is 1 above V, and then 0.1 below
    fix(learner.critics, (0, 0, 0, -1), (0, 0, 0, -2))
    fix(learner.actor, (0, 0, HALF))
    assert values(learner.losses(BATCH)) == {
        "value": (0.9 * 1**2 + 0.1 * 0.1**2) / 2,
        "q": (1**2 + 2**2) / 2 + (2**2 + 1**2) / 2,  # the backups are 0 and -1 - 0.5 x 4
        "actor": (100 * LOG_ROOT_2PI + math.exp(-1) * (0.5**2 / 2 + LOG_ROOT_2PI)) / 2,  # e^10 is clipped
    }
    assert trained_by(learner, "q") == {"critics"}
    assert trained_by(learner, "value") == {"value"}
    assert trained_by(learner, "actor") == {"actor", "log_std"}


def test_td3():
    learner = PublishedTD3HER(LINE, PublishedTD3Config(depth=0, discount=0.5))
    fix(learner.target_actor, (0, 0, 0))
    fix(learner.targets, (0, 0, 0, -1), (0, 0, -8, 0))  # the noise is clipped to 0.5, so the lower is -4
    fix(learner.critics, (0, 0, 2, -3), (0, 0, 0, -1))
    fix(learner.actor, (0, 0, HALF))
    assert values(learner.losses(BATCH | {"noise": column(9, 9)})) == {
        "q": (2**2 + 0**2) / 2 + (1**2 + 2**2) / 2,  # the backups are 0 and -1 - 0.5 x 4
        "actor": 2.5,
        "cloning": 0.5**2 / 2,
    }
    assert trained_by(learner, "actor") == {"actor"}
    # λ = 2.5 / |-2|, times the slopes of the first critic and of the tanh.
    assert learner.actor.biases[0].grad.item() == pytest.approx(-2.5 / 2 * 2 * 0.75)


def test_msg_clones_at_first_and_then_raises_the_bound():
    config = PublishedMSGConfig(depth=0, critics=2, discount=0.5, steps=10, cloning_share=0.1, target_rate=0)
    learner = PublishedMSG(LINE, config)
    fix(
        learner.targets, (0, 0, 0, -2), (0, 0, 0, -6)
    )  # so the second backup is -2 for one, and -4 for the other
    fix(learner.critics, (0, 0, 2, -3), (0, 0, 0, -4))  # -2 and -4 at the actor's action
    aim_at_half(learner.actor)
    critics = {"q": ((2**2 + 1**2) / 2 + (4**2 + 0**2) / 2) / 2, "support": 0.1 * (0 + 1) / 2}
    cloning = -(LOG_PROB_OF_HALF + LOG_PROB_OF_ZERO) / 2
    assert values(learner.losses(BATCH)) == critics | {"actor": cloning, "temperature": 0}

    with torch.no_grad():
        learner.after_step()
    entropy = -LOG_PROB_OF_HALF
    assert values(learner.losses(BATCH)) == critics | {
        "actor": -(-3 - 8 * 1) - entropy,
        "temperature": entropy,
    }
    assert trained_by(learner, "actor") == {"actor"}
    assert trained_by(learner, "support") == {"critics"}


def counting_data():
    """The state is a position, which counts up, and ten times that."""
    states = torch.arange(50.0)[:, None] * torch.tensor([1, 10])
    return Sampler(states, torch.zeros(50, 1), torch.full((50,), 49), goal_size=1)


def test_relabelling_ends_an_episode_at_the_very_goal_state():
    torch.manual_seed(0)
    data = counting_data()
    learner = PublishedIQL(Task.of(data), PublishedIQLConfig(next_share=0.5, random_share=0))
    batch = learner.draw(data, (1, 2000))
    ahead = (batch["goal"] - batch["state"])[..., 0]
    assert batch["goal"].shape == (1, 2000, 2)
    assert ahead.min() == 1
    assert 0.5 < (ahead == 1).float().mean() < 0.56
    assert torch.equal(batch["goes_on"], (ahead > 1).float())
    assert torch.equal(batch["reward"], -batch["goes_on"])


def test_a_value_stands_for_steps_even_below_its_range():
    learner = PublishedIQL(LINE, PublishedIQLConfig(discount=0.5))
    steps = learner.steps_of(torch.tensor([0, -1, -1.75, -2, -3]))
    assert steps[:3].tolist() == pytest.approx([0, 1, 3])
    assert 3 < steps[3] < steps[4] < math.inf


@pytest.mark.parametrize(
    ("goal_state", "count", "rest"), [("rest", 1, 245), ("nearest", 1, 70), ("several", 8, 70)]
)
def test_a_position_becomes_a_goal_state(goal_state, count, rest):
    data = counting_data()
    learner, loaded = (
        PublishedCRL(Task.of(data), PublishedCRLConfig(goal_state=goal_state)) for _ in range(2)
    )
    learner.draw(data, (1, 2))
    loaded.load_state_dict(learner.state_dict())
    assert loaded.goal_states(column(7.25)).tolist() == [[[7.25, rest]] * count]
