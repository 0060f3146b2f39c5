"""OGBench's CRL: critics φ(s, a) · ψ(g) / √L tell an action's own future from others'. The actor climbs them.

Shapes: 2 critics, B transitions, L latent numbers.
"""

import math

from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor
from torch.nn.functional import softplus

from gcbench.algos.ogbench.baseline import Baseline, BaselineConfig, paper_of
from gcbench.algos.ogbench.extraction import ascent_with_cloning
from gcbench.algos.ogbench.networks import Twins
from gcbench.algos.published.crl import least_logit
from gcbench.api import Batch, Discount, Losses, Sampler, Task, metrics
from gcbench.nets.mlp import without_training


class OGBenchCRLConfig(BaselineConfig):
    latent_size: PositiveInt = 64
    discount: Discount = 0.99
    alpha: NonNegativeFloat = 0.1  # the weight of cloning


class OGBenchCRL(Baseline):
    config: OGBenchCRLConfig
    paper = paper_of("CRL", {"latent_size": 512}, by_dataset=("discount", "alpha"))

    def __init__(self, task: Task, config: OGBenchCRLConfig) -> None:
        super().__init__(task, config)
        self.phi = Twins(self.features.size + task.action_size, config.latent_size, config)
        self.psi = Twins(self.features.size, config.latent_size, config)

    def transitions(self, data: Sampler, rows: Tensor) -> Batch:
        goals = data.future(rows, self.config.discount)
        return super().transitions(data, rows) | {"goal": data.states[goals]}

    def losses(self, batch: Batch) -> Losses:
        state, goal, actor_goal = self.seen(batch, "state", "goal", "actor_goal")
        phi, psi = self.phi(state, batch["action"]), self._scaled_psi(goal)  # [2, B, L]
        logits, own = phi @ psi.mT, (phi * psi).sum(dim=2)  # [2, B, B], and its diagonal [2, B]
        mean = self.actor(state, actor_goal)
        chosen = without_training(self.phi, state, mean.clamp(-1, 1))
        q = least_logit(chosen, self._scaled_psi(actor_goal).detach())
        return {
            # The cross-entropy of every pair, whose label is 1 on the diagonal alone.
            "contrastive": softplus(logits).mean() - own.mean() / len(state),
            "actor": ascent_with_cloning(q, mean, batch["action"], self.config.alpha),
        } | metrics(own_logit=own.mean(), chosen_logit=q.mean())

    def steps_between(self, state: Tensor, goal: Tensor) -> Tensor:
        """A goal d steps away is γ^d times as likely as it is from the goal itself."""
        psi = self._scaled_psi(goal)
        from_state, from_goal = (
            least_logit(self.phi(origin, self.action_towards(origin, goal)), psi) for origin in (state, goal)
        )
        return (from_state - from_goal) / math.log(self.config.discount)

    def _scaled_psi(self, goal: Tensor) -> Tensor:
        return self.psi.forward(goal) / math.sqrt(self.config.latent_size)
