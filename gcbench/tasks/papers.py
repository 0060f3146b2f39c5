"""Figures quoted from papers. A family's `papers.py` has a list of them, `TABLES`, and loads no torch."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module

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


def paper_tables() -> list[PaperTable]:
    tables = [table for module in modules_named("papers") for table in import_module(module).TABLES]
    return sorted(tables, key=lambda table: table.place)
