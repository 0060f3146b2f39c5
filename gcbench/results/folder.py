"""A results folder: the rows that were asked for, and the records that answer them."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

from filelock import FileLock
from pydantic import Field, JsonValue, ValidationError, model_validator

from gcbench.errors import InputError
from gcbench.results.atomic import write_text
from gcbench.results.records import FORMAT, PathText, Record, Stored

type FolderSource = Literal["published", "generated"]
# current: the latest run of its suite asked for it. pending: so did a run that has not reached its end.
# left over: its suite no longer asks for it. superseded: its row has since been run with other settings.
type Standing = Literal["current", "pending", "left over", "superseded"]

RecordId = Annotated[str, Field(pattern=r"^[\w-]{1,100}$")]


class Origin(Stored):
    """The suite file that asked for a row."""

    file: PathText | None = None  # formats 1 and 2 do not say
    entry: str | None = ""  # digests what the file said of the row; None for a sweep's trial


class Naming(Stored):
    """What a suite says of a row besides its settings. A change here needs no new result."""

    method: str | None = None  # the names to show, if they are not the row's own
    task: str | None = None
    ablation: str | None = None  # the name of the method whose `vary` made the row
    varied: dict[str, JsonValue] = Field(default_factory=dict)  # and the values that it got there


def describe_variation(name: str, values: dict[str, JsonValue]) -> str:
    """For example "mine (span=2)"."""
    settings = ", ".join(f"{key}={spell_value(value)}" for key, value in values.items())
    return f"{name} ({settings})" if values else name


def spell_value(value: JsonValue) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class Row(Stored):
    suite: str
    task: str
    method: str
    protocol: str
    variant: str  # digests all but the seed, so that a row never mixes settings
    records: dict[int, RecordId]  # seed -> record id
    origin: Origin | None = None  # None for a row of no suite file, which no run retires
    seeds: list[int] | None = None  # those that are asked for now; None for all
    pending: bool = False
    superseded: bool = False
    naming: Naming = Field(default=Naming(), exclude_if=lambda naming: naming == Naming())
    # The variant of each stage behind it, by part: a cell that failed has no record to find its losses by.
    stages: dict[str, RecordId] = Field(default_factory=dict, exclude_if=lambda stages: not stages)

    @model_validator(mode="after")
    def _require_ids(self) -> Self:
        if not self.records.keys() >= set(self.seeds or ()):
            raise ValueError("a seed has no record id")
        return self

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.suite, self.task, self.method, self.protocol

    @property
    def file(self) -> str | None:
        return self.origin.file if self.origin else None

    @property
    def current_seeds(self) -> list[int]:
        return [] if self.superseded else list(self.records) if self.seeds is None else self.seeds


class Manifest(Stored):
    format: int = FORMAT
    source: FolderSource | None = (
        None  # where data could be downloaded or generated: which, from the first run on
    )
    rows: list[Row] = Field(default_factory=list)
    attempts: list[str] = Field(default_factory=list)  # suite files whose latest run has not reached its end

    @model_validator(mode="after")
    def _require_distinct_rows(self) -> Self:
        names = {(row.key, row.variant if row.superseded else None) for row in self.rows}
        if not len(names) == len({(row.key, row.variant) for row in self.rows}) == len(self.rows):
            raise ValueError("a row is listed twice")
        return self

    @property
    def files(self) -> set[str]:
        """The suite files that ask for a row now."""
        return {row.file for row in self.rows if row.file and row.current_seeds}

    def with_rows(self, rows: Iterable[Row], source: FolderSource | None) -> Manifest:
        """More seeds join their row, and a row with other settings supersedes it."""
        self.require_source(source)
        merged: dict[tuple[str, ...], dict[str, Row]] = {}
        for row in self.rows:
            merged.setdefault(row.key, {})[row.variant] = row
        for row in rows:
            variants = merged.setdefault(row.key, {})
            for other in variants.keys() - {row.variant}:
                variants[other] = variants[other].model_copy(update={"superseded": True, "seeds": []})
            old = variants.get(row.variant, row)
            seeds = sorted({*old.current_seeds, *row.records})
            variants[row.variant] = old.model_copy(
                update={"records": old.records | row.records, "seeds": seeds, "superseded": False}
                | {"naming": row.naming, "stages": row.stages}
            )
        rows = [row for variants in merged.values() for row in variants.values()]
        return self.model_copy(update={"source": self.source or source, "rows": rows})

    def require_source(self, source: FolderSource | None) -> None:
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
    variant: str
    standing: Standing
    naming: Naming
    loss_paths: dict[str, Path]  # by part; the learner's is ""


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

    def loss_path(self, stage_variant: str, seed: int) -> Path:
        """Not among the stage's files, so that it outlasts its weights."""
        return self.path / "losses" / f"{stage_variant}-{seed}.jsonl"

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
        if manifest.format < 3:  # every row came from a suite file
            rows = [row.model_copy(update={"origin": Origin()}) for row in manifest.rows]
            return Manifest(source=manifest.source, rows=rows)
        return manifest

    def expect(self, rows: Iterable[Row], source: FolderSource | None) -> None:
        """Add rows to the manifest."""
        self.update(lambda manifest: manifest.with_rows(rows, source))

    def update(self, change: Callable[[Manifest], Manifest]) -> None:
        with self.lock("manifest"):
            manifest = self.manifest()
            if (updated := change(manifest)) != manifest:
                write_text(self.manifest_path, updated.model_dump_json(indent=1))

    def lock(self, name: str) -> FileLock:
        """A file lock, so that several runs can share the folder. The system frees it if its holder dies."""
        (self.path / "locks").mkdir(parents=True, exist_ok=True)
        return FileLock(self.path / "locks" / name)

    def record(self, record_id: str) -> Record | None:
        """The record, unless it is absent, cut off, inconsistent or another's."""
        try:
            record = Record.model_validate_json(self.record_path(record_id).read_bytes())
        except FileNotFoundError, ValidationError:
            return None
        return record if record.id == record_id else None

    def save(self, record: Record) -> None:
        write_text(self.record_path(record.id), record.model_dump_json())

    def failure(self, job_id: str) -> str | None:
        """Why the job last failed: a one-line cause, then any traceback."""
        path = self.failure_path(job_id)
        return path.read_text(encoding="utf-8", errors="replace") if path.exists() else None

    def cells(self, superseded: bool = False) -> list[Cell]:
        """Every cell that is finished or asked for, in the suite's order.

        `superseded` adds those of a row's earlier settings, until the latest have wholly replaced them.
        """
        manifest, cells = self.manifest(), []
        hidden = self.replaced_rows(manifest) if superseded else [r for r in manifest.rows if r.superseded]
        files = manifest.files
        # A run of a file that no row came from may have been meant for any of them.
        is_all_pending = not files.issuperset(manifest.attempts)
        for row in (row for row in manifest.rows if row not in hidden):
            asked = set(row.current_seeds)
            is_pending = row.pending or row.file in manifest.attempts or is_all_pending
            for seed in sorted(row.records):
                if seed in asked:
                    cells.append(self._cell(row, seed, "pending" if is_pending else "current"))
                elif (cell := self._cell(row, seed, "superseded" if row.superseded else "left over")).record:
                    cells.append(cell)
        return cells

    def replaced_rows(self, manifest: Manifest) -> list[Row]:
        """Superseded rows whose own file has since finished each of their seeds, on no fewer episodes."""
        latest = {row.key: row for row in manifest.rows if not row.superseded}

        def is_replaced(old: Row, seed: int) -> bool:
            if not (record := self.record(old.records[seed])):
                return True
            new = latest.get(old.key)
            if not new or seed not in new.records or (old.file != new.file and old.origin != Origin()):
                return False
            successor = self.record(new.records[seed])
            return successor is not None and successor.protocol.episodes >= record.protocol.episodes

        return [
            row
            for row in manifest.rows
            if row.superseded and all(is_replaced(row, seed) for seed in row.records)
        ]

    def _cell(self, row: Row, seed: int, standing: Standing) -> Cell:
        record_id = row.records[seed]
        record = self.record(record_id)
        failure = None if record else self.failure(record_id)
        if record and (record.seed, record.protocol.name) != (seed, row.protocol):
            record = None
            failure = (
                f"records/{record_id}.json disagrees with the manifest; delete it and run the suite again"
            )
        trace = self.trace_path(record_id)
        losses = {part: self.loss_path(variant, seed) for part, variant in row.stages.items()}
        return Cell(
            *row.key, seed, record_id, record, failure, trace, row.variant, standing, row.naming, losses
        )
