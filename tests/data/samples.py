"""Small datasets for tests: a recording, a folder shaped like a published one, and a D4RL file."""

import json
import warnings
from functools import cache, partial
from pathlib import Path

import h5py
import minari
import numpy as np
from minari.data_collector import EpisodeBuffer

from gcbench.data.audit import audit
from gcbench.data.datasets import find_dataset, open_dataset
from gcbench.data.walks import Description, Recording
from gcbench.tasks.conventions import conventions_for
from gcbench.tasks.gym.building import make_registered
from gcbench.tasks.maze2d.expert import Recipe, collect
from gcbench.tasks.maze2d.published import PUBLISHED_MAZES

PUBLISHED_ID = "D4RL/pointmaze/umaze-v2"
STEPS, RESET_EVERY = 1500, 750
REFERENCES = (13.49, 218.70)
WALLS = [[1, 1, 1, 1, 1], [1, 0, 0, 0, 1], [1, 1, 1, 0, 1], [1, 0, 0, 0, 1], [1, 1, 1, 1, 1]]
GOAL_MAP = [WALLS[0], [1, "g", 0, 0, 1], *WALLS[2:]]
DESCRIPTION = Description(
    make_environment=partial(make_registered, "PointMaze_UMaze-v3"),
    requirement="gymnasium-robotics",
    env_kwargs={"maze_map": WALLS, "reset_target": True},
    eval_env_kwargs={"maze_map": GOAL_MAP, "reset_target": False},
    horizon=300,
    references=REFERENCES,
    summary="A short walk in the U maze.",
)


def opened(dataset: str | Path):
    return open_dataset(dataset, conventions_for(dataset))


def findings_in(dataset: str | Path):
    return audit(str(dataset), find_dataset(dataset), conventions_for(dataset))


def reported(findings, level: str) -> str:
    return "\n".join(str(finding) for finding in findings if finding.level == level)


def collect_with_minari(environment, dataset_id="walk-v0", steps=120, resets=True, spread=1.0, **options):
    """Random actions, cut into episodes as by Minari's collector, which itself needs jax."""
    rng, space = np.random.default_rng(0), environment.action_space
    buffers, first, taken = [], environment.reset(seed=0)[0], []
    for step in range(steps):
        action = rng.uniform(-spread, spread, space.shape).astype(space.dtype)
        taken.append((action, *environment.step(action)[:4]))
        if any(taken[-1][3:]) or step == steps - 1:
            actions, later, *labels = map(list, zip(*taken, strict=True))
            rows = [first, *later]
            seen = (
                {key: np.array([row[key] for row in rows]) for key in first}
                if isinstance(first, dict)
                else rows
            )
            buffers.append(EpisodeBuffer(None, None, None, seen, np.array(actions), *labels))
            first, taken = environment.reset(seed=step)[0] if resets else later[-1], []
    with warnings.catch_warnings(action="ignore"):  # of each optional field that is left out
        minari.create_dataset_from_buffers(dataset_id, buffers, environment, **options)
    return dataset_id


@cache
def recording() -> Recording:
    return collect(PUBLISHED_MAZES["umaze"].maze, Recipe(steps=STEPS, reset_every=RESET_EVERY))


def old_spec(horizon: float = 300, **kwargs) -> dict:
    """A PointMaze spec as Gymnasium 0.29 wrote it."""
    return {
        "id": "PointMaze_UMaze-v3",
        "entry_point": "gymnasium_robotics.envs.maze.point_maze:PointMazeEnv",
        "reward_threshold": None,
        "nondeterministic": False,
        "max_episode_steps": horizon,
        "order_enforce": True,
        "autoreset": False,
        "disable_env_checker": False,
        "apply_api_compatibility": False,
        "kwargs": {"maze_map": GOAL_MAP, "reward_type": "sparse", "continuing_task": True} | kwargs,
        "additional_wrappers": [],
        "vector_entry_point": None,
    }


def box(size: int, bound: float = np.inf, dtype: str = "float64") -> dict:
    return {"type": "Box", "dtype": dtype, "shape": [size], "low": [-bound] * size, "high": [bound] * size}


def write_published(folder: Path, dataset_id: str = PUBLISHED_ID) -> Path:
    """Minari 0.4.3 metadata, infos, the stale first goal and a one-step episode."""
    walk = recording()
    stops = sorted({*(np.flatnonzero(walk.truncations) + 1).tolist(), STEPS - 1})
    (folder / "data").mkdir(parents=True)
    with h5py.File(folder / "data/main_data.hdf5", "w", track_order=True) as file:
        for index, (start, stop) in enumerate(zip([0, *stops], stops, strict=False)):
            states = np.vstack([walk.observations[start], walk.next_observations[start:stop]])
            goals = np.vstack([walk.goals[start - (start % RESET_EVERY > 0)], walk.goals[start:stop]])
            fields = {
                "observations/observation": states,
                "observations/achieved_goal": states[:, :2],
                "observations/desired_goal": goals,
                "actions": walk.actions[start:stop],
                "rewards": walk.rewards[start:stop],
                "terminations": np.zeros(stop - start, dtype=bool),
                "truncations": np.arange(start, stop) == stop - 1,
                "infos/qpos": states[:, :2],
                "infos/goal": goals,
            }
            for name, values in fields.items():
                file.create_dataset(f"episode_{index}/{name}", data=values, chunks=True)
            file[f"episode_{index}"].attrs.update(id=index, total_steps=stop - start)
    spaces = {"achieved_goal": box(2), "desired_goal": box(2), "observation": box(4)}
    metadata = {
        "dataset_id": dataset_id,
        "minari_version": "0.4.3",
        "data_format": "hdf5",
        "total_episodes": len(stops),
        "total_steps": STEPS,
        "algorithm_name": "QIteration",
        "observation_space": json.dumps({"type": "Dict", "subspaces": spaces}),
        "action_space": json.dumps(box(2, 1.0, "float32")),
        "env_spec": json.dumps(old_spec(1e6, maze_map=WALLS, reset_target=True)),
        "eval_env_spec": json.dumps(old_spec(reset_target=False)),
        "ref_min_score": REFERENCES[0],
        "ref_max_score": REFERENCES[1],
    }
    (folder / "data/metadata.json").write_text(json.dumps(metadata))
    return folder


def edit_metadata(folder: Path, **changes) -> None:
    """None removes a key, and a dictionary is stored as JSON."""
    path = folder / "data/metadata.json"
    metadata = json.loads(path.read_text()) | changes
    kept = {k: json.dumps(v) if isinstance(v, dict) else v for k, v in metadata.items() if v is not None}
    path.write_text(json.dumps(kept))


def edit_field(folder: Path, field: str, change, episode: int | None = None) -> None:
    """Replace a field by `change(values)` in one episode, or in all. None removes it."""
    with h5py.File(folder / "data/main_data.hdf5", "a") as file:
        for group in file.values() if episode is None else [file[f"episode_{episode}"]]:
            values = change(group.pop(field)[()])
            if values is not None:
                group[field] = values


def d4rl_fields() -> dict:
    """One long walk with one true reset. Rewards are for the current state, and there are no terminals."""
    walk = recording()
    return {
        "observations": (walk.observations[:, [1, 0, 3, 2]] * (-1, 1, -1, 1) + (1.8, 1.8, 0, 0)).astype("f4"),
        "actions": (walk.actions[:, ::-1] * (-1, 1)).astype("f4"),
        "rewards": np.linalg.norm(walk.observations[:, :2] - (-1, 1), axis=1) <= 0.5,
        "terminals": np.zeros(STEPS, dtype=bool),
        "timeouts": walk.truncations.copy(),
    }


def write_d4rl(path: Path, fields: dict) -> Path:
    with h5py.File(path, "w") as file:
        for name, values in fields.items():
            file.create_dataset(name, data=values, compression="gzip")
    return path
