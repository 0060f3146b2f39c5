"""How a method that learns from a dataset gathers its own, in a task that has only a simulator."""

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from gcbench.api import Exploration, Settings, Share


class Collection(Settings):
    steps: PositiveInt  # of the simulator, in all; they are spread evenly over the method's updates
    # The first of them, under random actions.
    random_steps: NonNegativeInt = Field(default_factory=lambda given: given.get("steps", 0) // 10)
    horizon: PositiveInt | None = None  # of these episodes; by default that of the scored ones
    noise: NonNegativeFloat = 0.3  # the deviation of the noise on every later action
    random_share: Share = 0  # of later actions: those that are random
    augment: bool = False  # replay episodes mirrored and moved, by the environment's symmetries
    still_share: Share = 1  # of steps after which nothing moves: those learned from

    def exploration(self, scored_horizon: int) -> Exploration:
        horizon = self.horizon or scored_horizon
        return Exploration(
            episodes=self.steps // horizon,
            random_episodes=self.random_steps // horizon,
            horizon=horizon,
            **self.model_dump(include={"noise", "random_share", "augment", "still_share"}),
        )
