"""Every built-in keeps the contract that plug-ins are held to, and has pure losses."""

from copy import deepcopy
from pathlib import Path

import pytest
import torch
from methods.hairpin import EXPERT, part_named
from torch import nn

from gcbench.api import Learner
from gcbench.api.learner import METRIC, minimised
from gcbench.engine.jobs import Setup
from gcbench.engine.rehearsal import rehearse
from gcbench.suite.catalog import ALGORITHMS, MODELS, POLICIES
from gcbench.suite.file import MethodEntry
from gcbench.suite.methods import resolve_method
from gcbench.suite.plan import acting_stage
from gcbench.tasks.maze2d.problem import sample_problem

METHODS = [algo for algo in ALGORITHMS if algo != "diffuser"]
ROWS = [
    *((algo, "actor") for algo in METHODS),
    *((algo, "rollout") for algo in METHODS if part_named(algo).distance is not Learner.distance),
    *(("qrl", policy) for policy in ("awr", "graph", "mppi", "guided")),
    *(("diffuser", policy) for policy in ("unguided", "controller")),
]
LEARNERS = [
    *((name, {}) for name in ALGORITHMS | MODELS | POLICIES if issubclass(part_named(name), Learner)),
    *((name, {"actor": True}) for name in ("qrl", "crl", "iql")),
    ("qrl", {"actor": True, "extraction": "advantage", "leak": 0.3, "critics": 2}),
    ("q-learning", {"head": "iqe"}),
]


@pytest.mark.parametrize(("algo", "policy"), ROWS)
def test_built_ins_keep_the_contract(algo, policy):
    method = resolve_method(MethodEntry(name=algo, policy=policy), (), Path())
    setup = Setup("sample", sample_problem(40), Path())
    assert rehearse(acting_stage(method, method.configure({}), setup, 0)) is None


def untrained(name, **params):
    """A learner, and the parts that it needs."""
    names = [need for need in part_named(name).needs if need != "simulator"]
    needs = {need: EXPERT.build("qrl" if need == "critic" else need).requires_grad_(False) for need in names}
    return EXPERT.build(name, needs, **params), list(needs.values())


def check_purity(learner, needs=()):
    """Returns the losses."""
    batch = {
        name: each[0] for name, each in learner.draw(EXPERT.data, (1, learner.config.batch_size)).items()
    }
    before, results = deepcopy((learner.state_dict(), batch)), []
    for _ in range(2):
        torch.manual_seed(0)
        results.append(learner.losses(batch))
    torch.testing.assert_close((learner.state_dict(), batch), before, rtol=0, atol=0)
    torch.testing.assert_close(*results, rtol=0, atol=0)

    # The meta device holds no values: reading one, calling NumPy or mixing in a CPU tensor is an error.
    for part in (learner, *needs):
        part.to("meta").task.move_to("meta")
    sum(
        minimised(learner.losses({name: each.to("meta") for name, each in batch.items()})).values()
    ).backward()
    return results[0]


@pytest.mark.parametrize(("name", "params"), LEARNERS)
def test_losses_are_pure_and_a_method_has_metrics(name, params):
    learner, needs = untrained(name, **params)
    losses = check_purity(learner, needs)
    assert any(weight.grad is not None and weight.grad.is_meta for weight in learner.parameters())
    assert name not in METHODS or any(key.startswith(METRIC) for key in losses)


@pytest.mark.parametrize(
    ("impurity", "error"),
    [
        (lambda learner, loss: learner.calls.add_(1), AssertionError),
        (lambda learner, loss: loss.item(), RuntimeError),
        (lambda learner, loss: loss.detach().numpy(), TypeError),
    ],
    ids=["buffer", "value", "numpy"],
)
def test_impurity_is_noticed(impurity, error):
    learner, _ = untrained("gcbc")
    learner.calls, pure = nn.Buffer(torch.zeros(())), learner.losses

    def losses(batch):
        impurity(learner, pure(batch)["cloning"])
        return pure(batch)

    learner.losses = losses
    with pytest.raises(error):
        check_purity(learner)
