"""Digests of settings and of the code behind a result."""

import ast
import hashlib
import json
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

PACKAGE_PARENT = Path(__file__).parents[2]
# Imports that are not followed: these store and fetch, and data enters an id by its own digest.
INERT_MODULES = re.compile(r"gcbench\.(results|errors|fields|plugins|data(?!\.sampling|\.replay|\.geometry))")


def digest(*parts: object) -> str:
    """A short, stable name for JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


@cache  # a process keeps the code that it has imported
def code_digest(*modules: str) -> str:
    """Digest these gcbench modules and all that they import from gcbench."""
    return files_digest([PACKAGE_PARENT / f"{module.replace('.', '/')}.py" for module in modules])


def files_digest(files: Iterable[Path], plugin_root: Path | None = None) -> str:
    """Digest Python files, and those that they import from gcbench or from under `plugin_root`.

    Comments, docstrings and formatting do not count. Nothing is imported.
    """
    pending, seen = list(files), {}
    while pending:
        if (file := pending.pop()) not in seen:
            seen[file], imported = _read(file, file.read_bytes(), plugin_root)
            pending.extend(imported)
    return digest(sorted(seen.values()))


def source_digest(file: Path) -> str:
    """Of one Python file alone."""
    return _read(file, file.read_bytes(), None)[0]


@cache
def _read(file: Path, source: bytes, plugin_root: Path | None) -> tuple[str, list[Path]]:
    tree = ast.parse(source, file)
    imports: list[tuple[int, str]] = []  # (leading dots, name)
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            module = node.module or ""
            imports += [
                (node.level, f"{module}.{name}") for name in ("", *(alias.name for alias in node.names))
            ]
        elif isinstance(node, ast.Import):
            imports += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [statement for statement in node.body if not _is_docstring(statement)]

    files = []
    for level, name in imports:
        absolute_root = PACKAGE_PARENT if name.startswith("gcbench.") else plugin_root
        root = file.parents[level - 1] if level else absolute_root
        if root and not INERT_MODULES.match(name) and (level or not _is_other_library(name, root, file)):
            stem = root.joinpath(*name.split("."))
            files += [path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()]
    return digest(ast.unparse(tree)), [
        path for path in files if path != PACKAGE_PARENT / "gcbench/__init__.py"
    ]


def _is_other_library(name: str, root: Path, file: Path) -> bool:
    """Whether an installed plug-in's import is of another package in the same site-packages."""
    package = name.partition(".")[0]
    is_installed = root.name in ("site-packages", "dist-packages")
    return is_installed and package != "gcbench" and not file.is_relative_to(root / package)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
