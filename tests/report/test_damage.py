"""Edited files and failing outputs never crash a command, nor look like a pass or a regression."""

import json
import math
import os
import resource
import subprocess
import sys

import pytest
from report.synthetic import add_row, gcbench


@pytest.fixture
def folder(tmp_path):
    folder = add_row(tmp_path / "results", "qrl", [175, 180, 185])
    gcbench("baseline", folder.path, "-o", tmp_path / "baseline.json")
    return folder


def check_arguments(folder):
    return "check", folder.path, "--baseline", folder.path.parent / "baseline.json"


def edit(path, field, value):
    content = part = json.loads(path.read_text())
    *parents, last = (int(key) if key == "0" else key for key in field.split("."))
    for key in parents:
        part = part[key]
    part[last] = value(part[last]) if callable(value) else value
    path.write_text(json.dumps(content))


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("outcomes.counts", [0, 0, 0, 0]),
        ("outcomes.counts", [10**400] * 4),
        ("outcomes.ended_at_goal", []),
        ("outcomes.returns", [1e300] * 4),
        ("outcomes", lambda old: old | {"returns": [math.inf, -math.inf] * 2, "counts": [1] * 4}),
        ("protocol.references", [5, 5]),
        ("protocol.horizon", 0),
        ("protocol.name", "minari"),
        ("cost.cpu_seconds", math.nan),
        ("code.sources", ["a\0b"]),
        ("plugin", {"file": "\0", "root": ".", "digest": "d"}),
        ("seed", 1),
        ("id", "another"),
    ],
)
def test_an_edited_record_does_not_count(folder, field, value):
    edit(folder.record_path(folder.cells()[0].id), field, value)
    result = gcbench(*check_arguments(folder))
    assert (result.code, result.err) == (3, "")
    assert gcbench("report", folder.path, "--format", "json").code == 0


@pytest.mark.parametrize(
    ("field", "value"),
    [("rows", lambda rows: rows * 2), ("rows.0.records", {"0": "../\0"}), ("rows.0.seeds", [0, 9])],
)
def test_an_edited_manifest_gets_a_message(folder, field, value):
    edit(folder.manifest_path, field, value)
    result = gcbench(*check_arguments(folder))
    assert (result.code, "is damaged" in result.err) == (2, True)


@pytest.mark.parametrize("error", [ZeroDivisionError, EOFError])
def test_a_crash_is_no_regression(folder, monkeypatch, error):
    def crash(*_):
        raise error

    monkeypatch.setattr("gcbench.report.gate.check.check", crash)
    result = gcbench(*check_arguments(folder))
    assert (result.code, error.__name__ in result.err) == (3, True)


def command(*arguments, unbuffered="1", **options):
    env = os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"}
    line = [sys.executable, "-m", "gcbench", *map(str, arguments)]
    return subprocess.run(line, env=env, stderr=subprocess.PIPE, text=True, **options)


@pytest.mark.parametrize(("argument", "unbuffered"), [("--help", "1"), ("--version", "")])
def test_a_short_write_fails(tmp_path, argument, unbuffered):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5, 5))

    with (tmp_path / "out").open("w") as file:
        done = command(argument, unbuffered=unbuffered, stdout=file, preexec_fn=limit)
    assert (done.returncode, done.stderr) == (
        2,
        "error: could not write to standard output: File too large\n",
    )


def test_a_broken_pipe_is_no_regression(folder):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        done = command(*check_arguments(folder), stdout=pipe)
    assert (done.returncode, done.stderr) == (141, "")
