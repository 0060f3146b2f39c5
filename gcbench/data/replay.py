"""An online learner's own experience."""

import torch
from torch import Tensor, nn


class Replay(nn.Module):
    """The latest episodes, padded to one length. Buffers, so that they are saved and resumed."""

    states: Tensor
    actions: Tensor
    lengths: Tensor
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
        self.register_buffer("lengths", torch.zeros(capacity, dtype=torch.long))
        self.register_buffer("added", torch.tensor(0))

    def add(self, states: Tensor, actions: Tensor, lengths: Tensor) -> Tensor:
        """[episodes, steps + 1, state] and [episodes, steps, action], over the oldest. Gives the slots."""
        slots = (self.added + torch.arange(len(states), device=states.device)) % len(self.states)
        self.states[slots], self.actions[slots, :-1] = states.to(self.states), actions
        self.lengths[slots] = lengths.to(self.lengths)
        self.added += len(states)
        return slots

    @property
    def filled(self) -> tuple[Tensor, Tensor]:
        """The states and actions so far."""
        return self.states[: int(self.added)], self.actions[: int(self.added)]
