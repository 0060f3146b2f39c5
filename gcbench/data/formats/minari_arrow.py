"""Minari's arrow and parquet storage: a folder for each episode, with a row for each observation."""

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcbench.data.findings import UnreadableError

ARROW_FORMATS = ("arrow", "parquet")


def require_pyarrow(data_format: str) -> None:
    if not find_spec("pyarrow"):
        raise UnreadableError("data_format", f"reading {data_format} takes `pip install pyarrow`")


def count_episodes(folder: Path, data_format: str) -> int:
    return len({part.parent for part in folder.glob(f"data/[0-9]*/*.{data_format}")})


def read_arrow_fields(
    folder: Path, data_format: str, fields: Iterable[str]
) -> dict[str, list[NDArray[np.floating]]]:
    """For each field, one array per episode."""
    require_pyarrow(data_format)
    from pyarrow import ArrowException, dataset

    parts: dict[str, list[NDArray[np.floating]]] = {field: [] for field in fields}
    columns = {field: dataset.field(*field.split("/")) for field in parts}
    for episode in range(count_episodes(folder, data_format)):
        try:
            files = dataset.dataset(
                folder / f"data/{episode}", format=data_format, ignore_prefixes=["_", ".", "metadata.json"]
            )
            table = files.to_table(columns=columns, use_threads=False)
            for field, arrays in parts.items():
                values = _as_array(table[field].combine_chunks())
                # What belongs to a step is padded to the length of the observations.
                arrays.append(values if field.startswith("observations/") else values[:-1])
        except (ArrowException, OSError, TypeError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise UnreadableError(f"episode {episode}", f"missing, cut off or damaged ({cause})") from None
    return parts


def _as_array(column: Any) -> NDArray[np.floating]:
    from pyarrow import types

    if types.is_nested(column.type):
        return _as_array(column.flatten()).reshape(len(column), -1)
    return np.asarray(column.to_numpy(zero_copy_only=False), dtype=np.float64)
