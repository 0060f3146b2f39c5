"""Standard output that takes all that is written to it, or ends the command with a failure."""

import io
import select
import sys
from collections.abc import Buffer, Iterator
from contextlib import contextmanager, redirect_stdout

from gcbench.errors import InputError

BROKEN_PIPE = 141  # what a shell reports of a command that SIGPIPE ended


class WholeWrites(io.FileIO):
    """Python's unbuffered streams ignore a short write, and Typer and Rich exit 1 on a broken pipe."""

    def write(self, data: Buffer, /) -> int:
        rest = whole = memoryview(data).cast("B")
        try:
            while rest:
                written: int | None = super().write(rest)
                if written is None:  # a non-blocking pipe is full
                    select.select([], [self], [])
                rest = rest[written or 0 :]
        except BrokenPipeError:
            sys.exit(BROKEN_PIPE)
        except OSError as error:
            raise InputError(f"could not write to standard output: {error.strerror}") from None
        return len(whole)


@contextmanager
def whole_output() -> Iterator[None]:
    stream = sys.stdout
    if stream is None:
        raise InputError("standard output is closed")
    if isinstance(stream, io.TextIOWrapper):
        if isinstance(getattr(stream.buffer, "raw", stream.buffer), io.FileIO):
            raw = WholeWrites(stream.fileno(), "w", closefd=False)
            stream = io.TextIOWrapper(raw, stream.encoding, write_through=True)
        stream.reconfigure(errors="backslashreplace")
    with redirect_stdout(stream):
        yield
