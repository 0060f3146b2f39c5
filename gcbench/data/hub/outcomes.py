"""How the download client ends: an exit status, and the cause on standard output."""

import os
import time
from contextlib import suppress
from enum import IntEnum
from typing import NoReturn


class Outcome(IntEnum):
    DONE = 0
    BROKEN = 1  # by a fault that may pass, which must not send a run to other data
    UNAVAILABLE = 3
    UNUSABLE = 4


def finish(outcome: Outcome, cause: str = "") -> NoReturn:
    """End at once: an orderly exit would wait for the client's blocked threads."""
    with suppress(OSError):
        os.write(1, cause.encode())
    os._exit(outcome)


def finish_with_parent() -> NoReturn:
    """A write to a pipe fails once its reader is gone, kill -9 included.

    Waiting in a read would not do: on Windows, that blocks every library that loads meanwhile.
    """
    with suppress(OSError):
        while os.write(1, b" "):
            time.sleep(0.2)
    finish(Outcome.BROKEN)


def summary(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line}"
