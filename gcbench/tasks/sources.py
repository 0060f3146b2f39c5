"""Where a task's data comes from: the hub, or the published recipe run again here."""

import sys
from collections.abc import Callable
from typing import Literal

from gcbench.data.conventions import Conventions
from gcbench.data.datasets import Dataset, open_dataset
from gcbench.data.generated import open_generated
from gcbench.data.hub import HubFaultError, HubUnavailableError, download
from gcbench.data.store import dataset_folder, is_stored
from gcbench.data.walks import Description, Recording
from gcbench.errors import InputError
from gcbench.results.folder import FolderSource
from gcbench.results.records import DataSpec
from gcbench.tasks.conventions import conventions_for

type Mode = Literal["auto", "download", "generate"]
SOURCE_OF: dict[Mode, FolderSource | None] = {"auto": None, "download": "published", "generate": "generated"}


class NotStoredError(InputError):
    """A dry run cannot tell what a dataset holds without fetching it."""


def from_hub(
    dataset_id: str, mode: Mode, dry_run: bool = False, conventions: Conventions | None = None
) -> Dataset:
    """The stored copy, or else a download."""
    if not is_stored(dataset_id):
        if mode == "generate":
            raise (NotStoredError if dry_run else InputError)(
                f"{dataset_id} is not in the Minari store, and is none of those that can be generated; "
                "see `gcbench list tasks`"
            )
        if dry_run:
            raise NotStoredError(f"--dry-run needs this dataset's metadata: gcbench data fetch {dataset_id}")
    conventions = conventions or conventions_for(dataset_id)
    download(dataset_id, conventions)
    return open_dataset(dataset_id, conventions)


def download_from_hub(dataset_id: str) -> None:
    download(dataset_id, conventions_for(dataset_id))


def choose_source(downloads: list[Callable[[], None]], dry_run: bool = False) -> FolderSource:
    """The published data if all of it can be had, so that one table never mixes sources."""
    try:
        for fetch in [] if dry_run else downloads:
            fetch()
    except HubUnavailableError as error:
        print(
            f"{error}\nGenerating data by the published recipe instead. It is not the published data.",
            file=sys.stderr,
        )
        return "generated"
    except HubFaultError as error:
        raise InputError(f"{error} To do without the hub, add `--data generate`.") from None
    return "published"


def generated(
    dataset_id: str, recipe_digest: str, make: Callable[[], tuple[Recording, Description]], dry_run: bool
) -> Dataset:
    if dry_run and not is_stored(dataset_id):
        return unfetched(DataSpec(source="generated", name=dataset_id, digest=recipe_digest))
    return open_generated(dataset_id, recipe_digest, make, conventions_for(dataset_id))


def unfetched(spec: DataSpec) -> Dataset:
    """Enough of a dataset to plan with."""
    return Dataset(spec, references=None, env_spec=None, steps=0, episodes=0, path=dataset_folder(spec.name))
