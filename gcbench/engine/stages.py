"""Training a stage, and bringing a trained one back."""

from dataclasses import replace
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

import torch
from pydantic import BaseModel

from gcbench.api import Learner, Sampler, Task
from gcbench.engine import devices
from gcbench.engine.code import Code
from gcbench.engine.jobs import Stage
from gcbench.engine.loop import Observer, keep_untrained, load_tensors, seed_torch, train
from gcbench.engine.pixels import FromPixels
from gcbench.engine.simulator import TrueSimulator
from gcbench.engine.sources import Collected, Experience, Fixed
from gcbench.policies.planner import Untrained
from gcbench.results.checkpoints import StageFolder, StageSummary
from gcbench.results.folder import ResultsFolder
from gcbench.tasks.problem import Problem
from gcbench.tasks.simulated import SimulatedProblem


class Blueprint(BaseModel):
    """What a stage's summary keeps, so that its learner can be built with neither suite nor data."""

    module: str | None  # None for a plug-in, whose code a results folder may not choose
    config: dict[str, Any]
    parts: dict[str, str]  # stage ids
    task: dict[str, Any]
    simulator: dict[str, int | float] | None  # its settings: a trained policy takes no more steps in it
    other_columns: tuple[int, ...]


def run_stage(stage: Stage, folder: ResultsFolder, device: devices.Device, observe: Observer) -> None:
    environment = stage.problem.environment if stage.is_online else None
    simulator = TrueSimulator(environment, stage.problem.horizon) if environment else None
    parts = {name: load_stage(part, folder) for name, part in stage.parts.items()}
    learner = build(stage, simulator, **parts)
    files = StageFolder(folder.stage_path(stage.id))
    if isinstance(learner, Untrained):
        snapshots = keep_untrained(learner, files)
    else:
        chosen = devices.choose(device, learner)
        devices.move([learner, *parts.values()], chosen)
        if simulator:
            simulator.device = chosen
        snapshots = train(
            learner,
            experience_of(stage, learner, simulator, chosen),
            devices.accelerate(learner, chosen),
            (stage.seed, stage.code.learner.__name__),
            files,
            simulator.take_steps if simulator else lambda: 0,
            observe,
        )
    files.finish(
        StageSummary(snapshots=snapshots, learner=_blueprint(stage, simulator).model_dump(mode="json"))
    )


def build(stage: Stage, simulator: TrueSimulator | None = None, **parts: Any) -> Learner:
    task = replace(task_of(stage.problem))
    seed_torch(stage.seed, stage.code.learner.__name__)
    return _construct(stage.code, task, stage.config, parts | {"simulator": simulator})


def experience_of(stage: Stage, learner: Learner, simulator: TrueSimulator | None, device: str) -> Experience:
    problem = stage.problem
    if isinstance(problem, SimulatedProblem) and problem.collection and simulator and not learner.needs:
        return Collected(learner, simulator, problem.collection).to(device)
    return Fixed(sampler_of(problem, device))


def _construct(code: Code, task: Task, config: dict[str, Any], parts: dict[str, Any]) -> Learner:
    if task.image_side:
        return FromPixels(task, code.config(**config), code.learner)
    return code.learner(task, code.config(**config), **{need: parts[need] for need in code.learner.needs})


def load_stage(stage: Stage, folder: ResultsFolder) -> Learner:
    return load_trained(folder, stage.id, {each.id: each.code for each in stage.lineage})


def load_trained(folder: ResultsFolder, stage_id: str, codes: dict[str, Code]) -> Learner:
    """The learner with its final weights, frozen, on the CPU."""
    files = StageFolder(folder.stage_path(stage_id))
    summary = files.summary()
    blueprint, code = Blueprint.model_validate(summary.learner), codes[stage_id]
    parts: dict[str, Any] = (
        {"simulator": SimpleNamespace(**blueprint.simulator)} if blueprint.simulator else {}
    )
    parts |= {name: load_trained(folder, part, codes) for name, part in blueprint.parts.items()}
    learner = _construct(code, _task_from(**blueprint.task), blueprint.config, parts)
    learner.load_state_dict(load_tensors(files.weights_path(summary.snapshots[-1].cost)))
    return learner.requires_grad_(False).eval()


@lru_cache(maxsize=3)
def sampler_of(problem: Problem, device: str) -> Sampler:
    return Sampler.of(problem.walks(), device)


@lru_cache
def task_of(problem: Problem) -> Task:
    if isinstance(problem, SimulatedProblem):
        return _task_from(**vars(problem.environment.spaces))
    return Task.of(sampler_of(problem, "cpu"), problem.discrete_actions)


def _task_from(state_mean: list[float], state_std: list[float], **fields: Any) -> Task:
    return Task(torch.tensor(state_mean).float(), torch.tensor(state_std).float(), **fields)


def _blueprint(stage: Stage, simulator: TrueSimulator | None) -> Blueprint:
    task = vars(task_of(stage.problem))
    return Blueprint(
        module=None if stage.code.root else stage.code.module,
        config=stage.config,
        parts={name: part.id for name, part in stage.parts.items()},
        task={
            key: value.tolist() if isinstance(value, torch.Tensor) else value for key, value in task.items()
        },
        simulator={key: getattr(simulator, key) for key in ("radius", "horizon", "hold")}
        if simulator
        else None,
        other_columns=stage.problem.walks().other_columns,
    )
