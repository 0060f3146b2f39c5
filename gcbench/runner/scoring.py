"""Rolling a trained learner or a reference through a protocol's episodes."""

from functools import lru_cache

import torch
from pydantic import BaseModel

from gcbench.api import Learner
from gcbench.results.records import ProtocolSpec
from gcbench.runner.acting import as_policy
from gcbench.runner.references import reference_policy
from gcbench.tasks.car.problem import CarProblem
from gcbench.tasks.problem import Problem
from gcbench.tasks.rollouts import Scored

CURVE_EPISODES = 100


def score_learner(learner: Learner, problem: Problem, protocol: ProtocolSpec, final: bool) -> Scored:
    if not final:
        protocol = protocol.model_copy(update={"episodes": min(protocol.episodes, CURVE_EPISODES)})
    torch.manual_seed(0)  # for a policy that samples
    return problem.roll_out(lambda: as_policy(learner), protocol, final)


@lru_cache(maxsize=32)  # every seed's row is the same
def score_reference(algo: str, config: BaseModel, problem: Problem, protocol: ProtocolSpec) -> Scored:
    if isinstance(problem, CarProblem):
        return problem.roll_out_reference(algo, protocol)
    return problem.roll_out(reference_policy(algo, config, problem, protocol.name), protocol)
