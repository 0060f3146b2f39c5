"""Imports see one plug-in's folder at a time, since two folders may each have a `helper.py`."""

import os
import sys
from pathlib import Path

_added: list[tuple[Path, str]] = []  # the folder that gcbench put on the path, and its plug-in's digest


def import_from(folder: Path, digest: str = "") -> None:
    if _added == [(folder, digest)]:
        return
    if _added:
        _forget(str(_added.pop()[0]))
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
        _added.append((folder, digest))


def _forget(folder: str) -> None:
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    packages = {name: name.partition(".")[0] for name in sys.modules}
    found_there = {
        package
        for name, package in packages.items()
        if str(getattr(sys.modules[name], "__file__", "")).startswith(
            tuple(f"{folder}{os.sep}{package}{end}" for end in (".py", os.sep))
        )
    }
    for name, package in packages.items():
        if package in found_there - {"gcbench"}:
            del sys.modules[name]
