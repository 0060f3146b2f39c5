"""What a learner holds outside its tensors' values. A recording takes all of that for constant."""

import random
import sys
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import count
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gcbench.api import Learner, Task

LIBRARIES = {"gcbench", "torch", "numpy", "pydantic", "gymnasium", *sys.stdlib_module_names} - {"__main__"}
MOST_ITEMS = 1_000  # of a longer list, such as a replay buffer, only the length is noted


@dataclass
class PythonState:
    values: dict[str, object] = field(default_factory=dict)  # by path; for a tensor, where it lies
    tensors: list[Tensor] = field(default_factory=list, compare=False)
    _seen: set[int] = field(default_factory=set, compare=False)

    @classmethod
    def of(cls, learner: Learner, with_generators: bool = False) -> PythonState:
        """With the globals and closures of a plug-in's code, where a counter may hide too."""
        state = cls()
        state._visit("self.optimizer", learner.optimizer)
        state._visit("self", learner)
        if with_generators:
            state._visit("random", random.getstate()[1][-2:])
            state._visit("numpy.random", np.random.get_bit_generator().state)
        return state

    def changed_since(self, before: PythonState) -> str | None:
        """The path of something that has changed. What is new, as a cached property is once, has not."""
        return next((path for path, value in before.values.items() if self.values.get(path) != value), None)

    def _visit(self, path: str, value: Any) -> None:
        if value is None or isinstance(value, int | float | str | np.generic | count):
            self.values[path] = repr(value)
        elif isinstance(value, Tensor):
            self.values[path] = value.data_ptr(), value.shape, value.requires_grad
            self.tensors.append(value)
        elif isinstance(value, np.ndarray):
            self.values[path] = value.tobytes() if value.size <= MOST_ITEMS else id(value)
        elif id(value) not in self._seen or isinstance(value, tuple):
            self._seen.add(id(value))
            for name, part in self._parts(path, value):
                self._visit(name, part)

    def _parts(self, path: str, value: Any) -> Iterable[tuple[str, Any]]:
        if isinstance(value, list | tuple | deque | set | dict):
            self.values[path] = len(value)
            items = value.items() if isinstance(value, dict) else enumerate(value)
            return [(f"{path}[{key!r}]", item) for key, item in items] if len(value) <= MOST_ITEMS else []
        if isinstance(value, np.random.Generator | np.random.RandomState | random.Random):
            self.values[path] = hash(str(value.__reduce__()[-1] or value.bit_generator.state))  # type: ignore[union-attr]
            return []
        parts = dict(_attributes(value))
        if _is_users(type(value)):
            parts |= {"__class__": type(value)}
        return [(f"{path}.{name}", part) for name, part in parts.items()]


def _attributes(value: Any) -> Iterable[tuple[str, Any]]:
    if isinstance(value, torch.optim.Optimizer):
        yield "param_groups", value.param_groups
        yield from ((f"state[{index}]", state) for index, state in enumerate(value.state.values()))
    elif isinstance(value, nn.Module):
        for members in (value._parameters, value._buffers, value._modules):
            yield from members.items()
        yield from ((name, part) for name, part in vars(value).items() if name not in _MODULE_BOOKKEEPING)
    elif isinstance(value, FunctionType):
        if _is_users(value):
            names = [name for name in value.__code__.co_names if name in value.__globals__]
            yield from ((name, value.__globals__[name]) for name in names)
            yield from zip(
                value.__code__.co_freevars, (x.cell_contents for x in value.__closure__ or ()), strict=True
            )
    elif isinstance(value, type | ModuleType):
        if _is_users(value):
            yield from ((name, part) for name, part in vars(value).items() if not name.startswith("__"))
            yield "__bases__", getattr(value, "__bases__", ())
    elif isinstance(value, Task) or _is_users(type(value)):
        yield from getattr(value, "__dict__", {}).items()


_MODULE_BOOKKEEPING = set(vars(nn.Module())) - {"training"}


def _is_users(code: Any) -> bool:
    module = code.__name__ if isinstance(code, ModuleType) else code.__module__ or "builtins"
    return module.partition(".")[0] not in LIBRARIES


def undoer(state: PythonState) -> Callable[[], None]:
    """Puts back the values that its tensors have now, and the state of PyTorch's generator."""
    tensors = {id(tensor): tensor.detach() for tensor in state.tensors}.values()
    saved, generator = [(tensor, tensor.clone()) for tensor in tensors], torch.get_rng_state()

    def undo() -> None:
        torch.set_rng_state(generator)
        for tensor, values in saved:
            if not torch.equal(tensor, values):  # an expanded constant cannot be written to
                tensor.copy_(values)

    return undo
