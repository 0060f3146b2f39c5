"""Waypoints, gcbench's own method: plan on a graph over the dataset, and follow it with a short-range policy.

The policy is cloned from the data's quickest stretches, given only the direction in which each went.
"""

from typing import NamedTuple

import numpy as np
import torch
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor
from torch.nn import functional

from gcbench.api import Batch, Learner, Losses, Policy, Sampler, Shape, Task, metrics
from gcbench.models.routes import LOST
from gcbench.models.stored_graph import StoredGraph
from gcbench.models.waypoint_graph import JUMP, Graph, GraphSettings, build_graph
from gcbench.nets.mlp import MLP, NetworkConfig

MOST_HOPS = 16  # nodes looked ahead


class WaypointsConfig(GraphSettings, NetworkConfig):
    steps: PositiveInt = 2_000
    width: PositiveInt = 64
    depth: NonNegativeInt = 2
    lr: PositiveFloat = 4e-3
    span: PositiveInt = 5  # steps, over which the direction of a stretch is measured
    haste: NonNegativeFloat = 2  # a stretch is weighted by its speed to this power
    lookahead: PositiveFloat = 8  # paces along the route, at which the policy aims
    patience: PositiveInt = 20  # steps without getting anywhere, after which it backs off for half as many


class Progress(NamedTuple):
    """Each episode leaves a mark whenever it has moved a node's spacing from the last."""

    mark: Tensor
    mark_before: Tensor
    waited: Tensor  # steps


class Waypoints(Learner, Policy):
    config: WaypointsConfig
    requires = ("continuous actions",)

    def __init__(self, task: Task, config: WaypointsConfig) -> None:
        super().__init__(task, config)
        self.graph = StoredGraph(task.goal_size)
        self.steering = MLP(task.state_size + task.goal_size, task.action_size, config)

    def draw(self, data: Sampler, shape: Shape) -> Batch:
        self.graph.keep_up(data, self._survey)
        span, rows = self.config.span, data.rows(shape, room=self.config.span)
        stretch = (data.achieved[rows + span] - data.achieved[rows]) * self.graph.scales
        speed = stretch.norm(dim=-1) / span
        # A stretch faster than any step holds a jump, and says nothing of how to steer.
        weight = torch.where(speed < 1 + JUMP / span, speed**self.config.haste, 0)
        return {
            "inputs": self._inputs(data.states[rows], stretch),
            "action": data.actions[rows],
            "weight": weight / weight.mean().clamp(min=1e-12),
        }

    def losses(self, batch: Batch) -> Losses:
        errors = (self.steering(batch["inputs"]).tanh() - batch["action"]).square().sum(dim=-1)
        return {"cloning": (batch["weight"] * errors).mean()} | metrics(action_error=errors.mean())

    def act(self, state: Tensor, goal: Tensor) -> Tensor:
        here, there = self._place(state), self._place(goal)
        return self._steer(state, self._aim(here, there) - here)

    def start(self, states: Tensor, goals: Tensor) -> Progress:
        here = self._place(states)
        return Progress(here, here, torch.zeros_like(here[:, :1]))

    def step(self, memory: Progress, states: Tensor, goals: Tensor) -> tuple[Tensor, Progress]:
        """As `act`, but one that is stuck, as a leg on a corner is, backs off and tries again."""
        here, there, patience = self._place(states), self._place(goals), self.config.patience
        has_moved = (here - memory.mark).norm(dim=1, keepdim=True) > self.config.spacing
        has_arrived = (here - there).norm(dim=1, keepdim=True) < self.config.spacing
        is_fresh = has_moved | has_arrived | (memory.waited >= 1.5 * patience)
        memory = Progress(
            mark=torch.where(has_moved, here, memory.mark),
            mark_before=torch.where(has_moved, memory.mark, memory.mark_before),
            waited=torch.where(is_fresh, 0, memory.waited + 1),
        )
        aim = torch.where(memory.waited > patience, memory.mark_before, self._aim(here, there))
        return self._steer(states, aim - here), memory

    def distance(self, state: Tensor, goal: Tensor) -> Tensor:
        """The route's cost in paces: as far as its next node in a straight line, and then along the graph."""
        graph, here, there = self.graph, self._place(state), self._place(goal)
        nodes, last = (graph.node_of(each).numpy(force=True) for each in (here, there))
        following = graph.routes.following[nodes, last]
        is_last = torch.as_tensor(following == last, device=here.device)[:, None]
        beyond = graph.routes.costs[following, last].clip(max=graph.routes.lost / LOST)
        leg: Tensor = (torch.where(is_last, there, graph.places[following]) - here).norm(dim=1)
        return leg + torch.as_tensor(beyond).to(leg)

    def _aim(self, here: Tensor, there: Tensor) -> Tensor:
        """The first node of the route that is `lookahead` away. If the route ends sooner, the goal itself."""
        graph = self.graph
        nodes, last = (graph.node_of(each).numpy(force=True) for each in (here, there))
        places, position = graph.places.numpy(force=True), here.numpy(force=True)
        for _ in range(MOST_HOPS):
            is_near = np.square(places[nodes] - position).sum(axis=1) < self.config.lookahead**2
            before, nodes = nodes, np.where(is_near, graph.routes.following[nodes, last], nodes)
            if (nodes == before).all():
                break
        return graph.place_or_goal(nodes, last, there)

    def _steer(self, state: Tensor, heading: Tensor) -> Tensor:
        action: Tensor = self.steering(self._inputs(state, heading)).tanh()
        return action

    def _place(self, state: Tensor) -> Tensor:
        return self.task.achieved(state) * self.graph.scales

    def _inputs(self, state: Tensor, heading: Tensor) -> Tensor:
        """The body without its place, so that what is learned in one corridor holds in all."""
        is_body = functional.pad(self.graph.scales, (0, state.shape[-1] - self.task.goal_size)) == 0
        return torch.cat(
            [self.task.standardise(state) * is_body, functional.normalize(heading, dim=-1)], dim=-1
        )

    def _survey(self, data: Sampler) -> Graph:
        rows = torch.arange(len(data.states), device=data.states.device)
        achieved, last = (each.numpy(force=True) for each in (data.achieved, data.after(rows, len(rows))))
        rng = np.random.default_rng(int(torch.randint(2**62, ())))
        return build_graph(achieved, last, self.config, rng)
