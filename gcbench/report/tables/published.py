"""Figures from papers. They were measured on other data, so they get tables of their own."""

from collections.abc import Sequence

from gcbench.errors import InputError
from gcbench.report.comparison import Comparison
from gcbench.report.table import BLANK, Entry, Line, Section, Table
from gcbench.tasks.papers import PaperTable, paper_tables


def published_tables(comparisons: Sequence[Comparison]) -> list[Table]:
    tables = []
    for paper in paper_tables():
        related = [each for each in comparisons if each.protocol in paper.protocols]
        if related and paper.suits({record.algo for each in related for record in each.records}):
            tables.append(_table(paper))
    if not tables:
        known = dict.fromkeys(protocol for paper in paper_tables() for protocol in paper.protocols)
        raise InputError(f"--published has figures for {', '.join(known)}; these results use none of them")
    return tables


def _table(paper: PaperTable) -> Table:
    lines = [
        Line(method, [Entry(BLANK if each is None else f"{each:.{paper.decimals}f}") for each in figures])
        for method, figures in paper.figures.items()
    ]
    return Table(
        paper.title, f"{paper.caption} Not measured by gcbench.", ["Method", *paper.columns], [Section(lines)]
    )
