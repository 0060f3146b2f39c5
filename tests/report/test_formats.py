import csv
import json
import re
from base64 import b64decode
from html import escape
from io import StringIO

import pytest
from markdown_it import MarkdownIt
from paper.compiling import compile_latex, needs_pdflatex
from report.synthetic import FAILED, add_row, gcbench

from gcbench.report.frame import results_frame
from gcbench.report.runs import load_runs
from gcbench.report.summary import print_summary

LABEL = r"[bold]a|b <i>&amp; $\bad{$ _x_ **y** `z` 5% #1 ~^"
ESCAPE_SEQUENCE = "\x1b[31mred\nline"


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    """Results with markup in every place that a user can name."""
    path = tmp_path_factory.mktemp("odd")
    names = {"task": LABEL, "suite": LABEL, "protocol": LABEL}
    add_row(path, ESCAPE_SEQUENCE, [-5, -6, -7], **names)
    return add_row(path, LABEL, [100, 101, 102], notes=[LABEL], policy=LABEL, **names)


def report(folder, format):
    result = gcbench("report", folder.path, "--format", format)
    assert result.code == 0
    assert "\x1b" not in result.out
    return result.out


def test_csv_has_a_row_per_seed(tmp_path):
    add_row(tmp_path, "fpg", [-10, FAILED], regime="online")
    folder = add_row(tmp_path, "=1+1", [5], task="reach", spec={"references": None})
    header, done, failed, raw = csv.reader(StringIO(report(folder, "csv")))
    assert ",".join(header[:12]) == (
        "suite,task,method,protocol,seed,data,regime,score,return,success,env_steps,cpu_seconds"
    )
    assert ",".join(done[:12]) == "demo,umaze,fpg,d4rl,0,generated,online,-10.0,-20.0,0.75,4100000,60.0"
    assert (failed[4], failed[7], failed[header.index("status")]) == ("1", "", "failed")
    assert (raw[2], raw[7], raw[8]) == ("'=1+1", "", "10.0")

    frame = results_frame([tmp_path])
    assert (list(frame.columns), list(frame["method"])) == (header, ["fpg", "fpg", "=1+1"])
    assert frame["score"].mean() == -10


def test_json_holds_the_numbers_and_exact_labels(odd):
    [comparison] = json.loads(report(odd, "json"))["comparisons"]
    better, worse = comparison["methods"]
    assert (worse["method"], comparison["improvement_over"]) == (ESCAPE_SEQUENCE, LABEL)
    assert worse["probability_of_improvement"] == 0
    cell = better["tasks"][LABEL]
    assert cell["mean"] == {
        "value": 101,
        "interval": pytest.approx([98.516, 103.484], abs=1e-3),
        "bold": True,
    }
    assert [run["value"] for run in cell["runs"]] == [100, 101, 102]


def test_markdown_labels_stay_text(odd):
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(report(odd, "markdown"))
    assert f">{escape(LABEL)} [1]</td>" in page
    assert set(re.findall(r"<(\w+)", page)) == {
        *("h2", "p", "ul", "li", "em", "strong", "table", "thead", "tbody", "tr", "th", "td")
    }


def test_html_is_one_page_with_its_figures(odd):
    page = report(odd, "html")
    assert f">{escape(LABEL)}<sup>1</sup></th>" in page
    assert "<i>" not in page
    sources = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert len(sources) == 4
    assert all(b64decode(s.removeprefix("data:image/png;base64,")).startswith(b"\x89PNG") for s in sources)


def test_latex_labels_stay_text(odd):
    assert (
        r"{[}bold{]}a\textbar{}b \textless{}i\textgreater{}\&amp; \$\textbackslash{}bad\{\$ \_x\_ "
        r"{*}{*}y{*}{*} \textasciigrave{}z\textasciigrave{} 5\% \#1 \textasciitilde{}\textasciicircum{}"
        r"$^{1}$ & \textbf{101.0 $\pm$ 2.5}"
    ) in report(odd, "latex")


@needs_pdflatex
def test_latex_compiles(odd, tmp_path):
    assert gcbench("report", odd.path, "--format", "latex", "-o", tmp_path / "tables.tex").out == ""
    paper = (
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}\input{tables}\end{document}"
    )
    (tmp_path / "paper.tex").write_text(paper)
    assert "Output written" in compile_latex(tmp_path)


def test_terminal_labels_stay_text(odd, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    print_summary(load_runs([odd.path]))
    out = capsys.readouterr().out
    assert f"{LABEL} [1]" in out
    assert r"\x1b[31mred\nline" in out


def test_a_papers_blanks_are_null_in_json(tmp_path):
    add_row(tmp_path, "fpg", [50], protocol="success")
    (table,) = json.loads(gcbench("report", tmp_path, "--published", "--format", "json").out)["published"]
    assert list(table["scores"]["AIRL"].values()) == [86, 22, 17, None, None, None]
