"""Sorts runs into comparisons: methods by tasks, within which pooling and ranking are fair."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

from gcbench.fields import normal_name
from gcbench.report.groups import Group, group_of
from gcbench.report.runs import SHIPPED_MARK, Run, Sample, group_by
from gcbench.report.setting import (
    SOURCE_NAMES,
    Setting,
    describe_differences,
    recipe_of,
    varying_fields,
)
from gcbench.results.records import Record, Regime


@dataclass(frozen=True)
class Method:
    """One row of a comparison."""

    name: str  # numbered, where one name stands for several settings
    label: str  # what is shown of it
    regime: Regime | None  # unknown until some run has finished
    group: Group
    samples: dict[str, Sample]  # by task
    caveat: str | None = None  # why this row is kept apart from its namesake
    rank: int = 0  # rows are sorted by it

    @cached_property
    def runs(self) -> list[Run]:
        return [run for sample in self.samples.values() for run in sample.runs]

    @cached_property
    def records(self) -> list[Record]:
        return [record for sample in self.samples.values() for record in sample.records]

    def records_on(self, task: str) -> list[Record]:
        return self.samples[task].records if task in self.samples else []

    @property
    def notes(self) -> list[str]:
        return notes_across([self])


@dataclass(frozen=True)
class Comparison:
    """One suite under one protocol, with one data source, split, episode count and kind of score."""

    suite: str
    protocol: str
    tasks: list[str]
    settings: dict[str, Setting]  # of the tasks that have a finished run
    methods: list[Method]
    caveats: list[str] = field(default_factory=list)  # why this is kept apart from a like comparison

    @property
    def records(self) -> list[Record]:
        return [record for method in self.methods for record in method.records]

    @property
    def is_normalized(self) -> bool:
        return all(setting.references for setting in self.settings.values())

    @property
    def title(self) -> str:
        setting = next(iter(self.settings.values()), None)
        source = SOURCE_NAMES[setting.data] if setting else "nothing finished"
        split = ", tune split" if setting and setting.split == "tune" else ""
        return f"{self.suite}: {self.protocol} protocol, {source}{split}"

    @property
    def runs(self) -> list[Run]:
        return [run for method in self.methods for run in method.runs]

    @property
    def protocol_label(self) -> str:
        return self.methods[0].runs[0].renames.get(self.protocol, self.protocol)

    def task_label(self, task: str) -> str:
        return next((run.task_label for run in self.runs if run.task == task), task)

    def only(self, tasks: list[str]) -> Comparison:
        methods = [
            replace(method, samples=samples)
            for method in self.methods
            if (samples := {task: sample for task, sample in method.samples.items() if task in tasks})
        ]
        settings = {task: setting for task, setting in self.settings.items() if task in tasks}
        return replace(self, tasks=tasks, settings=settings, methods=methods)

    def has_all_tasks(self, method: Method) -> bool:
        return all(method.records_on(task) for task in self.tasks)


def compare(
    runs: Sequence[Run], method_order: Sequence[str] = (), task_order: Sequence[str] = ()
) -> list[Comparison]:
    """Unless an order is given, methods go by group and then as their suite lists them."""
    own_labels = {(run.suite, run.label) for run in runs if not run.is_shipped}

    def placed(method: Method) -> Method:
        run = method.runs[0]
        rank = _place(run.names("method"), method_order) if method_order else list(Group).index(method.group)
        has_namesake = run.is_shipped and (run.suite, run.label) in own_labels
        return replace(method, rank=rank, label=method.label + SHIPPED_MARK * has_namesake)

    examples = {(run.suite, run.method): run.record for run in runs if run.record}
    comparisons = []
    for (suite, protocol), related in group_by(runs, lambda run: (run.suite, run.protocol)).items():
        siblings = []
        for part in _split_by_setting(related):
            methods = [
                placed(method)
                for name, named in group_by(part, lambda run: run.method).items()
                for method in _methods_named(name, named, examples.get((suite, name)))
            ]
            methods.sort(key=lambda method: method.rank)
            settings = {run.task: run.setting for run in part if run.setting}
            tasks = sorted(
                dict.fromkeys(run.task for run in part), key=lambda task: _place([task], task_order)
            )
            siblings.append(Comparison(suite, protocol, tasks, settings, methods))
        for earlier, later in combinations(siblings, 2):
            later.caveats.extend(_describe_conflicts(later, earlier))
        comparisons += siblings
    return comparisons


def rows_across(comparisons: Sequence[Comparison]) -> list[list[Method]]:
    """For a table or figure that shows several comparisons: each row's namesakes in them, in order."""
    rows: dict[str, list[Method]] = {}
    for method in (method for comparison in comparisons for method in comparison.methods):
        rows.setdefault(method.name, []).append(method)
    return sorted(rows.values(), key=lambda row: min(method.rank for method in row))


def group_across(row: list[Method]) -> Group:
    records = [record for method in row for record in method.records]
    return group_of(records) if records else row[0].group


def notes_across(row: list[Method]) -> list[str]:
    """What every table that shows this row must say of it."""
    records = [record for method in row for record in method.records]
    samples = [(task, sample) for method in row for task, sample in method.samples.items()]
    notes = [note for record in records for note in record.notes]
    firsts = [sample.records[0] for _, sample in samples if sample.records]
    varying = varying_fields(list(map(recipe_of, firsts)))
    stamps = {(tuple(record.code.sources), record.code.digest) for record in firsts}
    if len(stamps) == len(dict(stamps)):  # each kind of task has modules of its own, which is no difference
        varying = [name for name in varying if name != "code"]
    if varying:
        notes.append(f"Not the same on every task: {', '.join(varying)}.")
    if mixed := varying_fields([record.versions for record in records]):
        notes.append(f"Its runs used different versions of {', '.join(mixed)}.")
    notes += [method.caveat for method in row if method.caveat]
    notes += [f"On {task}, {failure}" for task, sample in samples for failure in sample.describe_failures()]
    return list(dict.fromkeys(notes))


def _place(names: list[str], order: Sequence[str]) -> int:
    """The index in `order` of the first of `names` that it has, or else its length."""
    order = list(map(normal_name, order))
    return next((order.index(name) for name in names if name in order), len(order))


def caveats_of(comparisons: Sequence[Comparison]) -> list[str]:
    """Why results that go by the same names were not pooled."""
    caveats = []
    for comparison in comparisons:
        caveats += comparison.caveats + [method.caveat for method in comparison.methods if method.caveat]
    return list(dict.fromkeys(caveats))


def _split_by_setting(runs: list[Run]) -> list[list[Run]]:
    seen: dict[Hashable, dict[Setting, int]] = defaultdict(dict)

    def key(run: Run) -> Hashable:
        assert run.setting
        shared = run.setting.data, run.setting.split, run.setting.episodes, run.setting.references is None
        # The other fields differ between tasks anyway, so each task's nth setting joins the nth comparison.
        settings = seen[shared, run.task]
        return shared, settings.setdefault(run.setting, len(settings))

    return _split(runs, key)


def _split_by_recipe(runs: list[Run]) -> list[list[Run]]:
    # New settings with no finished seed get a row of their own, apart from the scores that they supersede.
    begun = {run.variant for run in runs if run.record}
    redone = {(run.folder, run.task) for run in runs if run.standing == "superseded"}
    parts = group_by(runs, lambda run: run.variant not in begun and (run.folder, run.task) in redone)
    if len(parts) > 1:
        return [*_split_by_recipe(parts[False]), parts[True]]
    versions = {(run.task, run.recipe, run.variant) for run in runs if run.record}
    if len(versions) == len({task for task, _, _ in versions}):
        return [runs]  # a suite may give a method other params on each task
    seen: dict[Hashable, dict[str, int]] = defaultdict(dict)

    def key(run: Run) -> Hashable:
        variants = seen[run.recipe, run.task]
        return run.recipe, variants.setdefault(run.variant, len(variants))

    return _split(runs, key)


def _split(runs: list[Run], key: Callable[[Run], Hashable]) -> list[list[Run]]:
    """Group by a key that only finished runs have. Any other run joins its nearest finished relative."""

    def families(run: Run) -> list[Hashable]:
        return [(run.task, run.method, run.variant), (run.folder, run.task), run.folder, None]

    homes = {family: key(run) for run in runs if run.record for family in families(run)}

    def home(run: Run) -> Hashable:
        return key(run) if run.record else next((homes[f] for f in families(run) if f in homes), None)

    return list(group_by(runs, home).values())


def _methods_named(name: str, runs: list[Run], example: Record | None) -> Iterator[Method]:
    """`example` is any record of that name, for a row that has finished nothing here."""
    parts = _split_by_recipe(runs)
    for number, part in enumerate(parts, start=1):
        by_task = group_by(part, lambda run: run.task)
        samples = {task: Sample(sorted(seeds, key=lambda run: run.seed)) for task, seeds in by_task.items()}
        records, caveat = Sample(part).records, None
        if number > 1 and records:
            differences = describe_differences(recipe_of(records[0]), recipe_of(Sample(parts[0]).records[0]))
            differences = next((run.dissent for run in part if run.dissent), differences)
            caveat = (
                f"{name} #{number} is not pooled with {name} #1: they differ in "
                f"{differences or 'the source or version of the algorithm'}."
            )
        mark = f" #{number}" * (len(parts) > 1)
        known = records or ([example] if example else [])
        regime = known[0].regime if known else None
        yield Method(name + mark, part[-1].label + mark, regime, group_of(known), samples, caveat)


def _describe_conflicts(ours: Comparison, theirs: Comparison) -> Iterator[str]:
    for task, setting in ours.settings.items():
        if task in theirs.settings:
            differences = describe_differences(dict(setting), dict(theirs.settings[task]))
            yield f"Not pooled with other {ours.protocol} results on {task}: they differ in {differences}."
