"""The audit: whatever in a dataset would silently spoil training or scores."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from gcbench.data.checks.labels import check_labels
from gcbench.data.checks.metadata import check_metadata
from gcbench.data.checks.motion import check_motion
from gcbench.data.checks.values import check_finite, check_values
from gcbench.data.conventions import Conventions, Reading
from gcbench.data.findings import Finding, UnreadableError
from gcbench.data.formats.flat import are_dense
from gcbench.data.formats.metadata import Metadata, parse, read_metadata
from gcbench.data.formats.minari_reader import read_episodes, read_labels
from gcbench.errors import InputError


class UnusableError(InputError):
    """A dataset in which the audit finds an error."""


def audit(name: str, path: Path, conventions: Conventions) -> list[Finding]:
    """Every finding in a Minari dataset's folder or a file."""
    reading, findings = _inspect(name, path, conventions)
    if reading and reading.metadata:
        # Training reads no labels, so a run does not spend the time to read them either.
        try:
            labels = read_labels(path, reading.metadata, reading.episodes)
            findings += [*check_labels(reading.episodes, labels), *conventions.check_labels(reading, labels)]
        except UnreadableError as error:
            findings.append(replace(error.finding, level="warning"))
    return findings


def admit(name: str, path: Path, conventions: Conventions) -> Reading:
    """Read a dataset for a run. Errors stop it, and warnings are printed."""
    reading, findings = _inspect(name, path, conventions)
    _refuse_errors(name, findings)
    assert reading is not None
    for finding in findings:
        if finding.level == "warning":
            print(f"warning: {name}: {finding}", file=sys.stderr)
    return reading


def admit_metadata(name: str, text: str, conventions: Conventions) -> None:
    """Refuse a dataset that its metadata alone shows to be of no use."""
    try:
        metadata = parse(Metadata, text, "metadata.json")
        _refuse_errors(name, [*check_metadata(name, metadata), *conventions.check_metadata(metadata)])
        conventions.bounds_of(metadata)
    except UnreadableError as error:
        _refuse_errors(name, [error.finding])


def _refuse_errors(name: str, findings: Iterable[Finding]) -> None:
    if errors := [f"\n  {finding}" for finding in findings if finding.level == "error"]:
        raise UnusableError(f"{name} cannot be used:{''.join(errors)}")


def _inspect(name: str, path: Path, conventions: Conventions) -> tuple[Reading | None, list[Finding]]:
    findings: list[Finding] = []
    try:
        if path.is_file():
            reading = conventions.read_file(path)
        else:
            metadata = read_metadata(path, Metadata)
            findings += [*check_metadata(name, metadata), *conventions.check_metadata(metadata)]
            reading = _read_minari(path, metadata, conventions)
        reading = _check_episodes(reading, conventions)
    except UnreadableError as error:
        return None, [*findings, error.finding]
    return reading, [*findings, *reading.findings]


def _read_minari(folder: Path, metadata: Metadata, conventions: Conventions) -> Reading:
    episodes = read_episodes(folder, metadata, conventions.bounds_of(metadata))
    reading = Reading(episodes, metadata.total_episodes, metadata, metadata.scoring_spec, metadata.references)
    if reading.env_spec is None:  # only the stored rewards can tell
        with suppress(UnreadableError):
            return replace(reading, dense=are_dense(read_labels(folder, metadata, episodes).rewards))
    return reading


def _check_episodes(reading: Reading, conventions: Conventions) -> Reading:
    episodes = reading.episodes
    fields = {"observations": episodes.observations, "actions": episodes.actions}
    if episodes.achieved_goals is not episodes.observations:
        fields["achieved_goal"] = episodes.achieved_goals
    if not_finite := list(check_finite(episodes, fields, "error")):
        return reading.with_findings(not_finite)  # and no more: statistics of such numbers mean nothing
    reading = conventions.interpret(reading)
    return reading.with_findings([*check_values(reading.episodes), *check_motion(reading.episodes)])
