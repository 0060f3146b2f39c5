"""The reference results."""

import json
import shutil

import pytest
from runner.tiny import invoke

from gcbench.errors import InputError
from gcbench.report.runs import read_folder
from gcbench.report.shipped import MAIN_SUITE, SHIPPED, with_shipped
from gcbench.results.folder import ResultsFolder, Row
from gcbench.suite.file import bundled_suites, load_suite
from gcbench.suite.plan import Choices, check_suite
from publishing.records import report


def own_folder(path, change=lambda record: record):
    """A user's run of a method that happens to have a shipped one's name and settings."""
    shipped = next(run for run in read_folder(SHIPPED) if (run.method, run.task) == ("mppi-qrl", "large"))
    folder, record = ResultsFolder(path), change(shipped.record)
    folder.save(record)
    labels = {"suite": "mine", "task": "big", "method": "mppi-qrl", "protocol": shipped.protocol}
    folder.expect([Row(**labels, variant=shipped.variant, records={record.seed: record.id})], None)
    return path


def test_the_shipped_folder_is_whole_current_and_small():
    assert all(run.status == "done" for run in read_folder(SHIPPED))
    assert (SHIPPED / "report.md").read_text(encoding="utf-8") == report(), "run `make reference`"
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*")) < 10e6


UNSHIPPED = ("ci", "maze2d_scaling")  # the manual says so of each


@pytest.mark.parametrize(
    "suite", [each for each in bundled_suites() if each not in UNSHIPPED and "paper" not in each]
)
def test_every_row_of_a_cpu_suite_is_shipped(suite):
    rows = {(each.task.name, each.method.name) for each in check_suite(load_suite(suite), Choices())}
    assert rows == {
        (row.task, row.method) for row in ResultsFolder(SHIPPED).manifest().rows if row.suite == suite
    }


def test_shipped_rows_stand_beside_a_users_and_are_not_pooled_with_them(tmp_path):
    runs, gaps = with_shipped(read_folder(own_folder(tmp_path)), full=True)
    assert not gaps
    assert {(run.suite, run.task) for run in runs} == {("mine", "big")}
    seeds = {
        name: [run.seed for run in runs if run.method == name] for name in ("mppi-qrl", "mppi-qrl (shipped)")
    }
    assert seeds == {"mppi-qrl": [0], "mppi-qrl (shipped)": [0, 1, 2]}
    printed = invoke("report", tmp_path, "--with-reference", "--full")
    assert "diffuser-controller (shipped)" in printed.stdout
    assert "made by version" in printed.stdout
    assert "shipped" not in invoke("report", tmp_path).stdout + printed.stderr


def test_only_the_main_rows_are_added_unless_others_are_named(tmp_path):
    def rows(*options):
        out = invoke("report", own_folder(tmp_path), "--with-reference", "--format", "json", *options).stdout
        return [(each["method"], each["label"]) for each in json.loads(out)["comparisons"][0]["methods"]]

    main = {
        f"{row.method} (shipped)" for row in ResultsFolder(SHIPPED).manifest().rows if row.suite == MAIN_SUITE
    }
    assert {name for name, _ in rows()} == {"mppi-qrl", *main}
    assert rows("--method", "qrl", "--method", "mppi-qrl", "--rename", "qrl=QRL", "--against", "qrl") == [
        ("qrl (shipped)", "QRL"),
        ("mppi-qrl", "mppi-qrl"),
        ("mppi-qrl (shipped)", "mppi-qrl (shipped)"),
    ]


@pytest.mark.parametrize(
    ("field", "update", "message"),
    [
        ("data", {"source": "published"}, "--data generate"),
        ("protocol", {"episodes": 7}, r"episodes \(7 against 100"),
    ],
)
def test_a_mismatch_says_how_to_compare(tmp_path, field, update, message):
    def change(record):
        return record.model_copy(update={field: getattr(record, field).model_copy(update=update)})

    with pytest.raises(InputError, match=message):
        invoke("report", own_folder(tmp_path, change), "--with-reference")


def test_a_fresh_checkout_reports_the_references_until_it_has_runs_of_its_own(tmp_path):
    shutil.copytree(SHIPPED, tmp_path / "reference")
    printed = invoke("report", tmp_path)
    assert "Nothing has been run" in printed.stderr
    assert len(printed.output.splitlines()) <= 80
    assert printed.stdout.startswith(f"## {MAIN_SUITE}\n")
    assert all(
        f"| {row.suite} " in printed.stdout
        for row in ResultsFolder(SHIPPED).manifest().rows
        if row.suite != MAIN_SUITE
    )
    assert invoke("report", tmp_path, "--full").stdout == report()
    assert "warning" not in printed.stderr
    with pytest.raises(InputError, match="holds no results"):
        invoke("baseline", tmp_path, "-o", tmp_path / "baseline.json")
    assert "mountain_car" not in invoke("report", own_folder(tmp_path)).stdout
