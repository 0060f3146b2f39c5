"""Fetching one file. It takes its name only once it is whole and checked, and a broken transfer resumes."""

import shutil
from collections.abc import Callable
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from filelock import FileLock

from gcbench.data.hub import HubUnavailableError
from gcbench.errors import InputError

PATIENCE = 30  # seconds of silence


def fetch(url: str, path: Path, check: Callable[[Path], object]) -> None:
    """`check` raises an `InputError` for a file that must not be kept."""
    staging = path.parent / ".gcbench"
    staging.mkdir(parents=True, exist_ok=True)
    partial, version = staging / path.name, staging / f"{path.name}.version"
    with FileLock(staging / f"{path.name}.lock"):
        if path.exists():  # another process may have held the lock
            return
        _transfer(url, partial, version)
        try:
            check(partial)
            partial.rename(path)
        except InputError as error:
            raise InputError(f"what {url} sent was discarded: {error}") from None
        finally:
            partial.unlink(missing_ok=True)
            version.unlink(missing_ok=True)


def _transfer(url: str, partial: Path, version: Path) -> None:
    known = version.read_text(encoding="utf-8") if version.exists() and partial.exists() else ""
    # If the file has changed since, the server sends all of it.
    resumption = {"Range": f"bytes={partial.stat().st_size}-", "If-Range": known} if known else {}
    with _answer(url, resumption) as answer:
        with partial.open("ab" if answer.status == HTTPStatus.PARTIAL_CONTENT else "wb") as file:
            headers = answer.headers
            version.write_text(headers["ETag"] or headers["Last-Modified"] or "", encoding="utf-8")
            try:
                shutil.copyfileobj(answer, file)
                cause = f"{answer.length:,} bytes are missing" if answer.length else None
            except (OSError, HTTPException) as error:
                cause = str(error)
        if cause:
            raise InputError(f"the download of {url} broke: {cause}. Run the command again to resume it.")


def _answer(url: str, headers: dict[str, str]) -> HTTPResponse:
    try:
        answer: HTTPResponse = urlopen(Request(url, headers=headers), timeout=PATIENCE)
    except (OSError, HTTPException, ValueError) as error:
        if isinstance(error, HTTPError):
            error.close()
            if headers and error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                return _answer(url, {})
        raise HubUnavailableError(f"cannot download {url}: {error}") from None
    return answer
