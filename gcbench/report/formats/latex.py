"""LaTeX floats for a document that loads booktabs and graphicx."""

from collections.abc import Iterable

from gcbench.report.table import Entry, Footnotes, Line, Section, Table
from gcbench.text import printable

ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        # At the start of a row, these would be read as an argument of the line break before it.
        **{character: "{" + character + "}" for character in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "±": r"$\pm$",
        "–": "--",
    }
)
TEMPLATE = r"""\begin{table}[htbp]
\centering\small
\caption[{%(title)s}]{%(title)s. %(caption)s}
\smallskip
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%%
\begin{tabular}{l%(alignment)s}
\toprule
%(body)s
\bottomrule
\end{tabular}}
\par\smallskip\footnotesize\raggedright
%(legend)s\par
%(notes)s\end{table}
"""


def escape(text: str) -> str:
    return printable(text).translate(ESCAPES)


def render(tables: Iterable[Table]) -> str:
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx}", *map(_table, tables)])


def _table(table: Table) -> str:
    footnotes = Footnotes(table.lines)

    def row(line: Line) -> str:
        label = escape(line.label) + footnotes.marks(line, "$^{%s}$")
        return " & ".join([label, *map(_entry, line.entries)]) + r" \\"

    def body(section: Section) -> str:
        heading = rf"\multicolumn{{{len(table.header)}}}{{l}}{{\emph{{{escape(section.heading)}}}}} \\"
        return "\n".join([heading] * bool(section.heading) + list(map(row, section.lines)))

    header = " & ".join(map(escape, table.header)) + r" \\"
    return TEMPLATE % {
        "title": escape(table.title),
        "caption": escape(table.caption),
        "legend": escape(" ".join(table.legend)),
        "alignment": "r" * (len(table.header) - 1),
        "body": "\n\\midrule\n".join([header, *map(body, table.sections)]),
        "notes": "".join(f"$^{{{n}}}$ {escape(note)}\\par\n" for note, n in footnotes.numbers.items()),
    }


def _entry(entry: Entry) -> str:
    text = escape(entry.text)
    if text[:1] == "-" and text[1:2].isdigit():
        text = "$-$" + text[1:]
    return rf"\textbf{{{text}}}" if entry.bold else text
