"""Tables on the terminal. They are read together, so their legends and notes come once, at the end."""

from collections.abc import Iterator, Sequence

import rich.box
import rich.table
from rich.console import Console
from rich.text import Text

from gcbench.report.table import Footnotes, Table
from gcbench.text import printable

LABEL_WIDTH = 18  # a longer label may wrap before the table is cut


def show(tables: Sequence[Table]) -> None:
    console = Console()
    footnotes = Footnotes(line for table in tables for line in table.lines)
    for table in tables:
        console.print(Text(), _text(table.title, "bold"), sep="\n")
        for grid in _grids(table, footnotes, console):
            console.print(grid)
        console.print(_text(table.caption, "dim"))
    console.print()
    for sentence in dict.fromkeys(sentence for table in tables for sentence in table.legend):
        console.print(_text(sentence, "dim"))
    for note, number in footnotes.numbers.items():
        console.print(_text(f"[{number}] {note}"))


def _grids(table: Table, footnotes: Footnotes, console: Console) -> Iterator[rich.table.Table]:
    """A table that is wider than the screen comes in blocks of columns, so that no number is folded."""
    unlimited, start, count = console.options.update_width(10_000), 0, len(table.header) - 1
    for end in range(2, count + 1):
        wider = _grid(table, footnotes, slice(start, end))
        wider.columns[0].max_width = LABEL_WIDTH
        if console.measure(wider, options=unlimited).maximum > console.width:
            yield _grid(table, footnotes, slice(start, end - 1))
            start = end - 1
    yield _grid(table, footnotes, slice(start, count))


def _grid(table: Table, footnotes: Footnotes, columns: slice) -> rich.table.Table:
    grid = rich.table.Table(box=rich.box.HORIZONTALS, pad_edge=False, padding=(0, 0, 0, 1))
    for index, name in enumerate([table.header[0], *table.header[1:][columns]]):
        grid.add_column(_text(name), justify="right" if index else "left", overflow="fold", no_wrap=index > 0)
    for section in table.sections:
        if section.heading:
            grid.add_row(_text(section.heading, "italic"))
        for line in section.lines:
            entries = [_text(entry.text, "bold" if entry.bold else "") for entry in line.entries[columns]]
            grid.add_row(_text(line.tagged_label + footnotes.marks(line, " [%s]")), *entries)
        grid.add_section()
    return grid


def _text(text: str, style: str = "") -> Text:
    # Rich would read a plain string as markup.
    return Text(printable(text), style)
