from pathlib import Path

import pytest
from runner.tiny import QRL, invoke, plan_of, write_suite

from gcbench.engine.jobs import Stage
from gcbench.errors import InputError
from gcbench.results.folder import ResultsFolder
from gcbench.results.ids import code_digest, files_digest
from gcbench.suite.file import load_suite
from gcbench.suite.plan import Choices
from gcbench.suite.sweep import Axis, plan_sweep

PUBLISHED = "tasks: [{name: u, dataset: D4RL/pointmaze/umaze-v2}]\nseeds: 0\nmethods: [{name: gcbc}]\n"


def stage_ids(plan):
    return {job.label.split(" / ")[1]: job.id for job in plan.jobs if isinstance(job, Stage)}


def test_stages_are_shared_and_change_only_with_what_they_depend_on(tmp_path):
    path = write_suite(
        tmp_path, "  - {name: qrl}\n  - {name: crl}\n  - {name: again, algo: qrl, policy: awr}\n"
    )
    before = stage_ids(plan_of(path))
    assert list(before) == ["qrl", "world", "qrl rollout", "crl", "crl rollout", "again awr"]

    def changed(**choices):
        return [name for name, new in stage_ids(plan_of(path, **choices)).items() if new != before[name]]

    assert changed(episodes=3) == []
    assert changed(params={"rollout.steps": 5}) == ["qrl rollout", "crl rollout"]
    assert changed(params={"epsilon": 0.5}) == ["qrl", "qrl rollout", "again awr"]
    assert changed(seeds=[1]) == list(before)


def test_jobs_come_seed_by_seed(tmp_path):
    seeds = [job.seed for job in plan_of(write_suite(tmp_path, QRL, "  - {name: gcbc}\n"), seeds=[0, 1]).jobs]
    assert seeds == sorted(seeds)


def test_a_row_never_mixes_settings(tmp_path):
    path, folder = write_suite(tmp_path, QRL), ResultsFolder(tmp_path / "results")

    def seeds_after(**choices):
        folder.expect(plan_of(path, **choices).rows, None)
        return [cell.seed for cell in folder.cells()]

    assert seeds_after(seeds=[0]) == [0]
    assert seeds_after(seeds=[1]) == [0, 1]
    assert seeds_after(seeds=[2], params={"lr": 1}) == [2]


def test_a_digest_follows_code_and_ignores_comments(tmp_path):
    def digest_of(main, helper):
        (tmp_path / "main.py").write_text(main)
        (tmp_path / "helper.py").write_text(helper)
        return files_digest([tmp_path / "main.py"], tmp_path)

    plain = digest_of("from helper import x", "x = 1")
    assert digest_of('"""Why."""\nfrom helper import x  # because', "x = (1)\n") == plain
    assert digest_of("from helper import x", "x = 2") != plain


def test_a_changed_oracle_rescores_and_retrains_nothing(tmp_path, monkeypatch):
    path, read = write_suite(tmp_path, QRL), Path.read_bytes
    before = {job.id: job for job in plan_of(path).jobs}
    monkeypatch.setattr(Path, "read_bytes", lambda file: read(file) + b"x = 1" * (file.name == "oracle.py"))
    monkeypatch.setattr("gcbench.results.records.code_digest", code_digest.__wrapped__)
    assert {(isinstance(job, Stage), job.id in before) for job in plan_of(path).jobs} == {
        (True, True),
        (False, False),
    }


def test_a_suites_params_are_checked_whichever_methods_run(tmp_path):
    def plan_with(params):
        return plan_of(write_suite(tmp_path, QRL, "  - gcbc\n", f"params: {params}\n"), methods=["gcbc"])

    assert plan_with("{epsilon: 0.5}").evaluations
    with pytest.raises(InputError, match="stepz"):
        plan_with("{stepz: 5}")


def test_an_actor_that_is_switched_off_cannot_act(tmp_path):
    with pytest.raises(InputError, match="needs the actor to be trained"):
        plan_of(write_suite(tmp_path, "  - {name: qrl, policy: actor}\n"), params={"actor": "False"})


def test_a_folder_keeps_to_its_source(tmp_path):
    path, folder = write_suite(tmp_path, text=PUBLISHED), ResultsFolder(tmp_path / "results")
    folder.expect([], "generated")
    assert plan_of(path, dry_run=True).source == "generated"
    with pytest.raises(InputError, match="began with generated data"):
        plan_of(path, data="download", dry_run=True)


def test_a_suite_can_pin_its_source(tmp_path):
    assert plan_of(write_suite(tmp_path, text=PUBLISHED), dry_run=True).source == "published"
    assert (
        plan_of(write_suite(tmp_path, text=PUBLISHED + "data: generate"), dry_run=True).source == "generated"
    )


def test_a_dry_run_estimates_and_writes_nothing(tmp_path):
    shown = invoke(
        "run", write_suite(tmp_path, text=PUBLISHED), "--dry-run", "--out", tmp_path / "out"
    ).stdout
    assert "to fetch" in shown
    assert "4 jobs to run" in shown
    assert not (tmp_path / "out").exists()


def sweep_of(tmp_path, *axes, trials=None, seed=0, **choices):
    suite = load_suite(write_suite(tmp_path, QRL, "  - {name: gcbc}\n  - {name: random}\n"))
    return plan_sweep(suite, Choices(**choices), [Axis.parse(axis) for axis in axes], trials, seed).choices


def test_a_random_search_is_seeded_and_equal_for_each_method(tmp_path):
    def trials(seed):
        return sweep_of(tmp_path, "lr=1e-4..1e-2", "qrl:span=1..20", trials=5, seed=seed).trials

    assert trials(0) == trials(0) != trials(1)
    assert [method for method, _ in trials(0).values()] == ["qrl"] * 5 + ["gcbc"] * 5
    assert all(
        1e-4 <= trial["lr"] <= 1e-2 and isinstance(trial.get("span", 1), int)
        for _, trial in trials(0).values()
    )


def test_a_range_of_a_whole_param_with_no_default_gives_whole_numbers(tmp_path):
    suite = load_suite(write_suite(tmp_path, "  - fpg\n"))
    trials = plan_sweep(suite, Choices(), [Axis.parse("hold=1..8")], 3, 0).choices.trials
    assert {trial["hold"] for _, trial in trials.values()} <= set(range(1, 9))


@pytest.mark.parametrize(
    ("axes", "choices", "message"),
    [
        (["lr=1,2"], {"seeds": [0]}, "one that the suite reports"),
        (["lr=1,2", "qrl:span=1,2"], {}, "as many trials"),
        (["span=1,2"], {}, "unknown param of gcbc"),
        (["lr=1..2"], {}, "give --trials"),
    ],
)
def test_an_unfair_sweep_is_refused(tmp_path, axes, choices, message):
    with pytest.raises(InputError, match=message):
        sweep_of(tmp_path, *axes, **choices)
