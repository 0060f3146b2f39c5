"""LaTeX floats for a document that loads booktabs and graphicx."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from gcbench.errors import InputError
from gcbench.report.table import Entry, Line, Section, Table, unique_name
from gcbench.text import printable

# pdfLaTeX has these only as mathematics, and labels are full of them.
SYMBOLS = {"±": r"\pm", "≤": r"\leq", "≥": r"\geq", "≈": r"\approx", "∞": r"\infty", "−": "-"} | {
    letter: "\\" + (name.title() if letter.isupper() else name).replace("amda", "ambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
    for name in [unicodedata.name(letter).split()[-1].lower()]
}
ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        # At the start of a row, these would be read as an argument of the line break before it.
        **{character: "{" + character + "}" for character in "[]*"},
        **{character: f"${symbol}$" for character, symbol in SYMBOLS.items()},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "–": "--",
    }
)
FLOAT = r"""\begin{%(float)s}[tbp]
\centering\small
\caption%(caption)s
\label{%(label)s}
\smallskip
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%%
%(tabular)s}
%(notes)s\end{%(float)s}
"""
NOTES = r"""\par\smallskip
\parbox{\linewidth}{\scriptsize\raggedright
%s}
"""


@dataclass(frozen=True)
class Placement:
    """How the first table sits in its paper. Any that follow it are floats with labels of their own."""

    label: str | None = None
    is_wide: bool = False  # across both columns
    is_bare: bool = False  # a `tabular` alone

    def __post_init__(self) -> None:
        if self.label is not None and not re.fullmatch(r"[\w:./+-]+", self.label, re.ASCII):
            raise InputError(f"--label {self.label!r}: use letters, digits and : . / + - _, as in tab:main")


def escape(text: str) -> str:
    # Two hyphens would join into a dash.
    return "{}".join(part.translate(ESCAPES) for part in re.split(r"(?<=-)(?=-)", printable(text)))


def render(tables: Iterable[Table], placement: Placement | None = None) -> str:
    placement = placement or Placement()
    if placement.is_bare:
        return (
            "\n".join([r"% Needs \usepackage{booktabs}", *(_tabular(t.without_notes()) for t in tables)])
            + "%\n"
        )
    floats, taken = list[str](), set[str]()
    for table in tables:
        stem = re.sub(r"\W+", "-", table.title.lower(), flags=re.ASCII).strip("-")[:80] or "results"
        label = (None if floats else placement.label) or f"tab:{unique_name(stem, taken)}"
        floats.append(_float(table, label, placement.is_wide))
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx}", *floats])


def _float(table: Table, label: str, is_wide: bool) -> str:
    title, caption = escape(table.title), escape(table.caption)
    notes = [escape(" ".join(table.legend))] * bool(table.legend)
    notes += [f"$^{{{number}}}$~{escape(note)}" for note, number in table.footnotes.numbers.items()]
    return FLOAT % {
        "float": "table*" if is_wide else "table",
        "caption": f"{{{caption}}}" if table.has_users_caption else f"[{{{title}}}]{{{title}. {caption}}}",
        "label": label,
        "tabular": _tabular(table),
        "notes": NOTES % "\n".join(notes) if notes else "",
    }


def _tabular(table: Table) -> str:
    footnotes, width = table.footnotes, len(table.header)

    def name(line: Line) -> str:
        return escape(line.label) + footnotes.marks(line, "$^{%s}$")

    def body(section: Section) -> list[str]:
        heading = [rf"\multicolumn{{{width}}}{{l}}{{\emph{{{escape(section.heading)}}}}} \\"]
        rows = [_row([name(line), *map(_entry, line.entries)]) for line in section.lines]
        return [r"\midrule", *heading * bool(section.heading), *rows]

    return "\n".join(
        [
            rf"\begin{{tabular}}{{l{'r' * (width - 1)}}}",
            r"\toprule",
            *_spans(table.spans),
            _row([escape(table.header[0]), *(name(head) for _, head in table.heads)]),
            *(line for section in table.sections for line in body(section)),
            r"\bottomrule",
            r"\end{tabular}",
        ]
    )


def _spans(spans: list[str]) -> Iterator[str]:
    cells, rules, first = [""], "", 2
    for span, columns in groupby(spans):
        count = len(list(columns))
        cells.append(rf"\multicolumn{{{count}}}{{c}}{{{escape(span)}}}")
        rules += rf"\cmidrule(lr){{{first}-{first + count - 1}}}"
        first += count
    if any(spans):
        yield from (_row(cells), rules)


def _row(cells: list[str]) -> str:
    # A rule would take an opening bracket for its own argument.
    return "{}" * cells[0].startswith("(") + " & ".join(cells) + r" \\"


def _entry(entry: Entry) -> str:
    text = escape(entry.text)
    if text[:1] == "-" and text[1:2].isdigit():
        text = "$-$" + text[1:]
    return rf"\textbf{{{text}}}" if entry.bold else text
