"""`gcbench plot`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from gcbench.cli.report import Folders, Methods, Protocols, Renames, Suites, Tasks, WithReference, load, warn
from gcbench.errors import InputError
from gcbench.report.options import INCHES, ImageFormat, Kind

NARROWEST, WIDEST = 2, 20  # inches


def plot(
    folders: Folders,
    kinds: Annotated[
        list[Kind] | None, typer.Option("--kind", help="Default: every kind that the results allow.")
    ] = None,
    formats: Annotated[list[ImageFormat] | None, typer.Option("--format", help="Default: png.")] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", file_okay=False, help="Default: figures/ in the first DIR.")
    ] = None,
    suites: Suites = None,
    tasks: Tasks = None,
    methods: Methods = None,
    protocols: Protocols = None,
    seeds: Annotated[list[int] | None, typer.Option("--seed", help="Only this seed.")] = None,
    with_reference: WithReference = False,
    full: Annotated[
        bool, typer.Option("--full", help="With --with-reference: every result that fits.")
    ] = False,
    published: Annotated[
        bool, typer.Option("--published", help="Add the papers' figures to ablations.")
    ] = False,
    renames: Renames = None,
    width: Annotated[str, typer.Option(metavar="column|page|INCHES", help="Of a two-column paper.")] = "page",
    titled: Annotated[bool, typer.Option("--title", help="Say above each figure what it shows.")] = False,
) -> None:
    """Draw figures from stored results, and list their files."""
    from gcbench.report.comparison import caveats_of, compare
    from gcbench.report.figures.gallery import save_figures
    from gcbench.report.figures.palette import make_palette
    from gcbench.report.figures.style import Style
    from gcbench.report.runs import renamed, select
    from gcbench.tasks.papers import paper_figure

    inches = _inches(width)
    loaded = renamed(load(folders, with_reference, methods or [], full), renames or ())
    runs = select(loaded, suite=suites, task=tasks, method=methods, protocol=protocols, seed=seeds)
    comparisons = compare(runs, methods or (), tasks or ())
    warn(caveats_of(comparisons))
    if published and not any(run.record and run.naming.varied and paper_figure(run.record) for run in runs):
        warn(["--published adds nothing: no paper has a figure for a varied method on these tasks"])
    palette = make_palette(compare(loaded) + comparisons)  # a filter must not change a method's look
    style, destination = Style(palette, inches, titled, published), out or folders[0] / "figures"
    for path in save_figures(comparisons, style, kinds, formats or [ImageFormat.PNG], destination):
        print(path)


def _inches(width: str) -> float:
    with suppress(ValueError):
        if NARROWEST <= (inches := float(INCHES.get(width, width))) <= WIDEST:
            return inches
    raise InputError(f"--width {width}: expected column, page, or from {NARROWEST} to {WIDEST} inches")
