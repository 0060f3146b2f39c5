"""Goal-conditioned behavioural cloning (Lynch et al., 2019; Ghosh et al., 2021).

Whatever the data did was a way to reach the states that came after.
"""

from pydantic import PositiveFloat, PositiveInt
from torch import Tensor

from gcbench.algos.shared.departures import EVENNESS, FOURIER_FEATURES, OFFSET_INPUT
from gcbench.api import (
    Batch,
    Departure,
    Discount,
    Learner,
    Losses,
    Paper,
    Sampler,
    Shape,
    Share,
    Task,
    metrics,
)
from gcbench.nets.actor import actor_for
from gcbench.nets.mlp import NetworkConfig

PAPER = Paper(
    "GCSL",
    "Ghosh et al., 2021",
    budget=dict.fromkeys(("steps", "batch_size", "width", "depth", "lr", "anneal")),
    departures=(
        Departure(
            "a Gaussian actor, geometric goals",
            "The actor is a Gaussian of {activation} units. Its goal is k steps on with probability ∝ "
            "{discount}^k, and it is not told k",
            "Any later state of the episode is a goal",
            tuned_by=("discount", "activation"),
        ),
        OFFSET_INPUT,
        FOURIER_FEATURES,
        EVENNESS,
    ),
)


class GCBCConfig(NetworkConfig):
    steps: PositiveInt = 10_000
    lr: PositiveFloat = 4e-3
    discount: Discount = 0.98
    evenness: Share = 0.5


class GCBC(Learner):
    config: GCBCConfig
    paper = PAPER

    def __init__(self, task: Task, config: GCBCConfig) -> None:
        super().__init__(task, config)
        self.actor = actor_for(task, config)

    def draw(self, data: Sampler, shape: Shape) -> Batch:
        rows = data.rows(shape, evenness=self.config.evenness)
        goal = data.achieved[data.future(rows, self.config.discount)]
        return {"state": data.states[rows], "action": data.actions[rows], "goal": goal}

    def losses(self, batch: Batch) -> Losses:
        mean = self.actor(batch["state"], batch["goal"])
        cloning = -self.actor.log_prob(mean, batch["action"]).mean()
        return {"cloning": cloning} | metrics(action_error=(mean.detach() - batch["action"]).square().mean())

    def act(self, state: Tensor, goal: Tensor) -> Tensor:
        action: Tensor = self.actor(state, goal)
        return action
