"""A stage's losses and metrics over training: a line of JSON for each of a few hundred updates."""

from pathlib import Path

from pydantic import ValidationError

from gcbench.results.atomic import write_text
from gcbench.results.records import Count, Stored

METRIC = "metric/"  # begins the name of a value that is logged and not minimised
POINTS = 200  # at most, besides the first


class LossPoint(Stored):
    step: Count
    values: dict[str, float]


def read_losses(path: Path) -> list[LossPoint]:
    """Whatever is whole: an interruption may have cut the last line off."""
    points = []
    for line in path.read_bytes().splitlines() if path.is_file() else ():
        try:
            points.append(LossPoint.model_validate_json(line))
        except ValidationError:
            break
    return points


class LossLog:
    """Keeps the same points however often the stage is interrupted."""

    def __init__(self, path: Path, steps: int) -> None:
        self.path, self.steps = path, steps
        self.last_share: int | None = None

    def add(self, step: int, values: dict[str, float], is_last: bool = False) -> None:
        if self.last_share is None:  # training has gone back to a checkpoint, or to its start
            earlier = [point for point in read_losses(self.path) if point.step < step]
            write_text(self.path, "".join(map(_line, earlier)))
            self.last_share = self._share(earlier[-1].step) if earlier else -1
        if is_last or self._share(step) > self.last_share:
            self.last_share = self._share(step)
            with self.path.open("a", encoding="utf-8") as file:
                file.write(_line(LossPoint(step=step, values=values)))

    def _share(self, step: int) -> int:
        return step * POINTS // self.steps


def _line(point: LossPoint) -> str:
    return point.model_dump_json() + "\n"
