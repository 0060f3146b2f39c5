"""What the gate judges and the report keeps, over several runs into one folder. Scores are made up."""

import csv
import json
import shutil
from pathlib import Path

import pytest
import yaml
from report.synthetic import CURRENT_CODE, _measurements, add_row, gcbench

import gcbench as library
from gcbench.errors import InputError
from gcbench.results.records import DataSpec, Record
from gcbench.suite.file import load_suite

MAZE = {"maze": "#####/#G..#/#####", "recipe": {"steps": 2000}, "horizon": 80}
HALL, SPRINT = {"name": "hall", **MAZE}, {"name": "sprint", **MAZE, "horizon": 40}
A, B = ({"name": name, "algo": "gcbc", "params": {"steps": 100}} for name in "ab")


def score_by_steps(jobs, place, **_):
    for job in (job for job in jobs if hasattr(job, "protocol")):
        names = {name: getattr(job, name) for name in ("id", "suite", "task", "method", "seed", "algo")}
        made_up = _measurements(job.params["steps"], 4, "offline") | {"params": job.params}
        protocol = job.protocol.model_copy(update={"references": (0, 100)})
        data = DataSpec(source="generated", name="made up", digest="d1")
        place.folder.save(Record(**names, **made_up | {"code": CURRENT_CODE}, protocol=protocol, data=data))


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """Two methods on three seeds, and their baseline."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("gcbench.execute.run.run_locally", score_by_steps)
    monkeypatch.setattr("gcbench.report.summary._draw", lambda _: [b"", b""])
    write_suite()
    run()
    assert baseline() == {"a": [0, 1, 2], "b": [0, 1, 2]}


def write_suite(path="suite.yaml", **changes):
    suite = {"name": "trial", "episodes": 8, "protocols": ["single-goal"], "tasks": [HALL], "methods": [A, B]}
    Path(path).write_text(yaml.safe_dump(suite | changes))


def run(*options, suite="suite.yaml", code=0, command="run"):
    result = gcbench(command, suite, "--out", "out", "--data", "generate", *options)
    assert result.code == code, result.err
    return result


def baseline():
    assert gcbench("baseline", "out", "-o", "baseline.json").code == 0
    groups = json.loads(Path("baseline.json").read_text())["groups"]
    return {name: list(map(int, seeds)) for group in groups for name, seeds in group["scores"].items()}


def check(folder="out"):
    return gcbench("check", folder, "--baseline", "baseline.json").code


def reported(method="a"):
    rows = csv.DictReader(gcbench("report", "out", "--format", "csv").out.splitlines())
    own = [row for row in rows if row["method"] == method and row["status"] == "done"]
    return sorted((round(float(row["score"])), int(row["episodes"]), int(row["seed"])) for row in own)


def with_steps(method, steps):
    return method | {"params": {"steps": steps}}


WHOLE = [(100, 8, seed) for seed in range(3)]


@pytest.mark.parametrize(
    "change",
    [
        {"methods": [B]},
        {"methods": [A | {"name": "c"}, B]},
        {"tasks": [HALL | {"name": "corridor"}]},
        {"protocols": ["multi-goal"]},
    ],
    ids=str,
)
@pytest.mark.parametrize("options", [(), ("--method", "b")], ids=["whole", "piece"])
def test_what_left_the_suite_leaves_the_gate_and_stays_in_the_report(change, options):
    write_suite(**change)
    run(*options)
    assert check() == 3
    assert set(WHOLE) <= set(reported())
    write_suite()
    run()
    assert check() == 0


@pytest.mark.parametrize("path", ["suite.yaml", "moved.yaml"])
@pytest.mark.parametrize(("steps", "code"), [(99, 0), (1, 1)])
def test_a_renamed_suite_is_judged_in_place_of_the_old(path, steps, code):
    Path("suite.yaml").unlink()
    write_suite(path, name="renamed", methods=[with_steps(A, steps), B])
    run(suite=path)
    assert check() == code


def test_a_row_that_was_edited_and_not_run_again_is_not_judged():
    write_suite(tasks=[HALL | {"overrides": {"a": {"steps": 1}}}])
    run("--method", "b")
    assert (check(), baseline()) == (3, {"b": [0, 1, 2]})


@pytest.mark.parametrize(
    ("text", "suite", "options"),
    [
        ("methods: [", "suite.yaml", ()),
        ("", "suit.yaml", ()),
        ("", "suite.yaml", ("--method", "typo")),
        ("", "suite.yaml", ("--jobs", "0")),
        ("", "suite.yaml", ("--no-such-option",)),
    ],
)
def test_a_refused_run_voids_the_gate_until_one_ends(text, suite, options):
    Path("suite.yaml").write_text(Path("suite.yaml").read_text() + text)
    run(*options, suite=suite, code=2)
    assert (check(), gcbench("baseline", "out", "-o", "other.json").code, reported()) == (3, 3, WHOLE)
    assert (gcbench("run", suite, "--out", "new", *options).code, Path("new").exists()) == (2, False)
    write_suite()
    run()
    assert check() == 0


def test_a_refused_call_voids_the_gate():
    Path("suite.yaml").write_text("{")
    with pytest.raises(InputError):
        library.run("suite.yaml", "out", data="generate")
    assert check() == 3


@pytest.mark.parametrize("options", [("--help",), ("--dry-run", "--jobs", "0"), ("--dry-run", "--task", "x")])
def test_what_is_no_run_leaves_the_gate_alone(options):
    gcbench("run", "suite.yaml", "--out", "out", *options)
    assert check() == 0


def test_a_stopped_piece_is_not_made_good_by_another(monkeypatch):
    def stop(*_, **__):
        raise SystemExit(143)

    with monkeypatch.context() as patched:
        patched.setattr("gcbench.execute.run.run_locally", stop)
        run("--method", "a", code=143)
    run("--method", "b")
    assert check() == 3
    run("--method", "a")
    assert check() == 0


def test_pieces_add_up_and_a_whole_run_leaves_other_seeds_over():
    write_suite(methods=[A, B, A | {"name": "c"}])
    run("--method", "c", "--seeds", "0")
    run("--method", "c", "--seeds", "7")
    run("--method", "a", "--task", "hall", "--seeds", "3")
    assert baseline() == {"a": [0, 1, 2, 3], "b": [0, 1, 2], "c": [0, 7]}
    write_suite(seeds=[1, 2])
    run()
    assert (baseline(), len(reported())) == ({"a": [1, 2], "b": [1, 2]}, 4)


def test_suites_share_a_folder_and_each_answers_for_its_own_runs():
    write_suite("other.yaml", name="other", methods=[A | {"name": "c"}])
    run(suite="other.yaml")
    assert (list(baseline()), check()) == (["a", "b", "c"], 0)
    run("--method", "typo", code=2)
    run(suite="other.yaml")
    assert check() == 3


def test_a_moved_project_goes_on_piecewise(tmp_path_factory, monkeypatch):
    monkeypatch.chdir(shutil.copytree(".", tmp_path_factory.mktemp("moved"), dirs_exist_ok=True))
    run("--method", "a")
    assert check() == 0


def test_rows_of_no_suite_file_stay():
    for seed in range(2):
        add_row(Path("out"), "theirs", [50], suite="trial", task="hall", first_seed=seed)
        run()
    assert (baseline()["theirs"], check()) == ([0, 1], 0)


def test_an_earlier_formats_rows_are_judged_and_retired():
    manifest = json.loads(Path("out/manifest.json").read_text())
    fields = ("suite", "task", "method", "protocol", "variant", "records")
    rows = [{field: row[field] for field in fields} for row in manifest["rows"]]
    Path("out/manifest.json").write_text(json.dumps({"format": 2, "rows": rows}))
    assert check() == 0
    write_suite(methods=[B])
    run()
    assert (check(), reported()) == (3, WHOLE)


@pytest.mark.parametrize(
    ("options", "look"),
    [
        (("--seeds", "0", "--episodes", "2"), [(100, 2, 0)]),
        (("--episodes", "2"), [(100, 2, seed) for seed in range(3)]),
        (("--seeds", "1", "--set", "steps=5"), [(5, 8, 1)]),
    ],
)
def test_a_quick_look_stands_beside_the_finished_row(options, look):
    run(*options)
    assert reported() == look + WHOLE
    assert check() in (1, 3)
    run()
    assert (reported(), check()) == (WHOLE, 0)


def test_a_whole_rerun_replaces_its_row():
    assert "Replaced the earlier rows of a;" in run("--method", "a", "--set", "steps=5").err
    assert reported() == [(5, 8, seed) for seed in range(3)]


def test_a_namesake_replaces_nothing_and_borrows_nothing():
    write_suite("namesake.yaml", methods=[with_steps(A, 99), B])
    run("--method", "a", suite="namesake.yaml")
    assert (reported(), check()) == ([(99, 8, seed) for seed in range(3)] + WHOLE, 3)


def test_a_sweep_ranks_its_own_cells_and_spares_the_suites_rows():
    def ranking():
        return run("--method", "a", "--param", "steps=10,20", command="sweep").out.splitlines()[1:]

    write_suite(protocols=["single-goal", "multi-goal"])
    ranking()
    for path in Path("out/records").iterdir():
        record = json.loads(path.read_text())
        if record["protocol"]["name"] == "multi-goal":
            record["outcomes"]["returns"] = [500] * 4
            path.write_text(json.dumps(record))
    write_suite()
    assert [line.split()[0] for line in ranking()] == ["20.0", "10.0"]
    assert check() == 0


@pytest.mark.parametrize("name", ["my idea", "no", "1e3", "a: #b", "été"])
def test_a_starter_is_named_after_its_folder(name):
    gcbench("init", name)
    assert load_suite(Path(name, "suite.yaml")).name == name
