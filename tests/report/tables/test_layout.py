"""Which tables a report has, and the options that shape one for a paper."""

import csv
import json
import re
from io import StringIO

import pytest
from paper.compiling import compile_latex, needs_pdflatex
from report.synthetic import add_row, gcbench, rows_of


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("layout")
    for protocol, bonus in (("d4rl", 0), ("multi", 100)):
        for task, more in (("umaze", 0), ("large", 10)):
            place, scores = {"protocol": protocol, "task": task}, [bonus + more + seed for seed in range(3)]
            big = {"task": "Big maze"} if task == "large" else {}
            add_row(
                path,
                "qrl",
                scores,
                naming={"method": "QRL (τ≤1)"} | big,
                notes=["Small."],
                as_published=True,
                **place,
            )
            add_row(path, "crl", scores, naming=big, as_published=True, **place)
            add_row(path, "mine", [bonus + more + 50], naming=big, **place)
    add_row(path, "mine", [7], suite="second", task="room", protocol="success")
    return path


def latex(folder, *options):
    return gcbench("report", folder, "--suite", "demo", "--format", "latex", *options).out


def test_several_suites_give_the_first_ones_table_and_a_line_for_each_other(folder):
    out = gcbench("report", folder).out
    assert rows_of(out)["Method"] == ["d4rl: Mean", "multi: Mean"]
    assert rows_of(out)["mine"] == ["55.0", "155.0"]
    assert rows_of(out, 1)["second"] == ["1", "1", "success", "1 done"]
    assert out.count("## ") == 2
    assert gcbench("report", folder, "--suite", "second").out.count("## second") == 2
    assert gcbench("report", folder, "--full").out.count("## ") == 6


def test_stored_formats_stay_whole_and_keep_the_names(folder):
    comparisons = json.loads(gcbench("report", folder, "--format", "json").out)["comparisons"]
    rows = list(csv.DictReader(StringIO(gcbench("report", folder, "--format", "csv").out)))
    assert (len(comparisons), len(rows)) == (3, 29)
    assert comparisons[0]["methods"][0]["method"] == rows[0]["method"] == "qrl"


def test_the_caption_names_the_usual_seeds_and_the_exceptions(folder):
    assert "; training seeds 0-2 (seed 0 for mine); last checkpoint." in gcbench("report", folder).out


def test_rows_and_columns_come_in_the_order_asked_for(folder):
    columns = ["--column", "multi/large", "--column", "d4rl/Mean", "--column", "d4rl/cpu_seconds"]
    out = gcbench("report", folder, "--method", "crl", "--method", "mine", "--method", "qrl", *columns).out
    assert list(rows_of(out).items()) == [
        ("Method", ["multi: Big maze", "d4rl: Mean", "d4rl: CPU s"]),
        ("crl", ["111.0 ± 2.5", "6.0 ± 1.1", "60"]),
        ("mine", ["160.0", "55.0", "60"]),
        ("QRL (τ≤1) [1]", ["111.0 ± 2.5", "6.0 ± 1.1", "60"]),
    ]
    assert "As published" not in out  # the order has split that group
    out = gcbench("report", folder, "--task", "large", "--task", "umaze").out
    assert rows_of(out)["Method"][:2] == ["Big maze", "umaze"]


def test_either_orientation_holds_the_same_entries_and_notes(folder):
    options = ["--protocol", "d4rl", "--column", "umaze", "--column", "mean", "--transpose"]
    out = gcbench("report", folder, *options).out
    assert rows_of(out) == {
        "": ["As published: QRL (τ≤1) [1]", "As published: crl", "With a policy of their own: mine"],
        "umaze": ["1.0 ± 2.5", "1.0 ± 2.5", "50.0"],
        "Mean": ["6.0 ± 1.1", "6.0 ± 1.1", "55.0"],
    }
    assert "[1] Small." in out
    assert "Small." not in gcbench("report", folder, *options, "--no-notes").out


def test_every_float_has_a_label_and_the_users_replace_gcbenchs(folder):
    assert len(set(re.findall(r"\\label\{tab:[\w-]+\}", latex(folder)))) == 4
    out = latex(folder, "--label", "tab:main", "--caption", "100% of {mine}", "--width", "page")
    assert (
        "\\begin{table*}[tbp]\n\\centering\\small\n\\caption{100\\% of \\{mine\\}}\n\\label{tab:main}" in out
    )
    assert r"\cmidrule(lr){2-4}\cmidrule(lr){5-7}" in out
    assert out.count(r"\begin{tabular}") == 1


@needs_pdflatex
def test_every_form_compiles_and_fits_its_column(folder, tmp_path):
    forms = [
        latex(folder, "--published"),
        latex(folder, "--label", "tab:main", "--caption", 'a--b "c" ]', "--rename", "crl=(crl)"),
        latex(folder, "--transpose", "--width", "page", "--label", "tab:wide"),
        r"\noindent" + latex(folder, "--bare", "--column", "d4rl/mean"),
    ]
    preamble = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text("\\clearpage\n".join([preamble, *forms, r"\end{document}"]), "utf-8")
    assert "Overfull" not in compile_latex(tmp_path)
    assert r"\newlabel{tab:main}" in (tmp_path / "paper.aux").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--suite", "secnod"], "did you mean 'second'"),
        (["--column", "d4rl/larg"], "did you mean 'd4rl/large'"),
        (["--rename", "qlr=Q"], "did you mean 'qrl'"),
        (["--rename", "qrl="], "expected NAME=LABEL"),
        (["--label", "tab:x"], "need --format latex"),
        (["--format", "latex", "--label", r"x}\input{y"], "use letters"),
        (["--format", "latex", "--bare", "--caption", "x"], "no place for"),
        (["--format", "json", "--transpose"], "shape tables"),
    ],
)
def test_bad_options_name_their_cause(folder, options, cause):
    result = gcbench("report", folder, *options)
    assert (result.code, result.out, cause in result.err) == (2, "", True)
