"""One self-contained page: no scripts, and nothing to fetch."""

import html
from base64 import b64encode
from collections.abc import Iterable

from gcbench.report.table import Entry, Line, Section, Table, under
from gcbench.text import printable

HEAD = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>gcbench report</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1a1a1a; background: white;
       max-width: 66rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h2 { font-size: 1.1rem; margin: 2.5rem 0 0.6rem; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; border-block: 2px solid; }
tbody { border-top: 1px solid; }
tbody tr:hover { background: #f2f4f7; }
th, td { padding: 0.2rem 0.6rem; text-align: right; white-space: nowrap; }
th:first-child { text-align: left; }
tbody th { font-weight: normal; }
th[scope="rowgroup"] { font-style: italic; }
sup { line-height: 0; }
p, ol, summary { color: #4a4a4a; font-size: 0.87rem; }
summary { cursor: pointer; margin: 0.5rem 0; }
img { max-width: 100%; }
</style>
</head>
<body>
<h1>gcbench report</h1>
"""


def escape(text: str) -> str:
    return html.escape(printable(text))


def render(tables: Iterable[Table], figures: Iterable[tuple[str, bytes]]) -> str:
    """`figures` are PNG images with their titles."""
    images = [
        f"<details open><summary>{escape(title)}</summary>"
        f'<img alt="{escape(title)}" src="data:image/png;base64,{b64encode(png).decode()}"></details>'
        for title, png in figures
    ]
    sections = [*map(_table, tables), *(["<h2>Figures</h2>", *images] if images else [])]
    return HEAD + "\n".join(sections) + "\n</body>\n</html>\n"


def _table(table: Table) -> str:
    footnotes = table.footnotes

    def row(line: Line) -> str:
        label = escape(line.tagged_label) + footnotes.marks(line, "<sup>%s</sup>")
        return f'<tr><th scope="row">{label}</th>{"".join(map(_entry, line.entries))}</tr>\n'

    def body(section: Section) -> str:
        heading = (
            f'<tr><th scope="rowgroup" colspan="{len(table.header)}">{escape(section.heading)}</th></tr>\n'
        )
        return f"<tbody>\n{heading if section.heading else ''}{''.join(map(row, section.lines))}</tbody>\n"

    heads = [
        escape(under(span, head.label)) + footnotes.marks(head, "<sup>%s</sup>") for span, head in table.heads
    ]
    header = "".join(f'<th scope="col">{name}</th>' for name in (escape(table.header[0]), *heads))
    groups = "".join(map(body, table.sections))
    notes = "".join(f"<li>{escape(note)}</li>" for note in footnotes.numbers)
    return (
        f"<h2>{escape(table.title)}</h2>\n"
        f'<div class="scroll"><table>\n<thead><tr>{header}</tr></thead>\n{groups}</table></div>\n'
        f"<p>{escape(table.full_caption)}</p>" + (f"\n<ol>{notes}</ol>" if notes else "")
    )


def _entry(entry: Entry) -> str:
    return f"<td><b>{escape(entry.text)}</b></td>" if entry.bold else f"<td>{escape(entry.text)}</td>"
