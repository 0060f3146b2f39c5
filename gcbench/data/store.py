"""The local Minari store. A dataset enters it whole, by a rename under a lock, or not at all."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gcbench.data.findings import UnreadableError
from gcbench.data.metadata import EPISODES_FILE, Contents, read_metadata
from gcbench.data.walks import Recording
from gcbench.errors import InputError
from gcbench.results.atomic import write_text

# Minari's own pattern, less what it lets through and then trips on. One bad id breaks its whole listing.
DATASET_ID = re.compile(r"([-\w]{2,}/([-\w]+/)*)?[-\w]+-v\d+")
NAMESPACE_FILE = "namespace_metadata.json"
HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
HDF5_LENGTH_OFFSETS = {0: 40, 1: 44, 2: 28, 3: 28}  # by superblock version: where a file states its length


@dataclass(frozen=True)
class Description:
    """What a generated dataset says of itself."""

    env_id: str  # registered with Gymnasium, or an entry point of gcbench's own
    env_kwargs: dict[str, Any]
    eval_env_kwargs: dict[str, Any]
    horizon: int  # of evaluation
    references: tuple[float, float] | None
    summary: str


def store_root() -> Path:
    return Path(os.environ.get("MINARI_DATASETS_PATH") or "~/.minari/datasets").expanduser().absolute()


def dataset_folder(dataset_id: str) -> Path:
    if not DATASET_ID.fullmatch(dataset_id):
        raise InputError(
            f"{dataset_id!r} is not a Minari id, which looks like D4RL/pointmaze/large-v2: "
            "letters, digits, - and _, ending in a version"
        )
    return store_root() / dataset_id


def is_stored(dataset_id: str) -> bool:
    """Whether the dataset is there in full. Minari takes an interrupted create or download for complete."""
    return _whole_contents(dataset_folder(dataset_id)) is not None


def ensure_generated(
    dataset_id: str, recipe_digest: str, make: Callable[[], tuple[Recording, Description]]
) -> None:
    """Store what `make` returns as a Minari dataset, unless this recipe's is there already."""
    if _holds_recipe(dataset_id, recipe_digest):
        return
    from gcbench.data.minari_writer import write_dataset

    with staging_store(dataset_id) as staging:
        if not _holds_recipe(dataset_id, recipe_digest):  # another process may have held the lock
            write_dataset(staging / dataset_id, dataset_id, recipe_digest, *make())
            publish(dataset_id, staging)


@contextmanager
def staging_store(dataset_id: str) -> Iterator[Path]:
    """Lock this id, and lend an empty store on the same file system in which to prepare it."""
    from filelock import FileLock

    area = _private_folder("staging", dataset_id)
    with FileLock(_private_folder("locks", dataset_id) / "lock"):
        for abandoned in area.iterdir():
            shutil.rmtree(abandoned, ignore_errors=True)
        with tempfile.TemporaryDirectory(dir=area, ignore_cleanup_errors=True) as staging:
            yield Path(staging)


def publish(dataset_id: str, staging: Path) -> None:
    """Move a staged dataset into the store. Whatever held its place is set aside, never deleted."""
    folder = dataset_folder(dataset_id)
    for namespace in Path(dataset_id).parents[:-1]:
        staged, stored = staging / namespace / NAMESPACE_FILE, store_root() / namespace / NAMESPACE_FILE
        if not stored.exists():
            write_text(stored, staged.read_text(encoding="utf-8") if staged.exists() else "{}")
    if folder.exists():
        aside = Path(tempfile.mkdtemp(dir=_private_folder("replaced", dataset_id))) / folder.name
        folder.rename(aside)
        print(f"Moved an incomplete or outdated {dataset_id} to {aside}", file=sys.stderr)
    (staging / dataset_id).rename(folder)


def _private_folder(purpose: str, dataset_id: str) -> Path:
    folder = store_root() / ".gcbench" / purpose / dataset_id.replace("/", ".")  # Minari skips dot folders
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _holds_recipe(dataset_id: str, recipe_digest: str) -> bool:
    folder = dataset_folder(dataset_id)
    contents = _whole_contents(folder)
    if contents and contents.gcbench_recipe is None:
        raise InputError(f"{folder} holds a dataset that gcbench did not generate. Move it to another id.")
    return contents is not None and contents.gcbench_recipe == recipe_digest


def _whole_contents(folder: Path) -> Contents | None:
    try:
        contents = read_metadata(folder, Contents)
    except UnreadableError:
        return None
    has_episodes = contents.data_format != "hdf5" or _is_whole_hdf5(folder / EPISODES_FILE)
    return contents if contents.total_steps > 0 and has_episodes else None


def _is_whole_hdf5(path: Path) -> bool:
    """Compare the file's length with the one in its header, which spares a cached run importing h5py."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.read(64)
    if len(header) < 64 or not header.startswith(HDF5_SIGNATURE) or header[8] not in HDF5_LENGTH_OFFSETS:
        return False
    offset = HDF5_LENGTH_OFFSETS[header[8]]
    return path.stat().st_size >= int.from_bytes(header[offset : offset + 8], "little")
