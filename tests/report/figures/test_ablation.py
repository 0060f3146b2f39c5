import pytest
from report.synthetic import FAILED, add_ablation, add_row, gcbench, legend_of, rows_of, style_of

from gcbench.report.comparison import compare
from gcbench.report.figures.ablation import draw_ablations
from gcbench.report.runs import load_runs
from gcbench.report.scoreboard import score
from gcbench.tasks.maze2d.published import PUBLISHED_MAZES
from gcbench.tasks.papers import paper_figure


def bands_of(path, by_cost=False, **options):
    comparisons = compare(load_runs([path]))
    drawn = draw_ablations(score(comparisons), style_of(comparisons, **options), by_cost)
    return {key: figure.subfigs[0] for key, figure in drawn}


def test_score_is_drawn_against_the_setting_with_its_interval_and_the_controls(tmp_path):
    add_ablation(tmp_path, "mine", "span", {4: [30, FAILED], 1: [9, 10, 11], 2: [20]}, label="Ours")
    add_row(tmp_path, "oracle", [90], regime="reference")
    band = bands_of(tmp_path)["span"]
    [axes] = band.axes
    curve, oracle = axes.lines
    assert (curve.get_xydata().tolist(), oracle.get_ydata()[0]) == ([[1, 10], [2, 20], [4, 30]], 90)
    assert axes.collections[0].get_segments()[0][:, 1] == pytest.approx([7.516, 12.484], abs=1e-3)
    assert (axes.get_xlabel(), axes.get_xscale(), legend_of(band)) == ("span", "linear", ["Ours", "oracle"])
    assert [text.get_text() for text in axes.texts] == ["(1/2)"]
    assert list(bands_of(tmp_path, by_cost=True)["span"].axes[0].lines[0].get_xdata()) == [60] * 3


def test_compute_gets_a_logarithmic_axis_and_the_papers_figure(tmp_path):
    for task in ("medium", "large"):
        maze = PUBLISHED_MAZES[task]
        place = {"task": f"my-{task}", "maze": maze.drawing, "spec": {"horizon": maze.horizon}}
        add_ablation(tmp_path, "ours", "steps", {1000: [1], 16_000: [2]}, algo="crl-published", **place)
    band = bands_of(tmp_path, published=True)["steps"]
    assert [axes.lines[-1].get_ydata()[0] for axes in band.axes] == pytest.approx([10.11, 81.65, 45.88])
    assert [tick.get_text() for tick in band.axes[0].get_xticklabels()] == ["1k", "16k"]
    assert (band.axes[0].get_xscale(), legend_of(band)) == ("log", ["ours", "Contrastive RL, in the paper"])
    assert legend_of(bands_of(tmp_path)["steps"]) == ["ours"]


def test_an_ogbench_figure_belongs_to_its_own_dataset(tmp_path):
    def figure(dataset):
        folder = add_row(
            tmp_path / dataset, "qrl-ogbench", [1], protocol="ogbench", dataset=f"gcbench/ogbench/{dataset}"
        )
        return paper_figure(folder.cells()[0].record)

    assert figure("antmaze-large-stitch-v0") == ("QRL", 18)
    assert figure("pointmaze-large-stitch-v0") == ("QRL", 84)
    assert figure("pointmaze-large-stitch-v0 (10 episodes of 200)") is None


def test_a_grid_has_a_figure_for_each_param_and_a_line_for_each_other_value(tmp_path):
    for score_, (head, lr) in enumerate((head, lr) for head in ("iqe", "mrn") for lr in (0.1, 0.2)):
        add_row(
            tmp_path, f"q {head} {lr}", [score_], naming={"ablation": "q", "varied": {"head": head, "lr": lr}}
        )
    bands = bands_of(tmp_path)
    assert legend_of(bands["head"]) == ["q (lr=0.1)", "q (lr=0.2)"]
    assert [tick.get_text() for tick in bands["head"].axes[0].get_xticklabels()] == ["iqe", "mrn"]
    assert [list(line.get_ydata()) for line in bands["lr"].axes[0].lines] == [[0, 1], [2, 3]]


def test_a_methods_name_selects_and_renames_all_its_rows(tmp_path):
    add_ablation(tmp_path, "mine", "span", {1: [1], 2: [2]})
    add_row(tmp_path, "other", [3])
    renames = ["--rename", "mine=Ours", "--rename", "span=k", "--rename", "mine (span=2)=Full, k=2"]
    assert list(rows_of(gcbench("report", tmp_path, "--method", "mine", *renames).out))[1:] == [
        "Ours (k=1)",
        "Full, k=2",
    ]
    assert (
        "needs a method with `vary`"
        in gcbench("plot", tmp_path, "--kind", "ablation", "--method", "other").err
    )
    drawn = gcbench("plot", tmp_path, "--kind", "ablation", "--published")
    assert (drawn.out.endswith("ablation-span.png\n"), "adds nothing" in drawn.err) == (True, True)
