"""Finding the arrays that a figure shows of a method."""

from zipfile import BadZipFile
from zlib import error as ZlibError

from gcbench.errors import InputError
from gcbench.report.comparison import Method
from gcbench.results.records import Record
from gcbench.results.traces import Arrays, load_arrays


def first_traced[Kept: Arrays](method: Method, task: str, kind: type[Kept]) -> tuple[Record, Kept] | None:
    """Each method shows its lowest seed, never its best."""
    for run in method.samples[task].runs if task in method.samples else []:
        if run.record and run.trace_path.exists():
            try:
                arrays = load_arrays(run.trace_path)
            except BadZipFile, ZlibError, EOFError, TypeError, ValueError:
                raise InputError(
                    f"{run.trace_path} is damaged; delete it to draw the figures without it"
                ) from None
            return (run.record, arrays) if isinstance(arrays, kind) else None
    return None
