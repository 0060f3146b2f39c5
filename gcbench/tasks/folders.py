"""The families' folders. Nothing here loads torch, so reports can ask for what a family publishes."""

from collections.abc import Iterator
from pathlib import Path


def modules_named(name: str) -> Iterator[str]:
    """Of the built-in families, each one's module of this name, if it has one."""
    for file in sorted(Path(__file__).parent.glob(f"*/{name}.py")):
        yield f"{__package__}.{file.parent.name}.{name}"
