"""CSV that a spreadsheet opens without running any of it."""

from collections.abc import Sequence

from gcbench.report.frame import frame_of
from gcbench.report.runs import Run
from gcbench.text import printable

FORMULA_STARTS = ("=", "+", "-", "@")


def escape(text: str) -> str:
    text = printable(text)
    return "'" + text if text.lstrip().startswith(FORMULA_STARTS) else text


def render(runs: Sequence[Run]) -> str:
    frame = frame_of(runs)
    for name in frame.select_dtypes(exclude="number"):
        frame[name] = frame[name].map(escape, na_action="ignore")
    return frame.to_csv(index=False, lineterminator="\n")
