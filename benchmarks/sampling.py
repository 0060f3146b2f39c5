"""Drawing relabelled transitions, against Stable-Baselines3's hindsight buffer."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.effort import Effort, small_and_large
from benchmarks.learners import make_learner
from benchmarks.mazes import MEDIUM
from benchmarks.stable_baselines import PLAIN_TD3, make_td3
from benchmarks.table import Row, Table, duration, growth, speed_up
from benchmarks.timing import Usage, measure_once, typical_seconds
from benchmarks.toy import toy_data
from gcbench.api import Sampler
from gcbench.data.walks import Recording, Walks
from gcbench.tasks.maze2d.episodes import VELOCITY_COLUMNS
from gcbench.tasks.maze2d.expert import Recipe, collect


def tables(effort: Effort) -> Iterator[Table]:
    recordings = [collect(MEDIUM, Recipe(steps=steps)) for steps in small_and_large(effort.steps)]
    yield Table(
        "Sampling",
        "One batch of td3-her's relabelled transitions, against `HerReplayBuffer.sample` on the same data. "
        "gcbench draws a round of batches at once. Matched is single steps with future goals, as in the "
        "baseline; default adds multi-step backups, random goals and even coverage. "
        "Memory is the first round's, which also indexes the data.",
        [*_rows("matched", PLAIN_TD3, recordings, effort), *_rows("default", {}, recordings, effort)],
    )


def _rows(
    label: str, params: dict[str, object], recordings: list[Recording], effort: Effort
) -> Iterator[Row]:
    learner = make_learner("td3-her", **params)
    shape, usages = (learner.round_steps, learner.config.batch_size), []
    learner.draw(toy_data(), shape)
    for recording in recordings:
        draw = partial(learner.draw, _sampler(recording), shape)
        first = measure_once(draw)
        usages.append(Usage(typical_seconds(draw, effort.seconds) / learner.round_steps, first.peak_bytes))
        buffer = make_td3(recording, learner.config).replay_buffer
        baseline = typical_seconds(partial(buffer.sample, learner.config.batch_size), effort.seconds)
        yield (
            {"Settings": label, "Steps of data": f"{len(recording.actions):,}"}
            | speed_up(usages[-1].seconds, baseline)
            | {"First round": duration(first.seconds)}
            | growth(usages[-1], usages[0])
        )


def _sampler(recording: Recording) -> Sampler:
    """Each episode is a walk of its own, as it is to the baseline."""
    ends = np.flatnonzero(recording.truncations)
    last = ends.repeat(np.diff(ends, prepend=-1))
    return Sampler.of(
        Walks(recording.observations.astype(np.float32), recording.actions, last, 2, VELOCITY_COLUMNS)
    )
