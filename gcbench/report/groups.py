"""The groups into which a table sorts its rows, so that like stands beside like."""

from collections.abc import Sequence
from enum import StrEnum

from gcbench.results.records import Record

NO_CRITIC = "no-critic"


class Group(StrEnum):
    """In a table's order. The values are headings."""

    PUBLISHED = "As published"
    SHARED_POLICY = "With gcbench's policy"
    OWN_POLICY = "With a policy of their own"
    ONLINE = "Online"
    EXTERNAL = "Trained elsewhere"
    UNFINISHED = "Nothing finished"
    CONTROLS = "Controls and references"


def group_of(records: Sequence[Record]) -> Group:
    """A row that acts in one way here and another there can claim neither."""
    groups = set(map(_group_of, records)) or {Group.UNFINISHED}
    if len(groups) == 1:
        return groups.pop()
    return Group.ONLINE if Group.ONLINE in groups else Group.OWN_POLICY


def _group_of(record: Record) -> Group:
    if record.regime == "reference" or record.algo == NO_CRITIC:
        return Group.CONTROLS
    if record.regime != "offline":
        return Group.ONLINE if record.regime == "online" else Group.EXTERNAL
    if record.as_published:
        return Group.PUBLISHED
    is_own = record.policy == "actor" or "." in record.policy  # a user's policy is a file or a module
    return Group.OWN_POLICY if is_own else Group.SHARED_POLICY
