"""A Minari dataset's metadata, read as plain data: Minari's own loader may run code that it names."""

import json
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Json, ValidationError

from gcbench.data.findings import UnreadableError

METADATA_FILE = Path("data/metadata.json")
EPISODES_FILE = Path("data/main_data.hdf5")


class Box(BaseModel):
    type: Literal["Box"]
    dtype: str
    shape: tuple[int]


class ActionBox(Box):
    low: list[float]
    high: list[float]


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
    description: Any = None
    gcbench_seal: str | None = None

    @property
    def scoring_spec(self) -> str | None:
        return self.eval_env_spec or self.env_spec

    @property
    def references(self) -> tuple[float, float] | None:
        if self.ref_min_score is None or self.ref_max_score is None:
            return None
        return self.ref_min_score, self.ref_max_score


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
    if path.is_file():
        return parse(model, path.read_bytes(), path.name)
    attributes = _file_attributes(folder / EPISODES_FILE)
    if "total_episodes" not in attributes:
        raise UnreadableError(path.name, "missing, as after an interrupted download")
    if "observation_space" in model.model_fields.keys() - attributes.keys():
        cause = "missing, since a Minari older than 0.4 wrote this dataset; store it again with a newer one"
        raise UnreadableError("observation_space", cause)
    return parse(model, json.dumps(attributes), EPISODES_FILE.name)


def _file_attributes(path: Path) -> dict[str, Any]:
    """Where Minari kept the metadata before 0.5."""
    if not path.is_file():
        return {}
    from gcbench.data.formats.hdf5 import open_hdf5

    with open_hdf5(path) as file:
        values = {
            key: np.asarray(file.attrs[key]).tolist() for key in file.attrs.keys() & Metadata.model_fields
        }
        return {key: value.decode() if isinstance(value, bytes) else value for key, value in values.items()}
