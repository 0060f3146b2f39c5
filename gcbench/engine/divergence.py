"""Telling which loss stopped being a number, and when.

Updates run a round at a time, and by the round's end one broken loss has broken the others. So that round is
done again, one update at a time.
"""

import math
from collections.abc import Callable

from gcbench.api import Batch, Losses
from gcbench.api.learner import minimised
from gcbench.engine.step.eager import EagerUpdate


class DivergedError(FloatingPointError):
    def __init__(self, broken: dict[str, float], done: int, step: int) -> None:
        """The losses were sound after `done` updates, and these ones were not at `step`."""
        losses = " and ".join(f"the {name} loss is {value}" for name, value in broken.items())
        super().__init__(f"diverged: {losses} {'at' if step == done + 1 else 'by'} step {step}")
        self.broken, self.done, self.step = broken, done, step


def require_finite(losses: Losses, done: int, updates: int) -> None:
    """`losses` are those of the last of `updates`, which follow the `done` ones."""
    values = {name: float(loss) for name, loss in minimised(losses).items()}
    if broken := {name: value for name, value in values.items() if not math.isfinite(value)}:
        raise DivergedError(broken, done, done + updates)


class CheckedUpdate(EagerUpdate):
    """The same updates as another's, with a look at the losses after each."""

    def __init__(self, checked: EagerUpdate, done: int) -> None:
        super().__init__(checked)
        self.checked, self.done = checked, done

    def run_round(self, draw: Callable[[], Batch]) -> Losses:
        batches: Batch = {}
        index = 0

        def draw_one() -> Batch:
            batches.update(batches or draw())
            return {name: tensor[index : index + 1] for name, tensor in batches.items()}

        while not batches or index < len(next(iter(batches.values()))):
            losses = self.checked.run_round(draw_one)
            require_finite(losses, self.done + index, 1)
            index += 1
        return losses
