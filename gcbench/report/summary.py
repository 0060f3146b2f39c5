"""What a run leaves behind: a table on the terminal, and a report with two figures in its folder."""

from gcbench import __version__
from gcbench.report.comparison import compare
from gcbench.report.formats import markdown, terminal
from gcbench.report.runs import Run
from gcbench.report.scoreboard import score
from gcbench.report.tables import report_tables, score_table
from gcbench.results.atomic import write_text
from gcbench.results.folder import ResultsFolder
from gcbench.results.ids import digest

FIGURE_LINKS = "\n## Figures\n\n![Scores](scores.png)\n\n![Learning curves](curves.png)\n"


def print_summary(runs: list[Run]) -> None:
    terminal.show([score_table(board, brief=True) for board in score(compare(runs))])


def write_summary(folder: ResultsFolder, runs: list[Run]) -> None:
    """Write report.md, scores.png and curves.png. The figures are drawn only if a cell has changed."""
    comparisons = compare(runs)
    write_text(folder.path / "report.md", markdown.render(report_tables(score(comparisons))) + FIGURE_LINKS)

    scores, curves, stamp = (folder.path / name for name in ("scores.png", "curves.png", ".figures-drawn"))
    cells = [(r.suite, r.task, r.method, r.protocol, r.record and r.record.model_dump_json()) for r in runs]
    state = digest(__version__, cells)
    if all(path.exists() for path in (scores, curves, stamp)) and stamp.read_bytes() == state.encode():
        return
    from gcbench.report.figures.gallery import save_overview  # Matplotlib takes a second to import

    stamp.unlink(missing_ok=True)  # an interrupted drawing must match no state
    save_overview(comparisons, scores, curves)
    write_text(stamp, state)
