import pytest
from report.synthetic import FAILED, MISSING, add_row, gcbench, rows_of

from gcbench.results.records import CodeStamp


@pytest.fixture
def folders(tmp_path):
    add_row(tmp_path / "a", "qrl", [100, 110])
    return tmp_path / "a", tmp_path / "b"


def test_seeds_pool_and_copies_count_once(folders):
    add_row(folders[1], "qrl", [110, 120], first_seed=1)
    result = gcbench("report", *folders, folders[0])
    assert (rows_of(result.out)["qrl"][0], result.err) == ("110.0 ± 24.8", "")


def test_a_seed_finished_in_any_folder_is_finished(folders):
    add_row(folders[1], "qrl", [FAILED, MISSING])
    assert gcbench("report", *reversed(folders)).out == gcbench("report", folders[0]).out


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"source": "published"}, "data (published against generated)"),
        ({"data_digest": "d2"}, "data_digest"),
        ({"spec": {"horizon": 600}}, "horizon (600 against 300)"),
        ({"spec": {"radius": 0.45}}, "radius"),
        ({"spec": {"references": (0, 100)}}, "references"),
        ({"spec": {"episodes": 8}}, "episodes"),
        ({"spec": {"split": "tune"}}, "split"),
    ],
)
def test_other_settings_get_another_table(folders, change, field):
    add_row(folders[1], "qrl", [0, MISSING], first_seed=2, **change)
    result = gcbench("report", *folders)
    assert [rows_of(result.out, table)["qrl"][0] for table in (0, 1)] == ["105.0 ± 63.5", "0.0 (1/2)"]
    assert f"differ in {field}" in result.err
    assert f"differ in {field}" in result.out


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"params": {"lr": 0.1}}, "params.lr (0.1 against 0.001)"),
        ({"policy": "rollout"}, "policy"),
        ({"code": CodeStamp(sources=[], digest="older")}, "code"),
        ({"plug_in": "edited"}, "the source"),
    ],
)
def test_a_namesake_gets_another_row(folders, change, field):
    add_row(folders[1], "qrl", [0, 0], **change)
    result = gcbench("report", *folders)
    rows = rows_of(result.out)
    assert (rows["qrl #1"][0], rows["qrl #2 [1]"][0]) == ("**105.0 ± 63.5**", "0.0 ± 0.0")
    assert f"differ in {field}" in result.err


def test_a_mean_never_mixes_sources(folders):
    add_row(folders[1], "qrl", [0, 0], task="large", source="published")
    out = gcbench("report", *folders).out
    assert [rows_of(out, table)["Method"] for table in (0, 1)] == [["umaze", "IQM"], ["large", "IQM"]]
    assert "## demo: d4rl protocol, published data\n" in out


def test_the_tune_split_is_marked(tmp_path):
    add_row(tmp_path, "qrl", [1], spec={"split": "tune"})
    assert gcbench("report", tmp_path).out.startswith("## demo: d4rl protocol, generated data, tune split")


def test_params_that_vary_by_task_share_a_row_and_say_so(folders):
    add_row(folders[0], "qrl", [200, 210], task="large", params={"lr": 0.1})
    out = gcbench("report", folders[0]).out
    assert rows_of(out)["qrl [1]"][2].startswith("155.0")
    assert "Not the same on every task: params.lr." in out


def test_folders_that_disagree_on_a_seed_pool_none_of_that_row(folders, tmp_path):
    add_row(folders[1], "qrl", [10, 20], first_seed=1)
    add_row(tmp_path / "c", "qrl", [20, 30], first_seed=2)
    add_row(tmp_path / "c", "qrl", [10], first_seed=1)
    result = gcbench("report", *folders, tmp_path / "c")
    rows = rows_of(result.out)
    assert (rows["qrl #1"][0][:5], rows["qrl #2 [1]"][0][:4]) == ("105.0", "20.0")
    assert f"seed 1 on umaze (a score of 10.0 in {folders[1]} against 110.0" in result.err


def test_new_settings_that_failed_do_not_borrow_the_old_scores(folders):
    add_row(folders[0], "qrl", [FAILED, FAILED], params={"lr": 9})
    rows = rows_of(gcbench("report", folders[0]).out)
    assert (rows["qrl #1 [1]"][0][:5], rows["qrl #2 [2]"][0]) == ("105.0", "failed")
