import re

import pytest
from runner.tiny import invoke, plan_of, returns_in, write_suite

from gcbench.errors import InputError
from gcbench.execute.work import Workplace, perform
from gcbench.results.folder import ResultsFolder
from gcbench.results.ids import files_digest


@pytest.fixture
def starter(tmp_path):
    invoke("init", tmp_path)
    return tmp_path


def test_the_starter_is_valid_and_is_never_overwritten(starter):
    assert "mine: keeps the learner contract" in invoke("validate", starter / "suite.yaml").stdout
    with pytest.raises(InputError, match="exists already"):
        invoke("init", starter)


def test_a_method_can_be_a_module_of_a_package(starter):
    (starter / "my_lab").mkdir()
    (starter / "my_lab/__init__.py").touch()
    (starter / "mine.py").rename(starter / "my_lab/method.py")
    suite = write_suite(starter, "  - {name: mine, algo: my_lab.method}\n")
    assert "keeps the learner contract" in invoke("validate", suite).stdout


STEERS_BY_HELPER = """
from helper import AT_IMPORT
from gcbench.algos.gcbc import GCBC

class Mine(GCBC):
    def act(self, state, goal):
        from helper import LATER
        return (AT_IMPORT * LATER * (10 * (goal - state[:, :2]) - state[:, 2:])).clamp(-1, 1)
"""


def test_two_plug_ins_each_get_their_own_helper(tmp_path):
    for name, sign in (("towards", 1), ("also", -1), ("away", 0)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "mine.py").write_text(STEERS_BY_HELPER)
        (tmp_path / name / "helper.py").write_text(f"AT_IMPORT = LATER = {sign}")
    rows = [
        f"  - {{name: {n}, algo: {n}/mine.py, params: {{steps: 1}}}}\n" for n in ("towards", "also", "away")
    ]
    invoke("run", write_suite(tmp_path, *rows), "--seeds", "0-1", "--jobs", 1, "--out", tmp_path / "out")
    returns = returns_in(tmp_path / "out")
    for seed in (0, 1):
        assert returns["towards", seed] == returns["also", seed]
        assert min(returns["also", seed]) > max(returns["away", seed]) == 0


def test_an_installed_plug_in_is_digested_without_its_neighbours(tmp_path):
    root = tmp_path / "site-packages"
    (root / "lab").mkdir(parents=True)

    def digest_of(own, neighbour):
        (root / "lab/method.py").write_text("import neighbour, lab.own")
        (root / "lab/own.py").write_text(own)
        (root / "neighbour.py").write_text(neighbour)
        return files_digest([root / "lab/method.py"], root)

    assert digest_of("x = 1", "y = 1") == digest_of("x = 1", "y = 2") != digest_of("x = 2", "y = 1")


def test_an_online_plug_in_may_read_its_simulator_when_it_is_built_again(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from gcbench.algos.fpg import FPG\n"
        "class Mine(FPG):\n"
        "    def __init__(self, task, config, simulator):\n"
        "        super().__init__(task, config, simulator)\n"
        "        assert (simulator.radius, simulator.horizon) == (0.5, 80)\n"
    )
    suite = write_suite(tmp_path, "  - {name: mine, algo: ./mine.py, params: {steps: 1, goals: 1}}\n")
    place = Workplace(ResultsFolder(tmp_path / "results"))
    assert [perform(job, place) for job in plan_of(suite).jobs] == [None, None]


@pytest.mark.parametrize(
    ("old", "new", "cause", "at_its_line"),
    [
        ("import torch\n", "import torhc\n", "No module named 'torhc'", True),
        ("def after_step(self) -> None:", "def after_step(self) -> None", "expected ':'", True),
        ('batch["state"], batch["goal"]', 'batch["stat"], batch["goal"]', "KeyError: 'stat'", True),
        ("def losses(", "def loss(", "Mine lacks losses", False),
        ("class Mine(Learner)", "class Mine", "must define one subclass", False),
        ("error.square()).mean()", "error.square())", "the 'distance' loss must be a scalar", False),
        ("self.network, state, goal)", "self.network, state, goal)[:, None]", "distance gave shape", False),
        ("self.network, state, goal)", "self.network, state.detach(), goal)", "differentiable", False),
        ("rate=0.05)", "rate=__import__('random').random())", "a resumed copy trains differently", False),
    ],
)
def test_validate_points_into_the_users_file(starter, old, new, cause, at_its_line):
    source = (starter / "mine.py").read_text()
    (starter / "mine.py").write_text(source.replace(old, new))
    line = source[: source.index(old)].count("\n") + 1
    with pytest.raises(
        InputError, match=rf"mine\.py{f':{line}' if at_its_line else ''}\b.*{re.escape(cause)}"
    ):
        invoke("validate", starter / "suite.yaml")
