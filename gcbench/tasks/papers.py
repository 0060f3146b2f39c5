"""Figures quoted from papers. A family's `papers.py` has a list of them, `TABLES`, and loads no torch."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module

from gcbench.results.records import Record
from gcbench.tasks.folders import modules_named

QRL_PAPER = "Wang, Torralba, Isola and Zhang (2023), arXiv 2304.01203, first version"


@dataclass(frozen=True)
class PaperTable:
    title: str
    caption: str
    columns: Sequence[str]
    figures: Mapping[str, Sequence[float | None]]  # by method; None where the paper has none
    protocols: Sequence[str]  # of the results that it goes beside
    decimals: int = 0
    suits: Callable[[set[str]], bool] = lambda algos: True  # given the algorithms under those protocols
    place: int = 0  # among the tables of a report
    column_of: Callable[[Record], str | None] = lambda record: None  # the one that met a record's problem
    rows: Mapping[str, str] = field(default_factory=dict)  # by algorithm, where their names differ


def paper_tables() -> list[PaperTable]:
    tables = [table for module in modules_named("papers") for table in import_module(module).TABLES]
    return sorted(tables, key=lambda table: table.place)


def paper_figure(record: Record) -> tuple[str, float] | None:
    """What a paper calls the record's algorithm, and what it measured of it on the same problem."""
    algo = record.algo.removesuffix("-published").removesuffix("-ogbench")
    for table in paper_tables():
        column = table.column_of(record) if record.protocol.name in table.protocols else None
        row = {name.lower(): name for name in table.figures}.get(algo) or table.rows.get(algo)
        if column and column in table.columns and row:
            figure = table.figures[row][table.columns.index(column)]
            return None if figure is None else (row, figure)
    return None
