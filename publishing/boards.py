"""The shipped results' figures, as the manual's tables quote them."""

from functools import cache

from gcbench.report.comparison import compare
from gcbench.report.formats import markdown
from gcbench.report.runs import read_folder
from gcbench.report.scoreboard import Scoreboard, score
from gcbench.report.shipped import SHIPPED
from gcbench.report.table import BLANK, Entry, Line, Section, Table
from gcbench.report.tables.scores import score_table

type Column = dict[str, str]  # by row
HEADING = "# "


@cache
def boards() -> dict[tuple[str, str], Scoreboard]:
    """By suite and protocol."""
    every = score(compare(read_folder(SHIPPED)))
    return {(board.comparison.suite, board.comparison.protocol): board for board in every}


@cache
def score_columns(suite: str, protocol: str) -> dict[str, Column]:
    """One for each task, and then "Mean" if there are several."""
    board = boards()[suite, protocol]
    table, methods = score_table(board, brief=True), board.comparison.methods
    return {
        title: {method.name: line.entries[i].text for method, line in zip(methods, table.lines, strict=True)}
        for i, title in enumerate(table.header[1:])
    }


def online_among_offline(suite: str, protocol: str) -> set[str]:
    """The rows that must be marked, since they have had the simulator and their neighbours have not."""
    regimes = {method.name: method.regime for method in boards()[suite, protocol].comparison.methods}
    return {name for name, regime in regimes.items() if regime == "online" and "offline" in regimes.values()}


def grid(rows: list[str], columns: list[tuple[str, Column]], online: set[str]) -> str:
    """A row that begins with "# " is the heading of those that follow."""
    sections = [Section([])]
    for row in rows:
        if row.startswith(HEADING):
            sections.append(Section([], row.removeprefix(HEADING)))
        else:
            entries = [Entry(column.get(row, BLANK)) for _, column in columns]
            sections[-1].lines.append(Line(row + " (online)" * (row in online), entries))
    table = Table(
        "", "", ["Method", *(title for title, _ in columns)], [each for each in sections if each.lines]
    )
    return markdown.render([table]).partition("\n\n")[2]
