import importlib.util

import pytest
from runner.tiny import command, invoke, plan_of, write_suite

from gcbench.errors import InputError
from gcbench.execute import observers
from gcbench.results.folder import ResultsFolder


@pytest.mark.skipif(not importlib.util.find_spec("wandb"), reason="needs the wandb extra")
def test_each_trained_stage_is_an_offline_run_with_its_losses(tmp_path, monkeypatch):
    quiet = {"MODE": "offline", "ERROR_REPORTING": "false", "BASE_URL": "http://127.0.0.1:9"}
    for name, value in (
        quiet | dict.fromkeys(("CONFIG_DIR", "CACHE_DIR", "DATA_DIR"), tmp_path / "home")
    ).items():
        monkeypatch.setenv(f"WANDB_{name}", str(value))
    invoke("init", tmp_path)
    suite = write_suite(
        tmp_path, "  - {name: mine, algo: ./mine.py, policy: awr, params: {steps: 9, awr.steps: 9}}\n"
    )
    result = command("run", suite, "--out", tmp_path / "results", "--jobs", 1, "--wandb")
    assert result.returncode == 0, result.stderr
    logs = [path.read_bytes() for path in tmp_path.glob("results/wandb/offline-run-*/*.wandb")]
    assert sorted((b"loss/distance" in log, b"hall / mine / seed 0" in log) for log in logs) == [
        (False, False),
        (True, True),
    ]
    # What W&B reads is none of the plug-in's inputs.
    folder = ResultsFolder(tmp_path / "results")
    assert plan_of(suite).pending(folder) == []
    assert not any(
        "wandb" in name
        for cell in folder.cells()
        for name in (*cell.record.inputs.files, *cell.record.inputs.libraries)
    )


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(observers, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="install gcbench's `wandb` extra"):
        observers.require_dashboard("wandb")
