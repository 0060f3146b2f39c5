"""Writing into a folder that may hold the user's files too, without ever overwriting one of them."""

from hashlib import sha256
from itertools import count
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from gcbench.results.atomic import atomic_file, write_text

DIGESTS = TypeAdapter(dict[str, list[str]])


class OwnFiles:
    """A file is gcbench's only as long as it holds exactly what gcbench wrote."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.register = folder, folder / ".written.json"
        try:
            self.digests = DIGESTS.validate_json(self.register.read_bytes())
        except FileNotFoundError, ValidationError:
            self.digests = {}

    def place_for(self, name: str) -> Path:
        """That name or, if the user has it, `STEM-2.SUFFIX` and so on."""
        first = self.folder / name
        paths = (first.with_stem(f"{first.stem}-{n}") if n > 1 else first for n in count(1))
        return next(path for path in paths if not path.exists(follow_symlinks=False) or self._is_own(path))

    def write(self, path: Path, contents: bytes) -> None:
        # Both versions are registered first, so that an interruption disowns neither.
        before = [_digest(path.read_bytes())] if path.exists() else []
        self.digests[path.name] = [*before, _digest(contents)]
        write_text(self.register, DIGESTS.dump_json(self.digests).decode())
        with atomic_file(path) as file:
            file.write(contents)

    def set_aside(self, path: Path) -> None:
        path.rename(self.place_for(f"{path.stem}-old{path.suffix}"))

    def _is_own(self, path: Path) -> bool:
        return path.is_file() and _digest(path.read_bytes()) in self.digests.get(path.name, ())


def _digest(contents: bytes) -> str:
    return sha256(contents).hexdigest()
