import pytest
from runner.tiny import invoke
from typer.testing import CliRunner

import gcbench
from gcbench.cli.app import app


def test_the_version_is_printed():
    assert invoke("--version").stdout == f"gcbench {gcbench.__version__}\n"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("rep", ["report"]),
        ("run fpg_g", ["fpg_gridworld"]),
        ("run ci --data g", ["generate"]),
        ("run ./su", []),  # left to the shell, which offers files
    ],
)
def test_the_shell_completes(typed, offered):
    request = {
        "_GCBENCH_COMPLETE": "complete_bash",
        "COMP_WORDS": f"gcbench {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    assert CliRunner().invoke(app, prog_name="gcbench", env=request).stdout.split() == offered
