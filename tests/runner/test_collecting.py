"""Methods that gather their own data, from states and from images."""

import os

import numpy as np
import pytest
import torch
from runner.tiny import command, plan_of, write_suite

import gcbench
from gcbench.engine.sources import transform
from gcbench.engine.stages import load_stage, run_stage
from gcbench.results.checkpoints import StageFolder
from gcbench.results.folder import ResultsFolder
from gcbench.tasks.fetch.arms import FetchPush, FetchReach
from gcbench.tasks.fetch.camera import SIDE
from gcbench.tasks.fetch.images import FetchImages

SMALL = "params: {width: 32, frequencies: 0, evenness: 0, batch_size: 64}\nseeds: [0]\n"
QRL = "head: iqe, component_size: 8, scale: 2, offset: 12, beta: 0.2, span: 1, actor_lr: 5e-3"


def suite_of(folder, task, *methods):
    listed = [f"  - {{name: {method}}}\n" for method in methods]
    return write_suite(folder, *listed, text=f"{SMALL}tasks:\n  - {{name: t, {task}}}\nmethods:\n")


def test_qrl_learns_to_reach_within_its_budget(tmp_path):
    task = "env: FetchReach-v4, horizon: 15, episodes: 20, collect: {steps: 1500, random_steps: 900}"
    suite = suite_of(tmp_path, task, f"qrl, params: {{steps: 600, {QRL}, cloning_weight: 1}}", "random")
    table = gcbench.run(suite, tmp_path / "out", jobs=1).set_index("method")
    assert table.regime.to_dict() == {"qrl": "online", "random": "reference"}
    assert table.env_steps["qrl"] == 1500
    assert table.success["qrl"] >= 0.8 > 0.3 >= table.success["random"]


def test_an_interrupted_collection_ends_with_the_same_weights(tmp_path):
    collect = "steps: 300, random_steps: 50, horizon: 5, still_share: 0.5, augment: true"
    task = f"env: FetchPush-v4, collect: {{{collect}}}"
    stage = plan_of(suite_of(tmp_path, task, "gcbc, params: {steps: 8, batch_size: 16384}")).jobs[0]
    whole, cut = (ResultsFolder(tmp_path / name) for name in ("whole", "cut"))
    seen = []

    def stop_once(done, _):
        seen.append(done)
        if seen == [2, 4]:
            raise KeyboardInterrupt

    run_stage(stage, whole, "cpu", lambda *_: None)
    with pytest.raises(KeyboardInterrupt):
        run_stage(stage, cut, "cpu", stop_once)
    run_stage(stage, cut, "cpu", stop_once)
    assert seen == [2, 4, 4, 6, 8]  # the round that it was stopped in had not been saved
    assert StageFolder(cut.stage_path(stage.id)).summary().snapshots[-1].cost.env_steps == 300
    assert all(
        map(
            torch.equal,
            load_stage(stage, whole).parameters(),
            load_stage(stage, cut).parameters(),
            strict=True,
        )
    )


@pytest.mark.parametrize("axis", [0, 1])
def test_a_mirrored_push_is_one_that_the_simulator_would_make(axis):
    arm = FetchPush()
    symmetry, home = arm.symmetries[axis], np.array([each.middle for each in arm.symmetries])

    def push(offset, action):
        arms = arm.arms(0, range(1))
        arms.environments[0].data.joint("object0:joint").qpos[:2] = home + offset
        return torch.tensor(np.concatenate([arms.step(np.array([action])).states for _ in range(4)]))[None]

    flip = np.where(np.arange(4) == axis, -1, 1)
    offset, action = np.array([0.05, 0.06]), np.array([0.6, 0.6, 0, 0])
    original, mirrored = push(offset, action), push(offset * flip[:2], action * flip)
    torch.manual_seed(0)
    states, actions = transform(original.repeat(16, 1, 1), torch.tensor(action).repeat(16, 4, 1), symmetry)
    is_mirrored = actions[:, 0, axis] < 0
    assert 0 < is_mirrored.sum() < 16
    expected, scales = (
        torch.where(is_mirrored[:, None, None], mirrored, original),
        torch.tensor(arm.task.state_std.tolist()),
    )
    moves = (states - expected)[:, :1, axis]
    assert 0.03 < moves.abs().max() < 0.11
    states[..., list(symmetry.places)] -= moves[..., None]
    assert ((original - mirrored) / scales).abs().max() > 1
    errors = ((states - expected) / scales).abs().amax(dim=(0, 1))
    assert np.delete(errors.numpy(), [17, 18, 19]).max() < 0.2  # the block's spin chatters


@pytest.mark.parametrize("arm", [FetchReach(), FetchPush()])
def test_pictures_show_the_state_and_the_goal_but_not_its_marker(arm):
    first, goals = FetchImages(arm).episodes(0, range(2)).reset()
    assert first.shape == goals.shape == (2, SIDE * SIDE * 3)
    assert np.array_equal(*first) == (arm == FetchReach())  # only an object starts elsewhere
    assert (goals[0] != goals[1]).mean() > 0.02
    again = FetchImages(arm).episodes(0, range(1, 2)).reset()
    assert np.array_equal(again, (first[1:], goals[1:]))


def test_every_kind_of_method_runs_on_images(tmp_path):
    task = (
        "env: FetchReach-v4, images: true, horizon: 4, episodes: 2, collect: {steps: 16}, params: {steps: 3}"
    )
    suite = suite_of(tmp_path, task, "qrl", "crl", "gcbc", "q-learning, params: {head: iqe, tolerance: 0}")
    assert gcbench.run(suite, tmp_path / "out", jobs=1).env_steps.tolist() == [16] * 4
    picture, goal = (each[0] for each in FetchImages(FetchReach()).episodes(0, range(1)).reset())
    policy = gcbench.load_policy(tmp_path / "out", "t", "qrl")
    assert policy({"observation": picture, "achieved_goal": picture, "desired_goal": goal}).shape == (4,)


def test_without_gl_the_message_names_the_packages(tmp_path):
    suite = suite_of(tmp_path, "env: FetchReach-v4, images: true, collect: {steps: 50}", "gcbc")
    without_drivers = os.environ | {"__EGL_VENDOR_LIBRARY_DIRS": str(tmp_path)}
    outcome = command("run", suite, "--out", tmp_path / "out", env=without_drivers)
    assert outcome.returncode
    assert "install libegl1" in outcome.stderr
    assert "Traceback" not in outcome.stderr
