"""Downloads from Minari's hub. The client runs in a process of its own, since it can block for ever."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

from gcbench.data.conventions import Conventions
from gcbench.data.hub.outcomes import Outcome
from gcbench.data.store import is_stored, publish, staging_store
from gcbench.errors import InputError


class HubUnavailableError(InputError):
    """There is no route to the hub, or it firmly refuses or lacks the dataset. Trying again will not help."""


class HubFaultError(InputError):
    """The download failed, and may succeed later."""


def download(dataset_id: str, conventions: Conventions, deadline: float = 30) -> None:
    """Bring a dataset into the store. The hub has `deadline` seconds to answer; the transfer has no limit."""
    if is_stored(dataset_id):
        return
    with staging_store(dataset_id) as staging:
        if not is_stored(dataset_id):  # another process may have held the lock
            _run_client(dataset_id, conventions, staging, deadline)
            publish(dataset_id, staging)


def _run_client(dataset_id: str, conventions: Conventions, staging: Path, deadline: float) -> None:
    client = subprocess.run(
        [sys.executable, "-P", "-W", "ignore", "-m", "gcbench.data.hub.client"],
        # A private cache, so that wrong bytes cannot outlive this attempt.
        env=os.environ | {"MINARI_DATASETS_PATH": str(staging), "HF_HUB_CACHE": str(staging / ".hub")},
        input=pickle.dumps((dataset_id, conventions, deadline)),
        stdout=subprocess.PIPE,
        start_new_session=True,  # Ctrl-C is for this process alone to report
    )
    cause = client.stdout.decode().strip() or f"its process ended with status {client.returncode}"
    if client.returncode == Outcome.UNAVAILABLE:
        raise HubUnavailableError(f"cannot download {dataset_id}: {cause}")
    if client.returncode == Outcome.UNUSABLE:
        raise InputError(f"{cause}\nIt was not downloaded.")
    if client.returncode != Outcome.DONE:
        raise HubFaultError(
            f"the download of {dataset_id} broke: {cause}. Nothing was stored; run the command again."
        )
