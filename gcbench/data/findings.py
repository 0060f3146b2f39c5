"""What an audit reports."""

from dataclasses import dataclass
from typing import Literal

from gcbench.errors import InputError

# error: would spoil a run, and stops it. warning: wrong, but a run can bear it. note: worth knowing.
type Level = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Finding:
    level: Level
    field: str
    cause: str

    def __str__(self) -> str:
        return f"{self.field}: {self.cause}"


class UnreadableError(InputError):
    """An error that leaves nothing further to audit."""

    def __init__(self, field: str, cause: str) -> None:
        super().__init__(field, cause)
        self.finding = Finding("error", field, cause)

    def __str__(self) -> str:
        return str(self.finding)
