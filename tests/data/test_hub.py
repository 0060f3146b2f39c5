import json
import socket
import subprocess
import sys
import time
from email.utils import formatdate

import minari
import pytest
from data.samples import PUBLISHED_ID, STEPS, box, old_spec
from data.stand_in_hub import SLOW_SECONDS

from gcbench.data.hub import HubUnavailableError
from gcbench.data.hub import download as download_with
from gcbench.data.store import is_stored
from gcbench.errors import InputError
from gcbench.tasks.conventions import conventions_for

DOWNLOAD = [sys.executable, "-m", "gcbench", "data", "fetch", PUBLISHED_ID, "--data", "download"]
AT_ONCE = {"Retry-After": "0"}


def download(dataset_id, deadline=30):
    download_with(dataset_id, conventions_for(dataset_id), deadline)


def files_in(store):
    return [path.name for path in store.rglob("*") if path.is_file() and path.name != "lock"]


def test_a_slow_transfer_may_outlast_the_deadline(hub, store, capfd):
    hub.fault = "slow"
    download(PUBLISHED_ID, deadline=SLOW_SECONDS - 1)

    output = capfd.readouterr()
    assert output.out == ""
    assert f"Downloading {PUBLISHED_ID}" in output.err
    assert minari.load_dataset(PUBLISHED_ID).total_steps == STEPS
    assert list(minari.list_local_datasets()) == [PUBLISHED_ID]
    assert minari.namespace.get_namespace_metadata("D4RL/pointmaze") == {"display_name": "A maze"}


def test_a_stored_dataset_needs_no_hub(hub, published):
    hub.fault = "forbidden"
    download(PUBLISHED_ID)
    assert hub.transfers == 0


def test_a_hub_with_no_route_to_it_is_soon_unavailable(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        # Every retry would run into the deadline, and be reported as silence.
        with pytest.raises(HubUnavailableError, match="cannot be reached"):
            download(PUBLISHED_ID, deadline=10)


@pytest.mark.parametrize(
    ("fault", "dataset_id", "deadline", "cause"),
    [
        ("file-forbidden", PUBLISHED_ID, 30, "refused"),
        (None, "D4RL/pointmaze/large-v2", 30, "no such dataset"),
    ],
)
def test_an_unavailable_hub_is_told_apart(hub, store, fault, dataset_id, deadline, cause):
    hub.fault = fault
    with pytest.raises(HubUnavailableError, match=cause):
        download(dataset_id, deadline)
    assert files_in(store) == []


def test_passing_faults_are_waited_out_at_every_request(hub, capfd):
    hub.passing = [
        ("/revision/", 0, {}),
        ("/revision/", 429, {"RateLimit": '"api";r=0;t=0'}),
        ("/api/datasets?", 500, AT_ONCE),
        ("data/metadata.json", 503, {"Retry-After": formatdate(0, usegmt=True)}),
        ("/tree/", 504, AT_ONCE),
        *[("main_data.hdf5", 502, AT_ONCE)] * 3,
        ("main_data.hdf5", 429, {"Retry-After": "1"}),
    ]
    download(PUBLISHED_ID)
    assert (is_stored(PUBLISHED_ID), hub.passing, hub.transfers) == (True, [], 1)
    waits = [
        line.partition("again in ")[2] for line in capfd.readouterr().err.splitlines() if "again in" in line
    ]
    assert waits == ["0.5 s", *["0 s"] * 7, "1 s"]


@pytest.mark.parametrize(
    ("passing", "fault", "cause"),
    [
        ([("main_data.hdf5", 503, AT_ONCE)] * 99, None, "answers 503"),
        ([("/revision/", 429, {"Retry-After": "3600"})], None, "a wait of 3600 s"),
        ([], "silent", "no answer in 2 s"),
    ],
)
def test_a_hub_that_stays_busy_is_an_error_and_not_unavailable(hub, store, passing, fault, cause):
    hub.passing, hub.fault = list(passing), fault
    with pytest.raises(InputError, match=cause) as raised:
        download(PUBLISHED_ID, deadline=2)
    assert not isinstance(raised.value, HubUnavailableError)
    assert files_in(store) == []


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("observation_space", box(39), "needs a dictionary of vectors"),
        ("eval_env_spec", old_spec() | {"entry_point": "lab.envs:Door"}, "allow-list"),
    ],
)
def test_an_unusable_dataset_is_refused_before_its_download(hub, field, value, cause):
    path = "pointmaze/umaze-v2/data/metadata.json"
    hub.files[path] = json.dumps(json.loads(hub.files[path]) | {field: json.dumps(value)}).encode()
    with pytest.raises(InputError, match=cause) as raised:
        download(PUBLISHED_ID)
    assert not isinstance(raised.value, HubUnavailableError)
    assert hub.transfers == 0


@pytest.mark.parametrize(
    ("fault", "cause"), [("corrupt", "does not match the hub's checksum"), ("cut", "broke")]
)
def test_a_broken_download_leaves_nothing(hub, store, fault, cause):
    hub.fault = fault
    with pytest.raises(InputError, match=cause) as raised:
        download(PUBLISHED_ID)
    assert not isinstance(raised.value, HubUnavailableError)
    assert files_in(store) == []


def test_a_killed_download_takes_its_client_along_and_two_later_ones_share_a_transfer(hub, store):
    hub.fault = "held"
    with subprocess.Popen(DOWNLOAD) as killed:
        assert hub.holding.wait(60)
        killed.kill()
    assert hub.hung_up.wait(5)
    assert not is_stored(PUBLISHED_ID)

    hub.holding.clear()
    with subprocess.Popen(DOWNLOAD) as first, subprocess.Popen(DOWNLOAD) as second:
        hub.holding.wait(60)
        time.sleep(0.2)
        hub.release.set()
    assert (first.returncode, second.returncode, hub.transfers) == (0, 0, 2)
    assert files_in(store / ".gcbench") == []
    assert is_stored(PUBLISHED_ID)


def test_minaris_own_partial_download_is_set_aside(hub, store, published):
    (published / "data/main_data.hdf5").unlink()
    download(PUBLISHED_ID)
    assert is_stored(PUBLISHED_ID)
    assert files_in(store / ".gcbench") == ["metadata.json"]
