"""A results folder: the rows that were asked for, and the records that answer them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import Field, ValidationError

from gcbench.errors import InputError
from gcbench.results.atomic import write_text
from gcbench.results.records import FORMAT, Record, Stored

type MazeSource = Literal["published", "generated"]


class Row(Stored):
    suite: str
    task: str
    method: str
    protocol: str
    variant: str  # digests all but the seed, so that a row never mixes settings
    records: dict[int, str]  # seed -> record id

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.suite, self.task, self.method, self.protocol


class Manifest(Stored):
    format: int = FORMAT
    source: MazeSource | None = None  # of the maze2d data that the folder began with
    rows: list[Row] = Field(default_factory=list)

    def require_source(self, source: MazeSource | None) -> None:
        if source and self.source and source != self.source:
            raise InputError(
                f"this results folder began with {self.source} data and keeps to it; "
                f"for {source} data, choose another folder with --out"
            )


@dataclass(frozen=True)
class Cell:
    """One seed of one row: done if it has a record, failed if it has a failure, else missing."""

    suite: str
    task: str
    method: str
    protocol: str
    seed: int
    id: str
    record: Record | None
    failure: str | None
    trace_path: Path


@dataclass(frozen=True)
class ResultsFolder:
    path: Path

    @property
    def manifest_path(self) -> Path:
        return self.path / "manifest.json"

    def record_path(self, record_id: str) -> Path:
        return self.path / "records" / f"{record_id}.json"

    def trace_path(self, record_id: str) -> Path:
        return self.path / "traces" / f"{record_id}.npz"

    def failure_path(self, job_id: str) -> Path:
        return self.path / "failures" / f"{job_id}.txt"

    def stage_path(self, stage_id: str) -> Path:
        return self.path / "stages" / stage_id

    def manifest(self) -> Manifest:
        if not self.manifest_path.exists():
            return Manifest()
        try:
            manifest = Manifest.model_validate_json(self.manifest_path.read_bytes())
        except ValidationError:
            raise InputError(
                f"{self.manifest_path} is damaged or not gcbench's. Move it away and run the suite again: "
                "finished records are kept."
            ) from None
        if manifest.format > FORMAT:
            raise InputError(f"{self.path} was written by a newer gcbench (format {manifest.format})")
        return manifest

    def expect(self, rows: Iterable[Row], source: MazeSource | None) -> None:
        """Add rows to the manifest. A row with new settings replaces the old one, whose records stay."""
        with self.lock("manifest"):
            self._merge(self.manifest(), rows, source)

    def withdraw(self, is_unwanted: Callable[[Row], bool]) -> None:
        """Stop waiting for these rows' failed and missing seeds. The finished ones stay."""
        with self.lock("manifest"):
            manifest, rows = self.manifest(), []
            for row in manifest.rows:
                if not is_unwanted(row):
                    rows.append(row)
                elif done := {seed: each for seed, each in row.records.items() if self.record(each)}:
                    rows.append(row.model_copy(update={"records": done}))
            self._replace(manifest, Manifest(source=manifest.source, rows=rows))

    def lock(self, name: str) -> FileLock:
        """What lets several runs share a folder. The system frees it if its holder dies."""
        (self.path / "locks").mkdir(parents=True, exist_ok=True)
        return FileLock(self.path / "locks" / name)

    def _merge(self, manifest: Manifest, rows: Iterable[Row], source: MazeSource | None) -> None:
        manifest.require_source(source)
        merged = {row.key: row for row in manifest.rows}
        for row in rows:
            old = merged.get(row.key)
            kept = old.records if old and old.variant == row.variant else {}
            merged[row.key] = row.model_copy(update={"records": kept | row.records})
        self._replace(manifest, Manifest(source=manifest.source or source, rows=list(merged.values())))

    def _replace(self, manifest: Manifest, updated: Manifest) -> None:
        if updated != manifest:
            write_text(self.manifest_path, updated.model_dump_json(indent=1))

    def record(self, record_id: str) -> Record | None:
        """The record, unless it is absent or cut off."""
        try:
            return Record.model_validate_json(self.record_path(record_id).read_bytes())
        except FileNotFoundError, ValidationError:
            return None

    def save(self, record: Record) -> None:
        write_text(self.record_path(record.id), record.model_dump_json())

    def failure(self, job_id: str) -> str | None:
        """Why the job last failed: a one-line cause, then any traceback."""
        path = self.failure_path(job_id)
        return path.read_text(encoding="utf-8") if path.exists() else None

    def cells(self) -> list[Cell]:
        """Every cell that was asked for, in the suite's order."""
        cells = []
        for row in self.manifest().rows:
            for seed, record_id in sorted(row.records.items()):
                record = self.record(record_id)
                failure = None if record else self.failure(record_id)
                cells.append(Cell(*row.key, seed, record_id, record, failure, self.trace_path(record_id)))
        return cells
