"""What earlier releases stored still opens. gcbench 0.1.0 wrote `format_1`; its traces are left out."""

from pathlib import Path

import numpy as np
import pytest

import gcbench

FORMAT_1 = Path(__file__).with_name("format_1")


@pytest.mark.parametrize(
    ("method", "score", "success", "action"),
    [("qrl", -3.095908, 0, [0.008373, -0.368749]), ("td3-her", 31.002381, 0.75, [-0.467550, 0.143276])],
)
def test_format_1_gives_the_scores_and_actions_that_it_did(method, score, success, action):
    row = gcbench.load_results(FORMAT_1).set_index("method").loc[method]
    assert (row.score, row.success) == pytest.approx((score, success))
    state = np.array([1.0, 0, 0.3, 0])
    observation = {"observation": state, "achieved_goal": state[:2], "desired_goal": np.array([-1.0, 0])}
    assert gcbench.load_policy(FORMAT_1, "hall", method)(observation) == pytest.approx(action, abs=1e-5)
