"""Judges each row of a results folder against a baseline."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from gcbench.report.gate.baseline import DECIMALS, Baseline, describe_gaps, rank_correlations, samples_of
from gcbench.report.gate.noise import ASSUMED_DEVIATION, Gate, Limits
from gcbench.report.runs import Run, Sample
from gcbench.report.setting import Setting, describe_differences
from gcbench.report.statistics import Scores

CORRELATION_POINT = 0.01


class Verdict(StrEnum):
    PASS = "pass"
    NEW = "not in baseline"
    REGRESSION = "regression"
    INCOMPLETE = "incomplete"
    NOT_COMPARABLE = "not comparable"


@dataclass(frozen=True)
class Finding:
    suite: str
    task: str
    protocol: str
    method: str
    setting: Setting | None
    old: list[float]  # the baseline's scores; none for a row that it lacks
    sample: Sample
    old_correlations: list[float] = field(default_factory=list)  # the baseline's, if it has any
    verdict: Verdict = Verdict.PASS
    cause: str = ""  # of any verdict that does not pass
    allowed_drop: float | None = None
    allowed_correlation_drop: float | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def new(self) -> list[float]:
        return [record.score for record in self.sample.records]

    @property
    def new_correlations(self) -> list[float]:
        return list(rank_correlations(self.sample.records).values())

    @property
    def is_deterministic(self) -> bool:
        return any(record.regime == "reference" for record in self.sample.records)


def check(runs: list[Run], baseline: Baseline, tolerance: float) -> list[Finding]:
    findings = [_screen(finding) for finding in _match(runs, baseline)]
    noisy = [finding for finding in findings if finding.old and not finding.is_deterministic]
    gate = Gate(len(noisy) + sum(bool(finding.old_correlations) for finding in noisy), tolerance)
    return [_judge(finding, gate) if finding.verdict == Verdict.PASS else finding for finding in findings]


def exit_code(findings: list[Finding]) -> int:
    """A regression stands whatever else is missing, so it comes first."""
    verdicts = {finding.verdict for finding in findings}
    return 1 if Verdict.REGRESSION in verdicts else 0 if verdicts <= {Verdict.PASS, Verdict.NEW} else 3


def _match(runs: list[Run], baseline: Baseline) -> list[Finding]:
    """Pair rows by task, protocol and method. The suite's name counts only where that leaves a choice."""
    samples = samples_of(runs)
    expected = {
        (group.suite, group.task, group.protocol, method): group
        for group in baseline.groups
        for method in group.scores
    }
    spare: dict[tuple[str, ...], list[tuple[str, str, str, str]]] = {}
    for key in samples.keys() - expected.keys():
        spare.setdefault(key[1:], []).append(key)
    findings = []
    for key, group in expected.items():
        renamed = spare.get(key[1:], [])
        found = renamed[0] if key not in samples and len(renamed) == 1 else key
        old, correlations = (
            list(by.get(key[3], {}).values()) for by in (group.scores, group.rank_correlations)
        )
        findings.append(Finding(*key, group.setting, old, samples.pop(found, Sample([])), correlations))
    return findings + [Finding(*key, sample.runs[0].setting, [], sample) for key, sample in samples.items()]


def _screen(finding: Finding) -> Finding:
    """Give its verdict to a row whose scores cannot be judged."""
    sample = finding.sample
    if gaps := describe_gaps(sample) if sample.runs else "it is not in the results of the latest run":
        return replace(finding, verdict=Verdict.INCOMPLETE, cause=gaps)
    if not finding.old:
        return replace(finding, verdict=Verdict.NEW)
    record = sample.records[0]
    if differences := describe_differences(dict(Setting.of(record)), dict(finding.setting or {})):
        cause = f"it differs from the baseline in {differences}"
        return replace(finding, verdict=Verdict.NOT_COMPARABLE, cause=cause)
    if any(run.is_stale for run in sample.runs):
        cause = "the code has changed since it was run; run the suite again"
        return replace(finding, verdict=Verdict.NOT_COMPARABLE, cause=cause)
    return finding


def _judge(finding: Finding, gate: Gate) -> Finding:
    protocol = finding.sample.records[0].protocol
    point = 1 if protocol.references else protocol.horizon / 100  # a raw return spans the horizon
    old, new = np.array(finding.old) / point, np.array(finding.new) / point
    if finding.is_deterministic:
        limits = Limits(old.mean() - gate.tolerance, -np.inf)
    else:
        # Negative raw returns count the steps that were lost.
        limits = gate.limits(old, new, zero=-100 if not protocol.references and old.max() < 0 else 0)
    allowed = point * _visible_drop(old, limits)
    finding = replace(finding, allowed_drop=allowed, warnings=_warnings(finding, allowed))
    falls = [_describe_fall("it", old, new, limits, point, decimals=1)]

    if finding.old_correlations and finding.new_correlations:
        point = CORRELATION_POINT
        old, new = np.array(finding.old_correlations) / point, np.array(finding.new_correlations) / point
        limits = gate.limits(old, new)
        finding = replace(finding, allowed_correlation_drop=point * _visible_drop(old, limits))
        falls.append(_describe_fall("its critic's rank correlation", old, new, limits, point, decimals=2))
    if any(falls):
        return replace(finding, verdict=Verdict.REGRESSION, cause="; ".join(filter(None, falls)))
    if finding.old_correlations and not finding.new_correlations:
        cause = "the baseline has its critic's rank correlation, and the results have none"
        return replace(finding, verdict=Verdict.NOT_COMPARABLE, cause=cause)
    return finding


def _visible_drop(old: Scores, limits: Limits) -> float:
    return float(old.mean() - max(limits.mean, limits.most))


def _describe_fall(what: str, old: Scores, new: Scores, limits: Limits, point: float, decimals: int) -> str:
    """Nothing, if the new seeds keep within the limits."""

    def show(points: float) -> str:
        return f"{point * points:z.{decimals}f}"

    # The baseline is rounded, and an unchanged score must pass even with no tolerance.
    lenient = new + 10 ** -(DECIMALS + decimals - 1) / point
    if not limits.is_breached_by(lenient):
        return ""
    change = f"from {show(old.mean())} to {show(new.mean())}"
    if lenient.mean() < limits.mean:
        allowed = show(_visible_drop(old, limits))
        return f"{what} fell by {show(old.mean() - new.mean())}, {change}; {allowed} is allowed"
    fallen = (lenient < limits.most).sum()
    return (
        f"{what} fell below {show(limits.most)} in {fallen} of {len(new)} seeds, and its mean went {change}"
    )


def _warnings(finding: Finding, allowed: float) -> list[str]:
    if finding.is_deterministic:
        return []
    warnings = []
    if len(finding.old) == len(finding.new) == 1:
        warnings.append(f"One seed on each side: a deviation of {ASSUMED_DEVIATION:g} points is assumed.")
    elif len(finding.new) == 1:
        warnings.append("With one seed, an unlucky run cannot be told from a regression.")
    if finding.sample.records[0].protocol.references and allowed >= np.mean(finding.old):
        warnings.append("The gate could not see this score fall to zero.")
    return warnings
