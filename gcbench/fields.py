"""The values in a suite: their types, and mistakes that know their place."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from gcbench.errors import InputError, describe_unknown

type Place = tuple[str | int, ...]


class FieldError(InputError):
    """A mistake at a place, which the caller turns into a file and line."""

    def __init__(self, place: Place, cause: str) -> None:
        super().__init__(f"{describe_place(place)}: {cause}" if place else cause)
        self.place, self.cause = place, cause


@contextmanager
def within(*place: str | int) -> Iterator[None]:
    """Put the block's mistakes at this place, or beneath it if they name one of their own."""
    try:
        yield
    except FieldError as error:
        raise FieldError((*place, *error.place), error.cause) from None
    except InputError as error:
        raise FieldError(place, str(error)) from None


def as_number(value: Any) -> Any:
    """`3e-4`, `1e5` and `100_000` as numbers, in nested values too. Other text stays as it is."""
    if isinstance(value, dict):
        return {key: as_number(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_number(item) for item in value]
    if isinstance(value, str) and re.fullmatch(
        r"[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d+)?", value.strip()
    ):
        number = float(value)
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    return value


def normal_name(name: str) -> str:
    """Editors and shells disagree on how an accent is encoded."""
    return unicodedata.normalize("NFC", name.strip())


Name = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(normal_name)]
Names = Annotated[
    list[Name], BeforeValidator(lambda v: v.split(",") if isinstance(v, str) else v), Field(min_length=1)
]
Params = Annotated[dict[str, Any], BeforeValidator(lambda value: {} if value is None else as_number(value))]


class Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


def path_from(folder: Path, text: str) -> Path:
    """A path as a suite gives it, which may have been typed on Windows."""
    return folder / Path(text.replace("\\", "/")).expanduser()


def validate[Model: BaseModel](model: type[Model], values: Any, place: Place = ()) -> Model:
    """Build a model, or raise the first mistake. An unknown key goes first: it often explains the rest."""
    if not isinstance(values, dict):
        raise FieldError(place, f"expected `key: value` pairs, got {values!r:.60}")
    for key in values:
        if key not in model.model_fields and model.model_config.get("extra") != "allow":
            raise FieldError((*place, key), describe_unknown("key", key, model.model_fields))
    try:
        return model.model_validate(values)
    except ValidationError as failure:
        error = failure.errors()[0]
        where, cause = (*place, *error["loc"]), error.get("ctx", {}).get("error")
        if isinstance(cause, Exception):
            raise FieldError(where, str(cause)) from None
        got = "" if error["type"] == "missing" else f", got {error['input']!r:.60}"
        raise FieldError(where, f"{error['msg']}{got}") from None


def describe_place(place: Place) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(".")
