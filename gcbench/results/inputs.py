"""What a job's code was seen to read besides its data and settings, and whether any of it has changed."""

import hashlib
import os
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from gcbench.results.ids import digest, source_digest

# Those that every score rests on. A plug-in's others are noted as it imports them.
LIBRARIES = ("torch", "numpy", "numba", "gymnasium", "gymnasium-robotics", "mujoco")


class Inputs(BaseModel):
    """Paths start from the suite's folder, so that a project can be moved or copied."""

    model_config = ConfigDict(frozen=True)

    files: dict[str, str | None] = Field(default_factory=dict)  # digests; None for one that was not there
    # The digest of the file that each of these imports found on the path.
    modules: dict[str, str | None] = Field(default_factory=dict)
    libraries: dict[str, str | None] = Field(default_factory=dict)  # versions

    @classmethod
    def of_libraries(cls) -> Inputs:
        return cls(libraries={name: installed_version(name) for name in LIBRARIES})

    def __or__(self, other: Inputs) -> Inputs:
        return Inputs(**{name: found | getattr(other, name) for name, found in self})

    def changed_file(self, folder: Path) -> str | None:
        return next((name for name, was in self.files.items() if path_digest(folder / name) != was), None)

    def are_current(self, folder: Path) -> bool:
        return (
            all(installed_version(name) == was for name, was in self.libraries.items())
            and not self.changed_file(folder)
            and all(_found_on_path(name) in (was, None) for name, was in self.modules.items())
        )


@cache
def installed_version(library: str) -> str | None:
    with suppress(PackageNotFoundError):
        return version(library)
    return None


def path_digest(path: Path) -> str | None:
    """Of a file's contents, without comments if it is Python, or of the names in a folder."""
    path = Path(os.path.normpath(path))
    try:
        if path.is_dir():
            return digest(sorted(each.name for each in path.iterdir() if each.name != "__pycache__"))
        stat = path.stat()
        if path.suffix == ".py":
            with suppress(SyntaxError):
                return source_digest(path)
        return _contents_digest(path, (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
    except OSError:
        return None


@cache  # a checkpoint may be large, and many records name it
def _contents_digest(path: Path, stamp: object) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _found_on_path(module: str) -> str | None:
    """PYTHONPATH may now lead to another file of that name."""
    folders = [folder for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep) if folder]
    spec = PathFinder.find_spec(module, folders)
    return path_digest(Path(spec.origin)) if spec and spec.origin else None
