"""A stand-in for Minari's AntMaze, from the hub to a table."""

import re

from data.samples import collect_with_minari
from data.stand_in_hub import stand_in_hub
from runner.tiny import invoke, write_suite

from gcbench.report.runs import read_folder
from gcbench.tasks.gym.building import make_registered

ID = "D4RL/antmaze/umaze-v1"
SUITE = f"""
seeds: [0]
episodes: 2
tasks: [{{name: ant, dataset: {ID}}}]
methods: [{{name: waypoints, params: {{steps: 1}}}}]
"""


def ant_maze(rows):
    squares = [[{"#": 1, ".": 0}.get(square, square) for square in row] for row in rows.split("/")]
    return make_registered("AntMaze_UMaze-v4", maze_map=squares, max_episode_steps=20)


def test_it_is_fetched_and_scored_in_the_datas_maze_for_return_and_success(store, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "hub"))
        own, mirrored = ant_maze("#####/#g..#/###.#/#r..#/#####"), ant_maze("#####/#..r#/#.###/#..g#/#####")
        collect_with_minari(own, ID, eval_env=mirrored, ref_min_score=0, ref_max_score=10)
    out = tmp_path / "out"
    with stand_in_hub(tmp_path / "hub") as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        assert invoke("run", write_suite(tmp_path, text=SUITE), "--out", out, "--jobs", 1).exit_code == 0
    assert {run.record.data.source for run in read_folder(out)} == {"published"}
    report = invoke("report", out).stdout
    assert "turned back" in report
    assert re.search(r"Normalized score.*Success", report, re.DOTALL)
