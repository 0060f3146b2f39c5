"""PPO (Schulman et al., 2017) on the task's sparse reward plus a subclass's shaping reward."""

from abc import abstractmethod

from pydantic import NonNegativeFloat
from torch import Tensor
from torch.nn.functional import mse_loss

from gcbench.algos.shared.on_policy import OnPolicy, OnPolicyConfig, standardised, sums_to_come
from gcbench.api import Batch, Departure, Discount, Losses, Share, Simulator, Task
from gcbench.nets.features import PairFeatures
from gcbench.nets.mlp import MLP

SHAPED_REWARD = Departure(
    "a standardised reward beside {sparse_weight} x the sparse one",
    "PPO's reward is the shaping term, standardised over the round, plus `sparse_weight` at the goal",
    "In f-PG's paper, PPO on the method's reward; in its gridworld, soft Q-learning",
    tuned_by=("sparse_weight", "trace_decay"),
)


class ActorCriticConfig(OnPolicyConfig):
    discount: Discount = 0.97
    trace_decay: Share = 0.9  # GAE's λ
    sparse_weight: NonNegativeFloat = 1  # of reaching the goal, against a shaping reward of unit variance


class ActorCritic(OnPolicy):
    config: ActorCriticConfig

    def __init__(self, task: Task, config: ActorCriticConfig, simulator: Simulator) -> None:
        super().__init__(task, config, simulator)
        self.features = PairFeatures(task, config)
        self.critic = MLP(self.features.size, 1, config)

    @abstractmethod
    def shaping(self, rollouts: Batch) -> Tensor:
        """[decisions, rollouts]: a reward of any scale."""

    def signal(self, rollouts: Batch) -> Tensor:
        at_goal = self.radii_to_goal(rollouts) <= 1
        return -(standardised(self.shaping(rollouts)) + self.config.sparse_weight * at_goal)

    def assess(self, rollouts: Batch) -> Batch:
        """Generalised advantage estimation. Rewards are scaled by 1 - discount, to keep values near 1."""
        discount, goal = self.config.discount, rollouts["goal"]
        values = self.estimate(self.critic, rollouts["state"], goal)
        later = values.roll(-1, dims=0)
        later[-1] = self.estimate(self.critic, rollouts["later_state"][-1], goal[-1])
        errors = (1 - discount) * -self.signal(rollouts) + discount * later - values
        advantages = sums_to_come(errors, discount * self.config.trace_decay)
        return {"advantage": standardised(advantages), "value": values + advantages}

    def estimate(self, network: MLP, state: Tensor, goal: Tensor) -> Tensor:
        """A network's one output for states and goals with any leading axes."""
        outputs: Tensor = network(self.features(state.flatten(0, -2), goal.flatten(0, -2)))
        return outputs.view(state.shape[:-1])

    def losses(self, batch: Batch) -> Losses:
        values = self.estimate(self.critic, batch["state"], batch["goal"])
        return super().losses(batch) | {"value": mse_loss(values, batch["value"])}
