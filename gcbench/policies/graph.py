"""`waypoints`' plan over any learned distance, which is trusted only between neighbours.

The critic says which node a state is at, and what a link costs. Only the data's own moves are links,
so a critic that takes two far places for near ones opens no way between them.
"""

from typing import Any, NamedTuple

import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor

from gcbench.api import Batch, Learner, Losses, Policy, Sampler, Shape, Task
from gcbench.models.stored_graph import StoredGraph
from gcbench.models.waypoint_graph import Graph
from gcbench.nets.actor import Actor
from gcbench.nets.mlp import NetworkConfig

MOVES_PER_NODE = 32  # of the data, sampled to choose and link the nodes
LEAST_COST = 1  # a critic may give a link none


class GraphPolicyConfig(NetworkConfig):
    steps: PositiveInt = 3_000
    lr: PositiveFloat = 4e-3
    width: PositiveInt = 64
    nodes: PositiveInt = 128
    span: PositiveInt = 10  # steps of a sampled move
    reach: PositiveInt = 30  # the actor is cloned towards states up to so many steps on
    hops: PositiveInt = 2  # nodes ahead on the route, at which it aims
    replan: PositiveInt = 5  # steps for which an aim is kept


class Course(NamedTuple):
    last: Tensor  # each goal's node
    aim: Tensor
    age: int


class GraphPolicy(Learner, Policy):
    config: GraphPolicyConfig
    needs = ("critic",)
    requires = ("continuous actions",)

    def __init__(self, task: Task, config: GraphPolicyConfig, critic: Learner) -> None:
        super().__init__(task, config)
        self.critic_distance = critic.distance
        self.graph = StoredGraph(task.goal_size)
        self.actor = Actor(task, config)

    @classmethod
    def notes(cls, config: Any) -> list[str]:
        return ["Acts by a graph over the data and a short-range cloned policy, not with its paper's actor."]

    def draw(self, data: Sampler, shape: Shape) -> Batch:
        self.graph.keep_up(data, self._survey)
        rows = data.rows(shape)
        later = data.after(rows, torch.randint_like(rows, self.config.reach) + 1)
        return {"state": data.states[rows], "action": data.actions[rows], "goal": data.achieved[later]}

    def losses(self, batch: Batch) -> Losses:
        errors = self.actor(batch["state"], batch["goal"]) - batch["action"]
        return {"cloning": errors.square().sum(dim=1).mean()}

    def start(self, states: Tensor, goals: Tensor) -> Course:
        return Course(self._node_of(self.task.typical_state(goals)), goals, 0)

    def step(self, memory: Course, states: Tensor, goals: Tensor) -> tuple[Tensor, Course]:
        aim = memory.aim if memory.age % self.config.replan else self._aim(states, goals, memory.last)
        return self.actor(states, aim), Course(memory.last, aim, memory.age + 1)

    def _aim(self, states: Tensor, goals: Tensor, last: Tensor) -> Tensor:
        nodes, ends = (each.numpy(force=True) for each in (self._node_of(states), last))
        for _ in range(self.config.hops):
            nodes = self.graph.routes.following[nodes, ends]
        return self.graph.place_or_goal(nodes, ends, goals)

    def _node_of(self, states: Tensor) -> Tensor:
        places = self.graph.places
        steps = self.critic_distance(
            states.repeat_interleave(len(places), dim=0), places.repeat(len(states), 1)
        )
        return steps.view(len(states), -1).argmin(dim=1)

    @torch.no_grad()
    def _survey(self, data: Sampler) -> Graph:
        """Each node is the sampled state that is farthest from all those before it."""
        starts = data.rows((MOVES_PER_NODE * self.config.nodes,))
        states = data.states[torch.cat([starts, data.after(starts, self.config.span)])]
        gaps, node = torch.full_like(states[:, 0], torch.inf), torch.zeros_like(starts).repeat(2)
        chosen = [0]
        for index in range(self.config.nodes):
            steps = self.critic_distance(
                states, self.task.achieved(states[chosen[-1]]).expand(len(states), -1)
            )
            node, gaps = torch.where(steps < gaps, index, node), gaps.minimum(steps)
            gaps[chosen[-1]] = -torch.inf  # a critic need not put a state at no distance from itself
            chosen.append(int(gaps.argmax()))
        nodes, moves = states[chosen[:-1]], node.view(2, -1).T.unique(dim=0)
        moves = moves[moves[:, 0] != moves[:, 1]]
        places = self.task.achieved(nodes)
        costs = self.critic_distance(nodes[moves[:, 0]], places[moves[:, 1]]).clamp(min=LEAST_COST)
        arrays = (each.numpy(force=True) for each in (torch.ones_like(places[0]), places, moves, costs))
        return Graph(*arrays)
