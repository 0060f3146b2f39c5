import json

import pytest
from report.synthetic import add_row, gcbench, rows_of

HEADINGS = [
    "As published",
    "With gcbench's policy",
    "With a policy of their own",
    "Online",
    "Controls and references",
]


@pytest.fixture
def folder(tmp_path):
    add_row(tmp_path, "oracle", [200, 200], regime="reference")
    add_row(tmp_path, "blind", [150, 151], algo="no-critic", policy="rollout")
    add_row(tmp_path, "fpg", [30, 31], regime="online")
    add_row(tmp_path, "mine", [20, 21], policy="./subgoals.py")
    add_row(tmp_path, "qrl", [100, 101], policy="rollout")
    add_row(tmp_path, "paper", [50, 51], as_published=True)
    return tmp_path


@pytest.mark.parametrize("format", ["markdown", "latex"])
def test_each_row_stands_under_its_heading(folder, format):
    text = gcbench("report", folder, "--format", format).out
    names = ["paper", "qrl", "mine", "fpg", "oracle"]
    start = 0
    for word in (word for pair in zip(HEADINGS, names, strict=True) for word in pair):
        start = text.index(f"{word}", start)
    assert start < text.index("blind") < text.index("episodes and cost")


def test_a_control_is_neither_bold_nor_the_rival(folder):
    rows = rows_of(gcbench("report", folder).out)
    assert rows["Method"][-1] == "P(beats qrl)"
    assert [name for name, entries in rows.items() if "**" in entries[0]] == ["qrl"]
    [comparison] = json.loads(gcbench("report", folder, "--format", "json").out)["comparisons"]
    assert [method["group"] for method in comparison["methods"]] == [*HEADINGS, HEADINGS[-1]]
