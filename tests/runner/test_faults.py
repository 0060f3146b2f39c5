import errno
import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest
import torch
from runner.tiny import COMMAND, command, plan_of, returns_in, write_suite

from gcbench.engine import loop
from gcbench.execute.work import Workplace, perform
from gcbench.results.checkpoints import StageFolder
from gcbench.results.folder import ResultsFolder

METHODS = {
    "offline": """\
  - name: td3-her
    params:
      <<: &short_rounds {steps: 24, batch_size: 8192, width: 8, frequencies: 0}
      span: 2
      world: {<<: *short_rounds, steps: 8}
      rollout: {<<: *short_rounds, steps: 8, decisions: 1}
""",
    "replay": "  - {name: td3-her-online, params: {steps: 40, updates: 2, episodes: 2, capacity: 9}}\n",
    "on-policy": "  - {name: fpg, params: {steps: 60, updates: 2, goals: 2, horizon: 40, batch_size: 16}}\n",
}
# It says when it is training, and goes on only once it is let.
WAITING = """\
import os, pathlib, time
from gcbench.algos.gcbc import GCBC

class Waiting(GCBC):
    def set_progress(self, fraction):
        here = pathlib.Path(__file__).parent
        if fraction > 0.5 and self.config.steps == 600 and not (here / "go").exists():
            (here / "pid.tmp").write_text(str(os.getpid()))
            (here / "pid.tmp").rename(here / "pid")
            time.sleep(100)
        super().set_progress(fraction)
"""


class Killed(BaseException):
    pass


def final_weights(plan, folder):
    files = StageFolder(folder.stage_path(plan.evaluations[0].stage.id))
    return loop.load_tensors(files.weights_path(files.summary().snapshots[-1].cost))


@pytest.mark.parametrize("kind", METHODS)
def test_twenty_interruptions_change_no_weight(tmp_path, monkeypatch, kind):
    plan = plan_of(write_suite(tmp_path, METHODS[kind]))
    calm, troubled = ResultsFolder(tmp_path / "calm"), ResultsFolder(tmp_path / "troubled")
    assert not any(perform(job, Workplace(calm)) for job in plan.jobs)

    rng, kills, fsync = random.Random(0), [], os.fsync

    def die_while_writing(descriptor):
        if len(kills) < 20 and rng.random() < 0.6:
            kills.append(descriptor)
            raise Killed
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", die_while_writing)
    monkeypatch.setattr(loop, "SAVE_SECONDS", 0)
    while pending := plan.pending(troubled):
        try:
            assert perform(pending[0], Workplace(troubled)) is None
        except Killed:
            continue
    assert len(kills) == 20
    torch.testing.assert_close(final_weights(plan, troubled), final_weights(plan, calm), rtol=0, atol=0)
    records = [folder.record(plan.evaluations[0].id) for folder in (calm, troubled)]
    assert (
        len({(str(record.outcomes), record.cost.updates, record.cost.env_steps) for record in records}) == 1
    )


def test_a_full_disk_and_a_cut_off_checkpoint_lose_nothing(tmp_path, monkeypatch):
    plan, folder = plan_of(write_suite(tmp_path, METHODS["on-policy"])), ResultsFolder(tmp_path / "results")
    stage, writes = plan.jobs[0], iter(range(100))

    def fill_up(_):
        if next(writes) > 4:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fill_up)
        assert "No space left" in perform(stage, Workplace(folder))
    assert not stage.is_done(folder)
    resume = StageFolder(folder.stage_path(stage.id)).resume_path
    resume.write_bytes(resume.read_bytes()[:-50])
    assert perform(stage, Workplace(folder)) is None
    assert not list(folder.path.rglob("*.partial"))
    assert stage.is_done(folder)


def test_a_checkpoint_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    plan, folder = plan_of(write_suite(tmp_path, METHODS["on-policy"])), ResultsFolder(tmp_path / "results")
    folder.stage_path(plan.jobs[0].id).mkdir(parents=True)
    torch.save(Trap(), StageFolder(folder.stage_path(plan.jobs[0].id)).resume_path)
    assert perform(plan.jobs[0], Workplace(folder)) is None
    assert not (tmp_path / "sprung").exists()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(pid):
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True
    ).stdout.strip()
    return bool(state) and not state.startswith("Z")


def test_signals_leave_no_worker_and_two_runs_then_finish_the_job(tmp_path):
    (tmp_path / "waiting.py").write_text(WAITING)
    suite = write_suite(tmp_path, "  - {name: m, algo: ./waiting.py, params: {steps: 600, width: 8}}\n")
    arguments = ["run", suite, "--out", tmp_path / "results", "--jobs", "1"]
    for target, number, status in [
        ("run", signal.SIGINT, 130),
        ("run", signal.SIGTERM, 143),
        ("run", signal.SIGKILL, -9),
        ("worker", signal.SIGKILL, 1),
    ]:
        with subprocess.Popen(
            [*COMMAND, *arguments],
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as run:
            wait_until((tmp_path / "pid").exists)
            worker = int((tmp_path / "pid").read_text())
            (tmp_path / "pid").unlink()
            os.kill(run.pid if target == "run" else worker, number)
            assert "Traceback" not in run.communicate(timeout=60)[1]
        assert run.returncode == status
        wait_until(lambda worker=worker: not is_running(worker))
        assert returns_in(tmp_path / "results") == {("m", 0): None}
    assert "worker died" in command("status", tmp_path / "results").stdout

    (tmp_path / "go").touch()
    both = [subprocess.Popen([*COMMAND, *arguments]) for _ in range(2)]
    assert [run.wait() for run in both] == [0, 0]
    plan, calm = plan_of(suite), ResultsFolder(tmp_path / "calm")
    assert not any(perform(job, Workplace(calm)) for job in plan.jobs)
    torch.testing.assert_close(
        final_weights(plan, ResultsFolder(tmp_path / "results")), final_weights(plan, calm), rtol=0, atol=0
    )
