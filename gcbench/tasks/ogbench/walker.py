"""Moving a body in a direction. OGBench's package lacks its trained ant, so gcbench ships another."""

from functools import cache
from pathlib import Path

import numpy as np

from gcbench.tasks.ogbench.names import Body
from gcbench.tasks.rollouts import Floats

WEIGHTS = Path(__file__).with_name("walker.npz")  # made by `python -m publishing.walker`


def walk(body: Body, observations: Floats, headings: Floats) -> Floats:
    """The actions that take each point or ant along its heading, a vector of any length."""
    directions: Floats = headings / (np.linalg.norm(headings, axis=1, keepdims=True) + 1e-6)
    if body == "point":
        return directions
    x = np.hstack([observations[:, 2:], directions])
    for i, (weight, bias) in enumerate(_layers()):
        x = (x.clip(min=0) if i else x) @ weight.T + bias
    return np.tanh(x)


@cache
def _layers() -> list[tuple[Floats, Floats]]:
    with np.load(WEIGHTS) as file:
        arrays = [array.astype(float) for array in file.values()]
    return list(zip(arrays[::2], arrays[1::2], strict=True))
