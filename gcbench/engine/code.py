"""Loading a learner's code. Built-ins, users' files and installed modules all load the same way."""

import importlib
import inspect
import sys
import traceback
import typing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType

from gcbench.api import Config, Learner
from gcbench.engine.plugin_path import import_from
from gcbench.errors import InputError
from gcbench.results.ids import PACKAGE_PARENT, files_digest


@dataclass(frozen=True)
class Code:
    """Where a learner is defined, in a form that can travel to a worker."""

    file: Path
    module: str | None  # None for a file that is run by its path
    root: Path | None  # where a plug-in's own imports are found; None for a built-in
    digest: str

    @classmethod
    @cache
    def builtin(cls, module: str) -> Code:
        file = PACKAGE_PARENT / f"{module.replace('.', '/')}.py"
        return cls(file, module, None, files_digest([file]))

    @property
    def learner(self) -> type[Learner]:
        return _load(self)

    @property
    def config(self) -> type[Config]:
        return _config_of(self.learner)

    def gives(self, method: str) -> bool:
        return getattr(self.learner, method) is not getattr(Learner, method)

    def blame(self, error: BaseException) -> str:
        """An error in one line, pointing at the last line of the learner's own code that it passed."""
        frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        own = [
            f"{name}:{line}"
            for name, line in frames
            if Path(name).is_relative_to(self.file.parent) and _is_users(name)
        ]
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        return f"{own[-1] if own else self.file}: {cause}"


@cache
def _load(code: Code) -> type[Learner]:
    if files_digest([code.file], code.root) != code.digest:
        raise InputError(f"{code.file} changed during the run; run the command again")
    try:
        module = _import(code)
    except Exception as error:
        raise InputError(code.blame(error)) from error
    classes = [each for each in vars(module).values() if inspect.isclass(each) and issubclass(each, Learner)]
    own = [each for each in classes if each.__module__ == module.__name__]
    final = [each for each in own if not any(other is not each and issubclass(other, each) for other in own)]
    if len(final) != 1:
        raise InputError(f"{code.file} must define one subclass of gcbench.api.Learner, and has {len(final)}")
    if missing := sorted(final[0].__abstractmethods__):
        raise InputError(f"{code.file}: {final[0].__name__} lacks {' and '.join(missing)}")
    return final[0]


def _import(code: Code) -> ModuleType:
    if code.root:
        import_from(code.root, code.digest)
    if code.module:
        return importlib.import_module(code.module)
    # Compiled from the source, since cached bytecode can miss a quick edit.
    module = sys.modules[f"gcbench_plugin_{code.digest}"] = ModuleType(f"gcbench_plugin_{code.digest}")
    module.__file__ = str(code.file)
    exec(compile(code.file.read_bytes(), code.file, "exec"), vars(module))
    return module


@cache
def _config_of(learner: type[Learner]) -> type[Config]:
    config: type[Config] = typing.get_type_hints(learner)["config"]
    return config


def _is_users(file_name: str) -> bool:
    """A plug-in often sits beside its project's virtual environment."""
    libraries = (Path(sys.prefix), PACKAGE_PARENT / "gcbench")
    return not any(Path(file_name).is_relative_to(folder) for folder in libraries)
