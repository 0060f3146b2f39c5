"""A task family is one folder."""

import re
import shutil
from pathlib import Path

import pytest
from runner.tiny import invoke, plan_of, write_suite

import gcbench
from gcbench.errors import InputError
from gcbench.results.folder import ResultsFolder
from gcbench.results.ids import PACKAGE_PARENT
from gcbench.tasks.folders import modules_named

SUITE = """\
seeds: [0]
episodes: 30
tasks: [{name: long, family: ./corridor, length: 6, collect: {steps: 4000}}]
methods: [random, {name: gcbc, params: {steps: 400, width: 32, frequencies: 0, discount: 0.8}}]
"""
PACKAGE = PACKAGE_PARENT / "gcbench"


@pytest.fixture
def project(tmp_path):
    shutil.copytree(Path(__file__).with_name("corridor"), tmp_path / "corridor")
    return tmp_path


def test_a_family_from_outside_runs_reports_and_plots(project):
    suite, out = write_suite(project, text=SUITE), project / "results"
    scores = gcbench.run(suite, out, jobs=1).set_index("method").score
    assert scores["gcbc"] >= 80 > 50 > scores["random"]
    assert "corridor for 4,000 steps" in invoke("report", out).stdout
    assert Path(invoke("plot", out, "--kind", "trajectories").stdout.strip()).stat().st_size

    invoke("baseline", out, "-o", project / "baseline.json")
    assert not plan_of(suite).pending(ResultsFolder(out))
    rules = project / "corridor/environment.py"
    rules.write_text(rules.read_text().replace("SPEED = 0.2", "SPEED = 0.3"))
    assert invoke("check", out, "--baseline", project / "baseline.json").exit_code == 3
    assert len(plan_of(suite).pending(ResultsFolder(out))) == 3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("length: 6", "lenght: 6", r"yaml:3: tasks\[0\].lenght.*did you mean 'length'"),
        ("length: 6", "length: far", "valid integer"),
        ("./corridor", "./hallway", "there is no file .*family.py"),
    ],
)
def test_its_keys_are_checked_like_any_others(project, old, new, message):
    with pytest.raises(InputError, match=message):
        plan_of(write_suite(project, text=SUITE.replace(old, new)))


def test_no_module_outside_a_familys_folder_imports_it():
    names = [module.split(".")[2] for module in modules_named("family")]
    assert {"maze2d", "mountain_car", "gridworld", "fetch", "gym"} <= set(names)
    general = [
        path for path in PACKAGE.rglob("*.py") if not set(path.relative_to(PACKAGE).parts[1:2]) & set(names)
    ]
    naming = re.compile(rf"gcbench\.tasks\.({'|'.join(names)})\b")
    assert [path for path in general if naming.search(path.read_text(encoding="utf-8"))] == []
