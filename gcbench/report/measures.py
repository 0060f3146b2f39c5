"""The numbers that can be read off a record."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import fmean

from gcbench.report.comparison import Comparison
from gcbench.report.options import Metric
from gcbench.results.records import SUCCESS_PROTOCOL, Record


@dataclass(frozen=True)
class Measure:
    """What a table of scores holds."""

    name: str
    of: Callable[[Record, str], float]  # of a record on a task
    spans_tasks: bool = True  # whether tasks share its scale, so that it may be averaged over them
    caveat: str | None = None


SCORE = Measure("Normalized score", lambda record, _: record.score)
RETURN = Measure("Raw return", lambda record, _: record.outcomes.mean_return, spans_tasks=False)
SUCCESS = Measure("Success (%)", lambda record, _: 100 * record.outcomes.success)


def choose_measure(comparison: Comparison, metric: Metric) -> Measure:
    score = SCORE if comparison.is_normalized else RETURN
    if comparison.protocol == SUCCESS_PROTOCOL or any(
        each.protocol.counts_success for each in comparison.records
    ):
        score = SUCCESS
    if metric != Metric.PERCENT_OF_ORACLE:
        return {Metric.SCORE: score, Metric.RETURN: RETURN, Metric.SUCCESS: SUCCESS}[metric]
    oracle = oracle_scores(comparison)
    if lacking := [task for task in comparison.settings if task not in oracle]:
        caveat = f"Not a percentage of the oracle, which has no positive score on {', '.join(lacking)}."
        return replace(score, caveat=caveat)
    return Measure("Percentage of the oracle's score", lambda record, task: 100 * record.score / oracle[task])


def oracle_scores(comparison: Comparison) -> dict[str, float]:
    """By task, where a percentage of it makes sense."""
    return {
        task: record.score
        for method in comparison.methods
        for task, sample in method.samples.items()
        for record in sample.records
        if record.regime == "reference" and record.algo == "oracle" and record.score > 0
    }


def details_of(record: Record) -> dict[str, float | None]:
    """All but the score. None stands for what this record did not measure."""
    outcomes, accuracy = record.outcomes, record.value_accuracy
    return {
        "return": outcomes.mean_return,
        "success": outcomes.success,
        **{
            name: None if record.regime == "external" else getattr(record.cost, name)
            for name in ("env_steps", "cpu_seconds", "updates")
        },
        "ended_at_goal": outcomes.mean(outcomes.ended_at_goal),
        "steps_to_goal": outcomes.mean(outcomes.steps_to_goal),
        "rank_correlation": _if_finite(accuracy.rank_correlation) if accuracy else None,
        "relative_error": _if_finite(accuracy.relative_error) if accuracy else None,
    }


def mean_details(rows: list[dict[str, float | None]]) -> dict[str, float | None]:
    """Average each detail over the rows that measured it."""
    columns = {name: [value for row in rows if (value := row[name]) is not None] for name in rows[0]}
    return {name: fmean(values) if values else None for name, values in columns.items()}


def _if_finite(value: float) -> float | None:
    # A constant critic has no rank correlation.
    return value if math.isfinite(value) else None
