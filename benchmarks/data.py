"""Generating and loading datasets, against Gymnasium and Minari."""

import shutil
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import minari
from minari.data_collector import EpisodeBuffer

from benchmarks.effort import Effort, small_and_large
from benchmarks.mazes import MEDIUM
from benchmarks.simulator import gymnasium_step_seconds
from benchmarks.table import Table, growth, speed_up
from benchmarks.timing import Usage, measure, measure_once
from gcbench.data.datasets import open_dataset
from gcbench.results.cache import cache_folder
from gcbench.tasks.conventions import conventions_for
from gcbench.tasks.maze2d.datasets import generate
from gcbench.tasks.maze2d.expert import Recipe, collect

TARGETS = {"load, first time": 4, "load, later": 100}
EPISODE_FIELDS = ("observations", "actions", "rewards", "terminations", "truncations")


def tables(effort: Effort) -> Iterator[Table]:
    _compare(1_000, effort)  # pays for imports and kernels
    sizes = {steps: _compare(steps, effort) for steps in small_and_large(effort.steps)}
    small = sizes[effort.steps]
    yield Table(
        "Data",
        "The expert's walks in the medium maze. Collecting is against as many of Gymnasium's steps, scaled "
        "up from a short run, with no controller. Generating (collect, write, audit and cache) is against "
        "Minari's writer alone. Loading is against `load_dataset` and `iterate_episodes` on the same file: "
        "the first load reads, audits and caches it, and a later one maps the cache. Both touch every value.",
        [
            {"Work": work, "Steps": f"{steps:,}"}
            | speed_up(usage.seconds, baseline, TARGETS.get(work))
            | growth(usage, small[work][0])
            for work in small
            for steps, results in sizes.items()
            for usage, baseline in [results[work]]
        ],
    )


def _compare(steps: int, effort: Effort) -> dict[str, tuple[Usage, float]]:
    """gcbench's usage and the baseline's seconds, for each kind of work."""
    recipe = Recipe(steps=steps, seed=1)  # not the default, which another benchmark may have stored
    collecting = measure(partial(collect, MEDIUM, recipe), effort.seconds)
    generating = measure_once(partial(generate, MEDIUM, recipe))
    name = generate(MEDIUM, recipe).spec.name
    shutil.rmtree(cache_folder("walks"))
    first, later = measure_once(partial(_load, name)), measure(partial(_load, name), effort.seconds)

    episodes: list[Any] = []
    reading = measure_once(lambda: episodes.extend(minari.load_dataset(name).iterate_episodes()))
    writing = measure_once(partial(_write_with_minari, minari.load_dataset(name), episodes))
    return {
        "collect": (collecting, steps * gymnasium_step_seconds(MEDIUM, effort)),
        "generate": (generating, writing.seconds),
        "load, first time": (first, reading.seconds),
        "load, later": (later, reading.seconds),
    }


def _load(name: str) -> None:
    walks = open_dataset(name, conventions_for(name)).walks()
    for array in (walks.states, walks.actions, walks.last):
        array.max()  # mapping alone reads nothing


def _write_with_minari(source: minari.MinariDataset, episodes: list[Any]) -> None:
    buffers = [
        EpisodeBuffer(**{field: getattr(each, field) for field in EPISODE_FIELDS}) for each in episodes
    ]
    with warnings.catch_warnings(action="ignore"):  # one for each optional field of the metadata
        minari.create_dataset_from_buffers(
            f"copy-{source.total_steps}-v0",
            buffers,
            observation_space=source.observation_space,
            action_space=source.action_space,
        )
