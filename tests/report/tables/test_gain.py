import json

import pytest
from report.synthetic import add_row, gcbench, rows_of


@pytest.fixture
def folder(tmp_path):
    for task, ours, blind in (("umaze", 150, 195), ("medium", 175, 100), ("large", 20, 40)):
        add_row(tmp_path, "qrl", [ours], task=task)
        add_row(tmp_path, "blind", [blind - 5, blind + 5], task=task, algo="no-critic", policy="rollout")
        add_row(tmp_path, "oracle", [200], task=task, regime="reference")
    return tmp_path


def test_gain_is_the_share_of_the_way_where_there_is_room(folder):
    out = gcbench("report", folder, "--metric", "gain").out
    rows = {name: [entry.split()[0] for entry in entries[:3]] for name, entries in rows_of(out).items()}
    assert rows == {
        "Method": ["medium", "large", "Mean"],
        "qrl": ["75.0", "-12.5", "31.2"],
        "blind": ["0.0"] * 3,
        "oracle (reference)": ["100.0"] * 3,
    }
    assert "Left out: no-critic is within 10% of the oracle, or above it, on umaze." in out


def test_the_two_ends_need_not_be_shown(folder):
    out = gcbench("report", folder, "--metric", "gain", "--method", "qrl", "--format", "json").out
    [[method]] = (comparison["methods"] for comparison in json.loads(out)["comparisons"])
    assert method["mean"]["value"] == 31.25


def test_without_room_or_an_end_it_says_so(folder, tmp_path_factory):
    out = gcbench("report", folder, "--metric", "gain", "--task", "umaze").out
    assert (rows_of(out)["qrl"][0], "Normalized score." in out, "Not the gain" in out) == (
        "150.0",
        True,
        True,
    )
    bare = add_row(tmp_path_factory.mktemp("bare"), "oracle", [200], regime="reference").path
    result = gcbench("report", bare, "--metric", "gain")
    assert (result.code, "no task here has both" in result.err) == (2, True)
