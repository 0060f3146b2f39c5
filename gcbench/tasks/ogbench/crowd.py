"""Many points or ants in one maze: OGBench's physics, without the cost of the walls that are out of reach."""

from collections.abc import Callable
from functools import cache
from typing import Any
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from gcbench.tasks.ogbench.maze import Maze, maze_of
from gcbench.tasks.ogbench.names import Arena
from gcbench.tasks.rollouts import Floats

POINT_STRIDE, POINT_REACH = 0.2, 0.701  # a little over its radius
TELEPORT_RADIUS = 1.5
CORNERS = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])


class Crowd:
    def __init__(self, arena: Arena, observations: Floats, choose_exit: Callable[[int, int], int]) -> None:
        """`choose_exit` is given a body's number, and how many exits the teleporters have."""
        self.maze, self.choose_exit = maze_of(arena), choose_exit
        self.states = observations.copy()  # after any jump
        self._move = self._move_points if arena.body == "point" else self._move_ants
        self._warm_starts = np.zeros((len(observations), self.maze.environment.model.nv))

    def step(self, bodies: NDArray[np.int64], actions: Floats) -> Floats:
        """These bodies' observations. As in OGBench, one that is teleported shows it a step late."""
        self._move(bodies, actions)
        observations, maze = self.states[bodies], self.maze
        gaps = np.linalg.norm(observations[:, None, :2] - maze.centre_of(maze.entrances), axis=2)
        for body in bodies[(gaps <= TELEPORT_RADIUS).any(axis=1)]:
            self.states[body, :2] = maze.centre_of(maze.exits[self.choose_exit(body, len(maze.exits))])
        return observations

    def _move_points(self, bodies: NDArray[np.int64], actions: Floats) -> None:
        from mujoco import mj_step

        maze = self.maze
        self.states[bodies] += POINT_STRIDE * actions
        around = maze.square_of(self.states[bodies, None] + POINT_REACH * CORNERS)
        touching = bodies[maze.walls.ravel()[around].any(axis=1)]  # MuJoCo leaves the others where they are
        for body, square in zip(touching, maze.square_of(self.states[touching]).tolist(), strict=True):
            model, data = _surroundings(maze, square)
            data.qpos, data.qvel, data.qacc_warmstart = self.states[body], 0, 0
            mj_step(model, data, maze.environment.frame_skip)
            self.states[body] = data.qpos

    def _move_ants(self, bodies: NDArray[np.int64], actions: Floats) -> None:
        from mujoco import mj_step

        maze, joints = self.maze, self.maze.environment.model.nq
        squares = maze.square_of(self.states[bodies, :2]).tolist()
        for body, square, action in zip(bodies, squares, actions, strict=True):
            (model, data), state = _surroundings(maze, square), self.states[body]
            data.qpos, data.qvel, data.ctrl = state[:joints], state[joints:], action
            data.qacc_warmstart = self._warm_starts[body]
            mj_step(model, data, maze.environment.frame_skip)
            state[:joints], state[joints:] = data.qpos, data.qvel
            self._warm_starts[body] = data.qacc_warmstart


@cache
def _surroundings(maze: Maze, square: int) -> tuple[Any, Any]:
    """The maze's own MuJoCo model with only the walls around this square, and its working memory."""
    from mujoco import MjData, MjModel

    root, (row, column) = ElementTree.fromstring(maze.environment.xml), divmod(square, maze.walls.shape[1])
    near = {f"block_{row + i}_{column + j}" for i in (-1, 0, 1) for j in (-1, 0, 1)}
    [scene], [textures] = root.findall("worldbody"), root.findall("asset")
    for geom in scene.findall("geom"):
        if geom.get("name") not in {"floor", *near}:
            scene.remove(geom)
    root.remove(textures)
    for element in root.iter():
        element.attrib.pop("material", None)
    ElementTree.SubElement(root, "size", memory="1M")
    model = MjModel.from_xml_string(ElementTree.tostring(root, encoding="unicode"))
    return model, MjData(model)
