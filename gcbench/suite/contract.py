"""What the runner relies on in every learner, built-in or not."""

from collections.abc import Callable
from copy import deepcopy

import torch
from pydantic import BaseModel
from torch import Tensor

from gcbench.api import Learner
from gcbench.api.learner import NEXT
from gcbench.engine.loop import seed_torch, train_round
from gcbench.errors import InputError
from gcbench.policies.planner import Untrained
from gcbench.suite.methods import Method
from gcbench.suite.toy import toy_data, toy_learner

UPDATES = 3
BATCH_SIZE = 16


def check_contract(method: Method, configs: dict[str, BaseModel]) -> None:
    """Train each part for a few steps, or raise an error that points into its file."""
    small = {
        part: config.model_copy(update={"steps": 2 * UPDATES, "batch_size": BATCH_SIZE})
        for part, config in configs.items()
    }
    for part, code in method.parts.items():
        try:
            _check_part(method, small, part)
        except Exception as error:
            culprit = next((each for each in method.parts.values() if each.root), code)
            raise InputError(culprit.blame(error)) from error


def _check_part(method: Method, configs: dict[str, BaseModel], part: str) -> None:
    def fresh() -> Learner:
        seed_torch("contract")
        return toy_learner(method, configs, part)

    learner = fresh()
    if not isinstance(learner, Untrained):
        _check_training(learner, fresh)
    data, code = toy_data(), method.parts[part]
    state, goal = data.states[data.rows((BATCH_SIZE,))], data.achieved[data.rows((BATCH_SIZE,))]
    learner.eval()
    if code.gives("distance"):
        _check_distance(learner, state, goal)
    if part == method.acting_part:
        _check_actions(learner, state, goal)


def _check_training(learner: Learner, fresh: Callable[[], Learner]) -> None:
    untrained = fresh()
    _check_batches(fresh())
    _learn(learner, 0)
    _require(not _same_weights(learner, untrained), "updates change no weight")

    # As after an interruption: only weights, buffers and the optimizer's state come back.
    resumed = fresh()
    resumed.load_state_dict(learner.state_dict())
    resumed.optimizer.load_state_dict(deepcopy(learner.optimizer.state_dict()))
    _learn(learner, UPDATES)
    _learn(resumed, UPDATES)
    _require(
        _same_weights(learner, resumed),
        "a resumed copy trains differently: keep state in buffers, and draw random numbers from torch",
    )


def _check_batches(learner: Learner) -> None:
    shape = (UPDATES, BATCH_SIZE)
    batches = learner.draw(toy_data(), shape)
    _require(isinstance(batches, dict) and bool(batches), "draw must return a dict of tensors")
    for name, tensor in batches.items():
        _require(
            isinstance(tensor, Tensor) and tensor.shape[:1] == shape[:1],
            f"draw's {name!r} must be a tensor whose leading axes are the given shape, {shape}",
        )
    losses = learner.losses({name: tensor[0] for name, tensor in batches.items()})
    _require(isinstance(losses, dict) and bool(losses), "losses must return a dict of scalar tensors")
    for name, loss in losses.items():
        _require(
            name.startswith(NEXT) or (isinstance(loss, Tensor) and loss.ndim == 0),
            f"the {name!r} loss must be a scalar tensor",
        )


def _check_distance(learner: Learner, state: Tensor, goal: Tensor) -> None:
    moving = state.clone().requires_grad_()
    distance = learner.distance(moving, goal)
    _require(
        distance.shape == (len(state),), f"distance gave shape {tuple(distance.shape)}, not ({len(state)},)"
    )
    _require(bool(distance.isfinite().all()), "distance gave a value that is not finite")
    _require(
        distance.requires_grad
        and torch.autograd.grad(distance.sum(), moving, allow_unused=True)[0] is not None,
        "distance must be differentiable in the state",
    )


@torch.no_grad()
def _check_actions(learner: Learner, state: Tensor, goal: Tensor) -> None:
    actions, expected = learner.act(state, goal), (len(state), learner.task.action_size)
    _require(actions.shape == expected, f"act gave shape {tuple(actions.shape)}, not {expected}")
    _require(bool((actions.abs() <= 1).all()), "act must give actions in [-1, 1]")
    _require(
        torch.allclose(learner.act(state[:2], goal[:2]), actions[:2], atol=1e-4),
        "act must depend on an episode's own state and goal alone, not on the batch, earlier calls or chance",
    )


def _learn(learner: Learner, done: int) -> None:
    seed_torch("contract", done)
    learner.config = learner.config.model_copy(update={"steps": done + UPDATES})
    train_round(learner, toy_data(), learner.update, done)


def _same_weights(one: Learner, other: Learner) -> bool:
    return all(map(torch.equal, one.parameters(), other.parameters(), strict=True))


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise InputError(otherwise)
