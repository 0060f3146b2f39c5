"""A table as plain text, ready for any format to escape and lay out."""

from collections.abc import Iterable
from dataclasses import dataclass, field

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

    @property
    def lines(self) -> list[Line]:
        return [line for section in self.sections for line in section.lines]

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
