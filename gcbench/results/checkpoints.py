"""A training stage's folder. Its summary is written last, and alone means that the stage is finished."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from pydantic import JsonValue, ValidationError

from gcbench.results.atomic import write_text
from gcbench.results.inputs import Inputs
from gcbench.results.records import FORMAT, Cost, Stored


class Snapshot(Stored):
    cost: Cost  # of this stage alone
    size: int  # of its weights file, by which a cut-off one is known


class StageSummary(Stored):
    format: int = FORMAT
    snapshots: list[Snapshot]  # spread over training; the last holds the final weights
    # What it takes to build the learner again without its suite.
    learner: dict[str, JsonValue]
    precision: str = "float32"  # of its matrix products


@dataclass(frozen=True)
class StageFolder:
    path: Path

    @property
    def resume_path(self) -> Path:
        return self.path / "resume.pt"

    def weights_path(self, cost: Cost) -> Path:
        return self.path / f"weights-{cost.updates}.pt"

    def summary(self) -> StageSummary:
        return StageSummary.model_validate_json((self.path / "stage.json").read_bytes())

    def holds(self, snapshots: list[Snapshot]) -> bool:
        paths = [self.weights_path(snapshot.cost) for snapshot in snapshots]
        return all(
            path.exists() and path.stat().st_size == each.size
            for path, each in zip(paths, snapshots, strict=True)
        )

    def is_finished(self) -> bool:
        try:
            return self.holds(self.summary().snapshots)
        except FileNotFoundError, ValidationError:
            return False

    def inputs(self) -> Inputs | None:
        """Kept from the stage's start on, so that it never resumes on other inputs than it began with."""
        try:
            return Inputs.model_validate_json((self.path / "inputs.json").read_bytes())
        except FileNotFoundError, ValidationError:
            return None

    def keep_inputs(self, inputs: Inputs) -> None:
        write_text(self.path / "inputs.json", inputs.model_dump_json())

    def clear(self) -> None:
        (self.path / "stage.json").unlink(missing_ok=True)  # first, so that it is never taken for finished
        if self.path.exists():
            shutil.rmtree(self.path)

    def finish(self, summary: StageSummary) -> None:
        write_text(self.path / "stage.json", summary.model_dump_json())
        for leftover in (self.resume_path, *self.path.glob(".*.partial")):
            leftover.unlink(missing_ok=True)
