"""A Minari dataset's metadata.json, read as plain data: Minari's own loader may run code that it names."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, FiniteFloat, Json, ValidationError

from gcbench.data.findings import UnreadableError

METADATA_FILE = Path("data/metadata.json")
EPISODES_FILE = Path("data/main_data.hdf5")


class Box(BaseModel):
    type: Literal["Box"]
    dtype: str
    shape: tuple[int]


class ActionBox(Box):
    low: list[FiniteFloat]
    high: list[FiniteFloat]


class GoalSpaces(BaseModel):
    observation: Box
    achieved_goal: Box
    desired_goal: Box


class GoalDictionary(BaseModel):
    subspaces: GoalSpaces


class Contents(BaseModel):
    """What any Minari dataset says of itself."""

    total_episodes: int
    total_steps: int
    data_format: str = "hdf5"
    gcbench_recipe: str | None = None


class Metadata(Contents):
    """What a dataset must say for gcbench to use it."""

    dataset_id: str
    observation_space: Json[GoalDictionary]
    action_space: Json[ActionBox]
    env_spec: str | None = None
    eval_env_spec: str | None = None
    ref_min_score: float | None = None
    ref_max_score: float | None = None

    @property
    def scoring_spec(self) -> str | None:
        return self.eval_env_spec or self.env_spec

    @property
    def references(self) -> tuple[float, float] | None:
        if self.ref_min_score is None or self.ref_max_score is None:
            return None
        return self.ref_min_score, self.ref_max_score


class WrapperSpec(BaseModel):
    name: str
    entry_point: str
    kwargs: dict[str, Any] | None


class EnvironmentSpec(BaseModel):
    """The parts of a Gymnasium spec that decide what an episode is."""

    id: str
    entry_point: str
    max_episode_steps: int | None = Field(default=None, gt=0)  # 300.0 is read as 300
    kwargs: dict[str, Any] = Field(default_factory=dict)
    additional_wrappers: list[WrapperSpec] = Field(default_factory=list)


NEEDS = {
    "observation_space": "gcbench needs a dictionary of vectors: observation, achieved_goal, desired_goal",
    "action_space": "gcbench needs a vector of continuous actions with finite bounds",
}


def parse[Model: BaseModel](model: type[Model], text: str | bytes, name: str) -> Model:
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        place = [str(part) for part in first["loc"]]
        needs = [NEEDS[part] for part in place if part in NEEDS]
        raise UnreadableError(".".join(place) or name, "; ".join([first["msg"], *needs])) from None


def read_metadata[Model: BaseModel](folder: Path, model: type[Model]) -> Model:
    path = folder / METADATA_FILE
    if not path.is_file():
        raise UnreadableError(path.name, "missing, as after an interrupted download")
    return parse(model, path.read_bytes(), path.name)
