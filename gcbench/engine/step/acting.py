"""Networks compiled for acting: most of an on-policy learner's time goes on its rollouts."""

from torch import Tensor, nn

from gcbench.api import Batch
from gcbench.engine.step.compiler.machine import this_core
from gcbench.engine.step.compiler.program import Program
from gcbench.nets.pure import SHORTCUT, Method


class CompiledActing:
    """A program for each `pure` method of each network, at each size of input."""

    def __init__(self, in_bfloat16: bool) -> None:
        self.in_bfloat16 = in_bfloat16
        self.programs: dict[object, Program] = {}

    def __call__(self, method: Method, network: nn.Module, inputs: tuple[Tensor, ...]) -> Tensor:
        batch = {str(index): tensor for index, tensor in enumerate(inputs)}
        key = method, network, *((tensor.dtype, tensor.shape) for tensor in inputs)
        if key not in self.programs:

            def apply(given: Batch) -> Batch:
                return {"output": method(network, *given.values())}

            with SHORTCUT.set(None):  # the methods that it calls become part of this program
                self.programs[key] = Program(apply, batch, this_core(), self.in_bfloat16)
        return self.programs[key].run({name: tensor[None] for name, tensor in batch.items()})["output"]
