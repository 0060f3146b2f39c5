import json
import math
from xml.etree import ElementTree

import pytest
from report.synthetic import FAILED, MISSING, add_row, gcbench, rows_of

from gcbench.results.records import CodeStamp, ValueAccuracy

GOOD = [175, 180, 185]


@pytest.fixture
def baseline(tmp_path):
    add_row(tmp_path / "old", "qrl", GOOD)
    assert gcbench("baseline", tmp_path / "old", "-o", tmp_path / "baseline.json").code == 0
    return tmp_path / "baseline.json"


@pytest.fixture
def new(tmp_path):
    (tmp_path / "new").mkdir()
    return tmp_path / "new"


def test_the_baseline_is_small_and_versioned(baseline):
    stored = json.loads(baseline.read_text())
    assert stored["format"] == 2
    assert stored["groups"][0]["scores"] == {"qrl": {"0": 175, "1": 180, "2": 185}}
    assert baseline.stat().st_size < 1000


@pytest.mark.parametrize("scores", [[172, 179, 177], [250, 251, 252], [171]])
def test_other_seeds_params_and_suite_names_are_judged(baseline, new, scores):
    add_row(new, "qrl", scores, first_seed=7, params={"lr": 1}, suite="renamed")
    result = gcbench("check", new, "--baseline", baseline)
    assert (result.code, result.out.splitlines()[0]) == (0, "## gcbench check: passed")


def test_a_regression_is_reported_in_every_output(baseline, new, tmp_path):
    add_row(new, "qrl", [55, 60, 65], notes=["Our policy."])
    add_row(new, "<new>\x1b", [1])
    summary, junit = tmp_path / "ci" / "summary.md", tmp_path / "ci" / "junit.xml"
    result = gcbench("check", new, "--baseline", baseline, "--summary", summary, "--junit", junit)
    assert (result.code, summary.read_text()) == (1, result.out)
    row = ["umaze", "d4rl", "generated data", "180.0 (3)", "60.0 (3)", "-120.0", "10.4", "**regression**"]
    assert rows_of(result.out)["qrl [1,2]"] == row  # 10.4 = t(0.968; 4) x 5 x sqrt(2/3)
    suite = ElementTree.parse(junit).find("testsuite")
    assert [suite.get(total) for total in ("tests", "failures", "errors", "skipped")] == ["2", "1", "0", "1"]
    assert "fell by 120.0" in suite.find("testcase[@name='qrl']/failure").get("message")
    assert gcbench("check", new, "--baseline", baseline, "--tolerance", 130).code == 0


@pytest.mark.parametrize(
    ("scores", "change", "cause"),
    [
        ([180, 180, MISSING], {}, "seed 2 missing"),
        ([180, 180, FAILED], {}, "seed 2 failed"),
        ([180, 180, math.nan], {}, "not a finite number"),
        ([180, 180, math.inf], {}, "not a finite number"),
        (GOOD, {"task": "large"}, "not in the results"),
        (GOOD, {"source": "published"}, "data (published against generated)"),
        (GOOD, {"data_digest": "d2"}, "data_digest"),
        (GOOD, {"spec": {"horizon": 600}}, "horizon"),
        (GOOD, {"spec": {"split": "tune"}}, "split"),
        (GOOD, {"code": CodeStamp(sources=["gcbench.errors"], digest="older")}, "code has changed"),
    ],
)
def test_what_cannot_be_judged_never_passes(baseline, new, scores, change, cause):
    add_row(new, "qrl", scores, **change)
    result = gcbench("check", new, "--baseline", baseline, "--junit", new / "junit.xml")
    assert (result.code, cause in result.out) == (3, True)
    assert cause in ElementTree.parse(new / "junit.xml").find(".//error").get("message")


def test_an_empty_folder_never_passes(baseline, new):
    assert gcbench("check", new, "--baseline", baseline).code == 3
    assert gcbench("check", new / "typo", "--baseline", baseline).code == 2


def test_a_regression_outranks_a_failure_elsewhere(baseline, new):
    add_row(new, "qrl", GOOD)
    add_row(new, "extra", [FAILED])
    assert gcbench("check", new, "--baseline", baseline).code == 3
    add_row(new, "qrl", [0, 1, 2])
    assert gcbench("check", new, "--baseline", baseline).code == 1


def test_suites_in_one_folder_are_kept_apart(baseline, new):
    add_row(new, "qrl", [0, 1, 2], suite="other", params={})
    add_row(new, "qrl", GOOD)
    assert gcbench("check", new, "--baseline", baseline).code == 0


@pytest.mark.parametrize(
    ("old", "now", "fields", "code", "said"),
    [
        ([180], [170], {}, 0, "15 points is assumed"),
        ([180], [170], {"regime": "reference"}, 1, "5.0 is allowed"),
        ([0, 60, 120], [0, 0, 0], {}, 0, "could not see this score fall to zero"),
        ([20, 20], [18, 18], {"spec": {"references": None, "horizon": 50}}, 1, "2.5 is allowed"),
    ],
)
def test_the_allowed_drop_suits_the_row(tmp_path, old, now, fields, code, said):
    add_row(tmp_path, "method", old, **fields)
    gcbench("baseline", tmp_path, "-o", tmp_path / "baseline.json")
    add_row(tmp_path, "method", now, **fields)
    result = gcbench("check", tmp_path, "--baseline", tmp_path / "baseline.json")
    assert (result.code, said in result.out) == (code, True)


def test_unchanged_results_pass_with_no_tolerance(tmp_path):
    add_row(tmp_path, "expert", [2 / 3], regime="reference")
    gcbench("baseline", tmp_path, "-o", tmp_path / "baseline.json")
    assert gcbench("check", tmp_path, "--baseline", tmp_path / "baseline.json", "--tolerance", 0).code == 0


def test_unfinished_results_do_not_replace_a_baseline(baseline, new):
    before = baseline.read_bytes()
    assert gcbench("baseline", new, "-o", baseline).code == 3
    add_row(new, "qrl", [180, FAILED])
    result = gcbench("baseline", new, "-o", baseline)
    assert (result.code, "seed 1 failed" in result.err, baseline.read_bytes()) == (3, True, before)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:50], "not a gcbench baseline"),
        (lambda text: text.replace('"format": 2', '"format": 3'), "format 3"),
        (lambda text: text.replace("175.0", "1e308"), "less than or equal"),
        (lambda text: text.replace("rank_correlations", "rank_corelations"), "rank_corelations"),
        (lambda text: text.replace('ions": {}', 'ions": {"qrl": {"7": 0.5}}'), "scores' seeds"),
        (lambda text: json.dumps(json.loads(text) | {"groups": json.loads(text)["groups"] * 2}), "twice"),
        (lambda text: text.replace("175.0", "NaN"), "finite"),
        (lambda text: json.dumps(json.loads(text) | {"groups": []}), "groups"),
    ],
)
def test_a_bad_baseline_is_bad_usage(baseline, new, damage, cause):
    baseline.write_text(damage(baseline.read_text()))
    result = gcbench("check", new, "--baseline", baseline)
    assert (result.code, cause in result.err) == (2, True)


@pytest.mark.parametrize("tolerance", ["-1", "nan", "inf"])
def test_a_tolerance_that_would_switch_the_gate_off_is_refused(baseline, new, tolerance):
    assert gcbench("check", new, "--baseline", baseline, "--tolerance", tolerance).code == 2


def test_a_collapse_is_explained_even_if_the_mean_rose(baseline, new):
    add_row(new, "qrl", [600, 0, 0])
    result = gcbench("check", new, "--baseline", baseline)
    assert (result.code, "in 2 of 3 seeds" in result.out) == (1, True)


def test_negative_raw_returns_collapse_towards_the_horizon(tmp_path):
    raw = {"spec": {"references": None, "horizon": 50}}
    add_row(tmp_path, "method", [-2, -5, -8], **raw)
    gcbench("baseline", tmp_path, "-o", tmp_path / "baseline.json")
    add_row(tmp_path, "method", [-2, -25, -25], **raw)
    assert gcbench("check", tmp_path, "--baseline", tmp_path / "baseline.json").code == 1


def test_any_stale_seed_makes_its_row_stale(baseline, new, monkeypatch):
    add_row(new, "qrl", GOOD)
    monkeypatch.setattr("gcbench.report.runs.Run.is_stale", property(lambda run: run.seed == 2))
    assert gcbench("check", new, "--baseline", baseline).code == 3
    assert "has changed" in gcbench("report", new).err


def add_critic(path, correlations):
    for seed, (score, each) in enumerate(zip(GOOD, correlations, strict=True)):
        accuracy = None if each is None else ValueAccuracy(rank_correlation=each, relative_error=0.1)
        add_row(path, "qrl", [score], first_seed=seed, value_accuracy=accuracy)


@pytest.mark.parametrize(
    ("correlations", "code", "said"),
    [
        ([0.88, 0.84, 0.85], 0, "0.86 (3)"),
        ([0.20, 0.22, 0.24], 1, "rank correlation fell by 0.65, from 0.87 to 0.22"),
        ([0.90, -0.5, 0.1], 1, "in 2 of 3 seeds"),
        ([math.nan] * 3, 1, "to 0.00"),
        ([None] * 3, 3, "the results have none"),
    ],
)
def test_a_broken_critic_fails_though_the_score_holds(tmp_path, new, correlations, code, said):
    add_critic(tmp_path / "old", [0.86, 0.87, 0.88])
    gcbench("baseline", tmp_path / "old", "-o", tmp_path / "baseline.json")
    add_critic(new, correlations)
    result = gcbench("check", new, "--baseline", tmp_path / "baseline.json")
    assert (result.code, said in result.out) == (code, True)


def test_critics_share_the_false_alarms(tmp_path):
    add_critic(tmp_path, [0.86, 0.87, 0.88])
    gcbench("baseline", tmp_path, "-o", tmp_path / "baseline.json")
    result = gcbench("check", tmp_path, "--baseline", tmp_path / "baseline.json", "--tolerance", 0)
    assert (result.code, rows_of(result.out)["qrl"][-2]) == (0, "13.2")  # t(0.984; 4) x 5 x sqrt(2/3)


def test_a_baseline_of_format_1_judges_scores_alone(baseline, new):
    stored = json.loads(baseline.read_text()) | {"format": 1}
    del stored["groups"][0]["rank_correlations"]
    baseline.write_text(json.dumps(stored))
    add_critic(new, [0, 0, 0])
    assert gcbench("check", new, "--baseline", baseline).code == 0
    add_row(new, "qrl", [0, 1, 2])
    assert gcbench("check", new, "--baseline", baseline).code == 1
