"""`gcbench report`, and the options that other commands share with it."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from gcbench.errors import InputError
from gcbench.report.options import Format, Metric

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
Suites = Annotated[list[str] | None, typer.Option("--suite", metavar="NAME", help="Only this suite.")]
Renames = Annotated[
    list[str] | None,
    typer.Option(
        "--rename", metavar="NAME=LABEL", help="What to show for a method, task, protocol or param."
    ),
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
    full: Annotated[
        bool, typer.Option("--full", help="Every table of every suite, and every reference result that fits.")
    ] = False,
    suites: Suites = None,
    tasks: Tasks = None,
    methods: Methods = None,
    protocols: Protocols = None,
    renames: Renames = None,
    columns: Annotated[
        list[str] | None,
        typer.Option(
            "--column", metavar="[PROTOCOL/]NAME", help="A task, mean, iqm, p or a detail, in order."
        ),
    ] = None,
    transpose: Annotated[bool, typer.Option("--transpose", help="Put the methods across the top.")] = False,
    caption: Annotated[str | None, typer.Option(metavar="TEXT", help="In place of gcbench's.")] = None,
    no_notes: Annotated[bool, typer.Option("--no-notes", help="Leave out legends and footnotes.")] = False,
    label: Annotated[str | None, typer.Option(metavar="KEY", help="LaTeX: the table's \\label.")] = None,
    width: Annotated[
        Literal["column", "page"], typer.Option(help="LaTeX: page spans both columns of a paper.")
    ] = "column",
    bare: Annotated[
        bool, typer.Option("--bare", help="LaTeX: the tabular alone, for your own float.")
    ] = False,
) -> None:
    """Make tables from stored results.

    Of several suites, Markdown shows the main one's table and lists the others, unless a filter or --full
    is given. With --column, --transpose, --caption, --label or --bare, all protocols share one table.
    """
    from gcbench.report.comparison import caveats_of, compare
    from gcbench.report.document import Layout, render, render_overview
    from gcbench.report.formats.latex import Placement
    from gcbench.report.runs import describe_stale, renamed, select
    from gcbench.report.scoreboard import score
    from gcbench.report.shipped import SHIPPED
    from gcbench.report.tables.overview import main_suite
    from gcbench.report.tables.published import published_tables

    layout = Layout(columns or (), caption, transpose, not no_notes, Placement(label, width == "page", bare))
    if format == Format.CSV and (published or against or metric != Metric.SCORE):
        raise InputError("a CSV has a row per run, so --published, --against and --metric do not apply to it")
    if format != Format.LATEX and layout.placement != Placement():
        raise InputError("--label, --width and --bare need --format latex")
    if format in (Format.CSV, Format.JSON) and layout != Layout():
        raise InputError(
            f"--column, --transpose, --caption and --no-notes shape tables, which {format} has none of"
        )
    if bare and (published or label or caption is not None):
        raise InputError("--bare writes one tabular, with no place for --caption, --label or --published")

    named = [*(methods or ()), *filter(None, [against])]
    loaded = renamed(load(folders, with_reference, named, full), renames or ())
    runs = select(loaded, suite=suites, task=tasks, method=methods, protocol=protocols)
    others: list[Run] = []
    if format == Format.MARKDOWN and not (
        full or suites or tasks or methods or protocols or layout.is_one_table
    ):
        main = main_suite(runs)
        runs, others = [run for run in runs if run.suite == main], [run for run in runs if run.suite != main]
    comparisons = compare(runs, methods or (), tasks or ())
    # Reference results name the version that made them, so they are never stale.
    own = [run for run in runs if run.folder in folders and run.folder.resolve() != SHIPPED]
    warn(caveats_of(comparisons) + describe_stale(own))
    papers = published_tables(comparisons) if published else []
    boards = score(comparisons, metric, against, loaded)
    if others:
        deliver(render_overview(boards, papers, others, layout), output)
    else:
        deliver(render(runs, boards, papers, format, layout), output)


def load(folders: list[Path], with_reference: bool, named: list[str], full: bool) -> list[Run]:
    from gcbench.report.runs import load_runs
    from gcbench.report.shipped import holds_only_shipped, with_shipped

    if len(folders) == 1 and holds_only_shipped(folders[0]):
        print(
            f"Nothing has been run in {folders[0]}. These are gcbench's reference results.", file=sys.stderr
        )
        return load_runs([folders[0] / "reference"])
    if not with_reference:
        return load_runs(folders)
    runs, gaps = with_shipped(load_runs(folders), named, full)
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
