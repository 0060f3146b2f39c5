"""The goal-conditioned actor that every method shares."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn

from gcbench.api import Task
from gcbench.nets.features import PairFeatures
from gcbench.nets.mlp import MLP, NetworkConfig
from gcbench.nets.pure import pure


class Actor(nn.Module):
    """A Gaussian around an action in [-1, 1]. Calling it gives that action, which is what gets scored."""

    def __init__(self, task: Task, config: NetworkConfig, depth: int | None = None, std: float = 0.6) -> None:
        super().__init__()
        self.features = PairFeatures(task, config)
        self.mlp = MLP(self.features.size, task.action_size, config, depth)
        self.log_std = nn.Parameter(torch.full((task.action_size,), math.log(std)))

    @pure
    def forward(self, state: Tensor, goal: Tensor) -> Tensor:
        return self.squash(self.unsquashed(state, goal))

    def squash(self, outputs: Tensor) -> Tensor:
        return outputs.tanh()

    def unsquashed(self, state: Tensor, goal: Tensor) -> Tensor:
        """Keep these small: once tanh saturates on a wrong action, no gradient is left to mend it."""
        outputs: Tensor = self.mlp(self.features(state, goal))
        return outputs

    def sample(self, mean: Tensor) -> Tensor:
        """A reparameterised draw. It may leave [-1, 1]."""
        return mean + self.log_std.exp() * torch.randn_like(mean)

    def log_prob(self, mean: Tensor, action: Tensor) -> Tensor:
        deviation = (action - mean) / self.log_std.exp()
        return -(deviation.square() / 2 + self.log_std + math.log(2 * math.pi) / 2).sum(dim=-1)


class DiscreteActor(Actor):
    """Choices are one-hot vectors, so their mean holds their probabilities. The likeliest gets scored."""

    def squash(self, outputs: Tensor) -> Tensor:
        return outputs.softmax(dim=-1)

    def sample(self, mean: Tensor) -> Tensor:
        return torch.zeros_like(mean).scatter_(-1, mean.multinomial(1), 1)

    def log_prob(self, mean: Tensor, action: Tensor) -> Tensor:
        return (mean * action).sum(dim=-1).clamp(min=1e-30).log()


def actor_for(task: Task, config: NetworkConfig, depth: int | None = None, std: float = 0.6) -> Actor:
    return (DiscreteActor if task.discrete_actions else Actor)(task, config, depth, std)


@torch.no_grad()
def cheapest_choice(cost_of: Callable[[Tensor], Tensor], batch: Tensor, choices: int) -> Tensor:
    """The greedy policy: for each row of the batch, the one-hot action whose cost is least."""
    actions = torch.eye(choices, device=batch.device)
    return actions[
        torch.stack([cost_of(action.expand(len(batch), -1)) for action in actions], dim=1).argmin(dim=1)
    ]
