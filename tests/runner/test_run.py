import io
import shutil

import numpy as np
import pandas as pd
import pytest
from runner.tiny import QRL, invoke, plan_of, returns_in, write_suite

import gcbench
from gcbench.errors import InputError
from gcbench.execute.work import Workplace, perform
from gcbench.results.folder import ResultsFolder

OTHERS = """\
  - {name: fpg, params: {steps: 4, updates: 2, goals: 2, repeats: 2, horizon: 40, batch_size: 8}}
  - {name: diverges, algo: gcbc, params: {steps: 50, lr: 1e30}}
  - {name: mine, algo: ./mine.py, policy: awr, params: {steps: 10, awr.steps: 10}}
  - {name: expert}
"""


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("résultats")
    invoke("init", folder)
    result = invoke("run", write_suite(folder, QRL, OTHERS), "--out", folder / "results", "--jobs", 2)
    return folder, result


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished[0], tmp_path / "copy")


def pending_in(folder):
    return plan_of(folder / "suite.yaml").pending(ResultsFolder(folder / "results"))


def test_a_diverged_job_fails_alone(finished):
    folder, result = finished
    assert result.exit_code == 1
    assert "failed" in result.stdout
    assert [method for (method, _), returns in returns_in(folder / "results").items() if not returns] == [
        "diverges"
    ]
    assert "diverged" in invoke("status", folder / "results").stdout
    assert all(
        (folder / "results" / name).stat().st_size for name in ("report.md", "scores.png", "curves.png")
    )


def test_the_csv_counts_all_training_and_marks_regimes(finished):
    folder = finished[0] / "results"
    table = pd.read_csv(io.StringIO(invoke("report", folder, "--format", "csv").stdout), index_col="method")
    assert table.updates.qrl == 12 + 6 + 12
    assert table.cpu_seconds.qrl > 0
    assert (table.regime.qrl, table.env_steps.qrl) == ("offline", 0)
    assert (table.regime.fpg, table.env_steps.fpg) == ("online", 2 * 2 * 2 * 5 * 8)
    assert (table.regime.expert, table.success.expert, table.data.expert) == ("reference", 1, "generated")
    assert -1 <= table.rank_correlation.mine <= 1
    assert list(gcbench.load_results(folder).method) == list(table.index)


def test_only_failed_jobs_run_again(finished):
    assert {job.label.split(" / ")[1] for job in pending_in(finished[0])} == {"diverges"}


def test_editing_a_plug_in_reruns_its_rows_only(copy):
    with (copy / "mine.py").open("a") as file:
        file.write("EDITED = True\n")
    assert {job.label.split(" / ")[1] for job in pending_in(copy)} == {"diverges", "mine", "mine awr"}


def test_an_edited_plug_in_makes_its_results_stale(copy):
    results, baseline = copy / "results", copy / "baseline.json"
    invoke("baseline", results, "--method", "mine", "-o", baseline)
    assert "has changed" not in invoke("check", results, "--baseline", baseline).stdout
    with (copy / "mine.py").open("a") as file:
        file.write("EDITED = True\n")
    assert "has changed" in invoke("check", results, "--baseline", baseline).stdout
    assert "the code behind mine has changed" in invoke("report", results).stderr


def test_a_failed_row_goes_with_its_method_and_a_finished_one_stays(copy):
    assert invoke("run", write_suite(copy, QRL), "--out", copy / "results").exit_code == 0
    assert [method for method, _ in returns_in(copy / "results")] == ["qrl", "fpg", "mine", "expert"]


def test_scoring_waits_for_a_critic_that_is_trained_again(copy):
    folder, job = ResultsFolder(copy / "results"), plan_of(copy / "suite.yaml").evaluations[0]
    folder.record_path(job.id).unlink()
    shutil.rmtree(folder.stage_path(job.stage.parts["critic"].id))
    labels = [each.label.split(" / ")[1] for each in pending_in(copy)]
    assert labels[:3] == ["qrl", "qrl rollout", "qrl"]


def test_cut_off_files_are_made_again_with_the_same_scores(copy):
    before = returns_in(copy / "results")
    for path in (*copy.glob("results/records/*"), *copy.glob("results/stages/*/weights-12.pt")):
        path.write_bytes(path.read_bytes()[:100])
    assert not any(returns_in(copy / "results").values())
    for job in pending_in(copy):
        perform(job, Workplace(ResultsFolder(copy / "results")))
    assert returns_in(copy / "results") == before


def test_a_loaded_policy_repeats_its_record(finished):
    policy = gcbench.load_policy(finished[0] / "results", "hall", "qrl")
    job = plan_of(finished[0] / "suite.yaml").evaluations[0]

    def act(states, goals):
        return policy({"observation": states, "achieved_goal": states[:, :2], "desired_goal": goals})

    rollouts = job.problem.roll_out(lambda: act, job.protocol)
    trace = np.load(ResultsFolder(finished[0] / "results").trace_path(job.id))
    np.testing.assert_allclose(
        np.sort(job.problem.maze.to_drawing(rollouts.paths), axis=0),
        np.sort(trace["paths"], axis=0),
        atol=5e-3,
    )
    assert policy(
        {"observation": np.zeros(4), "achieved_goal": np.zeros(2), "desired_goal": np.ones(2)}
    ).shape == (2,)


def test_results_never_choose_the_code_that_runs(finished):
    with pytest.raises(InputError, match="is a plug-in"):
        gcbench.load_policy(finished[0] / "results", "hall", "mine")
    assert gcbench.load_policy(finished[0] / "results", "hall", "mine", algo=finished[0] / "mine.py")


def test_a_sweep_ranks_trials_on_the_tuning_split(tmp_path):
    suite = write_suite(tmp_path, "  - {name: gcbc, params: {steps: 150, width: 16}}\n")
    arguments = (
        "--param",
        "lr=1e-9,1e-2",
        "--seeds",
        9,
        "--jobs",
        1,
        "--tensorboard",
        "--out",
        tmp_path / "sweep",
    )
    ranking = invoke("sweep", suite, *arguments).stdout.splitlines()
    assert "lr=0.01" in ranking[1]
    assert set(gcbench.load_results(tmp_path / "sweep").split) == {"tune"}
    assert len(list(tmp_path.glob("sweep/tensorboard/*/events*"))) == 2
