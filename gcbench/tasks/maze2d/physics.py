"""Gymnasium's PointMaze in closed form: a damped ball under MuJoCo's soft, frictionless contacts."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from gcbench.tasks.rollouts import Floats

TIME_STEP = 0.01
MAX_SPEED = 5.0  # on each axis
FORCE = 100.0
MASS = 1000 * 4 / 3 * math.pi * 0.1**3
REACH = 0.1 + 0.004  # the ball's radius and MuJoCo's contact margin
DAMPING = 2 / (0.95 * 0.02)
STIFFNESS = 1 / (0.95 * 0.02) ** 2

type State = tuple[float, float, float, float]
type Contact = tuple[float, float, float, float]  # the normal's x and y, a target acceleration, a weight


@njit(cache=True)
def step(walls: NDArray[np.bool_], state: State, action_x: float, action_y: float) -> State:
    """Advance (x, y, vx, vy) by one step."""
    x, y = state[0], state[1]
    vx, vy = clip(state[2], MAX_SPEED), clip(state[3], MAX_SPEED)
    ax = (FORCE * clip(action_x, 1.0) - vx) / MASS
    ay = (FORCE * clip(action_y, 1.0) - vy) / MASS

    # Only the three squares around the nearest corner can be in reach.
    right, down = x + walls.shape[1] / 2, walls.shape[0] / 2 - y
    row, column = int(down), int(right)
    side_x = 1 if right - column > 0.5 else -1
    side_y = 1 if down - row < 0.5 else -1
    gap_x, gap_y = 0.5 - abs(right - column - 0.5), 0.5 - abs(down - row - 0.5)
    if min(gap_x, gap_y) < REACH and not walls[row, column]:
        contacts = (
            _contact(walls[row, column + side_x], -side_x, 0, gap_x, gap_y, vx, vy),
            _contact(walls[row - side_y, column], 0, -side_y, gap_x, gap_y, vx, vy),
            _contact(walls[row - side_y, column + side_x], -side_x, -side_y, gap_x, gap_y, vx, vy),
        )
        ax, ay = _constrain(contacts, ax, ay)

    # MuJoCo's Euler step treats the joint damping implicitly.
    gain = TIME_STEP * MASS / (MASS + TIME_STEP)
    vx, vy = vx + gain * ax, vy + gain * ay
    return x + TIME_STEP * vx, y + TIME_STEP * vy, vx, vy


@njit(cache=True)
def step_all(walls: NDArray[np.bool_], states: Floats, actions: NDArray[np.floating], hold: int) -> Floats:
    """Advance a batch of states, each holding its action for `hold` steps."""
    following = np.empty_like(states)
    for i in range(len(states)):
        state = (states[i, 0], states[i, 1], states[i, 2], states[i, 3])
        for _ in range(hold):
            state = step(walls, state, actions[i, 0], actions[i, 1])
        following[i, 0], following[i, 1], following[i, 2], following[i, 3] = state
    return following


@njit(cache=True)
def clip(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


@njit(cache=True)
def _contact(
    is_wall: bool, away_x: int, away_y: int, gap_x: float, gap_y: float, vx: float, vy: float
) -> Contact:
    offset_x, offset_y = away_x * max(gap_x, 1e-12), away_y * max(gap_y, 1e-12)
    distance = math.sqrt(offset_x**2 + offset_y**2)
    if not is_wall or distance >= REACH:
        return 0.0, 0.0, 0.0, 0.0
    nx, ny, depth = offset_x / distance, offset_y / distance, REACH - distance
    ramp = min(depth / 0.001, 1.0)
    impedance = 0.9 + 0.05 * (2 * ramp**2 if ramp < 0.5 else 1 - 2 * (1 - ramp) ** 2)
    target = -DAMPING * (nx * vx + ny * vy) + STIFFNESS * impedance * depth
    return nx, ny, target, impedance / (1 - impedance)


@njit(cache=True)
def _constrain(
    contacts: tuple[Contact, Contact, Contact], free_x: float, free_y: float
) -> tuple[float, float]:
    """Minimise |a - free|² + Σ weight · min(0, normal · a - target)², trying each set of pushing contacts."""
    ax, ay = free_x, free_y
    for pushing in range(8):
        xx, xy, yy, bx, by = 1.0, 0.0, 1.0, free_x, free_y
        for i, (nx, ny, target, weight) in enumerate(contacts):
            if pushing >> i & 1:
                xx, xy, yy = xx + weight * nx * nx, xy + weight * nx * ny, yy + weight * ny * ny
                bx, by = bx + weight * nx * target, by + weight * ny * target
        determinant = xx * yy - xy * xy
        ax, ay = (yy * bx - xy * by) / determinant, (xx * by - xy * bx) / determinant
        found = 0
        for i, (nx, ny, target, _) in enumerate(contacts):
            found |= int(nx * ax + ny * ay < target) << i
        if found == pushing:
            break
    return ax, ay
