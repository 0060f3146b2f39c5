"""The shipped folder: records without weights or traces, their report, and a few figures."""

import shutil
from functools import cache

from gcbench.errors import InputError
from gcbench.report.comparison import compare
from gcbench.report.formats import markdown
from gcbench.report.runs import Run, read_folder
from gcbench.report.scoreboard import score
from gcbench.report.shipped import MAIN_SUITE, SHIPPED
from gcbench.report.tables.scores import report_tables
from gcbench.results.folder import Manifest, ResultsFolder, Row
from gcbench.suite.file import bundled_suites, load_suite
from publishing.figures import draw

_suite = cache(load_suite)


def take_in(runs: list[Run]) -> None:
    """A row with new settings or code replaces the shipped one, and more seeds of the same row join it."""
    runs = [run for run in runs if run.standing != "superseded"]
    for run in runs:
        if run.dissent:
            raise InputError(f"the folders disagree on {run.method}: they differ in {run.dissent}")
        if not run.record or run.record.protocol.split != "report" or run.suite not in bundled_suites():
            raise InputError(
                f"{run.method} on {run.task}, seed {run.seed}, is no finished run of a bundled suite"
            )
    folder, rows = ResultsFolder(SHIPPED), []
    for run in runs:
        assert run.record
        folder.save(run.record)
        rows.append(Row.model_validate({**vars(run), "records": {run.seed: run.id}}))
    folder.expect(rows, source=None)
    shutil.rmtree(SHIPPED / "locks")
    in_order = Manifest(
        rows=sorted((row for row in folder.manifest().rows if not row.superseded), key=_place)
    )
    folder.manifest_path.write_text(in_order.model_dump_json(indent=1), encoding="utf-8")
    kept = {folder.record_path(cell.id) for cell in folder.cells()}
    for replaced in set((SHIPPED / "records").iterdir()) - kept:
        replaced.unlink()
    draw(runs)


def report() -> str:
    return markdown.render(report_tables(score(compare(read_folder(SHIPPED)))))


def write_report() -> None:
    (SHIPPED / "report.md").write_text(report(), encoding="utf-8")


def _place(row: Row) -> tuple[bool, str, int, int]:
    """Tables follow the manifest's order: the main suite first, and each suite's own within it."""
    suite = _suite(row.suite)
    tasks, methods = ([entry.name for entry in each] for each in (suite.tasks, suite.methods))
    return row.suite != MAIN_SUITE, row.suite, tasks.index(row.task), methods.index(row.method)
