"""Opening a dataset. The first time it is read, audited and cached; after that it is memory-mapped."""

import hashlib
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, InstanceOf

from gcbench.data.conventions import Conventions, Reading
from gcbench.data.store import dataset_folder, store_root
from gcbench.data.walks import Walks
from gcbench.errors import InputError
from gcbench.results.atomic import atomic_file, write_text
from gcbench.results.cache import cache_folder
from gcbench.results.ids import digest
from gcbench.results.records import DataSpec, Source, Stored

CACHE_VERSION = 2  # raise it when reading, joining or the audit changes
ARRAYS = ("states", "actions", "last")
NO_CONVENTIONS = Conventions()


@dataclass(frozen=True)
class Dataset:
    spec: DataSpec
    references: tuple[float, float] | None  # from its own metadata
    env_spec: str | None  # JSON: the evaluation environment, else the one it was collected in
    steps: int
    episodes: int
    path: Path  # a Minari dataset's folder, or a file
    dense: bool = False  # whether its task pays by the distance to the goal
    notes: tuple[str, ...] = ()  # how scoring departs from the metadata
    conventions: Annotated[InstanceOf[Conventions], Field(exclude=True)] = NO_CONVENTIONS

    def walks(self) -> Walks:
        """Memory-mapped, so that workers share one copy. Writing to the arrays changes no file."""
        dataset, walks = _load(self.spec.name, self.path, self.conventions)
        if dataset.spec != self.spec:
            raise InputError(f"{self.path} changed while it was in use. Run the command again.")
        return replace(walks, read_pursued=self._read_pursued) if self.path.is_dir() else walks

    def _read_pursued(self) -> NDArray[np.float32]:
        """For each row of the walks, the desired goal of the step from it."""
        from gcbench.data.audit import admit
        from gcbench.data.formats.minari_reader import read_labels

        reading = admit(self.spec.name, self.path, self.conventions)
        assert reading.metadata is not None
        episodes, rows = reading.episodes, reading.episodes.joined_rows
        # An episode's first row may still show the previous goal, so a step's goal is read from the next row.
        return read_labels(self.path, reading.metadata, episodes).desired_goals[rows + episodes.stepped[rows]]


class CacheIndex(Stored):
    """Written after the arrays, so it alone means that they are complete."""

    dataset: Dataset
    goal_size: int
    other_columns: tuple[int, ...]


def open_dataset(name: str | Path, conventions: Conventions = NO_CONVENTIONS) -> Dataset:
    """Open an id in the local Minari store, or a file."""
    dataset, _ = _load(name.name if isinstance(name, Path) else name, find_dataset(name), conventions)
    return replace(dataset, conventions=conventions)


def find_dataset(name: str | Path) -> Path:
    if isinstance(name, Path):
        if not name.is_file():
            raise InputError(f"{name} is not a file")
        return name.absolute()
    folder = dataset_folder(name)
    if not folder.is_dir():
        raise InputError(f"{name} is not in the Minari store at {store_root()}; see `gcbench data fetch`")
    return folder


def _load(name: str, path: Path, conventions: Conventions) -> tuple[Dataset, Walks]:
    home = cache_folder("walks") / digest(str(path), type(conventions).__module__, repr(conventions))
    entry = home / digest(CACHE_VERSION, _file_stamps(path))
    if cached := _read_cache(entry):
        return cached
    from filelock import FileLock

    home.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(home.with_suffix(".lock")):
        if not _read_cache(entry):  # another process may have held the lock
            dataset, walks = _read_source(name, path, conventions)
            shutil.rmtree(home, ignore_errors=True)
            _write_cache(entry, dataset, walks)
        return _map_cache(entry)


def _file_stamps(path: Path) -> list[tuple[int, int, int]]:
    """What changes with the contents. A copy can keep the size and mtime, but not the ctime."""
    files = [path, *sorted(path.glob("data/**/*"))]
    stats = [file.stat() for file in files if file.is_file()]
    return [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in stats]


def _read_source(name: str, path: Path, conventions: Conventions) -> tuple[Dataset, Walks]:
    from gcbench.data.audit import admit

    reading = admit(name, path, conventions)
    walks, steps = reading.episodes.join(), int(reading.episodes.stepped.sum())
    spec = _identify(name, path, conventions, reading, walks)
    scoring = reading.references, reading.env_spec
    return Dataset(spec, *scoring, steps, reading.episode_count, path, reading.dense, reading.notes), walks


def _identify(name: str, path: Path, conventions: Conventions, reading: Reading, walks: Walks) -> DataSpec:
    """Generated data is known by its recipe, so that results compare across machines."""
    from gcbench.data.seal import is_intact

    recipe = reading.metadata.gcbench_recipe if reading.metadata else None
    if recipe and name.startswith("gcbench/") and is_intact(name, path, conventions):
        return DataSpec(source="generated", name=name, digest=recipe)
    source: Source = "published" if conventions.is_published(name) else "local"
    return DataSpec(source=source, name=name, digest=_content_digest(walks, reading.env_spec))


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
