"""Tables in the manual. `<!-- table SUITE PROTOCOL... -->` opens one, and `<!-- end -->` closes it."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from gcbench.report.comparison import compare
from gcbench.report.formats import markdown
from gcbench.report.runs import read_folder
from gcbench.report.scoreboard import Scoreboard, score
from gcbench.report.shipped import SHIPPED
from gcbench.report.table import BLANK, Entry, Line, Table
from gcbench.report.tables import DETAILS, score_table

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(<!-- table (\S+) (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)


def with_tables(page: str) -> str:
    return BLOCK.sub(lambda match: match[1] + _table(match[2], match[3].split()) + match[4], page)


@cache
def _boards() -> dict[tuple[str, str], Scoreboard]:
    boards = score(compare(read_folder(SHIPPED)))
    return {(board.comparison.suite, board.comparison.protocol): board for board in boards}


def _table(suite: str, words: list[str]) -> str:
    """Each word is a protocol, whose scores get columns, or a detail of the protocol before it."""
    header, columns = ["Method"], list[dict[str, list[Entry]]]()
    board = _boards()[suite, words[0]]
    protocols = [word for word in words if (suite, word) in _boards()]
    for word in words:
        if word not in protocols:
            header.append(DETAILS[word][0])
            columns.append(_details(board, word))
            continue
        board = _boards()[suite, word]
        scores, names = score_table(board, brief=True), [method.name for method in board.comparison.methods]
        # One protocol shows its tasks, and several show their last columns, side by side.
        shown = slice(-1 if len(protocols) > 1 else 0, None)
        header += [word] if len(protocols) > 1 else scores.header[1:]
        columns.append({name: line.entries[shown] for name, line in zip(names, scores.lines, strict=True)})
    lines = [
        Line(name, [replace(entry, bold=False) for column in columns for entry in column[name]])
        for name in columns[0]
    ]
    return markdown.render([Table("", "", header, [lines])]).partition("\n\n")[2]


def _details(board: Scoreboard, detail: str) -> dict[str, list[Entry]]:
    values = {method.name: board.details(method).get(detail) for method in board.comparison.methods}
    return {name: [Entry(DETAILS[detail][1](value) if value else BLANK)] for name, value in values.items()}
