import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from runner.tiny import command, invoke

from gcbench.errors import InputError
from gcbench.fields import as_number
from gcbench.suite.file import bundled_suites, load_suite, parse_seeds
from gcbench.suite.plan import Choices, check_suite

CLEAN = """\
name: études
seeds: [0, 1, 2]
tasks:
  - name: spiral
    horizon: 1000
    maze: |
      #####
      #G..#
      ###.#
      #####
methods:
  - {name: qrl, algo: qrl, params: {steps: 100000, lr: 0.0003}}
"""


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("süite 名") / "suite.yaml"

    def read(content, **choices):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        suite = load_suite(path)
        return suite.name, suite.header.seeds, check_suite(suite, Choices(**choices))

    return read


@given(
    steps=st.sampled_from(["100000", "1e5", "100_000", "1.0E+5", "'100000'"]),
    lr=st.sampled_from(["0.0003", "3e-4", "3.0e-04", ".0003"]),
    seeds=st.sampled_from(["0-2", "[0-1, 2]", "0,1,2", "0 – 2"]),
    name=st.sampled_from(["études", "e\u0301tudes", '"études"']),
    line_end=st.sampled_from(["\n", "\r\n", "  \n", " \r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_a_suite_as_people_write_it_equals_the_clean_one(read, steps, lr, seeds, name, line_end, encoding):
    text = (
        CLEAN.replace("100000", steps)
        .replace("0.0003", lr)
        .replace("[0, 1, 2]", seeds)
        .replace("études", name)
    )
    assert read(text.replace("\n", line_end).encode(encoding)) == read(CLEAN)


@given(
    position=st.integers(0, len(CLEAN)),
    removed=st.integers(0, 9),
    inserted=st.text(":-[]{}#&*!|,\t\n 0a", max_size=4),
)
def test_any_slip_of_the_keyboard_gives_a_suite_or_a_message(read, position, removed, inserted):
    try:
        outcome = read(CLEAN[:position] + inserted + CLEAN[position + removed :])[2][0].method.algo
    except InputError as error:
        outcome = str(error)
    assert outcome == "qrl" or "suite.yaml:" in outcome


@given(st.lists(st.integers(0, 10**6), min_size=1, max_size=20, unique=True))
def test_seed_lists_survive_as_text(seeds):
    assert parse_seeds(",".join(map(str, seeds))) == parse_seeds(seeds) == seeds


@given(st.floats(allow_nan=False, allow_infinity=False, allow_subnormal=False))
def test_numbers_survive_as_text(number):
    assert as_number(repr(number)) == number


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds:", "seds:", ":2: seds: unknown key 'seds'; did you mean 'seeds'?"),
        ("horizon", "horzon", ":5: tasks[0].horzon: unknown key 'horzon'; did you mean 'horizon'?"),
        (
            "steps",
            "stpes",
            ":12: methods[0].params.stpes: unknown param of qrl 'stpes'; did you mean 'steps'?",
        ),
        ("algo: qrl", "algo: qrll", ":12: methods[0].algo: unknown algorithm 'qrll'; did you mean 'qrl'?"),
        ("algo: qrl", "algo: qrl, policy: rolout", "did you mean 'rollout'?"),
        ("algo: qrl", "algo: gcbc, policy: rollout", "needs a `distance` method"),
        ("algo: qrl", "algo: ./absent.py", ":12: methods[0].algo: there is no file"),
        ("tasks:", "seeds: [5]\ntasks:", ":3: seeds: duplicate key; it is also on line 2"),
        ("100000", "many", ":12: methods[0].params.steps: Input should be a valid integer"),
        ("100000", "true", "valid integer"),
        ("100000", "1.5", "valid integer"),
        ("0.0003", ".nan", "valid number"),
        ("0.0003", "-1", "greater than 0"),
        ("[0, 1, 2]", "[0, 0]", ":2: seeds: a seed is given twice"),
        ("[0, 1, 2]", "4-0", "rising range"),
        ("[0, 1, 2]", "0-999999999", "limit of 1,000 seeds"),
        ("#G..#", "#G...#", ":6: tasks[0].maze: the maze is ragged: row 2 has 6 squares, row 1 has 5"),
        ("#G..#", "#G...", "open at row 2, column 5"),
        ("#G..#", "#G#.#", "disconnected: row 2, column 4"),
        ("#G..#", "#G x#", "row 2, column 3 has ' '"),
        ("#G..#", "#G" + "." * 70 + "#", "ragged"),
        ("#G..#", "#G..#\n" + "      ###.#\n" * 70, "the limit is 64 a side"),
        ("maze: |", "maze:", "without the |, # starts a comment"),
        ("horizon: 1000", "protocols: [d4rl-mutli]", "did you mean 'd4rl-multi'?"),
        ("horizon: 1000", "dataset: D4RL/pointmaze/umaze-v2", "whose walls differ"),
        ("horizon: 1000", "overrides: {qlr: {steps: 1}}", "unknown method 'qlr'"),
        ("horizon: 1000", "recipe: {nois: 1}", "did you mean 'noise'?"),
        ("methods:", "methods:\n  - {name: qrl}", "the name of an earlier entry"),
        ("    horizon", "\thorizon", ":5:1: while scanning"),
        ("horizon: ", "horizon:\N{NO-BREAK SPACE}", "line 5 has a no-break space"),
    ],
)
def test_a_mistake_gets_its_place_and_cause(read, old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(CLEAN.replace(old, new))


ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(
    f"a{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * 9)}]\n" for i in range(12)
)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ALIAS_BOMB, "expands past the limit"),
        ("a: &a [*a]", "expands past the limit"),
        ("a: " + "[" * 5000, "nested deeper"),
        ("#" * 300_000, "256 KiB"),
        (CLEAN.encode("cp1252"), "not UTF-8"),
        (
            CLEAN.replace("[0, 1, 2]", "0-999")
            + "".join(f"  - {{name: m{i}, algo: qrl}}\n" for i in range(20)),
            "20,000",
        ),
        ("", "tasks: Field required"),
    ],
    ids=["aliases", "cycle", "depth", "size", "encoding", "cells", "empty"],
)
def test_limits_are_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_later_settings_win(read):
    text = CLEAN.replace("tasks:", "params: {steps: 1, lr: 1, width: 1, depth: 1}\ntasks:")
    text = text.replace("horizon: 1000", "overrides: {qrl: {lr: 3, width: 3}}") + "  - {name: random}\n"
    config = read(text, params={"width": 4})[2][0].configs[""]
    assert (config.depth, config.steps, config.lr, config.width) == (1, 100_000, 3, 4)


@pytest.mark.parametrize("name", bundled_suites())
def test_bundled_suites_are_valid(name):
    assert f"{name}: valid" in invoke("validate", name).stdout


def test_list_shows_params():
    listed = invoke("list").stdout
    assert all(
        text in listed for text in ("offline_maze2d", "large-v2", "expectile=", "rollout.steps=", "awr")
    )


def test_a_name_that_the_terminal_cannot_show_is_escaped(tmp_path):
    (tmp_path / "suite.yaml").write_text(CLEAN.replace("spiral", "spirále"), encoding="utf-8")
    result = command("validate", "suite.yaml", cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert r"task spir\xe1le" in result.stdout


def test_bad_input_exits_2_without_a_traceback(tmp_path):
    result = command("run", "offline_maze", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert "did you mean 'offline_maze2d'" in result.stderr
    assert "Traceback" not in result.stderr
    assert not list(tmp_path.iterdir())
