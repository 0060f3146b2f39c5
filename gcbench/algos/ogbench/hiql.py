"""OGBench's HIQL (after Park, Ghosh, Eysenbach and Levine, 2023): one value, and two levels of actor.

The upper names a subgoal some steps on, as a short code that the value has learned. The lower heads for it.
Far from a goal one step changes the value by less than its noise, and neither level relies on that.
"""

import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor

from gcbench.algos.ogbench.baseline import paper_of
from gcbench.algos.ogbench.extraction import weighted_regression
from gcbench.algos.ogbench.implicit_values import ImplicitValues
from gcbench.algos.ogbench.networks import Network, on_sphere
from gcbench.algos.ogbench.temporal_difference import BUDGET, SETTINGS, TemporalDifferenceConfig
from gcbench.api import Batch, Losses, Sampler, Share, Task


class HIQLConfig(TemporalDifferenceConfig):
    expectile: Share = 0.7
    alpha: NonNegativeFloat = 3  # both actors' inverse temperature
    subgoal_steps: PositiveInt = 25
    code_size: PositiveInt = 10


class HIQL(ImplicitValues):
    config: HIQLConfig
    paper = paper_of(
        "HIQL",
        BUDGET,
        SETTINGS | {"expectile": 0.7, "code_size": 10},
        by_dataset=("discount", "alpha", "subgoal_steps"),
    )

    def __init__(self, task: Task, config: HIQLConfig) -> None:
        super().__init__(task, config, config.code_size)
        self.coder = Network(2 * self.features.size, config.code_size, config)  # it has no target copy
        self.upper_actor = Network(2 * self.features.size, config.code_size, config, is_actor=True)

    def aim(self, state: Tensor, goal: Tensor) -> Tensor:
        return on_sphere(self.coder(state, goal))

    def transitions(self, data: Sampler, rows: Tensor) -> Batch:
        goals, is_random = self.actor_goal_rows(data, rows)
        ahead = data.after(rows, self.config.subgoal_steps)
        return super().transitions(data, rows) | {
            "lower_goal": data.states[ahead],
            "actor_goal": data.states[goals],
            "subgoal": data.states[
                torch.where(is_random, ahead, ahead.minimum(goals))
            ],  # never past the goal
        }

    def losses(self, batch: Batch) -> Losses:
        names, alpha = ("state", "next_state", "lower_goal", "subgoal", "actor_goal"), self.config.alpha
        state, next_state, lower_goal, subgoal, goal = self.seen(batch, *names)
        with torch.no_grad():  # only the value trains the code
            lower_code, subgoal_code = self.aim(state, lower_goal), self.aim(state, subgoal)
        lower, upper = self.advantage(state, next_state, lower_goal), self.advantage(state, subgoal, goal)
        return self.value_losses(batch) | {
            "lower_actor": weighted_regression(self.actor(state, lower_code), batch["action"], lower, alpha),
            "upper_actor": weighted_regression(self.upper_actor(state, goal), subgoal_code, upper, alpha),
        }

    def action_towards(self, state: Tensor, goal: Tensor) -> Tensor:
        """A new subgoal at every step."""
        return super().action_towards(state, on_sphere(self.upper_actor(state, goal)))
