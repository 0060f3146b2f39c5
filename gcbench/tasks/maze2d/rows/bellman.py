"""The oracle's kernels: backups and greedy actions over a multilinearly interpolated grid."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from gcbench.tasks.maze2d.physics import MAX_SPEED, State, clip, step
from gcbench.tasks.rollouts import Floats

BALL_RADIUS = 0.1
HOLD = 3  # steps an action lasts: at full force, one node along the velocity axis
BRAKING = 24  # about the acceleration at full force
SETTLING_STEPS = 30  # enough to stop from the top speed
ACTIONS = np.array([(x, y) for x in (0.0, -1.0, 1.0) for y in (0.0, -1.0, 1.0)])

type Point = tuple[float, float]
type Values = NDArray[np.float32]
# Where each node's actions lead, in lattice coordinates, and what they cost on the way.
type Table = tuple[NDArray[np.float32], NDArray[np.uint8]]


class Grid(NamedTuple):
    walls: NDArray[np.bool_]
    node_of: NDArray[np.int32]  # [lattice rows, lattice columns]
    positions: Floats  # [nodes, 2]
    per_square: int
    velocities: int


@njit(cache=True)
def tabulate(grid: Grid, goal: Point, radius: float) -> Table:
    speeds = np.linspace(-MAX_SPEED, MAX_SPEED, grid.velocities)
    shape = (len(grid.positions), grid.velocities, grid.velocities, len(ACTIONS))
    places, costs = np.empty((*shape, 4), np.float32), np.empty(shape, np.uint8)
    walls, positions = grid.walls, grid.positions
    for node, i, j, action in np.ndindex(shape):
        state: State = (positions[node, 0], positions[node, 1], float(speeds[i]), float(speeds[j]))
        state, costs[node, i, j, action] = _hold(walls, state, action, goal, radius)
        for axis, coordinate in enumerate(_locate(walls, grid.per_square, grid.velocities, state)):
            places[node, i, j, action, axis] = coordinate
    return places, costs


@njit(cache=True, fastmath=True)
def sweep(grid: Grid, values: Values, table: Table, order: NDArray[np.int64]) -> float:
    """Back these nodes' values up in place, and return their mean change."""
    (places, costs), node_of, change = table, grid.node_of, 0.0
    for node in order:
        for i, j in np.ndindex(grid.velocities, grid.velocities):
            best = np.float32(1e9)
            for action in range(len(ACTIONS)):
                at = places[node, i, j, action]
                best = min(
                    best,
                    costs[node, i, j, action] + _interpolate(node_of, values, (at[0], at[1], at[2], at[3])),
                )
            change += abs(best - values[node, i, j])
            values[node, i, j] = best
    return change / (len(order) * grid.velocities**2)


@njit(cache=True)
def look_up_all(grid: Grid, values: Values, states: Floats) -> Floats:
    return np.array([_look_up(grid, values, (state[0], state[1], state[2], state[3])) for state in states])


@njit(cache=True)
def act_all(
    grid: Grid, values: Values, states: Floats, goals: Floats, solved_goal: Point, radius: float
) -> Floats:
    """The first of the best two held actions: one alone can stall on the interpolation's small bumps."""
    actions = np.empty((len(states), 2))
    for n in range(len(states)):
        state, goal = (states[n, 0], states[n, 1], states[n, 2], states[n, 3]), (goals[n, 0], goals[n, 1])
        gap = math.hypot(state[0] - goal[0], state[1] - goal[1])
        # A goal off its square's solved point: on the way in, slide the solution over to it.
        slide = min(max(2 - 1.25 * gap, 0.0), 1.0)
        shift_x, shift_y = slide * (solved_goal[0] - goal[0]), slide * (solved_goal[1] - goal[1])
        best = np.inf
        for first in range(len(ACTIONS)):
            middle, first_cost = _hold(grid.walls, state, first, goal, radius)
            for second in range(len(ACTIONS)):
                (x, y, vx, vy), second_cost = _hold(grid.walls, middle, second, goal, radius)
                cost = first_cost + second_cost + _look_up(grid, values, (x + shift_x, y + shift_y, vx, vy))
                if cost < best:
                    best, actions[n] = cost, ACTIONS[first]
        # The walls do not slide with the solution, so it cannot be trusted to hold the ball at the goal.
        has_stalled = gap < 1.5 * radius and math.hypot(state[2], state[3]) < 0.5
        if has_stalled or (gap <= radius and _can_settle(grid.walls, state, goal, radius)):
            actions[n] = _settling_action(state, goal)
    return actions


@njit(cache=True)
def _settling_action(state: State, goal: Point) -> Point:
    """Push the place where full braking would end towards the goal."""
    x, y, vx, vy = state
    return (
        clip(30 * (goal[0] - x - vx * abs(vx) / (2 * BRAKING)) - 2 * vx, 1.0),
        clip(30 * (goal[1] - y - vy * abs(vy) / (2 * BRAKING)) - 2 * vy, 1.0),
    )


@njit(cache=True)
def _can_settle(walls: NDArray[np.bool_], state: State, goal: Point, radius: float) -> bool:
    for _ in range(SETTLING_STEPS):
        state = step(walls, state, *_settling_action(state, goal))
        if math.hypot(state[0] - goal[0], state[1] - goal[1]) > radius:
            return False
    return True


@njit(cache=True)
def _hold(
    walls: NDArray[np.bool_], state: State, action: int, goal: Point, radius: float
) -> tuple[State, int]:
    cost = 0
    for _ in range(HOLD):
        state = step(walls, state, ACTIONS[action, 0], ACTIONS[action, 1])
        cost += (state[0] - goal[0]) ** 2 + (state[1] - goal[1]) ** 2 > radius**2
    return state, cost


@njit(cache=True)
def _look_up(grid: Grid, values: Values, state: State) -> float:
    return _interpolate(grid.node_of, values, _locate(grid.walls, grid.per_square, grid.velocities, state))


@njit(cache=True)
def _locate(walls: NDArray[np.bool_], per_square: int, velocities: int, state: State) -> State:
    """Lattice coordinates. A ball sunk into a wall is put back, or it would read the far side's value."""
    right, down = state[0] + walls.shape[1] / 2, walls.shape[0] / 2 - state[1]
    row, column = int(down), int(right)
    if not walls[row, column]:
        right = max(right, column + BALL_RADIUS * walls[row, column - 1])
        right = min(right, column + 1 - BALL_RADIUS * walls[row, column + 1])
        down = max(down, row + BALL_RADIUS * walls[row - 1, column])
        down = min(down, row + 1 - BALL_RADIUS * walls[row + 1, column])
    half = (velocities - 1) / 2
    inside = half * (1 - 1e-5)  # the top speed still needs a node above it
    i, j = clip(state[2] * half / MAX_SPEED, inside), clip(state[3] * half / MAX_SPEED, inside)
    return down * per_square, right * per_square, half + i, half + j


@njit(inline="always")
def _interpolate(node_of: NDArray[np.int32], values: Values, place: State) -> float:
    row, column, i, j = np.uint32(place[0]), np.uint32(place[1]), np.uint32(place[2]), np.uint32(place[3])
    down, right, up_i, up_j = place[0] - row, place[1] - column, place[2] - i, place[3] - j
    total, one = 0.0, np.uint32(1)
    for r, row_weight in ((row, 1 - down), (np.uint32(row + one), down)):
        for c, column_weight in ((column, 1 - right), (np.uint32(column + one), right)):
            node = np.uint32(node_of[r, c])
            low = values[node, i, j] * (1 - up_j) + values[node, i, j + one] * up_j
            high = values[node, i + one, j] * (1 - up_j) + values[node, i + one, j + one] * up_j
            total += row_weight * column_weight * (low + up_i * (high - low))
    return total
