"""Where the folders are that come with gcbench."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


def packaged(path_in_checkout: str) -> Path:
    """A wheel carries the folder inside the package; a checkout keeps it beside it."""
    inside = PACKAGE / Path(path_in_checkout).name
    return inside if inside.is_dir() else PACKAGE.parent / path_in_checkout
