"""Scoring one cell, and writing its record."""

import os
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version

import torch

from gcbench import __version__
from gcbench.algos.shared.on_policy import OnPolicy
from gcbench.api import Learner
from gcbench.engine.acting import as_policy
from gcbench.engine.car_values import survey
from gcbench.engine.diagnostics import trace_of, value_accuracy
from gcbench.engine.jobs import Evaluation, Stage
from gcbench.engine.loop import load_tensors
from gcbench.engine.references import REFERENCES, score_reference
from gcbench.engine.signal_maps import with_signals
from gcbench.engine.stages import load_stage
from gcbench.policies.planner import Untrained
from gcbench.results.checkpoints import StageFolder
from gcbench.results.folder import ResultsFolder
from gcbench.results.records import Cost, CurvePoint, PluginStamp, ProtocolSpec, Record, ValueAccuracy
from gcbench.tasks.maze2d.problem import MazeProblem
from gcbench.tasks.mountain_car.problem import CarProblem
from gcbench.tasks.problem import Problem
from gcbench.tasks.rollouts import Rollouts, Scored

CURVE_EPISODES = 100


def run_evaluation(job: Evaluation, folder: ResultsFolder) -> None:
    problem, stage, curve = job.problem, job.stage, []
    maze = problem.environment and problem.environment.map
    learner = load_stage(stage, folder) if stage else None
    if stage and learner:
        scored = score_learner(learner, problem, job.protocol, final=True)
        curve = [] if isinstance(learner, Untrained) else _curve(job, stage, learner, folder)
    else:
        scored = score_reference(job.algo, REFERENCES[job.algo](**job.params), problem, job.protocol)
    accuracy = _diagnose(job, scored, learner, folder)
    record = Record(
        id=job.id,
        suite=job.suite,
        task=job.task,
        method=job.method,
        seed=job.seed,
        protocol=job.protocol,
        data=problem.data,
        maze=str(maze) if maze else None,
        algo=job.algo,
        policy=job.policy,
        params=job.params,
        regime=job.regime,
        notes=job.notes,
        cost=_cost_of(stage.lineage if stage else [], folder),
        outcomes=scored.outcomes,
        curve=curve,
        value_accuracy=accuracy,
        stage=stage.id if stage else None,
        code=job.stamp,
        plugin=_plugin_stamp(job, folder),
        versions=_versions(),
    )
    folder.save(record)


def score_learner(learner: Learner, problem: Problem, protocol: ProtocolSpec, final: bool) -> Scored:
    if not final:
        protocol = protocol.model_copy(update={"episodes": min(protocol.episodes, CURVE_EPISODES)})
    torch.manual_seed(0)  # for a policy that samples
    return problem.roll_out(lambda: as_policy(learner), protocol, final)


def _diagnose(
    job: Evaluation, scored: Scored, learner: Learner | None, folder: ResultsFolder
) -> ValueAccuracy | None:
    """Store what figures are drawn from, and hold the critic, if there is one, against the truth."""
    problem, stage, critic = job.problem, job.stage, None
    if stage and (critic_stage := stage.parts.get("critic", stage)).code.gives("distance"):
        critic = load_stage(critic_stage, folder)
    if critic and isinstance(problem, CarProblem):
        grids, accuracy = survey(critic, job.protocol)
        grids.save(folder.trace_path(job.id))
        return accuracy
    if (maze := problem.environment and problem.environment.map) and isinstance(scored, Rollouts):
        trace = trace_of(problem, maze, scored, critic)
        if stage and stage.is_online and isinstance(learner, OnPolicy):
            trace = with_signals(trace, (learner for _ in _checkpoints(stage, learner, folder)), problem)
        trace.save(folder.trace_path(job.id))
    return value_accuracy(problem, critic) if critic and isinstance(problem, MazeProblem) else None


def _curve(job: Evaluation, stage: Stage, learner: Learner, folder: ResultsFolder) -> list[CurvePoint]:
    """Scored after the fact, so training never meets an evaluation episode."""
    spent, points = _cost_of(stage.lineage[:-1], folder), []
    for cost in _checkpoints(stage, learner, folder):
        outcomes = score_learner(learner, job.problem, job.protocol, final=False).outcomes
        points.append(
            CurvePoint(cost=spent + cost, mean_return=outcomes.mean_return, success=outcomes.success)
        )
    return points


def _cost_of(stages: list[Stage], folder: ResultsFolder) -> Cost:
    summaries = (StageFolder(folder.stage_path(each.id)).summary() for each in stages)
    return sum((each.snapshots[-1].cost for each in summaries), Cost())


def _checkpoints(stage: Stage, learner: Learner, folder: ResultsFolder) -> Iterator[Cost]:
    """Load each checkpoint into the learner in turn."""
    files = StageFolder(folder.stage_path(stage.id))
    for snapshot in files.summary().snapshots:
        learner.load_state_dict(load_tensors(files.weights_path(snapshot.cost)))
        yield snapshot.cost


def _plugin_stamp(job: Evaluation, folder: ResultsFolder) -> PluginStamp | None:
    if not (code := job.plugin) or not code.root:
        return None
    file, root = (os.path.relpath(path, folder.path.resolve()) for path in (code.file, code.root))
    return PluginStamp(file=file, root=root, digest=code.digest)


@cache
def _versions() -> dict[str, str]:
    libraries = ("torch", "numpy", "gymnasium", "gymnasium-robotics", "mujoco")
    # An editable install's metadata keeps the version that it was installed at.
    return {"gcbench": __version__} | {name: version(name) for name in libraries}
