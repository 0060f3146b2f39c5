"""`gcbench data`: fetch and audit datasets."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from gcbench.errors import InputError

app = typer.Typer(help="Fetch and audit datasets.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def fetch(
    dataset_id: Annotated[str, typer.Argument(metavar="ID", help="Such as D4RL/pointmaze/large-v2.")],
    data: Annotated[
        Literal["auto", "download", "generate"],
        typer.Option(help="auto downloads, and generates if the hub cannot be had."),
    ] = "auto",
) -> None:
    """Bring a dataset into the Minari store (MINARI_DATASETS_PATH)."""
    from gcbench.tasks.registry import fetch as fetch_dataset

    dataset = fetch_dataset(dataset_id, data)
    print(
        f"{dataset.spec.name} ({dataset.spec.source}): {dataset.steps:,} steps, {dataset.episodes:,} episodes"
    )
    print(f"Stored in {dataset.path}")


@app.command()
def check(
    dataset: Annotated[
        str, typer.Argument(metavar="ID|FILE", help="A stored Minari id, an .npz file or a D4RL file.")
    ],
    action_bounds: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="LOW HIGH", help="The environment's, for an .npz file. By default -1 and 1."),
    ] = None,
) -> None:
    """Look for whatever would silently spoil training or scores. Exits 1 on an error or a warning."""
    from gcbench.data.audit import audit
    from gcbench.data.datasets import find_dataset
    from gcbench.data.episodes import ActionBounds
    from gcbench.tasks.conventions import conventions_for

    path = Path(dataset).expanduser()
    name = path if path.suffix or path.is_file() else dataset  # an id has no dot
    conventions = conventions_for(name)
    if action_bounds:
        conventions = replace(conventions, action_bounds=ActionBounds(action_bounds[:1], action_bounds[1:]))
    _name_any_stand_in(dataset, conventions.stand_in(dataset))
    findings = audit(dataset, find_dataset(name), conventions)
    for finding in findings:
        print(f"{finding.level}: {finding}")
    levels = {finding.level for finding in findings}
    if levels <= {"note"}:
        print(f"{dataset}: no problems found")
        return
    print(
        f"{dataset}: {'runs will refuse it' if 'error' in levels else 'runs can use it, but it is not sound'}"
    )
    raise typer.Exit(1)


def _name_any_stand_in(dataset: str, stand_in: str | None) -> None:
    """If `fetch` generated data under another id in place of this dataset, point the user to that id."""
    from gcbench.data.store import is_stored

    if stand_in and not is_stored(dataset) and is_stored(stand_in):
        raise InputError(
            f"{dataset} is not in the Minari store; for the data that was generated in its place, "
            f"run `gcbench data check {stand_in}`"
        )
