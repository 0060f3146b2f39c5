"""Marks a folder from the moment a run is asked for, so that old records never pass for its results."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

from gcbench.results.folder import Manifest, ResultsFolder, Row
from gcbench.results.packaged import packaged

BUNDLED = "bundled:"


def suite_file(suite: str | Path, folder: ResultsFolder) -> str:
    """What a manifest calls a suite's file: a path from the folder, so that a project can be moved."""
    path, bundled = Path(suite).expanduser(), packaged("suites").resolve()
    if not path.is_file() and str(suite) in (each.stem for each in bundled.glob("*.yaml")):
        return f"{BUNDLED}{suite}"
    if (path := path.resolve()).parent == bundled:
        return f"{BUNDLED}{path.stem}"
    with suppress(ValueError):  # it is on another drive
        path = path.relative_to(folder.path.resolve(), walk_up=True)
    return path.as_posix().encode(errors="backslashreplace").decode()


def is_gone(file: str, folder: ResultsFolder) -> bool:
    return not file.startswith(BUNDLED) and not (folder.path.resolve() / file).is_file()


def begin_attempt(
    out: str | Path, suite: str | Path, tasks: Sequence[str] = (), methods: Sequence[str] = ()
) -> None:
    """Mark the chosen rows as pending. Call it before anything can fail: only a finished run clears them."""
    folder = ResultsFolder(Path(out).expanduser())
    if not folder.manifest_path.is_file():
        return
    file = suite_file(suite, folder)

    def is_among(name: str, chosen: Sequence[str]) -> bool:
        return not chosen or name in (normalize("NFC", each.strip()) for each in chosen)

    def mark(row: Row) -> Row:
        is_method = is_among(row.method, methods) or is_among(row.naming.ablation or row.method, methods)
        is_chosen = row.file == file and is_among(row.task, tasks) and is_method
        return row.model_copy(update={"pending": True}) if is_chosen else row

    def mark_all(manifest: Manifest) -> Manifest:
        attempts = sorted({*manifest.attempts, file})
        return manifest.model_copy(update={"rows": list(map(mark, manifest.rows)), "attempts": attempts})

    folder.update(mark_all)
