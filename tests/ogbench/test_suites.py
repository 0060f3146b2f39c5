"""The family as a user meets it."""

import re
from pathlib import Path

import pytest
from runner.tiny import invoke, plan_of, write_suite

from gcbench.errors import InputError
from gcbench.tasks.ogbench import package

ROOT = Path(__file__).parents[2]
MAZE = "dataset: ogbench/pointmaze-medium-stitch-v0"
SMALL = f"{MAZE}, recipe: {{episodes: 200}}"


def suite_with(folder, task, methods="[random]"):
    text = f"name: s\nseeds: [0]\nepisodes: 5\ntasks: [{{name: t, {task}}}]\nmethods: {methods}\n"
    return write_suite(folder, text=text)


def test_a_suite_runs_reports_and_plots(tmp_path):
    methods = "[{name: waypoints, params: {steps: 100, lr: 0.02}}, straight-line]"
    suite, out = suite_with(tmp_path, f"{SMALL}, horizon: 400", methods), tmp_path / "out"
    assert invoke("run", suite, "--out", out, "--data", "generate", "--jobs", 1).exit_code == 0
    report = invoke("report", out, "--published").stdout
    assert re.search(r"waypoints.*\|\W*100\.0", report)
    assert re.search(r"straight-line.*\|\W*0\.0", report)
    for words in ("Success (%)", "not the published data", "OGBench allows 1000", "last three checkpoints"):
        assert words in report
    invoke("plot", out, "--kind", "trajectories", "--kind", "values")
    assert {path.name.split("-")[0] for path in out.rglob("*.png")} >= {"trajectories", "values"}


@pytest.mark.parametrize(
    ("task", "methods", "message"),
    [
        ("dataset: ogbench/pointmaze-giant-stich-v0", "[random]", "did you mean.*giant-stitch"),
        (f"{SMALL}, file: a.npz", "[random]", "not both"),
        (f"{MAZE}, file: a.npz", "[random]", "there is no file"),
        (f"{MAZE}, recipe: {{episodes: 1000000}}", "[random]", "over the limit"),
        (f"{MAZE}, protocols: [d4rl]", "[random]", "unknown protocol"),
        (MAZE, "[fpg]", "needs a simulator"),
        ("dataset: ogbench/scene-play-v0", "[expert]", "has no expert row"),
        ("dataset: ogbench/antmaze-large-stitch-v0", "[{name: qrl, policy: rollout}]", "needs a geometry"),
    ],
)
def test_a_mistake_is_named(tmp_path, task, methods, message):
    with pytest.raises(InputError, match=message):
        plan_of(suite_with(tmp_path, task, methods), dry_run=True)


def test_without_the_package_the_message_has_the_command_that_the_manual_and_makefile_use(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(package, "installed_version", lambda _: None)
    with pytest.raises(InputError, match=re.escape(package.INSTALL)):
        plan_of(suite_with(tmp_path, MAZE))
    assert package.INSTALL in (ROOT / "docs/ogbench.md").read_text(encoding="utf-8")
    assert " ".join(package.PACKAGES) in (ROOT / "Makefile").read_text(encoding="utf-8")
    assert set(package.INSTALL.split()[3:]) <= set(
        (ROOT / "constraints.txt").read_text(encoding="utf-8").split()
    )
