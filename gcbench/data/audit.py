"""The audit: whatever in a dataset would silently spoil training or scores."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gcbench.data.checks.labels import check_labels
from gcbench.data.checks.metadata import check_metadata, usable_spec
from gcbench.data.checks.motion import check_jumps, check_motion
from gcbench.data.checks.values import check_finite, check_values
from gcbench.data.d4rl_reader import D4rlFile, read_d4rl
from gcbench.data.environments import MOUNTAIN_CAR
from gcbench.data.episodes import Episodes
from gcbench.data.findings import Finding, UnreadableError
from gcbench.data.metadata import EnvironmentSpec, Metadata, read_metadata
from gcbench.data.minari_reader import read_episodes, read_labels
from gcbench.errors import InputError

MOST_JUMPS = 0.2  # of a D4RL file's rows; more than any resets would explain


class Reading(NamedTuple):
    episodes: Episodes
    episode_count: int  # as the dataset itself counts them
    metadata: Metadata | None  # D4RL's files have none


def audit(name: str, path: Path) -> list[Finding]:
    """Every finding in a Minari dataset's folder or a D4RL file."""
    reading, findings = _inspect(name, path)
    if reading and reading.metadata:
        # Training reads no labels, so a run does not spend the time to read them either.
        try:
            labels = read_labels(path, reading.metadata, reading.episodes)
            findings += check_labels(reading.episodes, labels, usable_spec(reading.metadata.env_spec))
        except UnreadableError as error:
            findings.append(Finding("warning", error.finding.field, error.finding.cause))
    return findings


def admit(name: str, path: Path) -> Reading:
    """Read a dataset for a run. Errors stop it, and warnings are printed."""
    reading, findings = _inspect(name, path)
    errors = [f"\n  {finding}" for finding in findings if finding.level == "error"]
    if errors or reading is None:
        raise InputError(f"{name} cannot be used:{''.join(errors)}")
    for finding in findings:
        if finding.level == "warning":
            print(f"warning: {name}: {finding}", file=sys.stderr)
    return reading


def _inspect(name: str, path: Path) -> tuple[Reading | None, list[Finding]]:
    findings: list[Finding] = []
    try:
        if path.is_file():
            file = read_d4rl(path)
            return Reading(file.episodes, int(file.marked[:-1].sum()) + 1, None), list(_check_d4rl(file))
        metadata = read_metadata(path, Metadata)
        findings += check_metadata(name, metadata)
        episodes = read_episodes(path, metadata)
    except UnreadableError as error:
        return None, [*findings, error.finding]
    findings += _check_episodes(episodes, usable_spec(metadata.scoring_spec))
    return Reading(episodes, metadata.total_episodes, metadata), findings


def _check_episodes(episodes: Episodes, spec: EnvironmentSpec | None) -> Iterator[Finding]:
    fields = {"observations": episodes.observations, "actions": episodes.actions}
    if episodes.numbered:
        fields["achieved_goal"] = episodes.achieved_goals
    if not_finite := list(check_finite(episodes, fields, "error")):
        yield from not_finite  # and no more: statistics of such numbers mean nothing
        return
    yield from check_values(episodes, spec)
    yield from check_motion(episodes)
    if episodes.numbered and not (spec and spec.entry_point == MOUNTAIN_CAR):  # whose wall stops it dead
        yield from check_jumps(episodes)


def _check_d4rl(file: D4rlFile) -> Iterator[Finding]:
    episodes = file.episodes
    jumps = episodes.lasts[:-1]
    if len(jumps) > MOST_JUMPS * len(file.marked):
        yield Finding(
            "error", "observations", f"the rows are not in order: a jump at {episodes.locate(jumps)}"
        )
        return
    if len(unmarked := jumps[~file.marked[jumps]]):
        cause = f"a jump with no timeout at {episodes.locate(unmarked)}; gcbench ends the walk there"
        yield Finding("warning", "observations", cause)
    yield from check_finite(episodes, {"rewards": file.rewards}, "warning")
    yield from _check_episodes(episodes, None)
