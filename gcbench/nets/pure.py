"""Marking a network's methods that the engine may compile, for when it acts many times without gradients."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Any

import torch
from torch import Tensor, nn

type Method = Callable[..., Tensor]
type Shortcut = Callable[[Method, nn.Module, tuple[Tensor, ...]], Tensor]

SHORTCUT: ContextVar[Shortcut | None] = ContextVar("shortcut", default=None)


def pure[**Inputs](method: Callable[Inputs, Tensor]) -> Callable[Inputs, Tensor]:
    """For a method of tensors that changes nothing and leaves nothing to chance."""

    @wraps(method)
    def call(*args: Any, **kwargs: Any) -> Tensor:
        shortcut = SHORTCUT.get()
        if shortcut is None or kwargs or torch.is_grad_enabled():
            return method(*args, **kwargs)
        return shortcut(method, args[0], args[1:])

    return call
