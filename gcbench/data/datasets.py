"""Opening a dataset. The first time it is read, audited and cached; after that it is memory-mapped."""

import hashlib
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcbench.data.metadata import EPISODES_FILE, METADATA_FILE
from gcbench.data.store import dataset_folder, store_root
from gcbench.data.walks import Walks
from gcbench.errors import InputError
from gcbench.results.atomic import atomic_file, write_text
from gcbench.results.cache import cache_folder
from gcbench.results.ids import digest
from gcbench.results.records import DataSpec, Source, Stored

CACHE_VERSION = 1  # raise it when reading, joining or the audit changes
ARRAYS = ("states", "actions", "last")


@dataclass(frozen=True)
class Dataset:
    spec: DataSpec
    references: tuple[float, float] | None  # from its own metadata
    env_spec: str | None  # JSON: the evaluation environment, else the one it was collected in
    steps: int
    episodes: int
    path: Path  # a Minari dataset's folder, or a D4RL file

    def walks(self) -> Walks:
        """Memory-mapped, so that workers share one copy. Writing to the arrays changes no file."""
        dataset, walks = _load(self.spec.name, self.path)
        if dataset.spec != self.spec:
            raise InputError(f"{self.path} changed while it was in use. Run the command again.")
        return replace(walks, read_pursued=self._read_pursued) if self.path.is_dir() else walks

    def _read_pursued(self) -> NDArray[np.float32]:
        from gcbench.data.minari_reader import read_pursued

        return read_pursued(self.path)


class CacheIndex(Stored):
    """Written after the arrays, so it alone means that they are complete."""

    dataset: Dataset
    goal_size: int
    other_columns: tuple[int, ...]


def open_dataset(name: str | Path) -> Dataset:
    """Open an id in the local Minari store, or the path of one of D4RL's maze2d files."""
    return _load(name.name if isinstance(name, Path) else name, find_dataset(name))[0]


def find_dataset(name: str | Path) -> Path:
    if isinstance(name, Path):
        if not name.is_file():
            raise InputError(f"{name} is not a file")
        return name.absolute()
    folder = dataset_folder(name)
    if not folder.is_dir():
        raise InputError(f"{name} is not in the Minari store at {store_root()}; see `gcbench data fetch`")
    return folder


def _load(name: str, path: Path) -> tuple[Dataset, Walks]:
    home = cache_folder("walks") / digest(str(path))
    entry = home / digest(CACHE_VERSION, _file_stamps(path))
    if cached := _read_cache(entry):
        return cached
    from filelock import FileLock

    home.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(home.with_suffix(".lock")):
        if not _read_cache(entry):  # another process may have held the lock
            dataset, walks = _read_source(name, path)
            shutil.rmtree(home, ignore_errors=True)
            _write_cache(entry, dataset, walks)
        return _map_cache(entry)


def _file_stamps(path: Path) -> list[tuple[int, int, int]]:
    """What changes with the contents. A copy can keep the size and mtime, but not the ctime."""
    files = (path, path / METADATA_FILE, path / EPISODES_FILE)
    stats = [file.stat() for file in files if file.is_file()]
    return [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in stats]


def _read_source(name: str, path: Path) -> tuple[Dataset, Walks]:
    from gcbench.data.audit import admit

    episodes, count, metadata = admit(name, path)
    walks = episodes.join()
    env_spec = metadata.scoring_spec if metadata else None
    if metadata and metadata.gcbench_recipe and name.startswith("gcbench/"):
        spec = DataSpec(source="generated", name=name, digest=metadata.gcbench_recipe)
    else:
        source: Source = "published" if name.startswith("D4RL/pointmaze/") else "local"
        spec = DataSpec(source=source, name=name, digest=_content_digest(walks, env_spec))
    references = metadata.references if metadata else None
    return Dataset(spec, references, env_spec, int(episodes.stepped.sum()), count, path), walks


def _content_digest(walks: Walks, env_spec: str | None) -> str:
    numbers = hashlib.sha256(walks.states.data)
    numbers.update(walks.actions.data)
    numbers.update(np.flatnonzero(np.diff(walks.last)).data)
    return digest(numbers.hexdigest(), walks.goal_size, walks.other_columns, env_spec)


def _write_cache(entry: Path, dataset: Dataset, walks: Walks) -> None:
    for array in ARRAYS:
        with atomic_file(entry / f"{array}.npy") as file:
            np.save(file, getattr(walks, array))
    index = CacheIndex(dataset=dataset, goal_size=walks.goal_size, other_columns=walks.other_columns)
    write_text(entry / "index.json", index.model_dump_json())


def _map_cache(entry: Path) -> tuple[Dataset, Walks]:
    index = CacheIndex.model_validate_json((entry / "index.json").read_bytes())
    # asarray sheds the memmap subclass, which slows every indexing.
    arrays: dict[str, Any] = {
        array: np.asarray(np.load(entry / f"{array}.npy", mmap_mode="c")) for array in ARRAYS
    }
    return index.dataset, Walks(**arrays, goal_size=index.goal_size, other_columns=index.other_columns)


def _read_cache(entry: Path) -> tuple[Dataset, Walks] | None:
    """The cached dataset, unless a part of it is absent or cut off."""
    try:
        return _map_cache(entry)
    except FileNotFoundError, EOFError, ValueError:
        return None
