"""The shipped folder: records without weights or traces, their report, and a few figures."""

import shutil
from functools import cache

from PIL import Image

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
from gcbench.runner.suite import bundled_suites, load_suite

# By suite: what to draw, and of which task and protocol.
FIGURES = {
    "mountain_car": [(Kind.VALUES, "car", "hilltop"), (Kind.VALUES, "car", "nine-goals")],
    "maze2d_planning": [(Kind.TRAJECTORIES, "large", "d4rl")],
    "offline_maze2d": [(Kind.VALUES, "large", "d4rl"), (Kind.TRAJECTORIES, "large", "d4rl")],
}
_suite = cache(load_suite)


def take_in(runs: list[Run]) -> None:
    """A row with new settings or code replaces the shipped one, and more seeds of the same row join it."""
    for run in runs:
        if not run.record or run.record.protocol.split != "report" or run.suite not in bundled_suites():
            raise InputError(
                f"{run.method} on {run.task}, seed {run.seed}, is no finished run of a bundled suite"
            )
    folder, rows, runs = ResultsFolder(SHIPPED), [], sorted(runs, key=_place)
    for run in runs:
        assert run.record
        folder.save(run.record)
        labels = {"suite": run.suite, "task": run.task, "method": run.method, "protocol": run.protocol}
        rows.append(Row(**labels, variant=run.variant, records={run.seed: run.id}))
    folder.expect(rows, source=None)
    shutil.rmtree(SHIPPED / "locks")
    kept = {folder.record_path(cell.id) for cell in folder.cells()}
    for replaced in set((SHIPPED / "records").iterdir()) - kept:
        replaced.unlink()
    _draw(runs)


def report() -> str:
    return markdown.render(report_tables(score(compare(read_folder(SHIPPED)))))


def write_report() -> None:
    (SHIPPED / "report.md").write_text(report(), encoding="utf-8")


def _place(run: Run) -> tuple[str, int, int]:
    """Tables follow the manifest's order, which should be the suite's."""
    suite = _suite(run.suite)
    tasks, methods = ([entry.name for entry in each] for each in (suite.tasks, suite.methods))
    return run.suite, tasks.index(run.task), methods.index(run.method)


def _draw(runs: list[Run]) -> None:
    """From the runs' own folders, which have the traces."""
    for suite, figures in FIGURES.items():
        for kind, task, protocol in figures:
            shown = compare(
                [run for run in runs if (run.suite, run.task, run.protocol) == (suite, task, protocol)]
            )
            if shown:
                for path in save_figures(
                    shown, make_palette(shown), [kind], [ImageFormat.PNG], SHIPPED / "figures"
                ):
                    Image.open(path).convert("RGB").reduce(2).quantize().save(path)  # a tenth of the bytes
