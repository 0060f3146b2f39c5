"""The shipped folder: records without weights or traces, their report, and a few figures."""

from gcbench.errors import InputError
from gcbench.report.comparison import compare
from gcbench.report.figures.gallery import save_figures
from gcbench.report.figures.style import make_palette
from gcbench.report.formats import markdown
from gcbench.report.options import ImageFormat, Kind
from gcbench.report.runs import Run, read_folder
from gcbench.report.scoreboard import score
from gcbench.report.shipped import SHIPPED
from gcbench.report.tables import report_tables
from gcbench.results.folder import ResultsFolder, Row

# By suite: what to draw, and of which task and protocol.
FIGURES = {
    "mountain_car": [(Kind.VALUES, "car", "hilltop"), (Kind.VALUES, "car", "nine-goals")],
    "maze2d_planning": [(Kind.TRAJECTORIES, "large", "d4rl")],
    "offline_maze2d": [(Kind.VALUES, "large", "d4rl"), (Kind.TRAJECTORIES, "large", "d4rl")],
}


def take_in(runs: list[Run]) -> None:
    """A row with new settings or code replaces the shipped one, and more seeds of the same row join it."""
    folder, rows = ResultsFolder(SHIPPED), []
    for run in runs:
        if not run.record or run.record.protocol.split != "report" or run.record.data.source == "local":
            raise InputError(
                f"{run.method} on {run.task}, seed {run.seed}, is unfinished or not for reporting"
            )
    for run in runs:
        assert run.record
        folder.save(run.record)
        labels = {"suite": run.suite, "task": run.task, "method": run.method, "protocol": run.protocol}
        rows.append(Row(**labels, variant=run.variant, records={run.seed: run.id}))
    folder.expect(rows, source=None)
    kept = {folder.record_path(cell.id) for cell in folder.cells()}
    for replaced in set((SHIPPED / "records").iterdir()) - kept:
        replaced.unlink()
    _draw(runs)


def report() -> str:
    return markdown.render(report_tables(score(compare(read_folder(SHIPPED)))))


def write_report() -> None:
    (SHIPPED / "report.md").write_text(report(), encoding="utf-8")


def _draw(runs: list[Run]) -> None:
    """From the runs' own folders, which have the traces."""
    for suite, figures in FIGURES.items():
        for kind, task, protocol in figures:
            shown = compare(
                [run for run in runs if (run.suite, run.task, run.protocol) == (suite, task, protocol)]
            )
            if shown:
                list(save_figures(shown, make_palette(shown), [kind], [ImageFormat.PNG], SHIPPED / "figures"))
