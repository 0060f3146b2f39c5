"""What users bring (an environment, an .npz file, a policy), through the command and through Python."""

import runpy
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import yaml

import gcbench
from benchmarks.effort import Effort, small_and_large
from benchmarks.manual_examples import FILES
from benchmarks.processes import run_gcbench
from benchmarks.table import Row, Table, duration, memory, speed_up
from benchmarks.timing import measure_once

HORIZON = 40
ROOM = {"name": "room", "env": "./room.py:Room", "horizon": HORIZON}
CLONER = {"name": "gcbc", "params": {"steps": 100, "width": 32}}


def tables(effort: Effort) -> Iterator[Table]:
    folder = Path(tempfile.mkdtemp())
    for name in ("room.py", "steady.py"):
        (folder / name).write_text(FILES[name])
    yield Table(
        "Users' own things",
        "Wall-clock time of a whole run with one worker and 100 updates, from checking the suite to drawing "
        "its figures. The environment and the policy are the manual's. Python has gcbench imported already.",
        list(_run_rows(folder, effort)),
    )
    room, suite = runpy.run_path(str(folder / "room.py"))["Room"](), _write_suite(folder, ROOM, "random", 1)
    gcbench.evaluate(_head_for_goal, suite, tempfile.mkdtemp(), name="warm")
    yield Table(
        "gcbench.evaluate",
        "A policy that takes 0.1 ms a call, as a small network does, with the report and its figures. "
        "The baseline is a plain loop over the same environment, an episode at a time, storing nothing.",
        [_evaluate_row(room, suite, count) for count in small_and_large(10 * effort.episodes)],
    )


def _run_rows(folder: Path, effort: Effort) -> Iterator[Row]:
    for steps in small_and_large(effort.steps // 5):
        suite = _write_suite(folder, ROOM | {"collect": {"steps": steps}}, CLONER, 10)
        yield {"Brings": "`env`, online", "Size": f"{steps:,} steps"} | _both_ways(suite)
    for rows in small_and_large(5 * effort.steps):
        _write_walks(folder / f"{rows}.npz", rows)
        task = ROOM | {"dataset": f"./{rows}.npz"}
        yield {"Brings": "`.npz`", "Size": f"{rows:,} rows"} | _both_ways(
            _write_suite(folder, task, CLONER, 10)
        )
    for episodes in small_and_large(2 * effort.episodes):
        method = CLONER | {"name": "steady", "algo": "gcbc", "policy": "./steady.py"}
        suite = _write_suite(folder, ROOM | {"collect": {"steps": 400}}, method, episodes)
        yield {"Brings": "`policy`", "Size": f"{episodes:,} episodes"} | _both_ways(suite)


def _both_ways(suite: Path) -> Row:
    command = run_gcbench("run", suite, "--out", tempfile.mkdtemp(), "--jobs", 1)
    started = time.monotonic()
    gcbench.run(suite, tempfile.mkdtemp(), jobs=1)
    times = {"Command": duration(command.seconds), "Python": duration(time.monotonic() - started)}
    return times | {"Largest process": memory(command.peak_bytes)}


def _evaluate_row(room: Any, suite: Path, episodes: int) -> Row:
    def plain_loop() -> None:
        for episode in range(episodes):
            seen = room.reset(seed=episode)[0]
            for _ in range(HORIZON):
                seen = room.step(0.1 * _head_for_goal(seen))[0]

    def evaluate() -> None:
        gcbench.evaluate(_head_for_goal, suite, tempfile.mkdtemp(), name="theirs", episodes=episodes)

    return {"Episodes": f"{episodes:,}"} | speed_up(
        measure_once(evaluate).seconds, measure_once(plain_loop).seconds
    )


def _head_for_goal(seen: dict[str, Any]) -> Any:
    until = time.process_time() + 1e-4
    while time.process_time() < until:
        pass
    return (10 * (seen["desired_goal"] - seen["achieved_goal"])).clip(-1, 1)


def _write_walks(path: Path, rows: int) -> None:
    moves = np.random.default_rng(0).uniform(-0.02, 0.02, (rows // HORIZON, HORIZON, 2))
    places, last = moves.cumsum(axis=1).reshape(-1, 2), np.arange(1, moves.size // 2 + 1) % HORIZON == 0
    moves = moves.reshape(-1, 2)
    observations, actions = np.hstack([moves, places]), np.roll(moves, -1, axis=0)
    np.savez(path, observations=observations, achieved_goals=places, actions=actions, terminals=last)


def _write_suite(folder: Path, task: object, method: object, episodes: int) -> Path:
    suite = {"seeds": [0], "episodes": episodes, "tasks": [task], "methods": [method]}
    (folder / "suite.yaml").write_text(yaml.safe_dump(suite))
    return folder / "suite.yaml"
