"""OGBench's GCBC: clone each action, given any later state of its walk as the goal."""

from torch import Tensor

from gcbench.algos.ogbench.baseline import Baseline, paper_of
from gcbench.algos.ogbench.extraction import surprise
from gcbench.api import Batch, Learner, Losses, metrics


class OGBenchGCBC(Baseline):
    paper = paper_of("GCBC", settings={"actor_random_share": 0})
    distance = Learner.distance  # it has no critic

    def losses(self, batch: Batch) -> Losses:
        mean = self.actor(*self.seen(batch, "state", "actor_goal"))
        error = (mean - batch["action"]).square().mean()
        return {"actor": surprise(mean, batch["action"]).mean()} | metrics(action_error=error)

    def steps_between(self, state: Tensor, goal: Tensor) -> Tensor:
        raise NotImplementedError
