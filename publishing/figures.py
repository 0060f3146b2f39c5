"""The few figures that are shipped. They are drawn from the runs' own folders, which have the traces."""

from PIL import Image

from gcbench.report.comparison import compare
from gcbench.report.figures.gallery import save_figures
from gcbench.report.figures.palette import make_palette
from gcbench.report.figures.style import Style
from gcbench.report.options import ImageFormat, Kind
from gcbench.report.runs import Run
from gcbench.report.shipped import SHIPPED
from gcbench.suite.file import load_suite

# What to draw, of which suite, task and protocol, and of which methods if not of all.
FIGURES = [
    (Kind.VALUES, ("offline_maze2d", "large", "d4rl"), ("qrl", "crl", "iql")),
    (Kind.TRAJECTORIES, ("offline_maze2d", "large", "d4rl"), ("qrl", "qrl-published", "fpg", "oracle")),
    (Kind.TRAJECTORIES, ("maze2d_planning", "large", "d4rl"), ()),
    (Kind.VALUES, ("mountain_car", "car", "hilltop"), ()),
    (Kind.VALUES, ("mountain_car", "car", "nine-goals"), ()),
    (Kind.SIGNALS, ("fpg_gridworld", "gridworld", "success"), ("fpg-fkl", "fpg-rkl", "policy-maxent")),
]


def draw(runs: list[Run]) -> None:
    """A figure stays as it is unless these runs have all of its methods."""
    for kind, place, methods in FIGURES:
        there = [run for run in runs if (run.suite, run.task, run.protocol) == place]
        wanted = methods or [method.name for method in load_suite(place[0]).methods]
        if there and {run.method for run in there}.issuperset(wanted):
            shown = compare([run for run in there if run.method in methods or not methods])
            style = Style(make_palette(shown), titled=True)
            for path in save_figures(shown, style, [kind], [ImageFormat.PNG], SHIPPED / "figures"):
                Image.open(path).convert("RGB").reduce(2).save(path)  # a page needs no print resolution
