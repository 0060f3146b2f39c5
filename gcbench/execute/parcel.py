"""A job on its way to another process."""

import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gcbench.plugins.code import package_at


@dataclass(frozen=True)
class Parcel:
    """Only the process that does the job opens it, since that may import a user's code."""

    contents: bytes
    package: Path | None  # the folder of a user's task family, whose classes are among the contents

    @classmethod
    def of(cls, package: Path | None, *contents: object) -> Parcel:
        return cls(pickle.dumps(contents), package)

    def open(self) -> Any:
        if self.package:
            package_at(self.package)
        return pickle.loads(self.contents)
