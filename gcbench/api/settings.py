"""The params of a suite, as the types that check them."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt

Share = Annotated[float, Field(ge=0, le=1)]
Discount = Annotated[float, Field(gt=0, lt=1)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Config(Settings):
    """The settings that every learner has. A subclass's fields are a suite's `params`."""

    steps: PositiveInt = 10_000
    lr: PositiveFloat = 2e-3
    batch_size: int = Field(default=256, ge=2)
    anneal: bool = True  # lower the learning rate to zero along a cosine


class Exploration(Settings):
    """How a replay grows while its learner trains. The episodes are spread evenly over the updates."""

    episodes: int
    horizon: int
    noise: float  # the deviation of the noise on each action
    at_once: int = 10  # episodes played side by side, so that one call of the policy serves them all
    capacity: int | None = None  # episodes; by default all are kept
    hold: int = 1  # steps for which an action is held
    random_episodes: int = 0  # the first ones, under random actions
    random_share: float = 0  # of later actions
    augment: bool = False  # replay episodes mirrored and moved, by the environment's symmetries
    still_share: float = 1  # of the steps after which the achieved goal never moves: the share learned from
