"""A check's findings as a Markdown summary and as JUnit XML."""

from collections import Counter
from statistics import fmean
from xml.etree import ElementTree

from gcbench.report.formats import markdown
from gcbench.report.gate.check import Finding, Verdict, exit_code
from gcbench.report.setting import SOURCE_NAMES
from gcbench.report.table import BLANK, Entry, Line, Section, Table
from gcbench.text import printable

HEADLINES = {0: "passed", 1: "regression", 3: "incomplete or not comparable"}
JUNIT_TAGS = {
    Verdict.REGRESSION: "failure",
    Verdict.INCOMPLETE: "error",
    Verdict.NOT_COMPARABLE: "error",
    Verdict.NEW: "skipped",
}


def markdown_summary(findings: list[Finding]) -> str:
    counts = Counter(finding.verdict for finding in findings)
    table = Table(
        f"gcbench check: {HEADLINES[exit_code(findings)]}",
        f"Rows: {', '.join(f'{count} {verdict}' for verdict, count in counts.items())}. "
        "Mean normalized scores of the last checkpoint, unless marked as raw returns; (n) counts seeds.",
        [
            "Method",
            "Task",
            "Protocol",
            "Data",
            "Baseline",
            "Now",
            "Change",
            "Smallest visible drop",
            "Verdict",
        ],
        [Section([_line(finding) for finding in findings])],
        ["A smaller drop than the one shown is within seed noise or the tolerance; more seeds narrow it."],
    )
    critics = Table(
        "Value accuracy",
        "The mean rank correlation of each critic's distances with the true ones; (n) counts seeds.",
        ["Method", "Task", "Protocol", "Baseline", "Now", "Change", "Smallest visible drop"],
        [
            Section(
                [
                    _critic_line(finding)
                    for finding in findings
                    if finding.allowed_correlation_drop is not None
                ]
            )
        ],
    )
    return markdown.render([table, critics] if critics.lines else [table])


def junit_xml(findings: list[Finding]) -> str:
    tags = Counter(JUNIT_TAGS.get(finding.verdict) for finding in findings)
    totals = {"tests": len(findings), "failures": tags["failure"], "errors": tags["error"]}
    root = ElementTree.Element("testsuites", {name: str(total) for name, total in totals.items()})
    suite = ElementTree.SubElement(
        root, "testsuite", root.attrib, name="gcbench", skipped=str(tags["skipped"])
    )
    for finding in findings:
        group = printable(f"{finding.suite}.{finding.task}.{finding.protocol}")
        case = ElementTree.SubElement(suite, "testcase", classname=group, name=printable(finding.method))
        if tag := JUNIT_TAGS.get(finding.verdict):
            ElementTree.SubElement(case, tag, message=printable(_explain(finding)))
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=True) + "\n"


def _line(finding: Finding) -> Line:
    old, new, setting, records = finding.old, finding.new, finding.setting, finding.sample.records
    marks = [record.regime for record in records[:1] if record.regime != "offline"]
    basis = [SOURCE_NAMES[setting.data]] if setting else []
    basis += ["tune split"] if setting and setting.split == "tune" else []
    basis += ["raw return"] if setting and setting.references is None else []
    judged = finding.allowed_drop is not None
    texts = [
        finding.task,
        finding.protocol,
        ", ".join(basis) or BLANK,
        _mean(old),
        BLANK if finding.verdict == Verdict.NOT_COMPARABLE else _mean(new),
        f"{fmean(new) - fmean(old):+z.1f}" if judged else BLANK,
        f"{finding.allowed_drop:.1f}" if judged else BLANK,
    ]
    notes = [_explain(finding)] if finding.cause else []
    notes += finding.warnings + [note for record in records for note in record.notes]
    return Line(
        finding.method + "".join(f" ({mark})" for mark in marks),
        [*map(Entry, texts), Entry(finding.verdict, bold=bool(finding.cause))],
        list(dict.fromkeys(notes)),
    )


def _critic_line(finding: Finding) -> Line:
    old, new = finding.old_correlations, finding.new_correlations
    figures = _mean(old, 2), _mean(new, 2), f"{fmean(new) - fmean(old):+z.2f}"
    texts = finding.task, finding.protocol, *figures, f"{finding.allowed_correlation_drop:.2f}"
    return Line(finding.method, list(map(Entry, texts)))


def _mean(scores: list[float], decimals: int = 1) -> str:
    return f"{fmean(scores):z.{decimals}f} ({len(scores)})" if scores else BLANK


def _explain(finding: Finding) -> str:
    return ": ".join(filter(None, [finding.verdict.capitalize(), finding.cause])) + "."
