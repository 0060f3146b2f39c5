"""Finding and importing code. Built-ins, users' files and installed modules all load the same way."""

import importlib
import importlib.util
import inspect
import sys
import traceback
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType

from gcbench.errors import InputError
from gcbench.fields import path_from
from gcbench.plugins.path import import_from
from gcbench.results.ids import PACKAGE_PARENT, digest, files_digest


@dataclass(frozen=True)
class Code:
    """Where something is defined, in a form that can travel to a worker."""

    file: Path
    module: str | None  # None for a file that is run by its path
    root: Path | None  # where a plug-in's own imports are found; None for a built-in
    digest: str

    @classmethod
    @cache
    def builtin(cls, module: str) -> Code:
        file = PACKAGE_PARENT / f"{module.replace('.', '/')}.py"
        return cls(file, module, None, files_digest([file]))

    @classmethod
    def find(cls, name: str, folder: Path) -> Code:
        """A user's file, by its path from the suite's folder, or their `package.module`."""
        if name.endswith(".py"):
            file = path_from(folder, name).resolve()
            if not file.is_file():
                raise InputError(f"there is no file {file}")
            module, root = None, file.parent
        else:
            file, module = _find_module(name, folder), name
            root = file.parents[name.count(".") + (file.name == "__init__.py")]
        return cls(file, module, root, digest_of([file], root))

    def load(self) -> ModuleType:
        return _load(self)

    def subclass_of[Base](self, base: type[Base], known_as: str) -> type[Base]:
        """The one that it defines, not counting those that only serve as its bases."""
        module = self.load()
        classes = [each for each in vars(module).values() if inspect.isclass(each) and issubclass(each, base)]
        own = {each for each in classes if each.__module__ == module.__name__}
        final = [each for each in own if not any(issubclass(other, each) for other in own - {each})]
        if len(final) != 1:
            raise InputError(f"{self.file} must define one subclass of {known_as}, and has {len(final)}")
        if missing := sorted(getattr(final[0], "__abstractmethods__", ())):
            raise InputError(f"{self.file}: {final[0].__name__} lacks {' and '.join(missing)}")
        return final[0]

    def blame(self, error: BaseException) -> str:
        """An error in one line, pointing at the last line of this code that it passed."""
        frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        own = [
            f"{name}:{line}"
            for name, line in frames
            if Path(name).is_relative_to(self.file.parent) and _is_users(name)
        ]
        return f"{own[-1] if own else self.file}: {describe_error(error)}"


def describe_error(error: BaseException) -> str:
    """On one line, and never empty."""
    text = str(error).strip().partition("\n")[0]
    if text and isinstance(error, InputError | FloatingPointError):
        return text
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def digest_of(files: list[Path], root: Path) -> str:
    try:
        return files_digest(files, root)
    except SyntaxError as error:
        raise InputError(f"{error.filename}:{error.lineno}: {error.msg}") from None


def package_at(folder: Path) -> str:
    """Make a folder importable, under a name that no other folder gets."""
    if (name := f"gcbench_package_{digest(str(folder))}") not in sys.modules:
        sys.modules[name] = ModuleType(name)
        sys.modules[name].__path__ = [str(folder)]
    return name


@cache
def _load(code: Code) -> ModuleType:
    if files_digest([code.file], code.root) != code.digest:
        raise InputError(f"{code.file} changed during the run; run the command again")
    if code.root:
        import_from(code.root, code.digest)
    try:
        return importlib.import_module(code.module) if code.module else _run_file(code)
    except (Exception, SystemExit) as error:
        raise InputError(code.blame(error)) from error


def _run_file(code: Code) -> ModuleType:
    """Compiled from the source, since cached bytecode can miss a quick edit."""
    module = sys.modules[f"gcbench_plugin_{code.digest}"] = ModuleType(f"gcbench_plugin_{code.digest}")
    module.__file__ = str(code.file)
    exec(compile(code.file.read_bytes(), code.file, "exec"), vars(module))
    return module


def _find_module(name: str, folder: Path) -> Path:
    import_from(folder)
    try:
        spec = importlib.util.find_spec(name)
    except Exception as error:  # finding a module runs its packages' code
        raise InputError(f"cannot import {name!r}: {error}") from None
    if spec is None or spec.origin is None:
        raise InputError(f"there is no module {name!r}")
    return Path(spec.origin)


def _is_users(file_name: str) -> bool:
    """A plug-in often sits beside its project's virtual environment."""
    libraries = (Path(sys.prefix), PACKAGE_PARENT / "gcbench")
    return not any(Path(file_name).is_relative_to(folder) for folder in libraries)
