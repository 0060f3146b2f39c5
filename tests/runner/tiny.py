"""Suites that train in a moment, and ways to run the command on them."""

import subprocess
import sys

from typer.testing import CliRunner

from gcbench.cli.app import app
from gcbench.results.folder import ResultsFolder
from gcbench.suite.file import load_suite
from gcbench.suite.plan import Choices, check_suite, make_plan

COMMAND = [sys.executable, "-m", "gcbench"]
TINY = """\
name: tiny
seeds: [0]
episodes: 8
tasks:
  - {name: hall, maze: "#####/#G..#/#####", recipe: {steps: 3000}, horizon: 80, protocols: [single-goal]}
methods:
"""
QRL = "  - {name: qrl, params: {steps: 12, width: 16, rollout: {steps: 6, width: 16}, world.steps: 12}}\n"


def write_suite(folder, *methods, text=TINY):
    path = folder / "suite.yaml"
    path.write_text(text + "".join(methods), encoding="utf-8")
    return path


def plan_of(path, out=None, dry_run=False, **choices):
    suite, chosen = load_suite(path), Choices(**choices)
    manifest = ResultsFolder(out or path.parent / "results").manifest()
    return make_plan(suite, check_suite(suite, chosen), chosen, manifest, dry_run)


def invoke(*arguments):
    """In this process, which is quicker. Errors that `main` would print are raised."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def command(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)


def returns_in(folder):
    return {
        (cell.method, cell.seed): cell.record and cell.record.outcomes.returns
        for cell in ResultsFolder(folder).cells()
    }
