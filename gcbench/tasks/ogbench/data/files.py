"""OGBench's `.npz` files: a row for each step, with `terminals` true on an episode's last."""

import zlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from gcbench.data.datasets import Dataset
from gcbench.data.walks import Walks
from gcbench.errors import InputError
from gcbench.results.atomic import atomic_file
from gcbench.results.ids import digest
from gcbench.results.inputs import path_digest
from gcbench.results.records import DataSpec
from gcbench.tasks.ogbench.names import Arena

KEYS = ("observations", "actions", "terminals")
type Collected = tuple[NDArray[np.float32], NDArray[np.float32]]  # observations, actions: [episodes, rows, n]


@dataclass(frozen=True, kw_only=True)
class FileDataset(Dataset):
    arena: Arena

    def walks(self) -> Walks:
        return read(self.path, self.arena)


def open_file(path: Path, arena: Arena, spec: DataSpec | None = None) -> FileDataset:
    """Without a `spec` it is the user's own, and known by its contents."""
    last = read(path, arena).last
    episodes = np.count_nonzero(last == np.arange(len(last)))
    spec = spec or DataSpec(
        source="local", name=f"{path.name} in {arena.name}-v0", digest=digest(path_digest(path), arena.name)
    )
    return FileDataset(
        spec, None, None, len(last) - int(episodes), int(episodes), path.absolute(), arena=arena
    )


def write(path: Path, collected: Collected) -> None:
    episodes, rows = collected[0].shape[:2]
    observations, actions = (each.reshape(episodes * rows, -1) for each in collected)
    terminals = np.tile(np.arange(rows) == rows - 1, episodes)
    with atomic_file(path) as file:
        np.savez(file, observations=observations, actions=actions, terminals=terminals)


def read(path: Path, arena: Arena) -> Walks:
    stat = path.stat()
    return _read(path, arena, (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))


@lru_cache(maxsize=2)
def _read(path: Path, arena: Arena, stamp: object) -> Walks:
    observations, actions, terminals = _arrays_in(path)
    rows = terminals.size
    shapes = (rows, arena.observation_size), (rows, arena.action_size), (rows,)
    for key, array, shape in zip(KEYS, (observations, actions, terminals), shapes, strict=True):
        if array.shape != shape:
            raise InputError(f"{path}: `{key}` has shape {array.shape}, and {arena.name}-v0 needs {shape}")
        if not np.isfinite(array).all():
            raise InputError(f"{path}: `{key}` holds a value that is not a finite number")
    if not (np.isin(terminals, (0, 1)).all() and terminals[-1:].any() and not terminals.all()):
        raise InputError(f"{path}: `terminals` must be true on each episode's last row, and false elsewhere")
    if abs(actions).max() > 1.001:
        raise InputError(f"{path}: `actions` must lie in [-1, 1]")
    ends = np.flatnonzero(terminals)
    actions[ends] = 0
    last = np.repeat(ends, np.diff(ends, prepend=-1))
    return Walks(observations, actions, last, goal_size=arena.observation_size, other_columns=())


def _arrays_in(path: Path) -> list[NDArray[np.float32]]:
    """Reading checks each array against the archive's checksum."""
    try:
        with path.open("rb") as stream, np.lib.npyio.NpzFile(stream) as file:
            if missing := [key for key in KEYS if key not in file]:
                raise InputError(f"{path} has no `{missing[0]}`")
            return [np.asarray(file[key], np.float32) for key in KEYS]
    except (BadZipFile, zlib.error, EOFError, OSError, ValueError, TypeError) as error:
        raise InputError(f"{path} is damaged, or is no .npz file of numbers: {error}") from None
