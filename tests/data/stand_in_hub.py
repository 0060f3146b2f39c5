"""A loopback stand-in for the Hugging Face hub: the routes that Minari's client uses, and their faults."""

import hashlib
import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

REPOSITORY = "farama-minari/D4RL"
REVISION = "5" * 40

# All but the first two affect the episodes' file alone. `held` sends half of it, and the rest once released.
Fault = Literal["forbidden", "silent", "file-forbidden", "corrupt", "cut", "slow", "held"]
SLOW_SECONDS = 5


class StandInHub(ThreadingHTTPServer):
    """Serves the D4RL datasets of the Minari store at `store`. Point HF_ENDPOINT at `url`."""

    def __init__(self, store: Path) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.fault: Fault | None = None
        self.passing: list[tuple[str, int, dict]] = []  # each answers one request whose line holds its text
        self.transfers = 0  # of an episodes' file
        self.holding, self.release, self.hung_up = threading.Event(), threading.Event(), threading.Event()

        root = store / "D4RL"
        self.files = {str(path.relative_to(root)): path.read_bytes() for path in root.glob("**/data/*")}
        datasets = [str(path.parent.relative_to(store)) for path in root.glob("**/data")]
        namespaces = sorted({Path(dataset).parent.name for dataset in datasets})
        index = {"datasets": datasets, "namespaces": [f"D4RL/{name}" for name in namespaces]}
        self.files["namespace_metadata.json"] = json.dumps(index).encode()
        self.files |= {
            f"{name}/namespace_metadata.json": b'{"display_name": "A maze"}' for name in namespaces
        }

    def describe(self, path: str) -> dict:
        """Large files carry a SHA-256, and small ones only git's hash."""
        body = self.files[path]
        git_hash = hashlib.sha1(b"blob %d\0" % len(body) + body).hexdigest()
        entry = {"type": "file", "path": path, "size": len(body), "oid": git_hash}
        if path.endswith(".hdf5"):
            entry["lfs"] = {"oid": hashlib.sha256(body).hexdigest(), "size": len(body), "pointerSize": 134}
        return entry


class Handler(BaseHTTPRequestHandler):
    server: StandInHub

    def do_GET(self) -> None:
        hub, route = self.server, unquote(urlsplit(self.path).path)
        api, files = f"/api/datasets/{REPOSITORY}", f"/datasets/{REPOSITORY}/resolve/"
        if passing := next((each for each in hub.passing if each[0] in self.requestline), None):
            hub.passing.remove(passing)
            if passing[1]:  # else it hangs up
                self.begin(*passing[1:])
        elif hub.fault == "silent":
            hub.release.wait()
        elif hub.fault == "forbidden":
            self.begin(403)
        elif route == "/api/datasets":
            self.send_json([{"id": REPOSITORY}])
        elif route.startswith(f"{api}/revision/"):
            self.send_json({"id": REPOSITORY, "sha": REVISION})
        elif route.startswith(f"{api}/tree/"):
            self.send_json([hub.describe(path) for path in hub.files])
        elif (path := route.removeprefix(files).partition("/")[2]) in hub.files:
            self.send_file(path)
        else:
            self.begin(404, {"X-Error-Code": "EntryNotFound" if route.startswith(files) else "RepoNotFound"})

    do_HEAD = do_GET

    def send_json(self, value: object) -> None:
        body = json.dumps(value).encode()
        self.begin(200, length=len(body))
        self.wfile.write(body)

    def send_file(self, path: str) -> None:
        hub = self.server
        body, entry = hub.files[path], hub.describe(path)
        fault = hub.fault if "lfs" in entry else None
        if fault == "file-forbidden":
            self.begin(403)
            return
        self.begin(200, {"ETag": f'"{entry.get("lfs", entry)["oid"]}"', "X-Repo-Commit": REVISION}, len(body))
        if self.command == "HEAD":
            return
        hub.transfers += "lfs" in entry
        half = len(body) // 2
        self.wfile.write(body[:half])
        if fault == "cut" or (fault == "held" and not self.hold()):
            return
        if fault == "slow":
            for _ in range(10 * SLOW_SECONDS):
                time.sleep(0.1)
                self.wfile.write(body[half : half + 1])
                half += 1
        self.wfile.write(body[half:][::-1] if fault == "corrupt" else body[half:])

    def hold(self) -> bool:
        """Wait to be released, and say whether the client is still there."""
        self.server.holding.set()
        self.connection.settimeout(0.05)
        while not self.server.release.is_set():
            try:
                if not self.connection.recv(1):
                    raise ConnectionResetError
            except TimeoutError:
                continue
            except ConnectionResetError:
                self.server.hung_up.set()
                return False
        self.connection.settimeout(None)
        return True

    def begin(self, status: int, headers: dict | None = None, length: int = 0) -> None:
        self.send_response(status)
        for name, value in {"Content-Length": str(length), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *args) -> None:
        """Keep requests out of the standard error that tests read."""


@contextmanager
def stand_in_hub(store: Path) -> Iterator[StandInHub]:
    with StandInHub(store) as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield hub
        finally:
            hub.release.set()
            hub.shutdown()
