"""A compiled update trains as an eager one does, whatever the learner gets up to."""

import random
from dataclasses import replace

import pytest
import torch
from torch import nn

from gcbench.api import Config, Learner, Sampler, Task, metrics, next_buffers
from gcbench.engine.loop import seed_torch, train_round
from gcbench.engine.step import WORTH_COMPILING, accelerate
from gcbench.engine.step.compiled import CompiledUpdate
from gcbench.engine.step.compiler import machine
from gcbench.nets.mlp import MLP, NetworkConfig, follow, frozen_copy

ROUND, ROUNDS = 3, 3
TASK = Task(torch.zeros(4), torch.ones(4), goal_size=2, action_size=2, stride=0.1)
DATA = Sampler(
    *torch.randn(600, 6, generator=torch.Generator().manual_seed(0)).split([4, 2], 1),
    torch.full([600], 599),
    2,
)


class Plain(Learner):
    round_steps = ROUND

    def __init__(self, task, config):
        super().__init__(task, config)
        self.network = MLP(4, 2, NetworkConfig(width=8, depth=1))
        self.target = frozen_copy(self.network)
        self.register_buffer("last", torch.zeros(2))

    def draw(self, data, shape):
        rows = data.rows(shape)
        return {"state": data.states[rows], "action": data.actions[rows]}

    def weight(self):
        return 1

    def losses(self, batch):
        state = self.task.standardise(batch["state"]) / self.task.stride + torch.randn_like(batch["state"])
        error = self.network(state) - self.weight() * batch["action"] - self.target(state) / 2 - self.last
        return {"error": error.square().mean()} | metrics(most=error.max()) | next_buffers(last=error.mean(0))

    def after_step(self):
        follow(self.target, self.network, 0.3)


class MovesABuffer(Plain):
    def weight(self):
        return self.last.mul_(0.5).add_(1).clone()


class Clips(Plain):
    def update(self, batch):
        loss = self.losses(batch)["error"]
        self.optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 0.1)
        self.optimizer.step()
        return {"error": loss.detach()}


class Scheduled(Plain):
    fraction = None

    def set_progress(self, fraction):
        self.fraction = fraction

    def weight(self):
        return 1 + 9 * self.fraction


class ScheduledInLongRounds(Scheduled):
    round_steps = 100


class Counts(Plain):
    def weight(self):
        self.calls = getattr(self, "calls", 0) + 1
        return self.calls % 4


CALLS = [0]


class CountsInAGlobal(Plain):
    def weight(self):
        CALLS[0] += 1
        return CALLS[0] % 4


class TossesACoin(Plain):
    def weight(self):
        return 3 if random.random() < 0.5 else 1


class RebindsABuffer(Plain):
    def weight(self):
        self.last = self.last + 1
        return 1


class RebindsItsTarget(Plain):
    def after_step(self):
        for target, weight in zip(self.target.parameters(), self.network.parameters(), strict=True):
            target.data = (target.data + weight.data) / 2


class ReadsBack(Plain):
    def weight(self):
        return 1 + abs(self.last.sum().item())


class OwnOptimizer(Plain):
    def __init__(self, task, config):
        super().__init__(task, config)
        self.optimizer = torch.optim.RMSprop(self.network.parameters(), lr=0.01)

    def set_progress(self, fraction):
        pass


class UnfusedAdam(OwnOptimizer):
    def __init__(self, task, config):
        super().__init__(task, config)
        self.optimizer = torch.optim.Adam(self.network.parameters(), lr=0.01)


class StepsAScheduler(Plain):
    def __init__(self, task, config):
        super().__init__(task, config)
        self.scheduler = torch.optim.lr_scheduler.LambdaLR(self.optimizer, lambda step: 1 / (1 + step))

    def set_progress(self, fraction):
        pass

    def after_step(self):
        self.scheduler.step()


def build(kind, task=TASK, seed=0):
    seed_torch(seed)
    random.seed(0)
    CALLS[0] = 0
    return kind(task, Config(steps=kind.round_steps * ROUNDS, batch_size=16, lr=0.02))


def fit(learner, update, rounds=range(ROUNDS)):
    for number in rounds:
        seed_torch("round", number)
        _, losses = train_round(learner, DATA, update, number * learner.round_steps)
    return learner.state_dict() | losses


def both_ways(kind, **options):
    learner = build(kind, **options)
    eager = fit(learner, learner.update)
    update = CompiledUpdate(learner := build(kind, **options))
    return update, fit(learner, update), eager


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GCBENCH_CACHE", str(tmp_path))
    return tmp_path / "steps"


@pytest.mark.parametrize("kind", [Plain, MovesABuffer, Clips, OwnOptimizer, ScheduledInLongRounds])
def test_a_compiled_learner_trains_as_an_eager_one(kind, caplog):
    update, compiled, eager = both_ways(kind)
    assert (update.obstacle, caplog.messages) == (None, [])
    assert update.program
    torch.testing.assert_close(compiled, eager, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize(
    ("kind", "reason"),
    [
        (Counts, "self.calls"),
        (CountsInAGlobal, "CALLS"),
        (TossesACoin, "random"),
        (RebindsABuffer, "self.last"),
        (RebindsItsTarget, "self.target"),
        (Scheduled, "self.fraction"),
        (StepsAScheduler, "self.scheduler"),
        (ReadsBack, "item"),
        (UnfusedAdam, "item"),
    ],
)
def test_what_cannot_be_repeated_trains_eagerly_and_says_why_once(kind, reason, caplog):
    update, compiled, eager = both_ways(kind)
    torch.testing.assert_close(compiled, eager, rtol=0, atol=0)
    (message,) = caplog.messages
    assert kind.__name__ in message
    assert reason in message
    assert update.precision == "float32"


def test_seeds_and_tasks_share_code_and_not_values(cache):
    both_ways(Plain)
    _, compiled, eager = both_ways(Plain, task=replace(TASK, state_mean=torch.ones(4), stride=0.7), seed=1)
    torch.testing.assert_close(compiled, eager, rtol=1e-3, atol=1e-4)
    assert len(list(cache.iterdir())) == 1
    both_ways(MovesABuffer)
    assert len(list(cache.iterdir())) == 2


def test_a_cold_warm_or_damaged_cache_gives_the_same_weights(cache, monkeypatch):
    cold = both_ways(Plain)[1]
    (path,) = cache.iterdir()
    path.write_bytes(path.read_bytes()[:-100])
    damaged = both_ways(Plain)[1]
    monkeypatch.delattr(machine, "_compile")
    update, warm, _ = both_ways(Plain)
    assert update.obstacle is None
    torch.testing.assert_close([damaged, warm], [cold, cold], rtol=0, atol=0)


def test_a_resumed_learner_ends_with_the_same_weights():
    unbroken = both_ways(Plain)[1]
    stopped, resumed = build(Plain), build(Plain, seed=1)
    fit(stopped, CompiledUpdate(stopped), range(1))
    resumed.load_state_dict(stopped.state_dict())
    resumed.optimizer.load_state_dict(stopped.optimizer.state_dict())
    ended = fit(resumed, CompiledUpdate(resumed), range(1, ROUNDS))
    torch.testing.assert_close(ended, unbroken, rtol=0, atol=0)


def test_short_runs_are_not_compiled(monkeypatch):
    def is_compiled(steps):
        return isinstance(accelerate(Plain(TASK, Config(steps=steps)), "cpu"), CompiledUpdate)

    assert (is_compiled(WORTH_COMPILING - 1), is_compiled(WORTH_COMPILING)) == (False, True)
    monkeypatch.setenv("GCBENCH_STEP", "eager")
    assert not is_compiled(WORTH_COMPILING)
