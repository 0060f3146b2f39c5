"""What a run leaves behind: a table on the terminal, and a report with two figures in its folder."""

from pathlib import Path
from tempfile import TemporaryDirectory

from gcbench import __version__
from gcbench.report.comparison import Comparison, compare
from gcbench.report.formats import markdown, terminal
from gcbench.report.runs import Run, load_runs
from gcbench.report.scoreboard import score
from gcbench.report.tables.scores import report_tables, score_table
from gcbench.results.atomic import write_text
from gcbench.results.folder import ResultsFolder
from gcbench.results.ids import digest
from gcbench.results.own_files import OwnFiles

FIGURE_LINKS = "\n## Figures\n\n![Scores]({})\n\n![Learning curves]({})\n"
NAMES = ("report.md", "scores.png", "curves.png")


def print_summary(runs: list[Run]) -> None:
    terminal.show([score_table(board, brief=True) for board in score(compare(runs))])


def write_summary(folder: ResultsFolder) -> tuple[list[Run], list[str]]:
    """Write the report and, if a cell has changed, two figures. Returns the runs and the files' names."""
    runs = load_runs([folder.path])
    comparisons, stamp = compare(runs), folder.path / ".figures-drawn"
    with folder.lock("summary"):
        own = OwnFiles(folder.path)
        if stamp.exists() and not own.register.exists():
            _set_aside_unregistered(own)
        report, scores, curves = map(own.place_for, NAMES)
        links = FIGURE_LINKS.format(scores.name, curves.name)
        own.write(report, (markdown.render(report_tables(score(comparisons))) + links).encode())

        cells = [
            (r.suite, r.task_label, r.method, r.label, r.protocol, r.record and r.record.model_dump_json())
            for r in runs
        ]
        state = digest(__version__, cells, links)
        if not all(path.exists() for path in (scores, curves, stamp)) or stamp.read_bytes() != state.encode():
            stamp.unlink(missing_ok=True)  # an interrupted drawing must match no state
            for path, image in zip((scores, curves), _draw(comparisons), strict=True):
                own.write(path, image)
            write_text(stamp, state)
    return runs, [report.name, scores.name, curves.name]


def _draw(comparisons: list[Comparison]) -> list[bytes]:
    from gcbench.report.figures.gallery import save_overview  # Matplotlib takes a second to import

    with TemporaryDirectory() as scratch:
        paths = [Path(scratch, name) for name in NAMES[1:]]
        save_overview(comparisons, paths[0], paths[1])
        return [path.read_bytes() for path in paths]


def _set_aside_unregistered(own: OwnFiles) -> None:
    """Formats 1 and 2 kept no register, so what looks like their summary may have been edited since."""
    report, *figures = (own.folder / name for name in NAMES)
    if report.is_file() and FIGURE_LINKS.format(*NAMES[1:]).encode() in report.read_bytes():
        for path in filter(Path.is_file, (report, *figures)):
            own.set_aside(path)
