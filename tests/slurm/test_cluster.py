"""The command against a real Slurm, which `make test-slurm` starts."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from gcbench.execute.slurm_queue import Queue
from gcbench.results.folder import ResultsFolder

pytestmark = [
    pytest.mark.slurm,
    pytest.mark.skipif("GCBENCH_TEST_SLURM" not in os.environ, reason="never submits to a shared cluster"),
]

RUN = ("run", "suite.yaml", "--data", "generate", "--jobs", "1")
ON_SLURM = (*RUN, "--executor", "slurm")
HELD = (*ON_SLURM, "--method", "held")


class Project:
    def __init__(self, path):
        self.path, self.folder, self.commands = path, ResultsFolder(path / "results"), []
        for name in ("suite.yaml", "held.py"):
            shutil.copy(Path(__file__).with_name(name), path)

    def start(self, *arguments):
        command, pipe = [sys.executable, "-m", "gcbench", *arguments], subprocess.PIPE
        self.commands.append(subprocess.Popen(command, cwd=self.path, stdout=pipe, stderr=pipe, text=True))
        return self.commands[-1]

    def start_held(self):
        """Returns the command, and the Slurm job that is waiting halfway through training."""
        (self.path / "hold").touch()
        command = self.start(*HELD)
        wait_until(lambda: 0.5 in self.progress())
        return command, next(task for task, state in Queue(self.folder).states.items() if state == "RUNNING")

    def release(self):
        (self.path / "hold").unlink(missing_ok=True)

    def progress(self):
        log = self.path / "progress.txt"
        return [float(line) for line in log.read_text().split()] if log.exists() else []

    def status(self):
        return finish(self.start("status"))[0]

    def results(self):
        return {c.method: (c.record.outcomes, c.record.value_accuracy) for c in self.folder.cells()}


def finish(command, exit_code=0):
    out, err = command.communicate(timeout=300)
    assert command.returncode == exit_code, err
    return out, err


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.5)


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("local"))
    finish(project.start(*RUN))
    return project


@pytest.fixture
def project(tmp_path):
    (tmp_path / "a project").mkdir()
    project = Project(tmp_path / "a project")
    yield project
    for command in project.commands:
        command.kill()
    subprocess.run(["scancel", "--name", Queue(project.folder).name], check=True)


def test_scores_match_a_local_run(project, local):
    out, _ = finish(project.start(*ON_SLURM, "--slurm", "partition=main"))
    assert project.results() == local.results()
    assert "qrl" in out
    assert (project.folder.path / "report.md").exists()
    # Four stages and a reference row are packed into the cluster's MaxArraySize; two policies follow.
    assert len(Queue(project.folder).states) == 3 + 2


def test_a_requeued_job_resumes_to_the_same_scores(project, local):
    command, task = project.start_held()
    time_limit_warning = ["scancel", "--batch", "--signal", "USR2", task]
    preemption = ["scontrol", "requeue", task]
    for starts, interruption in enumerate([time_limit_warning, preemption], start=2):
        subprocess.run(interruption, check=True)
        wait_until(lambda: Queue(project.folder).states[task] == "PENDING")
        subprocess.run(["scontrol", "update", f"JobId={task}", "StartTime=now"], check=True)  # no cool-off
        wait_until(lambda starts=starts: project.progress().count(0.5) == starts)
    project.release()
    finish(command)
    assert project.progress().count(0) == 1
    assert project.results()["held"] == local.results()["held"]


def test_jobs_outlive_the_command_and_a_second_one_attaches(project, local):
    command, _ = project.start_held()
    command.kill()
    status, tasks = project.status(), Queue(project.folder).states.keys()
    assert "tiny: 1 queued" in status
    assert "1 running" in status

    second = project.start(*HELD)
    assert any("1 running" in line for line in second.stderr)
    second.kill()
    assert Queue(project.folder).states.keys() == tasks

    project.release()
    wait_until(lambda: not Queue(project.folder).live)
    assert project.status() == "tiny: 1 done\n"
    assert project.results()["held"] == local.results()["held"]


def test_a_cancelled_job_fails_and_the_next_run_resumes_it(project, local):
    command, _ = project.start_held()
    subprocess.run(["scancel", "--name", Queue(project.folder).name], check=True)
    assert "CANCELLED" in finish(command, exit_code=1)[1]
    assert "tiny: 1 failed" in project.status()

    project.release()
    finish(project.start(*HELD))
    assert project.progress().count(0) == 1
    assert project.results()["held"] == local.results()["held"]


def test_status_alone_notices_cancelled_jobs(project):
    command = project.start(*HELD, "--slurm", "hold")
    assert any("JobHeld" in line for line in command.stderr)
    command.kill()
    subprocess.run(["scancel", "--name", Queue(project.folder).name], check=True)
    status = project.status()
    assert "tiny: 1 failed" in status
    assert "ended early" in status


def test_a_refusal_gives_slurms_reason(project):
    _, err = finish(project.start(*HELD, "--slurm", "partition=absent"), exit_code=2)
    assert "invalid partition" in err.splitlines()[-1]
