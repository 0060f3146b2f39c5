"""The cheapest routes between all of a graph's nodes, in expectation over its gambles."""

from dataclasses import dataclass

import numpy as np

from gcbench.models.waypoint_graph import Floats, Graph, Indices

LOST = 100  # times the dearest route: the cost of having none, so that a sure route beats any real risk
TOLERANCE, MOST_SWEEPS = 1e-3, 200


@dataclass(frozen=True)
class Routes:
    costs: Floats  # [node, goal]
    following: Indices  # [node, goal]: the next node; the node itself at the goal, in a gamble, or when lost
    lost: float


def plan_routes(graph: Graph) -> Routes:
    """Sure moves are solved exactly, so value iteration has only the gambles' values to find."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    count = len(graph.places)
    # Searching backwards from a goal makes each node's predecessor its next.
    backwards = csr_array((graph.costs, tuple(graph.moves.T[::-1].astype(np.int32))), shape=(count, count))
    sure, following = (each.T for each in dijkstra(backwards, return_predecessors=True))
    lost = LOST * (1 + sure[np.isfinite(sure)].max())
    sure = sure.clip(max=lost)
    following = np.where(following < 0, np.arange(count)[:, None], following)

    gambles, gamble_of = np.unique(graph.jumps[:, 0], return_inverse=True)
    landings, landing_of = np.unique(graph.jumps[:, 1], return_inverse=True)
    chances = np.zeros((len(gambles), len(landings)))
    chances[gamble_of, landing_of] = graph.chances
    values = np.full((len(gambles), count), lost)  # [gamble, goal]
    for _ in range(MOST_SWEEPS):
        by_gambling = (sure[landings][:, gambles, None] + values).min(axis=1, initial=lost)
        before, values = values, 1 + chances @ np.minimum(sure[landings], by_gambling)
        if np.allclose(before, values, rtol=0, atol=TOLERANCE):
            break

    costs, towards = sure.copy(), following.copy()
    for gamble, value in zip(gambles, values, strict=True):
        through = sure[:, [gamble]] + value
        np.copyto(towards, following[:, [gamble]], where=through < costs)
        np.minimum(costs, through, out=costs)
    return Routes(costs, towards, float(lost))
