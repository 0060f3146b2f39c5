"""Made-up results folders, and the command line to run on them."""

import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from io import BytesIO, StringIO, TextIOWrapper
from unittest.mock import patch

import numpy as np
import pytest

from gcbench.cli.app import main
from gcbench.report.figures.palette import make_palette
from gcbench.report.figures.style import Style
from gcbench.results.atomic import write_text
from gcbench.results.folder import Naming, ResultsFolder, Row
from gcbench.results.ids import digest
from gcbench.results.records import CodeStamp, Cost, CurvePoint, DataSpec, Outcomes, ProtocolSpec, Record
from gcbench.results.traces import Trace

UMAZE = "#####/#G..#/###.#/#...#/#####"
CURRENT_CODE = CodeStamp.of({"gcbench.errors"})
MISSING, FAILED = "missing", "failed"


def add_row(
    path,
    method,
    scores,
    *,
    task="umaze",
    suite="demo",
    protocol="d4rl",
    first_seed=0,
    source="generated",
    data_digest="d1",
    plug_in="",
    spec=None,
    naming=None,
    dataset=None,
    **fields,
):
    """Store one seed per score, which may be MISSING or FAILED. A return of 2 scores 1.

    `spec` overrides fields of the protocol, and `fields` those of the records.
    """
    folder = ResultsFolder(path)
    defaults = {"horizon": 300, "radius": 0.5, "episodes": 4, "references": (0, 200)}
    spec = ProtocolSpec(name=protocol, **defaults | (spec or {}))
    variant = digest(task, method, spec.model_dump(), source, data_digest, plug_in, fields.get("params"))
    ids = {seed: digest(variant, seed) for seed in range(first_seed, first_seed + len(scores))}
    labels = {"suite": suite, "task": task, "method": method, "protocol": protocol}
    stages = {"": digest(task, method)}
    folder.expect(
        [Row(**labels, variant=variant, records=ids, naming=Naming(**naming or {}), stages=stages)], None
    )
    for (seed, record_id), score in zip(ids.items(), scores, strict=True):
        if score == FAILED:
            write_text(folder.failure_path(record_id), "the loss is NaN\nTraceback (most recent call last):")
        elif score != MISSING:
            data = DataSpec(source=source, name=dataset or f"demo/{task}-v0", digest=data_digest)
            names = {"id": record_id, "suite": suite, "task": task, "method": method, "seed": seed}
            made_up = _measurements(2 * score, spec.episodes, fields.get("regime", "offline"))
            folder.save(Record(**names, protocol=spec, data=data, **{"algo": method} | made_up | fields))
    return folder


def add_ablation(path, method, key, scores_by_value, label=None, **fields):
    for value, scores in scores_by_value.items():
        naming = {"method": label, "ablation": method, "varied": {key: value}}
        add_row(path, f"{method} ({key}={value})", scores, naming=naming, **{"algo": method} | fields)


def _measurements(mean_return, episodes, regime):
    def cost(share):
        steps = round(share * 4_100_000) if regime == "online" else 0
        return Cost(updates=round(share * 8000), cpu_seconds=share * 60, env_steps=steps)

    shares = [] if regime == "reference" else [0.25, 0.5, 0.75, 1]
    return {
        "maze": UMAZE,
        "policy": "actor",
        "params": {"lr": 0.001},
        "regime": regime,
        "notes": [],
        "cost": cost(max(shares, default=0)),
        "outcomes": Outcomes(
            returns=[mean_return] * episodes,
            steps_to_goal=[40, 60, 80, None] * (episodes // 4),
            ended_at_goal=[True, True, False, False] * (episodes // 4),
        ),
        "curve": [CurvePoint(cost=cost(s), mean_return=s**0.5 * mean_return, success=s) for s in shares],
        "code": CURRENT_CODE,
        "versions": {},
    }


def add_traces(folder):
    """Give each record two episodes in the U maze, the second a failure, and each offline one a critic."""
    walls = np.kron(np.array([list(row) for row in UMAZE.split("/")]) == "#", np.ones((4, 4))) > 0
    steps = np.where(walls, np.nan, np.indices(walls.shape).sum(axis=0))
    corners = np.array([[1.5, 3.5], [3.5, 3.5], [3.5, 1.5], [1.5, 1.5]])
    paths = [[np.interp(np.linspace(0, end, 30), range(4), axis) for axis in corners.T] for end in (3, 1.4)]
    maps = {"map_goal": corners[-1], "learned_steps": 1.1 * steps, "true_steps": steps}
    for cell in folder.cells():
        if cell.record:
            Trace(
                paths=np.transpose(paths, (0, 2, 1)),
                goals=corners[[-1, -1]],
                reached=np.array([True, False]),
                coverage=steps / np.nansum(steps),
                **(maps if cell.record.regime == "offline" else {}),
            ).save(cell.trace_path)


@dataclass
class Result:
    code: int
    out: str
    err: str


def gcbench(*arguments):
    """Run the real entry point in this process."""
    out, err = TextIOWrapper(BytesIO(), encoding="utf-8", write_through=True), StringIO()
    argv = patch.object(sys, "argv", ["gcbench", *map(str, arguments)])
    with argv, redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stopped:
        main()
    return Result(stopped.value.code, out.buffer.getvalue().decode(), err.getvalue())


def style_of(comparisons, **options):
    return Style(make_palette(comparisons), **options)


def legend_of(band):
    return [text.get_text() for text in band.legends[0].get_texts()]


def rows_of(markdown, table=0):
    """The nth Markdown table as {label: entries}, its header under "Method"."""
    grid = [block for block in markdown.split("\n\n") if block.startswith("|")][table]
    rows = [[cell.strip() for cell in line[2:-2].split(" | ")] for line in grid.splitlines()]
    return {label: entries for label, *entries in rows if any(entries) and not label.startswith(":")}
