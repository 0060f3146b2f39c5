from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from report.synthetic import FAILED, add_row, add_traces, gcbench

from gcbench.report.comparison import compare
from gcbench.report.figures.curves import draw_curves
from gcbench.report.figures.places.maps import draw_values
from gcbench.report.figures.places.paths import draw_trajectories
from gcbench.report.figures.places.scene import scenes_of
from gcbench.report.figures.style import BUILT_IN, make_palette
from gcbench.report.runs import load_runs
from gcbench.report.scoreboard import score


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    path = tmp_path_factory.mktemp("results")
    add_row(path, "_mine", [FAILED, 90, 110])
    add_row(path, "fpg", [50, 60], regime="online")
    add_traces(add_row(path, "expert", [100, 100], regime="reference"))
    return path


@pytest.fixture(scope="module")
def comparisons(results):
    return compare(load_runs([results]))


def test_every_kind_is_drawn(results):
    result = gcbench("plot", results)
    files = sorted((results / "figures").iterdir())
    assert (result.code, sorted(result.out.splitlines())) == (0, sorted(map(str, files)))
    assert {file.name for file in files} == {
        *("scores.png", "curves.png", "curves-cpu.png", "curves-env-steps.png", "profiles.png"),
        *("values-demo-umaze-d4rl.png", "trajectories-demo-umaze-d4rl.png", "coverage-demo-umaze.png"),
        "rollouts-demo-umaze-d4rl.gif",
    }
    with Image.open(results / "figures" / "rollouts-demo-umaze-d4rl.gif") as animation:
        assert animation.n_frames == 30  # one for each stored position


def test_vector_files_are_repeatable(results, tmp_path):
    for out in "ab":
        gcbench(
            "plot", results, "--kind", "scores", "--format", "pdf", "--format", "svg", "-o", tmp_path / out
        )
    for name in ("scores.pdf", "scores.svg"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()
    assert b"/Type3" not in (tmp_path / "a" / "scores.pdf").read_bytes()


def test_curves_average_seeds_and_leave_out_references(comparisons):
    [band] = draw_curves(score(comparisons), make_palette(comparisons), "cpu_seconds").subfigs
    assert [text.get_text() for text in band.legends[0].get_texts()] == ["_mine", "fpg (online)"]
    mine, fpg = band.axes[0].lines
    assert mine.get_xydata()[[0, -1]] == pytest.approx(np.array([[15, 50], [60, 100]]))
    assert fpg.get_color() == BUILT_IN["fpg"].color


def test_a_users_method_takes_no_built_in_colour(comparisons):
    colors = {look.color for look in make_palette(comparisons).values()}
    assert len(colors - {look.color for look in BUILT_IN.values()}) == 1


def test_value_maps_stand_beside_the_true_one_unclipped(comparisons):
    [scene] = scenes_of(comparisons)
    true, learned = draw_values(scene).axes[:2]
    assert (true.get_title(), learned.get_title()) == ("True (oracle)", "_mine, seed 1")
    assert learned.images[-1].get_clim() == (0, np.nanmax(scene.shots[0].trace.learned_steps))


def test_failed_episodes_end_in_a_cross(comparisons):
    [scene] = scenes_of(comparisons)
    axes = draw_trajectories(scene, make_palette(comparisons)).axes[0]
    [crosses] = [line for line in axes.lines if line.get_marker() == "x"]
    assert crosses.get_xydata() == pytest.approx(np.array([[3.5, 2.7]]))
    assert axes.yaxis_inverted()


def test_labels_are_neither_mathematics_nor_paths(tmp_path):
    for task in ("../$\\bad{$", "..\\$\\bad{$"):
        add_traces(add_row(tmp_path, "$\\bad{$\x1b", [1], task=task, suite="/"))
    result = gcbench("plot", tmp_path, "--kind", "trajectories", "--kind", "curves", "--format", "svg")
    assert result.code == 0
    files = list((tmp_path / "figures").iterdir())
    names = {"curves", "trajectories-_-_bad_-d4rl", "trajectories-_-_bad_-d4rl-2"}
    assert {file.stem for file in files} == names
    assert all(ElementTree.parse(file).getroot().tag.endswith("svg") for file in files)


def test_a_kind_without_data_is_bad_input(tmp_path):
    add_row(tmp_path, "qrl", [1], maze=None)
    result = gcbench("plot", tmp_path, "--kind", "values")
    assert (result.code, "nothing to draw for values" in result.err) == (2, True)


def test_a_damaged_trace_is_named(tmp_path):
    folder = add_row(tmp_path, "qrl", [1])
    add_traces(folder)
    trace = folder.cells()[0].trace_path
    trace.write_bytes(trace.read_bytes()[:100])
    result = gcbench("plot", tmp_path, "--kind", "coverage")
    assert (result.code, f"{trace} is damaged" in result.err) == (2, True)
