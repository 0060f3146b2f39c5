"""Learners small enough to work out by hand."""

import math

import pytest
import torch
from torch import nn

from gcbench.api import Task
from gcbench.api.learner import minimised

# A point on a line, whose state is its goal; every network is one linear layer.
LINE = Task(torch.zeros(1), torch.ones(1), goal_size=1, action_size=1, stride=1.0)
LINEAR = {"depth": 0, "frequencies": 0}
LOG_ROOT_2PI = math.log(2 * math.pi) / 2


def column(*values):
    return torch.tensor(values, dtype=torch.float32)[:, None]


def fix(network, *first_weights, bias=0.0):
    """Make a network's first output `first_weights · inputs + bias`, and its others `bias`."""
    (layer,) = (module for module in network.modules() if isinstance(module, nn.Linear))
    with torch.no_grad():
        layer.weight.zero_()[0, : len(first_weights)] = torch.tensor(first_weights)
        layer.bias.fill_(bias)


def fix_actor(actor, mean):
    fix(actor, bias=math.atanh(mean))
    nn.init.zeros_(actor.log_std)


def values(losses):
    return pytest.approx({name: loss.item() for name, loss in minimised(losses).items()}, abs=1e-4)


def softplus(x):
    return math.log1p(math.exp(x))


def logit(p):
    return math.log(p / (1 - p))


def cross_entropy(p, target):
    return -target * math.log(p) - (1 - target) * math.log(1 - p)
