"""Waiting while squeue fails, with a script in its place."""

import os
from itertools import count
from unittest.mock import Mock

import pytest

from gcbench.errors import InputError
from gcbench.execute.slurm import _wait
from gcbench.results.folder import ResultsFolder


@pytest.fixture
def wait(tmp_path, monkeypatch):
    """Waits for a job that is done at the nth look, while squeue fails its first calls."""
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    clock = Mock(monotonic=count(0, 100).__next__)
    for module in ("slurm", "slurm_queue"):
        monkeypatch.setattr(f"gcbench.execute.{module}.time", clock)

    def wait(failures, looks):
        (tmp_path / "squeue").write_text(
            f'#!/bin/sh\necho >> "$0.calls"\n[ $(wc -l < "$0.calls") -gt {failures} ] && exit\n'
            "echo 'Socket timed out on send/recv operation' >&2\nexit 1\n"
        )
        (tmp_path / "squeue").chmod(0o755)
        job, display = Mock(id="job", **{"is_done.side_effect": [False] * (looks - 1) + [True]}), Mock()
        _wait([job], ResultsFolder(tmp_path), display)
        return [call.args[1] for call in display.finish.call_args_list]

    return wait


@pytest.mark.parametrize("failures", [1, 7, 1000])
def test_the_wait_outlasts_an_outage(wait, failures):
    assert wait(failures, looks=5) == [None]


def test_the_wait_ends_when_slurm_never_answers(wait):
    with pytest.raises(InputError, match=r"60 minutes.*Socket timed out"):
        wait(1000, looks=1000)
