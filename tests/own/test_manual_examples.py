"""The files of docs/plugins.md, as they are printed there."""

import runpy
import shutil
import sys
from contextlib import chdir

import numpy as np
import pytest
from runner.tiny import invoke, plan_of, write_suite

import gcbench
from benchmarks.manual_examples import FILES
from gcbench.engine.stages import build, simulator_for, source_of
from gcbench.errors import InputError
from gcbench.execute.work import Workplace, perform
from gcbench.results.folder import ResultsFolder


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rooms")
    for name, text in FILES.items():
        (folder / name).write_text(text)
    with chdir(folder), pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        runpy.run_path("record.py")
    del sys.modules["room"]
    return folder


@pytest.fixture(scope="module")
def finished(written, tmp_path_factory):
    folder = shutil.copytree(written, tmp_path_factory.mktemp("finished"), dirs_exist_ok=True)
    with chdir(folder):
        assert invoke("run", "rooms.yaml", "--jobs", 1).exit_code == 0
        runpy.run_path("theirs.py")
    return folder


@pytest.fixture
def project(written, tmp_path):
    return shutil.copytree(written, tmp_path, dirs_exist_ok=True)


def test_every_row_but_the_control_finds_its_way(finished):
    table = gcbench.load_results(finished / "results").set_index(["task", "method"])
    for task in ("offline", "online"):
        scores = table.score[task]
        assert min(scores["gcbc"], scores["steady"], scores["theirs"]) >= 85 > 40 > scores["random"]
        assert table.regime[task].to_dict() == {
            "gcbc": task,
            "steady": task,
            "random": "reference",
            "theirs": "external",
        }
        assert table.steps_to_goal[task, "steady"] > table.steps_to_goal[task, "gcbc"]  # it starts from rest
    assert "theirs (external)" in (finished / "results/report.md").read_text()
    assert table.cpu_seconds.isna()["offline", "theirs"]


def test_a_loaded_policy_scores_the_same_from_outside(finished, tmp_path):
    policy = gcbench.load_policy(finished / "results", "offline", "steady", policy=finished / "steady.py")
    outside = gcbench.evaluate(policy, finished / "rooms.yaml", tmp_path, name="again", tasks=["offline"])
    inside = gcbench.load_results(finished / "results").set_index(["task", "method"])
    assert outside.steps_to_goal.item() == inside.steps_to_goal["offline", "steady"]
    with pytest.raises(InputError, match=r"policy='\./mine\.py'"):
        gcbench.load_policy(finished / "results", "offline", "steady")


def test_an_external_policy_sees_the_environments_own_columns_and_its_seeds_pool(project):
    class Watcher:
        resets = 0

        def reset(self):
            self.resets += 1

        def __call__(self, observation):
            assert np.array_equal(observation["observation"][:, 2:], observation["achieved_goal"])
            return np.ones((len(observation["observation"]), 2))

    for seed in (0, 1, 1):
        table = gcbench.evaluate(
            watcher := Watcher(), project / "rooms.yaml", project / "out", name="w", seed=seed
        )
    assert watcher.resets == 2 * 2  # two tasks, of two batches
    assert sorted(table.seed) == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("policy", "name", "message"),
    [
        (lambda _: np.zeros(2), "flat", r"shape \(2,\), and this batch needs \(20, 2\)"),
        (lambda _: None, "gcbc", "a name of its own"),
        (lambda _: None, "", "1 to 200 characters"),
        ("weights.pt", "file", "must be callable"),
    ],
)
def test_a_mistake_in_evaluating_stores_nothing(project, policy, name, message):
    with pytest.raises(InputError, match=message):
        gcbench.evaluate(policy, project / "rooms.yaml", project / "out", name=name)
    assert not (project / "out").exists()


def test_an_edited_environment_is_not_up_to_date(finished, tmp_path):
    folder = shutil.copytree(finished, tmp_path, dirs_exist_ok=True)
    suite, out = folder / "rooms.yaml", ResultsFolder(folder / "results")
    invoke("baseline", out.path, "-o", folder / "baseline.json")
    assert not plan_of(suite).pending(out)
    assert invoke("check", out.path, "--baseline", folder / "baseline.json").exit_code == 0
    (folder / "room.py").write_text(FILES["room.py"].replace("0.15", "0.01"))
    assert len(plan_of(suite).pending(out)) == len(plan_of(suite).jobs)
    assert invoke("check", out.path, "--baseline", folder / "baseline.json").exit_code == 3


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("room.py", '{"is_success": arrived}', "{}", "reported no success in 40 steps"),
        ("room.py", "self.place + action", "self.place + actoin", r"room\.py:\d+: NameError"),
        ("room.py", "Box(-0.1, 0.1, (2,), float)", "gymnasium.spaces.Discrete(4)", "finite bounds"),
        ("room.py", "Dict(observation=both,", "Dict(state=both,", "no goal environment"),
        ("rooms.yaml", ":Room", ":Rom", "did you mean 'Room'"),
        ("rooms.yaml", ":Room", "", "name the class too"),
        ("rooms.yaml", "horizon: 40,", "", "give its task a `horizon`"),
        ("rooms.yaml", "env: ./room.py:Room, horizon: 40, dataset", "dataset", "give its task an `env`"),
        (
            "rooms.yaml",
            "./room.py:Room, horizon: 40, dataset",
            "FetchReach-v4, dataset",
            "have 2 components",
        ),
        ("steady.py", "actions, actions", "actions", "must return a tensor of actions, and the next memory"),
        ("steady.py", "torch.zeros(", "torch.rand(", "not on the batch, earlier calls or chance"),
    ],
)
def test_a_mistake_is_named_before_any_training(project, file, old, new, message):
    (project / file).write_text(FILES[file].replace(old, new))
    with pytest.raises(InputError, match=message):
        gcbench.run(project / "rooms.yaml", project / "out", jobs=1)
    assert not (project / "out/stages").exists()


def test_success_may_come_on_the_last_step_alone(project):
    late = FILES["room.py"].replace("False, False, {", "arrived, False, {} if not arrived else {")
    (project / "room.py").write_text(late.replace("< 0.15", "< 0.5"))
    table = gcbench.evaluate(
        lambda seen: 10 * (seen["desired_goal"] - seen["achieved_goal"]),
        project / "rooms.yaml",
        project / "out",
        name="straight",
    )
    assert table.score.tolist() == table.ended_at_goal.mul(100).tolist() == [100, 100]


@pytest.mark.parametrize(("ends", "length"), [("False", 8), ("self.count == 3", 3)])
def test_an_episode_that_has_ended_is_neither_counted_nor_learned_from(project, ends, length):
    room = FILES["room.py"].replace("seed=seed)", "seed=seed); self.count = 0")
    room = room.replace("        arrived =", "        self.count += 1\n        arrived =")
    (project / "room.py").write_text(room.replace("False, False, {", f"{ends}, False, {{"))
    task = "{name: t, env: ./room.py:Room, horizon: 8, collect: {steps: 200, horizon: 20}}"
    stage = plan_of(write_suite(project, text=f"tasks: [{task}]\nmethods: [gcbc]")).jobs[0]
    simulator = simulator_for(stage)
    data = source_of(stage, build(stage), simulator, "cpu").sampler(progress=1)
    assert simulator.take_steps() == 10 * length
    rows = data.rows((2000,))
    assert ((rows % 21).max(), (data.future(rows, 0.99) % 21).max()) == (length - 1, length)


def test_without_a_geometry_methods_use_their_actors_or_say_what_they_need(project):
    def plan(method):
        task = "{name: t, env: ./room.py:Room, horizon: 40, dataset: ./room.npz, geometry: false}"
        return plan_of(write_suite(project, text=f"tasks: [{task}]\nmethods: [{{name: {method}}}]"))

    assert [plan(name).evaluations[0].policy for name in ("qrl", "iql, policy: awr")] == ["actor", "awr"]
    for method in ("qrl, policy: rollout", "qrl, policy: mppi", "fpg"):
        with pytest.raises(InputError, match="needs a geometry"):
            plan(method)


@pytest.mark.parametrize(
    ("env", "has_geometry"),
    [("FetchPickAndPlace-v4", True), ("AntMaze_UMaze-v5", True), ("HandReach-v3", False)],
)
def test_a_registered_environment_is_a_task(tmp_path, env, has_geometry):
    task = f"{{name: t, env: {env}, horizon: 3, collect: {{steps: 6}}}}"
    suite = write_suite(tmp_path, text=f"seeds: 0\nepisodes: 2\ntasks: [{task}]\nmethods: [gcbc]")
    plan, place = plan_of(suite, params={"steps": 2}), Workplace(ResultsFolder(tmp_path / "out"))
    assert [perform(job, place) for job in plan.jobs] == [None, None]
    assert plan.jobs[0].problem.task.has_geometry == has_geometry
    assert place.folder.record(plan.jobs[1].id).cost.env_steps == 6
