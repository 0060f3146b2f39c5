"""Flat arrays with a row for each step, as both `.npz` files and D4RL-style writers lay them out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcbench.data.findings import UnreadableError

END_FLAGS = ("terminals", "timeouts", "dones", "terminations", "truncations")


@dataclass(frozen=True)
class FlatArrays:
    stored: Mapping[str, Any]  # read only when asked for, so that keys of no use may hold anything

    def __contains__(self, key: str) -> bool:
        return key in self.stored

    def vectors(self, key: str, rows: int | None = None) -> NDArray[np.float32]:
        """[rows, width]. Single numbers count as vectors of one."""
        if key not in self.stored:
            raise UnreadableError(key, f"missing; the file holds {', '.join(self.stored) or 'nothing'}")
        try:
            values = np.asarray(self.stored[key])
        except ValueError as error:  # NumPy's answer to a pickle
            raise UnreadableError(key, f"must be an array of numbers ({error})") from None
        if values.dtype.kind not in "biuf" or values.ndim not in (1, 2):
            cause = (
                f"holds {values.dtype} of shape {values.shape}; gcbench needs a row of numbers for each step"
            )
            raise UnreadableError(key, cause)
        if rows is not None and len(values) != rows:
            raise UnreadableError(key, f"has shape {values.shape}, but the observations have {rows:,} rows")
        if len(values) < 2 or not values.size:
            raise UnreadableError(key, "the dataset is empty")
        with np.errstate(over="ignore"):  # the audit reports the infinities
            return values.astype(np.float32, order="C", copy=False).reshape(len(values), -1)

    def numbers(self, key: str, rows: int) -> NDArray[np.float32]:
        """[rows], from that shape or from a column."""
        values = self.vectors(key, rows)
        if values.shape[1] != 1:
            raise UnreadableError(key, f"has shape {values.shape}; gcbench needs one number for each row")
        return values[:, 0]

    def flags(self, key: str, rows: int) -> NDArray[np.bool_]:
        values = self.numbers(key, rows)
        if len(odd := np.flatnonzero((values != 0) & (values != 1))):
            raise UnreadableError(key, f"must be true or false, but is {values[odd[0]]:g} at row {odd[0]}")
        return values.astype(bool)

    def marked_ends(self, rows: int) -> NDArray[np.bool_]:
        """[rows]: flagged as an episode's last, under any of the usual names."""
        marked = np.zeros(rows, dtype=bool)
        for key in filter(self.__contains__, END_FLAGS):
            marked |= self.flags(key, rows)
        return marked

    def next_observations(self, observations: NDArray[np.float32]) -> NDArray[np.float32] | None:
        if "next_observations" not in self:
            return None
        following = self.vectors("next_observations", len(observations))
        if following.shape != observations.shape:
            raise UnreadableError(
                "next_observations", f"has shape {following.shape}, not {observations.shape}"
            )
        return following


def are_dense(rewards: NDArray[np.float32]) -> bool:
    """A sparse reward has two values, whichever they are."""
    return len(np.unique(rewards[np.isfinite(rewards)])) > 2
