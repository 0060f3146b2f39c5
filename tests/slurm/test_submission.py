"""What is decided before Slurm is asked anything."""

from pathlib import Path

import pytest

from gcbench.errors import InputError
from gcbench.execute.run import Execution, run_suite
from gcbench.execute.slurm import arrange, check_slurm
from gcbench.execute.work import Workplace
from gcbench.results.folder import Manifest, ResultsFolder
from gcbench.suite.file import load_suite
from gcbench.suite.plan import Choices, check_suite, make_plan

SUITE = str(Path(__file__).with_name("suite.yaml"))


def test_stages_follow_their_needs_and_evaluations_share_tasks():
    suite, choices = load_suite(SUITE), Choices(seeds=[0, 1], data="generate")
    jobs = make_plan(suite, check_suite(suite, choices), choices, Manifest(), dry_run=True).jobs
    arrays = arrange(jobs)
    places = {
        job.id: (a, t) for a, tasks in enumerate(arrays) for t, task in enumerate(tasks) for job in task
    }
    assert sum(len(task) for tasks in arrays for task in tasks) == len(places) == len(jobs)
    assert [len(tasks) for tasks in arrays] == [2 * 4 + 1, 2 * 2]
    for job in jobs:
        for stage in job.needs:
            scores_it = getattr(job, "stage", None) is stage
            assert (
                places[stage.id] == places[job.id] if scores_it else places[stage.id][0] < places[job.id][0]
            )


def test_settings_replace_the_defaults_that_they_clash_with(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: name)
    assert check_slurm([], gpu=True)["gres"] == "gpu:1"
    options = check_slurm(["mem_per_cpu=2G", "gpus=a100:1", "time=", "exclusive"], gpu=True)
    assert not options.keys() & {"mem", "gres", "time"}
    assert (options["mem-per-cpu"], options["exclusive"]) == ("2G", True)


@pytest.mark.parametrize(
    ("executor", "settings", "cause"),
    [
        ("slurm", [], "sbatch is not on the PATH"),
        ("slurm", ["=cpu"], "expected KEY=VALUE"),
        ("slurm", ["array=0-3"], "sets array itself"),
        ("slurm", ["array-size=0"], "above 0"),
        ("local", ["mem=8G"], "needs --executor slurm"),
    ],
)
def test_mistakes_are_caught_before_any_data_is_made(tmp_path, monkeypatch, executor, settings, cause):
    for variable in ("PATH", "MINARI_DATASETS_PATH", "GCBENCH_CACHE"):
        monkeypatch.setenv(variable, str(tmp_path))
    suite, place = load_suite(SUITE), Workplace(ResultsFolder(tmp_path / "results"))
    with pytest.raises(InputError, match=cause):
        run_suite(suite, Choices(data="generate"), Execution(place, None, executor, settings))
    assert not list(tmp_path.iterdir())
