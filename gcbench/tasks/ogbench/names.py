"""The datasets that OGBench publishes and gcbench runs, with all that is known of each without opening it."""

from dataclasses import dataclass
from typing import Literal

PREFIX, PROTOCOL = "ogbench/", "ogbench"
TASKS = 5  # of each environment: its fixed pairs of a start and a goal

type Body = Literal["point", "ant", "humanoid", "arm"]
type Kind = Literal["navigate", "stitch", "explore", "play", "noisy"]


@dataclass(frozen=True)
class Arena:
    """One of OGBench's environments."""

    name: str
    body: Body
    observation_size: int
    action_size: int
    horizon: int

    @property
    def is_maze(self) -> bool:
        return self.body != "arm"

    @property
    def is_collected_here(self) -> bool:
        """Whether gcbench can drive the body. Training a humanoid to walk takes 40M steps."""
        return self.body != "humanoid"


@dataclass(frozen=True)
class Recipe:
    arena: Arena
    kind: Kind
    episodes: int
    length: int  # steps; an episode has one more row

    @property
    def name(self) -> str:
        return f"{self.arena.name}-{self.kind}-v0"


def _published() -> list[Recipe]:
    recipes = []
    for size in ("medium", "large", "giant", "teleport"):
        scale = 2 if size == "giant" else 1
        point = Arena(f"pointmaze-{size}", "point", 2, 2, 1000)
        ant = Arena(f"antmaze-{size}", "ant", 29, 8, 1000)
        for arena in (point, ant):
            recipes += [
                Recipe(arena, "navigate", 1000 // scale, 1000 * scale),
                Recipe(arena, "stitch", 5000, 200),
            ]
        if size != "giant":
            recipes.append(Recipe(ant, "explore", 10_000, 500))
        if size != "teleport":
            humanoid = Arena(f"humanoidmaze-{size}", "humanoid", 69, 21, 2000 * scale)
            recipes += [
                Recipe(humanoid, "navigate", 1000, 2000 * scale),
                Recipe(humanoid, "stitch", 5000 * scale, 400),
            ]
    for arena in (
        Arena("cube-single", "arm", 28, 5, 200),
        Arena("cube-double", "arm", 37, 5, 500),
        Arena("scene", "arm", 40, 5, 750),
        Arena("puzzle-3x3", "arm", 55, 5, 500),
    ):
        recipes += [Recipe(arena, "play", 1000, 1000), Recipe(arena, "noisy", 1000, 1000)]
    return recipes


PUBLISHED = {PREFIX + recipe.name: recipe for recipe in _published()}
