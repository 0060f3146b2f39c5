"""OGBench's files: in its folder, named by a suite, and from a stand-in for its site."""

import io
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from gcbench.data.hub import HubUnavailableError
from gcbench.errors import InputError
from gcbench.tasks.ogbench.data.files import open_file
from gcbench.tasks.ogbench.names import PUBLISHED
from gcbench.tasks.registry import fetch

ID = "ogbench/pointmaze-medium-stitch-v0"
FILE = "pointmaze-medium-stitch-v0.npz"
RECIPE = replace(PUBLISHED[ID], episodes=10, length=20)


def archive(seed=0, episodes=10, **changes):
    rng, rows = np.random.default_rng(seed), episodes * 21
    arrays = {key: rng.uniform(-1, 1, (rows, 2)).astype("f") for key in ("observations", "actions", "qpos")}
    arrays |= {"terminals": np.arange(rows) % 21 == 20} | changes
    np.savez_compressed(
        file := io.BytesIO(), **{key: each for key, each in arrays.items() if each is not None}
    )
    return file.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        if self.path != f"/{FILE}" or site.body is None:
            return self.send_error(404)
        tag = f'"{hash(site.body)}"'
        first = int(self.headers["Range"][6:-1]) if self.headers["If-Range"] == tag else 0
        site.firsts.append(first)
        self.send_response(206 if first else 200)
        self.send_header("ETag", tag)
        self.send_header("Content-Length", str(len(site.body) - first))
        self.end_headers()
        return self.wfile.write(site.body[first : site.cut])

    def log_message(self, *_):
        pass


@pytest.fixture
def site(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.cut, server.firsts = archive(), None, []
        monkeypatch.setenv("GCBENCH_OGBENCH_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("GCBENCH_OGBENCH_DIR", str(tmp_path))
        monkeypatch.setitem(PUBLISHED, ID, RECIPE)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_file_is_downloaded_once(site, tmp_path):
    dataset = fetch(ID, "auto")
    assert (dataset.spec.source, dataset.spec.name, dataset.steps) == ("published", ID, 200)
    assert (tmp_path / FILE).read_bytes() == site.body
    assert (fetch(ID, "auto").spec, site.firsts) == (dataset.spec, [0])


def test_the_users_copy_needs_no_site_and_generating_ignores_it(site, tmp_path):
    (tmp_path / FILE).write_bytes(archive(seed=1))
    assert [fetch(ID, mode).spec.source for mode in ("auto", "generate")] == ["published", "generated"]
    assert not site.firsts


@pytest.mark.parametrize(("seed", "second_request"), [(0, 1000), (1, 0)], ids=["same", "changed"])
def test_a_broken_transfer_resumes_unless_the_file_has_changed(site, tmp_path, seed, second_request):
    site.cut = 1000
    with pytest.raises(InputError, match="again to resume"):
        fetch(ID, "auto")
    assert not (tmp_path / FILE).exists()
    site.body, site.cut = site.body if seed == 0 else archive(seed), None
    fetch(ID, "auto")
    assert ((tmp_path / FILE).read_bytes(), site.firsts) == (site.body, [0, second_request])


@pytest.mark.parametrize(
    "body",
    [b"<html>Sign in</html>", archive()[:500] + b"?" * 8 + archive()[508:], archive(episodes=9)],
    ids=["a page", "corrupt", "another size"],
)
def test_wrong_bytes_are_not_kept(site, tmp_path, body):
    site.body = body
    with pytest.raises(InputError, match="discarded"):
        fetch(ID, "auto")
    assert not list(tmp_path.rglob(FILE))


def test_without_the_site_data_is_generated_and_labelled(site, capsys):
    site.body = None
    assert fetch(ID, "auto").spec.source == "generated"
    assert "not the published data" in capsys.readouterr().err
    with pytest.raises(HubUnavailableError, match="404"):
        fetch(ID, "download")


def test_other_data_under_a_published_name_is_refused(site, tmp_path):
    (tmp_path / FILE).write_bytes(archive(episodes=3))
    with pytest.raises(InputError, match="not the published file"):
        fetch(ID, "auto")
    assert open_file(tmp_path / FILE, RECIPE.arena).spec.source == "local"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"actions": None}, "no `actions`"),
        ({"observations": np.zeros((210, 29))}, r"needs \(210, 2\)"),
        ({"observations": np.full((210, 2), np.nan)}, "not a finite number"),
        ({"actions": np.full((210, 2), 2)}, r"lie in \[-1, 1\]"),
        ({"terminals": np.zeros(210)}, "last row"),
        ({"actions": np.array([{}])}, "no .npz file of numbers"),
    ],
)
def test_a_bad_file_is_refused_with_its_fault(tmp_path, changes, message):
    (tmp_path / FILE).write_bytes(archive(**changes))
    with pytest.raises(InputError, match=message):
        open_file(tmp_path / FILE, RECIPE.arena)
