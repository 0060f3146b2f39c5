import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image
from report.synthetic import FAILED, add_ablation, add_row, add_traces, gcbench, legend_of, style_of

from gcbench.report.comparison import compare
from gcbench.report.figures.ablation import draw_ablations
from gcbench.report.figures.curves import draw_curves
from gcbench.report.figures.fonts import drawable
from gcbench.report.figures.losses import draw_losses
from gcbench.report.figures.palette import PREFERRED
from gcbench.report.figures.places.maps import draw_values
from gcbench.report.figures.places.paths import draw_trajectories
from gcbench.report.figures.places.scene import scenes_of
from gcbench.report.figures.scores import draw_scores
from gcbench.report.figures.style import printing
from gcbench.report.runs import load_runs
from gcbench.report.scoreboard import score
from gcbench.results.losses import LossLog
from gcbench.results.traces import Trace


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
    [band] = draw_curves(score(comparisons), style_of(comparisons), "cpu_seconds").subfigs
    assert legend_of(band) == ["_mine", "fpg (online)"]
    mine, fpg = band.axes[0].lines
    assert mine.get_xydata()[[0, -1]] == pytest.approx(np.array([[15, 50], [60, 100]]))
    assert fpg.get_color() == PREFERRED["fpg"][0]
    assert max(each.get_zorder() for each in band.axes[0].patches) < mine.get_zorder()


@pytest.mark.parametrize(("width", "inches"), [("column", 3.25), ("page", 6.75), ("5.5", 5.5)])
def test_a_figure_has_the_width_asked_for_and_its_fonts_inside(results, tmp_path, width, inches):
    gcbench("plot", results, "--kind", "curves", "--width", width, "--format", "pdf", "-o", tmp_path)
    pdf = (tmp_path / "curves.pdf").read_bytes()
    assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) == 72 * inches
    assert b"/FontFile2" in pdf


@pytest.mark.parametrize("width", ["wide", "0", "nan", "1e9"])
def test_a_bad_width_is_refused(results, width):
    assert "expected column, page" in gcbench("plot", results, "--width", width).err


@pytest.mark.parametrize("kind", ["scores", "coverage"])
def test_there_is_no_title_unless_asked(results, tmp_path, kind):
    def has_title(*options):
        path = gcbench("plot", results, "--kind", kind, "--format", "svg", "-o", tmp_path, *options).out
        return "generated data" in Path(path.strip()).read_text()

    assert (has_title(), has_title("--title")) == (False, True)


@pytest.mark.filterwarnings("error")
def test_no_label_gives_a_warning_or_leaves_the_figure(tmp_path, caplog):
    for task in ("迷宫 \U000f0000", "a task with a rather long name"):
        add_ablation(
            tmp_path, "m", "τ", {1: [1, 2], 2: [3, 5]}, label="方法, under a long label " * 3, task=task
        )
    comparisons = compare(load_runs([tmp_path]))
    boards, style = score(comparisons), style_of(comparisons, width=3.25)
    with printing(comparisons):
        for figure in (draw_scores(boards, style), dict(draw_ablations(boards, style, False))["τ"]):
            FigureCanvasAgg(figure).draw()
            assert 0 <= figure.get_tightbbox().x0 < figure.get_tightbbox().x1 <= 3.25
        assert drawable("τ \U000f0000") == r"τ \U000f0000"
    assert not caplog.records


@pytest.mark.parametrize("dimensions", [1, 2])
def test_a_task_without_a_maze_is_drawn_in_goal_space(tmp_path, dimensions):
    [cell] = add_row(tmp_path, "mine", [1], maze=None).cells()
    paths = np.linspace([[500, -3], [520, 3]], [[510, 0], [505, 1]], 5, axis=1)[..., :dimensions]
    Trace(paths=paths, goals=paths[:, -1], reached=np.array([True, False])).save(cell.trace_path)
    comparisons = compare(load_runs([tmp_path]))
    [scene] = scenes_of(comparisons)
    left, right = draw_trajectories(scene, style_of(comparisons)).axes[0].get_xlim()
    assert 495 < left < 500 < 520 < right < 525
    with Image.open(gcbench("plot", tmp_path, "--kind", "rollouts").out.strip()) as animation:
        assert animation.n_frames == 5


def test_losses_show_each_seed_and_where_one_diverged(tmp_path):
    sound, broken = add_row(tmp_path, "mine", [1, FAILED]).cells()
    for cell, values in ((sound, [900, 30, 1]), (broken, [800, 1e6, np.inf])):
        log = LossLog(cell.loss_paths[""], 30)
        for step, value in zip((10, 20, 30), values, strict=True):
            log.add(step, {"q": value, "metric/mean": -step})
    comparisons = compare(load_runs([tmp_path]))
    [(names, figure)] = draw_losses(comparisons, style_of(comparisons))
    [band] = figure.subfigs
    assert (names, legend_of(band)) == (["demo", "umaze", "mine"], ["mine", "diverged"])
    assert [(axes.get_title(), axes.get_yscale()) for axes in band.axes] == [
        ("q loss", "log"),
        ("mean", "linear"),
    ]
    first, _, mark = band.axes[0].lines
    assert (list(first.get_ydata()), list(mark.get_xdata())) == ([900, 30, 1], [30, 30])
    assert gcbench("plot", tmp_path, "--kind", "losses").out.endswith("losses-demo-umaze-mine.png\n")


def test_value_maps_stand_beside_the_true_one_unclipped(comparisons):
    [scene] = scenes_of(comparisons)
    true, learned = draw_values(scene, style_of(comparisons)).axes[:2]
    assert (true.get_title(), learned.get_title()) == ("True (oracle)", "_mine, seed 1")
    assert learned.images[-1].get_clim() == (0, np.nanmax(scene.shots[0].trace.learned_steps))


def test_failed_episodes_end_in_a_cross(comparisons):
    [scene] = scenes_of(comparisons)
    axes = draw_trajectories(scene, style_of(comparisons)).axes[0]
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
