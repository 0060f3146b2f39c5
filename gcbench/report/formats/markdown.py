"""GitHub-flavoured Markdown, padded so that it also reads well unrendered."""

import re
from collections.abc import Iterable

from gcbench.report.table import Entry, Table, under
from gcbench.text import printable

# An underscore inside a word is no markup, and names are full of them.
MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")


def escape(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", printable(text))


def render(tables: Iterable[Table]) -> str:
    return "\n".join(map(_table, tables))


def _table(table: Table) -> str:
    footnotes = table.footnotes
    heads = [escape(under(span, head.label)) + footnotes.marks(head, " [%s]") for span, head in table.heads]
    rows = [[escape(table.header[0]), *heads]]
    for section in table.sections:
        if section.heading:
            rows.append([f"*{escape(section.heading)}*", *[""] * (len(table.header) - 1)])
        for line in section.lines:
            rows.append(
                [escape(line.tagged_label) + footnotes.marks(line, " [%s]"), *map(_entry, line.entries)]
            )
    first, *others = (max(3, *map(len, column)) for column in zip(*rows, strict=True))
    rows.insert(1, [":".ljust(first, "-"), *(":".rjust(width, "-") for width in others)])
    grid = [
        f"| {' | '.join([label.ljust(first), *map(str.rjust, cells, others, strict=True)])} |"
        for label, *cells in rows
    ]
    notes = [f"- [{number}] {escape(note)}" for note, number in footnotes.numbers.items()]
    blocks = [f"## {escape(table.title)}", "\n".join(grid), escape(table.full_caption), "\n".join(notes)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _entry(entry: Entry) -> str:
    return f"**{escape(entry.text)}**" if entry.bold else escape(entry.text)
