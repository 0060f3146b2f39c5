"""From a suite and the command line's choices to rows and jobs. Nothing is fetched until all is checked."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import BaseModel

from gcbench.engine.jobs import Evaluation, Job, Stage
from gcbench.engine.references import NOTES, has_row
from gcbench.errors import InputError, describe_unknown
from gcbench.results.folder import Manifest, MazeSource, ResultsFolder, Row
from gcbench.suite.file import MAX_EPISODES, Suite, select
from gcbench.suite.methods import LEARNER, Method, Settings, flatten, resolve_method
from gcbench.suite.problems import TaskPlan, resolve_task
from gcbench.suite.yaml_file import FieldError
from gcbench.tasks.problem import Problem, Split
from gcbench.tasks.sources import SOURCE_OF, Mode, choose_source

MAX_CELLS = 20_000
MAX_EVALUATION_STEPS = 50_000_000  # episodes x horizon; their paths are held in memory


@dataclass(frozen=True)
class Choices:
    """What the command line changes of a suite."""

    tasks: Sequence[str] = ()
    methods: Sequence[str] = ()
    seeds: Sequence[int] = ()
    params: dict[str, Any] = field(default_factory=dict)
    episodes: int | None = None
    data: Mode = "auto"
    split: Split = "report"
    # A sweep's rows, by name: each is one of the suite's methods with some params changed.
    trials: dict[str, tuple[str, dict[str, Any]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Pairing:
    """A method on a task, with every setting decided."""

    task: TaskPlan
    method: Method
    configs: dict[str, BaseModel]
    episodes: int

    def params(self, given_only: bool = False) -> dict[str, Any]:
        return {
            f"{part}.{key}".lstrip("."): value
            for part, config in self.configs.items()
            for key, value in config.model_dump(mode="json", exclude_unset=given_only).items()
        }


@dataclass(frozen=True)
class Plan:
    evaluations: list[Evaluation]  # seed by seed, so that a whole table exists early
    source: MazeSource | None

    @property
    def jobs(self) -> list[Job]:
        return _with_stages(self.evaluations)

    def pending(self, folder: ResultsFolder) -> list[Job]:
        """A finished record needs no weights, so deleting `stages/` retrains nothing by itself."""
        unscored = [job for job in self.evaluations if not job.is_done(folder)]
        pending: dict[str, Job] = {}
        for job in _with_stages(unscored):
            # A finished stage does no work, but makes its evaluations wait for a part that is made again.
            if not job.is_done(folder) or any(stage.id in pending for stage in job.needs):
                pending[job.id] = job
        return list(pending.values())

    @property
    def rows(self) -> list[Row]:
        return [
            Row(
                suite=e.suite,
                task=e.task,
                method=e.method,
                protocol=e.protocol.name,
                variant=e.variant,
                records={e.seed: e.id},
            )
            for e in self.evaluations
        ]


def check_suite(suite: Suite, choices: Choices) -> list[Pairing]:
    """Resolve every chosen task and method, or raise the first mistake with its place."""
    chosen_tasks, chosen_methods = (
        select(suite.tasks, choices.tasks, "task"),
        select(suite.methods, choices.methods, "method"),
    )
    seeds = len(choices.seeds or suite.header.seeds)
    if not 1 <= (choices.episodes or 1) <= MAX_EPISODES:
        raise InputError(f"--episodes must be from 1 to the limit of {MAX_EPISODES:,}")
    with _locating_errors(suite):
        tasks = {i: resolve_task(entry, ("tasks", i), suite) for i, entry in chosen_tasks.items()}
        columns = sum(len(task.protocols) for task in tasks.values())
        if (cells := columns * len(choices.trials or chosen_methods) * seeds) > MAX_CELLS:
            raise InputError(f"the suite has {cells:,} cells, and the limit is {MAX_CELLS:,}; split it up")
        methods = {
            i: resolve_method(entry, ("methods", i), suite.folder, suite.tasks)
            for i, entry in chosen_methods.items()
        }
        defaults, commanded = flatten(suite.header.params, ("params",)), flatten(choices.params, ("--set",))
        _require_takers(commanded, methods.values())
        _require_takers(defaults, _every_method(suite, methods))

        pairings = []
        for t, task in tasks.items():
            entry = chosen_tasks[t]
            for name in entry.overrides.keys() - (names := [method.name for method in suite.methods]):
                raise FieldError(("tasks", t, "overrides", name), describe_unknown("method", name, names))
            shared = flatten(entry.params, ("tasks", t, "params"))
            _require_takers(shared, _every_method(suite, methods))
            for m, method in methods.items():
                if refusal := task.refusal(method):
                    raise FieldError(("methods", m), refusal)
                settings = (
                    _taken_by(method, defaults | shared)
                    | flatten(chosen_methods[m].params, ("methods", m, "params"))
                    | flatten(entry.overrides.get(method.name, {}), ("tasks", t, "overrides", method.name))
                    | _taken_by(method, commanded)
                )
                episodes = choices.episodes or entry.episodes or suite.header.episodes
                for name, (base, trial) in (choices.trials or {method.name: (method.name, {})}).items():
                    if base == method.name:
                        configs = method.configure(settings | flatten(trial, ("--param",)))
                        pairings.append(Pairing(task, replace(method, name=name), configs, episodes))
    return pairings


def make_plan(
    suite: Suite, pairings: list[Pairing], choices: Choices, manifest: Manifest, dry_run: bool = False
) -> Plan:
    """Fetch the data, and lay out the work."""
    tasks = {pairing.task.name: pairing.task for pairing in pairings}
    mode = suite.header.data if choices.data == "auto" else choices.data
    source = None
    if published_ids := [task.published_id for task in tasks.values() if task.published_id]:
        source = SOURCE_OF[mode] or manifest.source or choose_source(published_ids, dry_run)
        manifest.require_source(source)
    pinned: Mode = "download" if source == "published" else "generate"
    problems = {
        name: task.open(pinned if task.published_id else mode, dry_run) for name, task in tasks.items()
    }
    evaluations = [
        evaluation
        for seed in choices.seeds or suite.header.seeds
        for pairing in pairings
        for evaluation in _evaluations(suite.name, pairing, problems[pairing.task.name], seed, choices.split)
    ]
    return Plan(evaluations, source)


def acting_stage(
    method: Method, configs: dict[str, BaseModel], problem: Problem, seed: int, task: str
) -> Stage:
    """The stage whose policy is scored, linked to those that it needs."""

    def stage(part: str) -> Stage:
        code = method.parts[part]
        parts = {need: stage(method.part_for(need)) for need in code.learner.needs if need != "simulator"}
        return Stage(
            f"{task} / {method.label(part)} / seed {seed}",
            problem,
            code,
            configs[part].model_dump(mode="json"),
            seed,
            parts,
        )

    return stage(method.acting_part)


def _evaluations(
    suite: str, pairing: Pairing, problem: Problem, seed: int, split: Split
) -> Iterator[Evaluation]:
    task, method, configs = pairing.task, pairing.method, pairing.configs
    if pairing.episodes * problem.horizon > MAX_EVALUATION_STEPS:
        raise InputError(
            f"{task.name}: episodes x horizon is over the limit of {MAX_EVALUATION_STEPS:,} steps"
        )
    stage = acting_stage(method, configs, problem, seed, task.name) if method.parts else None
    notes = [note for part, code in method.parts.items() for note in code.learner.notes(configs[part])]
    notes += NOTES.get(method.algo, [])
    for name in task.protocols:
        if has_row(method.algo, configs[LEARNER], name):
            protocol = problem.protocol(name, pairing.episodes, split)
            yield Evaluation(
                suite, task.name, method.name, seed, problem, protocol, method.algo, method.policy,
                pairing.params(), task.regime(method), notes + problem.notes(protocol), stage,
            )  # fmt: skip


def _with_stages(evaluations: list[Evaluation]) -> list[Job]:
    jobs: dict[str, Job] = {}
    for evaluation in evaluations:
        for job in (*(evaluation.stage.lineage if evaluation.stage else ()), evaluation):
            jobs.setdefault(job.id, job)
    return list(jobs.values())


def _taken_by(method: Method, settings: Settings) -> Settings:
    return {key: setting for key, setting in settings.items() if key in method.keys}


def _every_method(suite: Suite, chosen: dict[int, Method]) -> Iterator[Method]:
    """The chosen come first, so that another's plug-in is loaded only if it has to be."""
    yield from chosen.values()
    for i, entry in enumerate(suite.methods):
        if i not in chosen:
            yield resolve_method(entry, ("methods", i), suite.folder, suite.tasks)


def _require_takers(settings: Settings, methods: Iterable[Method]) -> None:
    keys: dict[str, None] = {}
    for method in methods:
        keys |= dict.fromkeys(method.keys)
        if settings.keys() <= keys.keys():
            return
    for key, (_, place) in settings.items():
        if key not in keys:
            raise FieldError(
                place, describe_unknown("param", key, keys) if keys else "these methods have no params"
            )


@contextmanager
def _locating_errors(suite: Suite) -> Iterator[None]:
    try:
        yield
    except FieldError as error:
        if error.place[0] in ("--set", "--param"):
            raise InputError(f"{error.place[0]} {error.place[1]}: {error.cause}") from None
        raise suite.file.error(error.place, error.cause) from None
