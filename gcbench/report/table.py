"""A table as plain text, ready for any format to escape and lay out."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import count, groupby
from operator import itemgetter

BLANK = "–"


@dataclass(frozen=True)
class Entry:
    text: str
    bold: bool = False


@dataclass(frozen=True)
class Line:
    label: str
    entries: list[Entry]
    notes: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)  # worth a word on a screen, but not in a paper

    @property
    def tagged_label(self) -> str:
        return f"{self.label} ({', '.join(self.tags)})" if self.tags else self.label


@dataclass(frozen=True)
class Section:
    lines: list[Line]
    heading: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    caption: str  # what was measured, and on what
    header: list[str]
    sections: list[Section]  # set apart by rules
    legend: list[str] = field(default_factory=list)  # sentences on how to read it
    spans: list[str] = field(default_factory=list)  # a heading over each column after the first, if any
    column_notes: list[list[str]] = field(default_factory=list)  # of the same columns
    has_users_caption: bool = False

    @property
    def lines(self) -> list[Line]:
        return [line for section in self.sections for line in section.lines]

    @property
    def heads(self) -> list[tuple[str, Line]]:
        """Each column after the first: its span, and the column as if it were a row."""
        return [
            (
                self.spans[i] if self.spans else "",
                Line(
                    name,
                    [line.entries[i] for line in self.lines],
                    self.column_notes[i] if self.column_notes else [],
                ),
            )
            for i, name in enumerate(self.header[1:])
        ]

    @property
    def footnotes(self) -> Footnotes:
        return Footnotes([*(head for _, head in self.heads), *self.lines])

    def transposed(self) -> Table:
        return replace(
            self,
            header=["", *(line.label for line in self.lines)],
            sections=[
                Section([head for _, head in heads], span)
                for span, heads in groupby(self.heads, itemgetter(0))
            ],
            spans=[section.heading for section in self.sections for _ in section.lines],
            column_notes=[line.notes for line in self.lines],
        )

    def without_notes(self) -> Table:
        sections = [
            replace(section, lines=[replace(line, notes=[]) for line in section.lines])
            for section in self.sections
        ]
        return replace(self, sections=sections, legend=[], column_notes=[])

    @property
    def full_caption(self) -> str:
        return " ".join([self.caption, *self.legend])


class Footnotes:
    """Numbers each distinct note of these lines once."""

    def __init__(self, lines: Iterable[Line]) -> None:
        distinct = dict.fromkeys(note for line in lines for note in line.notes)
        self.numbers = {note: number for number, note in enumerate(distinct, start=1)}

    def marks(self, line: Line, template: str) -> str:
        """The line's numbers put into the template's `%s`, or nothing if it has none."""
        numbers = sorted(self.numbers[note] for note in line.notes)
        return template % ",".join(map(str, numbers)) if numbers else ""


def abbreviate(count: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if count >= 0.9995 * size:
            return f"{count / size:.3g}{suffix}"
    return f"{count:.0f}"


def unique_name(stem: str, taken: set[str]) -> str:
    """`stem`, or else `stem-2` and so on, whatever their case. It joins the `taken`."""
    candidates = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    name = next(name for name in candidates if name.lower() not in taken)
    taken.add(name.lower())
    return name


def under(span: str, name: str) -> str:
    """A column's name, for a format whose header has one row."""
    return f"{span}: {name}" if span else name
