"""OGBench's GCIVL: implicit V-learning, and cloning weighted by how much a step raised the value."""

from pydantic import NonNegativeFloat

from gcbench.algos.ogbench.baseline import paper_of
from gcbench.algos.ogbench.extraction import weighted_regression
from gcbench.algos.ogbench.implicit_values import ImplicitValues
from gcbench.algos.ogbench.temporal_difference import BUDGET, SETTINGS, TemporalDifferenceConfig
from gcbench.api import Batch, Losses, metrics


class GCIVLConfig(TemporalDifferenceConfig):
    alpha: NonNegativeFloat = 10  # the actor's inverse temperature


class GCIVL(ImplicitValues):
    config: GCIVLConfig
    paper = paper_of("GCIVL", BUDGET, SETTINGS | {"expectile": 0.9, "alpha": 10}, by_dataset=("discount",))

    def losses(self, batch: Batch) -> Losses:
        state, next_state, goal = self.seen(batch, "state", "next_state", "actor_goal")
        advantage = self.advantage(state, next_state, goal)
        actor = weighted_regression(self.actor(state, goal), batch["action"], advantage, self.config.alpha)
        return self.value_losses(batch) | {"actor": actor} | metrics(advantage=advantage.mean())
