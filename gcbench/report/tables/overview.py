"""A folder of several suites on a screen or two: the main suite's table, and a line for each other."""

from collections import Counter
from collections.abc import Sequence

from gcbench.report.runs import Run, group_by
from gcbench.report.scoreboard import Scoreboard
from gcbench.report.shipped import MAIN_SUITE
from gcbench.report.table import Entry, Line, Section, Table
from gcbench.report.tables.columns import mean_column, task_columns
from gcbench.report.tables.scores import score_table, table_of

MORE = "For one suite's tables, add --suite NAME; for every table, --full."


def main_suite(runs: Sequence[Run]) -> str:
    return MAIN_SUITE if any(run.suite == MAIN_SUITE for run in runs) else runs[0].suite


def main_table(boards: Sequence[Scoreboard]) -> Table:
    """Several protocols stand side by side, each by its mean over the tasks."""
    if len(boards) == 1:
        return score_table(boards[0], brief=True)
    return table_of([column for board in boards for column in mean_column(board) or task_columns(board)])


def other_suites(runs: Sequence[Run]) -> Table:
    lines = []
    for suite, own in group_by(runs, lambda run: run.suite).items():
        tasks, methods, protocols = (
            dict.fromkeys(getattr(run, kind) for run in own) for kind in ("task", "method", "protocol")
        )
        cells = ", ".join(f"{count} {status}" for status, count in Counter(run.status for run in own).items())
        lines.append(
            Line(suite, list(map(Entry, (str(len(tasks)), str(len(methods)), ", ".join(protocols), cells))))
        )
    return Table("Other suites", MORE, ["Suite", "Tasks", "Rows", "Protocols", "Cells"], [Section(lines)])
