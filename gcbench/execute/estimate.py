"""What a plan will cost, from timing a few updates of each learner on this machine."""

import time
from collections import Counter

import torch

from gcbench.api import Learner, Sampler
from gcbench.engine.jobs import Evaluation, Job, Stage
from gcbench.engine.simulator import TrueSimulator
from gcbench.engine.sources import AT_ONCE, Collected
from gcbench.engine.stages import build
from gcbench.execute.progress import describe_seconds
from gcbench.policies.planner import Planner, Untrained
from gcbench.suite.plan import Pairing
from gcbench.suite.toy import toy_data, toy_learner
from gcbench.tasks.fetch import FetchReach
from gcbench.tasks.fetch_images import FetchImages
from gcbench.tasks.mountain_car.problem import CarProblem
from gcbench.tasks.simulated import SimulatedProblem

TIMED_SECONDS = 0.1
LARGE_BATCH = 1024  # a larger one is timed at a fraction of its size, and scaled up
EVALUATION_SECONDS = 1.5  # typical of 100 episodes


def describe_cost(pending: list[Job], skipped: int, pairings: list[Pairing], workers: int) -> str:
    torch.set_num_threads(1)
    seconds_of: dict[str, float] = {}
    by_owner, count = Counter[str](), Counter[str]()
    for stage in (
        job for job in pending if isinstance(job, Stage) and not issubclass(job.code.learner, Untrained)
    ):
        owner, pairing, part = _find(stage, pairings)
        is_simulated = isinstance(stage.problem, SimulatedProblem)
        if (key := repr((stage.code, stage.config, is_simulated and stage.problem))) not in seconds_of:
            seconds_of[key] = (
                _time_in_place(stage)
                if is_simulated
                else _time(toy_learner(pairing.method, pairing.configs, part), toy_data())
            )
        by_owner[owner] += round(seconds_of[key])
        count[owner] += 1
    evaluations = [job for job in pending if not isinstance(job, Stage)]
    count["scoring"] = len(evaluations)
    by_owner["scoring"] = round(sum(map(_scoring_seconds, evaluations)))
    width, total = max(map(len, count)), by_owner.total()
    lines = [
        f"{owner:<{width}}  {count[owner]:>5} jobs  {by_owner[owner]:>12,} CPU-seconds" for owner in count
    ]
    duration = f"{describe_seconds(total / workers)} on {workers} CPU workers"
    return "\n".join([*lines, f"{len(pending)} jobs to run, {skipped} to skip: {duration}"])


def _scoring_seconds(job: Evaluation) -> float:
    if isinstance(job.problem, CarProblem):  # which looks its episodes up in a table
        return EVALUATION_SECONDS * job.protocol.episodes / 25_000
    is_slow = isinstance(job.problem.environment, FetchReach | FetchImages) or (
        job.stage and issubclass(job.stage.code.learner, Planner)
    )
    return EVALUATION_SECONDS * job.protocol.episodes / 100 * (8 if is_slow else 1)


def _find(stage: Stage, pairings: list[Pairing]) -> tuple[str, Pairing, str]:
    return next(
        (pairing.method.label(part), pairing, part)
        for pairing in pairings
        for part, code in pairing.method.parts.items()
        if code == stage.code and pairing.configs[part].model_dump(mode="json") == stage.config
    )


def _time_in_place(stage: Stage) -> float:
    """In its real simulator, whose steps may be most of the cost."""
    problem = stage.problem
    assert isinstance(problem, SimulatedProblem)
    simulator = TrueSimulator(problem.world, problem.horizon)
    learner = build(stage, simulator)
    if learner.needs or not problem.collection:
        return _time(learner, toy_data())
    few = {"steps": AT_ONCE * (problem.collection.horizon or problem.horizon), "random_steps": 0}
    for _ in range(2):
        started = time.process_time()
        data = Collected(learner, simulator, problem.collection.model_copy(update=few)).sampler(1)
    return (time.process_time() - started) * problem.collection.steps / few["steps"] + _time(learner, data)


def _time(learner: Learner, data: Sampler) -> float:
    config, updates = learner.config, min(learner.round_steps, learner.config.steps)
    batch_size = config.batch_size if config.batch_size <= LARGE_BATCH else 128
    for _ in range(2):  # the first pass pays for what is set up once
        started = time.process_time()
        batches = learner.draw(data, (updates, batch_size))
        drawn, done = time.process_time(), 0
        while not done or time.process_time() < drawn + TIMED_SECONDS:
            learner.update({name: tensor[done % updates] for name, tensor in batches.items()})
            done += 1
    per_update = (time.process_time() - drawn) / done * config.batch_size / batch_size
    return config.steps * ((drawn - started) / updates + per_update)
