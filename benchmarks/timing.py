"""The CPU time and peak memory of work in this process."""

import ctypes
import gc
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

type Work = Callable[[], object]


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_bytes: int | None  # None where the system cannot tell


def typical_seconds(work: Work, duration: float) -> float:
    return median(_times(work, duration))


def fastest_seconds(work: Work, duration: float) -> float:
    return min(_times(work, duration))


def _times(work: Work, duration: float) -> list[float]:
    """Of at least three calls and `duration`, after one that pays for what is set up once."""
    work()
    times, end = [], time.process_time() + duration
    while len(times) < 3 or time.process_time() < end:
        times.append(_seconds(work))
    return times


def measure(work: Work, duration: float) -> Usage:
    return Usage(typical_seconds(work, duration), measure_once(work).peak_bytes)


def measure_once(work: Work) -> Usage:
    """For work that is slow or cannot be repeated. Warm its code up first, on some other input."""
    gc.collect()
    try:
        ctypes.CDLL(None).malloc_trim(0)  # memory that is freed but still resident would be reused unseen
        Path("/proc/self/clear_refs").write_text("5")  # resets the high-water mark
    except AttributeError, OSError:
        return Usage(_seconds(work), None)
    before = _high_water_mark()
    return Usage(_seconds(work), max(0, _high_water_mark() - before))


def _seconds(work: Work) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def _high_water_mark() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
