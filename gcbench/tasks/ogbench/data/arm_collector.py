"""OGBench's recipes for the arm: its package's scripts, given one random subtask after another."""

from importlib import import_module
from itertools import count, islice
from typing import Any

import numpy as np

from gcbench.tasks.ogbench.data.files import Collected
from gcbench.tasks.ogbench.names import Recipe
from gcbench.tasks.ogbench.package import drawing_from, make, reset, stream_of

FIRST_SEED = 10**9  # far from those of scored episodes
NOISE, SMOOTHING, LEAST_MOVE = 0.1, 0.5, 0.4
NOISE_SCALES = np.array([1, 1, 1, 3, 10])  # of a noisy script's position, yaw and grip
STACKING = {"cube-single": (0, 0), "cube-double": (0, 0.25)}  # the range of an episode's chance of it
SCENE_CUBE_STEPS = 100  # after which a noisy script gives a cube up


def collect(recipe: Recipe) -> Collected:
    environment = make(recipe.arena, mode="data_collection", terminate_at_goal=False)
    attempts = (_episode(recipe, environment, seed) for seed in count(FIRST_SEED))
    observations, actions = zip(*islice(filter(None, attempts), recipe.episodes), strict=True)
    return np.stack(observations), np.stack(actions)


def _episode(recipe: Recipe, environment: Any, seed: int) -> Collected | None:
    """None for one that OGBench would throw away."""
    name, is_noisy = recipe.arena.name, recipe.kind == "noisy"
    rng, observations, actions = np.random.default_rng([seed, 1]), [], []
    stacking, noise = rng.uniform(*STACKING.get(name, (0.5, 0.5))), rng.uniform(0, NOISE) * NOISE_SCALES
    random_share = is_noisy * (0.2 if name.startswith("puzzle") else 0.1)
    with drawing_from(stream_of(seed)):
        observation, info = reset(environment, seed, {})
        script = _script(recipe, environment, observation, info)
        for _ in range(recipe.length + 1):
            if name == "scene" and _is_out_of_view(info["privileged/block_0_pos"]):
                return None
            if rng.random() < random_share:
                action = rng.uniform(-1, 1, recipe.arena.action_size)
            else:
                action = rng.normal(script.select_action(observation, info), is_noisy * noise).clip(-1, 1)
            observations.append(observation)
            actions.append(action)
            observation, *_, info = environment.step(action)
            if script.done:
                script = _script(recipe, environment, *environment.set_new_target(p_stack=stacking))
    return np.array(observations, np.float32), np.array(actions, np.float32)


def _script(recipe: Recipe, environment: Any, observation: Any, info: dict[str, Any]) -> Any:
    """The one for the subtask that the environment has just set."""
    thing, name = info["privileged/target_task"], recipe.arena.name
    style = "plan" if recipe.kind == "play" else "markov"
    settings = {"noise": NOISE, "noise_smoothing": SMOOTHING} if style == "plan" else {"min_norm": LEAST_MOVE}
    if name.startswith("puzzle"):
        settings["gripper_always_closed"] = True
    if (name, thing, style) == ("scene", "cube", "markov"):
        settings["max_step"] = SCENE_CUBE_STEPS
    module = import_module(f"ogbench.manipspace.oracles.{style}.{thing}_{style}")
    script = getattr(module, f"{thing.title()}{style.title()}Oracle")(env=environment, **settings)
    script.reset(observation, info)
    return script


def _is_out_of_view(cube: Any) -> bool:
    _, across, height = cube
    is_in_drawer = 0.06 <= height <= 0.08
    return bool(across >= 0.29 or (across <= -0.3 and not is_in_drawer))
