"""Opening HDF5 files, so that damage is bad input and not a crash."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import h5py

from gcbench.data.findings import UnreadableError

# What h5py raises for damaged or foreign contents.
HDF5_ERRORS = (OSError, KeyError, RuntimeError, TypeError, ValueError, MemoryError)


@contextmanager
def open_hdf5(path: Path) -> Iterator[h5py.File]:
    try:
        with h5py.File(path, "r") as file:
            yield file
    except HDF5_ERRORS as error:
        raise UnreadableError(path.name, f"missing, cut off or damaged ({error})") from None


def is_whole(path: Path) -> bool:
    """HDF5 refuses a file that is shorter than its header says."""
    try:
        # Through a stream, which takes no lock: a file that another program is editing is still whole.
        with path.open("rb") as stream, h5py.File(stream):
            return True
    except HDF5_ERRORS:
        return False
