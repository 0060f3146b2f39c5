"""A run's entries in the manifest: which rows it asks for, and which earlier ones no longer count."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from gcbench.results.attempts import is_gone, suite_file
from gcbench.results.folder import Manifest, Origin, ResultsFolder, Row
from gcbench.results.ids import digest
from gcbench.suite.file import Suite
from gcbench.suite.plan import Choices, Plan


@dataclass(frozen=True)
class Ledger:
    folder: ResultsFolder
    suite: Suite
    choices: Choices
    plan: Plan

    def open(self) -> None:
        self.folder.update(self._enter)

    def close(self, failed: Collection[str]) -> list[Row]:
        """Mark this run's rows as ended, given its failed jobs' ids. Returns the rows they replaced."""
        replaced: list[Row] = []
        # A job that was to be done again, and failed, has left its old record behind.
        unconfirmed = {each for each in failed if self.folder.record(each)}

        def confirm(manifest: Manifest) -> Manifest:
            manifest = self._enter(manifest)  # another run may have changed it meanwhile
            replaced.extend(self.folder.replaced_rows(manifest))
            rows = [
                row.model_copy(update={"pending": not unconfirmed.isdisjoint(row.records.values())})
                if self._is_planned(row)
                else row
                for row in manifest.rows
                if row not in replaced
            ]
            manifest = manifest.model_copy(update={"rows": rows})
            if self._is_sweep:
                return manifest
            attempts = [file for file in manifest.attempts if file in manifest.files - {self._file}]
            return manifest.model_copy(update={"attempts": attempts})

        self.folder.update(confirm)
        return [row for row in replaced if any(map(self.folder.record, row.records.values()))]

    def _enter(self, manifest: Manifest) -> Manifest:
        rows = [self._reviewed(row) for row in manifest.rows]
        manifest = manifest.model_copy(update={"rows": rows}).with_rows(self.plan.rows, self.plan.source)
        rows = [self._claimed(row) if self._is_planned(row) else row for row in manifest.rows]
        return manifest.model_copy(update={"rows": rows})

    def _reviewed(self, row: Row) -> Row:
        """An earlier row, retired unless its suite still asks for it."""
        if not (origin := row.origin):
            return row
        has_lost_file = origin.file is not None and is_gone(origin.file, self.folder)
        if row.suite != self.suite.name:
            is_retired = not self._is_sweep and (has_lost_file or origin.file == self._file)
        elif self._is_sweep:
            is_retired = origin.entry is None and not self._is_planned(row)
        else:
            is_namesake = origin.file != self._file and not has_lost_file
            is_retired = is_namesake or origin.entry != self._entry(row)
        if has_lost_file and row.suite == self.suite.name:
            row = row.model_copy(update={"origin": Origin(file=self._file, entry=origin.entry)})
        return row.model_copy(update={"seeds": []}) if is_retired else row

    def _claimed(self, row: Row) -> Row:
        """A row of this run, with the seeds that are asked for, and pending until the run ends."""
        seeds = self._planned_seeds[row.key, row.variant]
        if self.choices.seeds and not self._is_sweep:  # `--seeds` adds to the seeds of earlier runs
            seeds = seeds | {*row.current_seeds} | (row.records.keys() & self.suite.header.seeds)
        origin = Origin(file=self._file, entry=None if self._is_sweep else self._entry(row))
        return row.model_copy(update={"origin": origin, "seeds": sorted(seeds), "pending": True})

    def _entry(self, row: Row) -> str:
        """Digests all that the suite says about this row, and nothing that it says about others."""
        header, tasks, methods = self._contents
        task = dict(tasks.get(row.task, {}))
        if row.method not in methods:  # it has left the suite
            return digest(header, task, methods)
        overrides = task.pop("overrides", {})
        assert isinstance(overrides, dict)
        of_ablation = [overrides.get(row.naming.ablation)] if row.naming.ablation else []
        return digest(header, task, overrides.get(row.method), methods[row.method], *of_ablation)

    @cached_property
    def _contents(self) -> tuple[object, dict[str, dict[str, object]], dict[str, dict[str, object]]]:
        tasks, methods = (
            {entry.name: entry.model_dump(mode="json", exclude_defaults=True) for entry in entries}
            for entries in (self.suite.tasks, self.suite.methods)
        )
        header = self.suite.header.model_dump(
            mode="json", exclude_defaults=True, exclude={"name", "tasks", "methods"}
        )
        return header, tasks, methods

    def _is_planned(self, row: Row) -> bool:
        return (row.key, row.variant) in self._planned_seeds

    @cached_property
    def _planned_seeds(self) -> dict[tuple[tuple[str, ...], str], set[int]]:
        seeds: dict[tuple[tuple[str, ...], str], set[int]] = {}
        for row in self.plan.rows:
            seeds.setdefault((row.key, row.variant), set()).update(row.records)
        return seeds

    @cached_property
    def _file(self) -> str:
        return suite_file(self.suite.file.path, self.folder)

    @property
    def _is_sweep(self) -> bool:
        return bool(self.choices.trials)
