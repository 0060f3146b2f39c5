"""What a task family knows of its datasets, and their files do not say."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gcbench.data.checks.motion import check_jumps
from gcbench.data.episodes import ActionBounds, Episodes, Labels
from gcbench.data.findings import Finding, UnreadableError
from gcbench.data.formats.metadata import NEEDS, Metadata
from gcbench.data.formats.npz import read_npz
from gcbench.data.walks import Recording


@dataclass(frozen=True)
class Reading:
    """A dataset as runs will use it."""

    episodes: Episodes
    episode_count: int  # as the dataset itself counts them
    metadata: Metadata | None = None  # a single file has none
    env_spec: str | None = None  # JSON: the environment that scores it
    references: tuple[float, float] | None = None
    dense: bool = False  # whether its task pays by the distance to the goal
    notes: tuple[str, ...] = ()  # for results tables: how scoring departs from the metadata
    findings: tuple[Finding, ...] = ()

    def with_findings(self, findings: Iterable[Finding]) -> Reading:
        return replace(self, findings=(*self.findings, *findings))


@dataclass(frozen=True)
class Conventions:
    """These defaults assume nothing of the environment. A subclass's fields are part of the cache's key."""

    action_bounds: ActionBounds | None = None  # the environment's, for data that states none

    def read_file(self, path: Path) -> Reading:
        if path.suffix.lower() != ".npz":
            cause = "not a kind of file that gcbench reads; name an .npz or .hdf5 file, or a Minari id"
            raise UnreadableError(path.name, cause)
        episodes = read_npz(path, self.action_bounds or ActionBounds())
        return Reading(episodes, len(episodes.firsts))

    def check_metadata(self, metadata: Metadata) -> Iterable[Finding]:
        """Asked before a download, too."""
        return ()

    def bounds_of(self, metadata: Metadata) -> ActionBounds:
        space = metadata.action_space
        if np.isfinite(space.low + space.high).all():
            return ActionBounds(tuple(space.low), tuple(space.high))
        if self.action_bounds is None:
            raise UnreadableError("action_space", f"unbounded; {NEEDS['action_space']}")
        return self.action_bounds

    def interpret(self, reading: Reading) -> Reading:
        """Add what the family finds in episodes whose numbers are finite, and correct what it can."""
        # A reset inside an episode looks like this, but so does a teleport.
        return reading.with_findings(check_jumps(reading.episodes, "warning" if reading.metadata else "note"))

    def check_labels(self, reading: Reading, labels: Labels) -> Iterable[Finding]:
        return ()

    def is_published(self, name: str) -> bool:
        return False

    def remake(self, metadata: Metadata) -> Recording | None:
        """What this dataset should hold, if its metadata is just what one of the family's recipes writes."""
        return None
