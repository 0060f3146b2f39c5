"""Datasets that gcbench makes from a recipe, kept in the Minari store."""

from collections.abc import Callable

from gcbench.data.conventions import Conventions
from gcbench.data.datasets import Dataset, open_dataset
from gcbench.data.store import dataset_folder, publish, staging_store, whole_contents
from gcbench.data.walks import Description, Recording
from gcbench.errors import InputError


def open_generated(
    dataset_id: str,
    recipe_digest: str,
    make: Callable[[], tuple[Recording, Description]],
    conventions: Conventions,
) -> Dataset:
    """Open what `make` returns. It is called only if the store lacks this recipe's data, unedited."""
    if dataset := _open_intact(dataset_id, recipe_digest, conventions):
        return dataset
    from gcbench.data.formats.minari_writer import write_dataset

    with staging_store(dataset_id) as staging:
        if dataset := _open_intact(dataset_id, recipe_digest, conventions):  # made while waiting for the lock
            return dataset
        write_dataset(staging / dataset_id, dataset_id, recipe_digest, *make())
        publish(dataset_id, staging)
    return open_dataset(dataset_id, conventions)


def _open_intact(dataset_id: str, recipe_digest: str, conventions: Conventions) -> Dataset | None:
    folder = dataset_folder(dataset_id)
    contents = whole_contents(folder)
    if contents and contents.gcbench_recipe is None:
        raise InputError(f"{folder} holds a dataset that gcbench did not generate. Move it to another id.")
    if contents is None or contents.gcbench_recipe != recipe_digest:
        return None
    try:
        dataset = open_dataset(dataset_id, conventions)
    except InputError:
        from gcbench.data.seal import is_intact

        if is_intact(dataset_id, folder, conventions):  # making it again would change nothing
            raise
        return None
    return dataset if dataset.spec.digest == recipe_digest else None
