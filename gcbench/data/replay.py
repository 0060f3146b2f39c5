"""An online learner's own experience."""

from collections.abc import Callable

import torch
from torch import Tensor, nn


class Replay(nn.Module):
    """The latest episodes, all of one length. Being buffers, they are saved and resumed with the weights."""

    states: Tensor
    actions: Tensor
    added: Tensor

    def __init__(
        self,
        capacity: int,
        horizon: int,
        state_size: int,
        action_size: int,
        dtype: torch.dtype = torch.float32,
    ) -> None:
        super().__init__()
        self.register_buffer("states", torch.zeros(capacity, horizon + 1, state_size, dtype=dtype))
        self.register_buffer("actions", torch.zeros(capacity, horizon + 1, action_size))
        self.register_buffer("added", torch.tensor(0))

    def add(self, states: Tensor, actions: Tensor) -> None:
        """[episodes, horizon + 1, state] and [episodes, horizon, action], in place of the oldest."""
        slots = (self.added + torch.arange(len(states), device=states.device)) % len(self.states)
        self.states[slots], self.actions[slots, :-1] = states.to(self.states), actions
        self.added += len(states)

    @property
    def filled(self) -> tuple[Tensor, Tensor]:
        """The states and actions so far."""
        return self.states[: int(self.added)], self.actions[: int(self.added)]


def play(
    explore: Callable[[Tensor, Tensor], Tensor],
    step: Callable[[Tensor, int], Tensor],
    state: Tensor,
    goal: Tensor,
    decisions: int,
    hold: int = 1,
) -> tuple[Tensor, Tensor]:
    """The states and actions of episodes that have just begun, as `Replay.add` takes them."""
    states, actions = [state], []
    for _ in range(decisions):
        action = explore(states[-1], goal)
        states += [step(action, 1) for _ in range(hold)]
        actions += [action] * hold
    return torch.stack(states, dim=1), torch.stack(actions, dim=1)
