"""The process behind `download`: Minari's download, checked against the hub's checksums."""

import io
import json
import pickle
import sys
import threading
from contextlib import redirect_stdout
from typing import Any, NoReturn

import minari
from huggingface_hub import HfApi
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError, OfflineModeIsEnabled
from minari.storage.remotes import get_cloud_storage

from gcbench.data.audit import UnusableError, admit_metadata
from gcbench.data.conventions import Conventions
from gcbench.data.hub.outcomes import Outcome, finish, finish_with_parent, summary
from gcbench.data.hub.session import use_patient_session
from gcbench.data.store import is_stored, store_root

# The session retries temporary faults, so these are final. A proxy's login page gives the JSON error.
REFUSALS = (HfHubHTTPError, LocalEntryNotFoundError, OfflineModeIsEnabled, json.JSONDecodeError)


def main(dataset_id: str, conventions: Conventions, deadline: float) -> NoReturn:
    threading.Thread(target=finish_with_parent, daemon=True).start()
    try:
        use_patient_session(deadline)
        repository = f"{get_cloud_storage().name}/{dataset_id.partition('/')[0]}"
        revision = HfApi().dataset_info(repository, revision="main").sha
        admit_metadata(dataset_id, json.dumps(_remote_metadata(dataset_id)), conventions)
        print(f"Downloading {dataset_id} from {repository}", file=sys.stderr)
        with redirect_stdout(io.StringIO()):
            minari.download_dataset(dataset_id)
        _verify(dataset_id, repository, revision)
    except UnusableError as error:
        finish(Outcome.UNUSABLE, str(error))
    except REFUSALS as error:
        finish(Outcome.UNAVAILABLE, f"the hub refused ({summary(error)})")
    except Exception as error:
        finish(Outcome.BROKEN, summary(error))
    finish(Outcome.DONE)


def _remote_metadata(dataset_id: str) -> dict[str, Any]:
    metadata: dict[str, Any] | None = minari.list_remote_datasets(prefix=dataset_id).get(dataset_id)
    if metadata is None:
        finish(Outcome.UNAVAILABLE, "the hub has no such dataset")
    if (version := metadata.get("minari_version")) not in minari.supported_dataset_versions:
        raise UnusableError(f"{dataset_id} is of Minari {version}, which Minari {minari.__version__} refuses")
    return metadata


def _verify(dataset_id: str, repository: str, revision: str | None) -> None:
    group, _, folder = dataset_id.partition("/")
    verification = HfApi().verify_repo_checksums(
        repository, repo_type="dataset", revision=revision, local_dir=store_root() / group
    )
    for mismatch in verification.mismatches:
        finish(Outcome.BROKEN, f"{mismatch['path']} does not match the hub's checksum")
    if any(path.startswith(f"{folder}/") for path in verification.missing_paths) or not is_stored(dataset_id):
        finish(Outcome.BROKEN, "its files are incomplete")


if __name__ == "__main__":
    main(*pickle.load(sys.stdin.buffer))
