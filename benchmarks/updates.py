"""One update of every learner, against the core's matrix-product rate and against Stable-Baselines3."""

from collections.abc import Iterator
from functools import partial
from unittest.mock import patch

import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.effort import GROWTH, Effort
from benchmarks.learners import make_learner, updating
from benchmarks.mazes import MEDIUM
from benchmarks.stable_baselines import PLAIN_TD3, make_td3
from benchmarks.table import Row, Table, duration, growth, speed_up
from benchmarks.timing import Work, measure, typical_seconds
from benchmarks.toy import toy_data
from gcbench.suite.catalog import ALGORITHMS, OWN_ACTOR
from gcbench.tasks.maze2d.expert import Recipe, collect

PRODUCT_SIDES = (128, 256, 512)
# The arguments of `make_learner`, by label.
LEARNERS = {
    **{algo: (algo,) for algo in ALGORITHMS},
    **{f"{algo} with its own actor": (algo, OWN_ACTOR) for algo in ("qrl", "crl", "iql")},
    **{f"{policy} policy, on qrl": ("qrl", policy, policy) for policy in ("rollout", "awr")},
    "world model": ("qrl", "rollout", "world"),
}


def tables(effort: Effort) -> Iterator[Table]:
    rate = max(_product_rate(side, effort) for side in PRODUCT_SIDES)
    yield Table(
        "Updates",
        f"One update at default settings, and at {GROWTH} times the batch. The core multiplies float32 "
        f"matrices at {rate / 1e9:.0f} GFLOP/s (the best of square sides {PRODUCT_SIDES}); an update's share "
        "is its matrix products' FLOPs, as torch counts them, over what that rate would do in its time. "
        "Drawing is the cost per update of drawing a round's batches, f-PG's rollouts included. "
        "crl scores every pair in a batch, so its work is quadratic.",
        [row for label in LEARNERS for row in _learner_rows(label, rate, effort)],
    )
    yield Table(
        "td3-her against Stable-Baselines3",
        "One update of TD3 on a batch drawn beforehand: three ReLU layers, two critics, the actor and the "
        "targets updated every step, squared errors, no Fourier features. gcbench adds its cloning loss.",
        [_td3_row(width, batch, effort) for width, batch in ((64, 256), (128, 256), (128, GROWTH * 256))],
    )


def _product_rate(side: int, effort: Effort) -> float:
    left, right, product = torch.randn(3, side, side)
    return 2 * side**3 / typical_seconds(lambda: torch.mm(left, right, out=product), effort.seconds)


def _learner_rows(label: str, rate: float, effort: Effort) -> Iterator[Row]:
    usual = make_learner(*LEARNERS[label])
    large = make_learner(*LEARNERS[label], batch_size=GROWTH * usual.config.batch_size)
    usages = []
    for learner in (usual, large):
        update, shape = updating(learner), (learner.round_steps, learner.config.batch_size)
        usages.append(usage := measure(update, effort.seconds))
        drawing = typical_seconds(partial(learner.draw, toy_data(), shape), effort.seconds / 5)
        flops = _count_flops(update)
        yield {
            "Learner": label,
            "Batch": f"{learner.config.batch_size:,}",
            "Update": duration(usage.seconds),
            "Drawing": duration(drawing / learner.round_steps),
            "MFLOP": f"{flops / 1e6:,.0f}",
            "Share of the product rate": f"{flops / usage.seconds / rate:.0%}",
        } | growth(usage, usages[0])


def _count_flops(work: Work) -> int:
    with FlopCounterMode(display=False) as counter:
        work()
    return counter.get_total_flops()


def _td3_row(width: int, batch_size: int, effort: Effort) -> Row:
    learner = make_learner("td3-her", width=width, depth=3, batch_size=batch_size, **PLAIN_TD3)
    peer = make_td3(collect(MEDIUM, Recipe(steps=effort.steps)), learner.config)
    batch = peer.replay_buffer.sample(batch_size)
    with patch.object(peer.replay_buffer, "sample", lambda *_, **__: batch):
        baseline = typical_seconds(lambda: peer.train(1, batch_size), effort.seconds)
    seconds = typical_seconds(updating(learner), effort.seconds)
    return {"Width": str(width), "Batch": f"{batch_size:,}"} | speed_up(seconds, baseline)
