"""A graph as part of a network, so that it is saved, loaded and moved with the weights."""

from collections.abc import Callable
from dataclasses import fields
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gcbench.api import Sampler
from gcbench.models.routes import Routes, plan_routes
from gcbench.models.waypoint_graph import Graph, Indices

ARRAYS = [field.name for field in fields(Graph)]
REGROWTH = 1.25  # where the data grows, a graph is built again once it has grown by this factor


class StoredGraph(nn.Module):
    """A graph's arrays as buffers, whose sizes are known only once it is built or loaded."""

    scales: Tensor
    places: Tensor
    rows_seen: Tensor

    def __init__(self, goal_size: int) -> None:
        super().__init__()
        self.hold(Graph(np.ones(goal_size), np.zeros((1, goal_size)), np.zeros((0, 2), int), np.zeros(0)))
        self.register_buffer("rows_seen", torch.tensor(0))
        self.register_load_state_dict_pre_hook(StoredGraph._make_room)  # type: ignore[no-untyped-call]

    def keep_up(self, data: Sampler, build: Callable[[Sampler], Graph]) -> None:
        if len(data.states) > REGROWTH * self.rows_seen:
            self.hold(build(data), data.states.device)
            self.rows_seen.fill_(len(data.states))

    def hold(self, graph: Graph, device: torch.device | None = None) -> None:
        for name, array in vars(graph).items():
            dtype = torch.float32 if array.dtype.kind == "f" else torch.int64
            self.register_buffer(name, torch.as_tensor(array, dtype=dtype, device=device))
        vars(self).pop("routes", None)

    @property
    def held(self) -> Graph:
        return Graph(**{name: self.get_buffer(name).numpy(force=True) for name in ARRAYS})

    @cached_property
    def routes(self) -> Routes:
        return plan_routes(self.held)

    def node_of(self, place: Tensor) -> Tensor:
        return torch.cdist(place, self.places).argmin(dim=1)

    def place_or_goal(self, nodes: Indices, last: Indices, goals: Tensor) -> Tensor:
        """Each node's place. At its route's `last` node, or where there is no route, the goal itself."""
        is_direct = (nodes == last) | (self.routes.costs[nodes, last] >= self.routes.lost)
        return torch.where(
            torch.as_tensor(is_direct, device=goals.device)[:, None], goals, self.places[nodes]
        )

    def _make_room(self, state: dict[str, Tensor], prefix: str, *_: Any) -> None:
        stored = {name: state[prefix + name].cpu() for name in ARRAYS}
        if not all(torch.equal(stored[name], self.get_buffer(name).cpu()) for name in ARRAYS):
            self.hold(
                Graph(**{name: each.numpy().copy() for name, each in stored.items()}), self.scales.device
            )
