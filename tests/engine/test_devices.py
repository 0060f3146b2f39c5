"""Which device a learner gets. The GPUs here are stand-ins, so this tests the sharing and not CUDA."""

import threading
from contextlib import ExitStack, nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from runner.tiny import plan_of

from gcbench.engine import devices
from gcbench.engine.rehearsal import for_rehearsal, stand_in

SUITES = Path(__file__).parents[2] / "suites"
LARGE, SMALL = (
    SimpleNamespace(parameters=lambda: [torch.zeros(10**5)], config=SimpleNamespace(batch_size=size))
    for size in (4096, 256)
)


@pytest.fixture
def two_gpus(monkeypatch):
    gpus = [SimpleNamespace(uuid=name, total_memory=size * 2**30) for name, size in (("a", 16), ("b", 4))]
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", gpus.__len__)
    monkeypatch.setattr(torch.cuda, "get_device_properties", gpus.__getitem__)
    monkeypatch.setattr(torch.cuda, "device", nullcontext)


def test_workers_spread_over_gpus_and_wait_when_memory_is_spoken_for(two_gpus):
    late = []

    def claim_late():
        with devices.claim("auto", LARGE) as device:
            late.append(device)

    with ExitStack() as held:
        claimed = [held.enter_context(devices.claim("auto", LARGE)) for _ in range(3)]
        assert claimed == ["cuda:0", "cuda:1", "cuda:0"]
        (waiting := threading.Thread(target=claim_late)).start()
        waiting.join(0.2)
        assert not late
    waiting.join(10)
    assert late == ["cuda:0"]


@pytest.mark.parametrize(
    ("asked", "learner", "given"), [("auto", SMALL, "cpu"), ("cuda", SMALL, "cuda:0"), ("cpu", LARGE, "cpu")]
)
def test_a_small_learner_stays_on_the_cpu_unless_told(two_gpus, asked, learner, given):
    with devices.claim(asked, learner) as device:
        assert device == given


@pytest.mark.parametrize(
    ("suite", "task", "wanted"),
    [
        ("offline_maze2d", "umaze", False),
        ("offline_maze2d_paper", "umaze", True),
        ("online_fetch_paper", "reach", True),
    ],
)
def test_the_papers_sizes_take_a_gpu_and_the_main_suites_do_not(tmp_path, suite, task, wanted):
    plan = plan_of(SUITES / f"{suite}.yaml", tmp_path, dry_run=True, tasks=[task], seeds=[0], data="generate")
    stages = {
        job.method: job.stage
        for job in plan.evaluations
        if job.stage and job.algo not in ("fpg", "no-critic")
    }
    taken = {name: devices.is_worth_a_gpu(stand_in(for_rehearsal(each, {}))) for name, each in stages.items()}
    assert taken == dict.fromkeys(stages, wanted)
