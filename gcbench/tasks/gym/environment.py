"""Any Gymnasium goal environment as a simulator."""

from dataclasses import dataclass, field

from gcbench.api import Task
from gcbench.tasks.environment import Environment
from gcbench.tasks.gym.episodes import GymEpisodes, episode_seeds
from gcbench.tasks.gym.makers import Maker, pooled
from gcbench.tasks.gym.survey import Survey


@dataclass(frozen=True)
class GymEnvironment(Environment):
    maker: Maker
    survey: Survey = field(repr=False)
    has_geometry: bool = True
    data_columns: tuple[int, ...] | None = field(default=None, repr=False)  # a dataset's `other_columns`

    judges_success = True
    episode_seconds = 0.12
    at_once = 20  # a robot's model takes tens of megabytes

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.maker.name

    @property
    def horizon(self) -> int:  # type: ignore[override]
        return self.survey.horizon

    @property
    def radius(self) -> float:  # type: ignore[override]
        return self.survey.radius

    @property
    def other_columns(self) -> tuple[int, ...]:  # type: ignore[override]
        return self.survey.other_columns if self.data_columns is None else self.data_columns

    @property
    def state_columns(self) -> tuple[int, ...]:  # type: ignore[override]
        others = {column: self.survey.goal_size + i for i, column in enumerate(self.other_columns)}
        return tuple(others.get(column, place) for column, place in enumerate(self.survey.state_columns))

    @property
    def task(self) -> Task:
        survey = self.survey
        return Task.with_scales(
            survey.state_mean,
            survey.state_std,
            goal_size=survey.goal_size,
            action_size=len(survey.action_bounds[0]),
            stride=survey.stride,
            has_geometry=self.has_geometry,
        )

    def episodes(self, seed: int, numbers: range, repeats: int = 1) -> GymEpisodes:
        seeds = episode_seeds(seed, numbers, repeats)
        environments = [pooled(self.maker, self.horizon, slot) for slot in range(len(seeds))]
        return GymEpisodes(environments, seeds, self.other_columns)
