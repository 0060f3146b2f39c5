"""Checks of what a Minari dataset says about itself, whatever its environment."""

import math
from collections.abc import Iterator

from gcbench.data.findings import Finding, Level, UnreadableError
from gcbench.data.formats.metadata import Metadata
from gcbench.data.formats.minari_arrow import ARROW_FORMATS, require_pyarrow

REFERENCES_FIELD = "ref_min_score, ref_max_score"


def check_metadata(dataset_id: str, metadata: Metadata) -> Iterator[Finding]:
    _require_readable_episodes(metadata)
    _require_consistent_spaces(metadata)
    if metadata.dataset_id != dataset_id:
        yield Finding(
            "warning", "dataset_id", f"is {metadata.dataset_id!r}, but it is stored as {dataset_id}"
        )
    yield from _check_references(metadata)


def _require_readable_episodes(metadata: Metadata) -> None:
    if metadata.data_format in ARROW_FORMATS:
        require_pyarrow(metadata.data_format)
    elif metadata.data_format != "hdf5":
        raise UnreadableError(
            "data_format", f"gcbench reads hdf5, arrow and parquet, not {metadata.data_format}"
        )
    if metadata.total_episodes <= 0 or metadata.total_steps <= 0:
        raise UnreadableError("total_steps", "the dataset is empty, as after an interrupted create")


def _require_consistent_spaces(metadata: Metadata) -> None:
    actions, spaces = metadata.action_space, metadata.observation_space.subspaces
    sized = len(actions.low) == len(actions.high) == actions.shape[0]
    if not sized or any(low >= high for low, high in zip(actions.low, actions.high, strict=True)):
        raise UnreadableError("action_space", "each action needs a low bound, and a high one above it")
    if spaces.achieved_goal.shape != spaces.desired_goal.shape:
        raise UnreadableError("observation_space", "achieved_goal and desired_goal differ in shape")


def _check_references(metadata: Metadata) -> Iterator[Finding]:
    if metadata.references is None:
        neither = metadata.ref_min_score is None and metadata.ref_max_score is None
        level: Level = "note" if neither else "warning"
        cause = f"{'both are' if neither else 'one is'} missing, so scores are raw returns"
        yield Finding(level, REFERENCES_FIELD, cause)
        return
    low, high = metadata.references
    if not -math.inf < low < high < math.inf:
        yield Finding(
            "error", REFERENCES_FIELD, f"{low:g} and {high:g} must be finite, with the first the lower"
        )
