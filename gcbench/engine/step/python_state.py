"""What a learner holds outside its tensors' values. A recording takes all of that for constant."""

import pickle
import random
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gcbench.api import Learner, Task

LIBRARIES = {"gcbench", "torch", "numpy", "pydantic", *sys.stdlib_module_names} - {"__main__"}
# Objects from these take no part in an update: simulators and samplers, and what reports on it.
BYSTANDERS = {"gcbench", "logging", "threading", "tensorboard"}
MODULE_BOOKKEEPING = set(vars(nn.Module())) - {"training"}
MOST_ITEMS = 1_000  # of a longer list, such as a replay buffer, only the length is noted
LONGEST_PATH = 300


@dataclass
class PythonState:
    values: dict[str, object] = field(default_factory=dict)  # by path; for a tensor, where it lies
    tensors: list[Tensor] = field(default_factory=list, compare=False)
    _seen: dict[int, object] = field(default_factory=dict, compare=False)  # held, so that no id is used again

    @classmethod
    def of(cls, learner: Learner, with_generators: bool = False) -> PythonState:
        """With the globals and closures of a plug-in's code, where a counter may hide too."""
        state = cls()
        state._visit("self.optimizer", learner.optimizer)
        state._visit("self", learner)
        if with_generators:
            state._visit("random", random.getstate()[1])
            state._visit("numpy.random", np.random.get_bit_generator().state)
        return state

    def changed_since(self, before: PythonState) -> str | None:
        """The path of something that has changed. What is new, as a cached property is once, has not."""
        return next((path for path, value in before.values.items() if self.values.get(path) != value), None)

    def _visit(self, path: str, value: Any) -> None:
        if value is None or isinstance(value, int | float | str | np.generic | count):
            self.values[path] = repr(value)
        elif isinstance(value, Tensor) and value.layout == torch.strided:
            self.values[path] = value.data_ptr(), value.shape, value.requires_grad
            self.tensors.append(value)
        elif isinstance(value, np.ndarray):
            self.values[path] = value.tobytes() if value.size <= MOST_ITEMS else id(value)
        elif isinstance(value, np.random.Generator | np.random.RandomState) or type(value) is random.Random:
            self.values[path] = pickle.dumps(value)
        elif id(value) not in self._seen and len(path) < LONGEST_PATH:
            self._seen[id(value)] = value
            if isinstance(value, list | tuple | deque | set | dict):
                self.values[path] = len(value)
                items = value.items() if isinstance(value, dict) else enumerate(value)
                for key, item in items if len(value) <= MOST_ITEMS else ():
                    self._visit(f"{path}[{key!r}]", item)
            for name, part in list(_attributes(value)):
                self._visit(f"{path}.{name}", part)


def _attributes(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, property | MethodType):
        yield "function", value.fget if isinstance(value, property) else value.__func__
    if isinstance(value, FunctionType | type | ModuleType):
        yield from _names_in_code(value)
        return
    if isinstance(value, torch.optim.Optimizer):
        yield "param_groups", value.param_groups
        yield from ((f"state[{index}]", state) for index, state in enumerate(value.state.values()))
    elif isinstance(value, nn.Module):
        yield from (value._parameters | value._buffers | value._modules).items()
        yield from ((name, part) for name, part in vars(value).items() if name not in MODULE_BOOKKEEPING)
    elif isinstance(value, Task) or _package(type(value).__module__) not in BYSTANDERS:
        yield from getattr(value, "__dict__", {}).items()
    if _package(type(value).__module__) not in LIBRARIES:
        yield "__class__", type(value)


def _names_in_code(code: FunctionType | type | ModuleType) -> Iterator[tuple[str, Any]]:
    if isinstance(code, ModuleType):
        if _package(code.__name__) not in LIBRARIES and "-packages" not in (vars(code).get("__file__") or ""):
            yield from ((name, part) for name, part in vars(code).items() if not name.startswith("__"))
    elif _package(code.__module__) in LIBRARIES:
        return
    elif isinstance(code, type):
        yield from ((name, part) for name, part in vars(code).items() if not name.startswith("__"))
        yield "__bases__", code.__bases__
    else:
        yield from ((x, code.__globals__[x]) for x in code.__code__.co_names if x in code.__globals__)
        for name, cell in zip(code.__code__.co_freevars, code.__closure__ or (), strict=True):
            with suppress(ValueError):  # it is empty
                yield name, cell.cell_contents


def _package(module: str | None) -> str:
    return (module or "builtins").partition(".")[0]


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
