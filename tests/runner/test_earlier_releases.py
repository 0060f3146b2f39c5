"""What earlier releases stored still opens.

gcbench 0.1.0 wrote `format_1`, and 0.3.0 wrote `format_2` with its starter plug-in. Traces are left out.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest
from runner.tiny import invoke

import gcbench

FORMAT_1 = Path(__file__).with_name("format_1")
FORMAT_2 = Path(__file__).with_name("format_2")
STATE = np.array([1.0, 0, 0.3, 0])
OBSERVATION = {"observation": STATE, "achieved_goal": STATE[:2], "desired_goal": np.array([-1.0, 0])}


@pytest.mark.parametrize(
    ("method", "score", "success", "action"),
    [("qrl", -3.095908, 0, [0.008373, -0.368749]), ("td3-her", 31.002381, 0.75, [-0.467550, 0.143276])],
)
def test_format_1_gives_the_scores_and_actions_that_it_did(method, score, success, action):
    row = gcbench.load_results(FORMAT_1).set_index("method").loc[method]
    assert (row.score, row.success) == pytest.approx((score, success))
    assert gcbench.load_policy(FORMAT_1, "hall", method)(OBSERVATION) == pytest.approx(action, abs=1e-5)


@pytest.mark.parametrize(
    ("method", "scores", "action"),
    [
        ("qrl", [-3.095908, -3.095908], [0.325088, -0.472469]),
        ("mine", [-3.095908, -3.095908], [0.333754, -0.487007]),
        ("td3-her-online", [-3.095908, 47.239662], [0.106334, -0.047387]),
    ],
)
def test_format_2_gives_the_scores_and_actions_that_it_did(method, scores, action):
    results, plugin = FORMAT_2 / "results", {"algo": FORMAT_2 / "mine.py"} if method == "mine" else {}
    assert gcbench.load_results(results).set_index("method").score[method].tolist() == pytest.approx(scores)
    policy = gcbench.load_policy(results, "hall", method, **plugin)
    assert policy(OBSERVATION) == pytest.approx(action, abs=1e-5)


def test_a_project_of_0_3_0_runs_again_and_passes_its_old_baseline(tmp_path):
    project = shutil.copytree(FORMAT_2, tmp_path / "project")
    check = ("check", project / "results", "--baseline", project / "baseline.json")
    assert invoke(*check).exit_code == 3  # until it has been run by today's code
    assert invoke("run", project / "suite.yaml", "--out", project / "results", "--jobs", 1).exit_code == 0
    assert invoke(*check).exit_code == 0
