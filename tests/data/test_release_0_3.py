"""Datasets keep the digests that gcbench 0.3.0 gave them. Each digest here was printed by that release."""

import json

import pytest
from data.samples import PUBLISHED_ID, d4rl_fields, edit_field, edit_metadata, opened, write_d4rl

from gcbench.tasks.gym.building import make_environment
from gcbench.tasks.maze2d.datasets import generate
from gcbench.tasks.maze2d.expert import Recipe
from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.mountain_car.dataset import DATASET_ID, ENTRY_POINT
from gcbench.tasks.registry import fetch


def generate_small():
    return generate(Maze.parse("#####/#G..#/###.#/#####"), Recipe(steps=2000, noise=0.25))


def test_published_data_and_d4rl_files_keep_their_digests(published, tmp_path):
    assert opened(PUBLISHED_ID).spec.digest == "de641050023a241b"
    assert opened(write_d4rl(tmp_path / "maze.hdf5", d4rl_fields())).spec.digest == "f7424cf1aeb2f4d3"


def test_an_unsealed_maze_keeps_its_digest_where_it_is(store):
    dataset = generate_small()
    edit_metadata(dataset.path, gcbench_seal=None)
    assert opened(dataset.spec.name).spec.digest == generate_small().spec.digest == "cfde09796f6098e4"
    assert not (store / ".gcbench/replaced").exists()


@pytest.mark.parametrize(
    "edit",
    [
        lambda folder: edit_field(folder, "actions", lambda actions: actions * 0.99, 2),
        lambda folder: edit_metadata(folder, eval_env_spec=None),
        lambda folder: edit_metadata(folder, description="steps=2000 noise=0.5"),
    ],
)
def test_an_edit_shows_without_a_seal(edit):
    dataset = generate_small()
    edit_metadata(dataset.path, gcbench_seal=None)
    edit(dataset.path)
    assert opened(dataset.spec.name).spec.source == "local"
    assert generate_small() == dataset


def test_mountain_car_opens_whole_under_its_old_entry_point(store):
    made = fetch(DATASET_ID, "generate")
    path = made.path / "data/metadata.json"
    path.write_text(path.read_text().replace(ENTRY_POINT, "gcbench.tasks.car.environment:GridMountainCar"))
    edit_metadata(made.path, gcbench_seal=None)

    stored = fetch(DATASET_ID, "generate")
    assert (stored.spec.source, stored.spec.digest, stored.steps) == (
        "generated",
        "00d1b8e040c0c5cd",
        205_059,
    )
    assert "tasks.car." in json.loads(stored.env_spec)["entry_point"]
    assert make_environment(stored.env_spec).spec.entry_point == ENTRY_POINT
    assert not (store / ".gcbench/replaced").exists()
