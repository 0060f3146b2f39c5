"""`gcbench report` and `gcbench plot`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gcbench.errors import InputError
from gcbench.report.options import Format, ImageFormat, Kind, Metric

if TYPE_CHECKING:
    from gcbench.report.runs import Run

Folders = Annotated[list[Path], typer.Argument(metavar="DIR...", help="Results folders to merge.")]
Tasks = Annotated[list[str] | None, typer.Option("--task", metavar="NAME", help="Only this task.")]
Methods = Annotated[list[str] | None, typer.Option("--method", metavar="NAME", help="Only this method.")]
Protocols = Annotated[
    list[str] | None, typer.Option("--protocol", metavar="NAME", help="Only this protocol.")
]
WithReference = Annotated[
    bool, typer.Option("--with-reference", help="Add gcbench's own results on the same data and protocol.")
]


def report(
    folders: Folders,
    format: Annotated[Format, typer.Option(help="The report's format.")] = Format.MARKDOWN,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", dir_okay=False, help="Write here, not to standard output."),
    ] = None,
    metric: Annotated[Metric, typer.Option(help="What the score tables hold.")] = Metric.SCORE,
    against: Annotated[
        str | None,
        typer.Option(metavar="METHOD", help="For the probability of improvement. Default: the best method."),
    ] = None,
    published: Annotated[bool, typer.Option("--published", help="Add the papers' figures.")] = False,
    with_reference: WithReference = False,
    tasks: Tasks = None,
    methods: Methods = None,
    protocols: Protocols = None,
) -> None:
    """Make tables from stored results."""
    from gcbench.report.comparison import caveats_of, compare
    from gcbench.report.document import render
    from gcbench.report.published import published_tables
    from gcbench.report.runs import describe_stale, select
    from gcbench.report.scoreboard import score
    from gcbench.report.shipped import SHIPPED

    if format == Format.CSV and (published or against or metric != Metric.SCORE):
        raise InputError("a CSV has a row per run, so --published, --against and --metric do not apply to it")
    runs = select(_load(folders, with_reference), task=tasks, method=methods, protocol=protocols)
    comparisons = compare(runs)
    # Reference results name the version that made them, so they are never stale.
    own = [run for run in runs if run.folder in folders and run.folder.resolve() != SHIPPED]
    warn(caveats_of(comparisons) + describe_stale(own))
    papers = published_tables(comparisons) if published else []
    deliver(render(runs, score(comparisons, metric, against), papers, format), output)


def plot(
    folders: Folders,
    kinds: Annotated[
        list[Kind] | None, typer.Option("--kind", help="Default: every kind that the results allow.")
    ] = None,
    formats: Annotated[list[ImageFormat] | None, typer.Option("--format", help="Default: png.")] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", file_okay=False, help="Default: figures/ in the first DIR.")
    ] = None,
    tasks: Tasks = None,
    methods: Methods = None,
    protocols: Protocols = None,
    seeds: Annotated[list[int] | None, typer.Option("--seed", help="Only this seed.")] = None,
    with_reference: WithReference = False,
) -> None:
    """Draw figures from stored results, and list their files."""
    from gcbench.report.comparison import caveats_of, compare
    from gcbench.report.figures.gallery import save_figures
    from gcbench.report.figures.style import make_palette
    from gcbench.report.runs import select

    runs = _load(folders, with_reference)
    comparisons = compare(select(runs, task=tasks, method=methods, protocol=protocols, seed=seeds))
    warn(caveats_of(comparisons))
    palette = make_palette(compare(runs) + comparisons)  # a filter must not change a method's colour
    destination = out or folders[0] / "figures"
    for path in save_figures(comparisons, palette, kinds, formats or [ImageFormat.PNG], destination):
        print(path)


def _load(folders: list[Path], with_reference: bool) -> list[Run]:
    from gcbench.report.runs import load_runs
    from gcbench.report.shipped import holds_only_shipped, with_shipped

    if len(folders) == 1 and holds_only_shipped(folders[0]):
        print(
            f"Nothing has been run in {folders[0]}. These are gcbench's reference results.", file=sys.stderr
        )
        return load_runs([folders[0] / "reference"])
    if not with_reference:
        return load_runs(folders)
    runs, gaps = with_shipped(load_runs(folders))
    warn(gaps)
    return runs


def warn(messages: list[str]) -> None:
    from gcbench.text import printable

    for message in messages:
        print(f"warning: {printable(message)}", file=sys.stderr)


def deliver(text: str, path: Path | None) -> None:
    """Write UTF-8 to the file or to standard output, whatever the locale."""
    if path is None:
        typer.echo(text.encode(), nl=False)
    else:
        # Not by rename, since the path may be a pipe or a device.
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
