"""The local Minari store. A dataset enters it whole, by a rename under a lock, or not at all."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gcbench.data.findings import UnreadableError
from gcbench.data.formats.metadata import EPISODES_FILE, Contents, read_metadata
from gcbench.data.formats.minari_arrow import ARROW_FORMATS, count_episodes
from gcbench.errors import InputError
from gcbench.results.atomic import write_text

# Minari's own pattern, less what it lets through and then trips on. One bad id breaks its whole listing.
DATASET_ID = re.compile(r"([-\w]{2,}/([-\w]+/)*)?[-\w]+-v\d+")
NAMESPACE_FILE = "namespace_metadata.json"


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
    return whole_contents(dataset_folder(dataset_id)) is not None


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
        print(f"Moved an incomplete, outdated or edited {dataset_id} to {aside}", file=sys.stderr)
    (staging / dataset_id).rename(folder)


def _private_folder(purpose: str, dataset_id: str) -> Path:
    folder = store_root() / ".gcbench" / purpose / dataset_id.replace("/", ".")  # Minari skips dot folders
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def whole_contents(folder: Path) -> Contents | None:
    """What the dataset says of itself, if all of it is there."""
    try:
        contents = read_metadata(folder, Contents)
    except UnreadableError:
        return None
    return contents if contents.total_steps > 0 and _has_episodes(folder, contents) else None


def _has_episodes(folder: Path, contents: Contents) -> bool:
    if contents.data_format in ARROW_FORMATS:
        return count_episodes(folder, contents.data_format) >= contents.total_episodes
    from gcbench.data.formats.hdf5 import is_whole

    return contents.data_format != "hdf5" or is_whole(folder / EPISODES_FILE)  # the audit names other formats
