"""Minari's HDF5 storage, read through h5py's low-level calls: most of Minari's own time is wrapping."""

from pathlib import Path

import h5py
import numpy as np
from h5py import h5d, h5s, h5t
from numpy.typing import NDArray

from gcbench.data.findings import UnreadableError
from gcbench.data.formats.hdf5 import HDF5_ERRORS, open_hdf5
from gcbench.data.formats.metadata import EPISODES_FILE, Box


def read_hdf5_fields(folder: Path, fields: dict[str, Box | None]) -> dict[str, list[NDArray[np.floating]]]:
    """For each field, one array per episode."""
    with open_hdf5(folder / EPISODES_FILE) as file:
        return {field: _read_field(file, field, space) for field, space in fields.items()}


def _read_field(file: h5py.File, field: str, space: Box | None) -> list[NDArray[np.floating]]:
    # HDF5 converts any stored type to the one asked for, but is quicker when it need not.
    dtype = np.dtype(np.float32 if space and space.dtype == "float32" else np.float64)
    memory_type, file_id, parts = h5t.py_create(dtype), file.id, []
    for episode in range(len(file)):
        try:
            stored = h5d.open(file_id, f"episode_{episode}/{field}".encode())
            part = np.empty(stored.shape, dtype)
            stored.read(h5s.ALL, h5s.ALL, part, memory_type)
        except HDF5_ERRORS as error:
            raise UnreadableError(field, f"missing or damaged in episode {episode} ({error})") from None
        parts.append(part)
    return parts
