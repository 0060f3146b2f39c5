import subprocess
import sys

import pytest
from PIL import Image
from report.synthetic import FAILED, MISSING, add_row

from gcbench.report.runs import load_runs
from gcbench.report.summary import print_summary, write_summary

SUMMARISE = """
import pathlib, sys
from gcbench.report.runs import load_runs
from gcbench.report.summary import ResultsFolder, write_summary
path = pathlib.Path(sys.argv[1])
write_summary(ResultsFolder(path))
print(*{"matplotlib", "pandas", "scipy.stats", "torch"} & set(sys.modules))
"""


def summarise(folder):
    write_summary(folder)


def test_figures_are_drawn_only_when_needed(tmp_path):
    summarise(add_row(tmp_path, "qrl", [100, MISSING]))
    scores, curves = tmp_path / "scores.png", tmp_path / "curves.png"
    first = scores.read_bytes()

    again = subprocess.run([sys.executable, "-c", SUMMARISE, tmp_path], capture_output=True, check=True)
    assert again.stdout.strip() == b""

    folder = add_row(tmp_path, "qrl", [100, 120])
    summarise(folder)
    assert scores.read_bytes() != first
    assert "110.0 ±" in (tmp_path / "report.md").read_text()

    curves.unlink()
    summarise(folder)
    assert curves.exists()


def test_a_run_in_which_everything_failed_has_a_summary(tmp_path):
    summarise(add_row(tmp_path, "qrl", [FAILED]))
    assert "the loss is NaN" in (tmp_path / "report.md").read_text()
    with Image.open(tmp_path / "curves.png") as image:
        assert image.format == "PNG"


def test_the_table_fits_80_columns(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    for task in ("umaze", "medium", "large"):
        for protocol in ("d4rl", "minari"):
            folder = add_row(
                tmp_path, "qrl-published", [100, 120, 140], task=task, protocol=protocol, notes=["Ours."]
            )
    print_summary(load_runs([folder.path]))
    out = capsys.readouterr().out
    assert max(map(len, out.splitlines())) <= 80
    assert [line.count("120.0 ± ") for line in out.splitlines() if "qrl-published [1]" in line] == [4, 4]
    assert (out.count("generated data"), out.count("[1] Ours.")) == (2, 1)


def test_a_narrow_terminal_folds_no_number(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    for task in range(8):
        folder = add_row(tmp_path, "a method with a long name", [100 + task] * 2, task=f"task-{task}")
    print_summary(load_runs([folder.path]))
    shown = capsys.readouterr().out
    assert all(shown.count(f"{100 + task}.0 ± 0.0") == 1 for task in range(8))


@pytest.fixture
def undrawn(tmp_path, monkeypatch):
    monkeypatch.setattr("gcbench.report.summary._draw", lambda _: [b"scores", b"curves"])
    return add_row(tmp_path, "qrl", [100])


def test_the_users_files_are_left_alone(undrawn, tmp_path):
    (tmp_path / "scores.png").write_text("my figure")
    (tmp_path / "curves.png").symlink_to("nowhere")
    summarise(undrawn)
    edited = (tmp_path / "report.md").read_text() + "My remark.\n"
    (tmp_path / "report.md").write_text(edited)
    for score in (110, 120):
        summarise(add_row(tmp_path, "qrl", [score]))
    assert [(tmp_path / name).read_text() for name in ("report.md", "scores.png")] == [edited, "my figure"]
    assert (tmp_path / "curves.png").is_symlink()
    assert all(text in (tmp_path / "report-2.md").read_text() for text in ("120.0", "(scores-2.png)"))
    assert not list(tmp_path.glob("*-3.*"))


def test_an_earlier_formats_report_is_kept_under_another_name(undrawn, tmp_path):
    summarise(undrawn)
    (tmp_path / ".written.json").unlink()
    summarise(add_row(tmp_path, "qrl", [120]))
    assert "100.0" in (tmp_path / "report-old.md").read_text()
    assert "120.0" in (tmp_path / "report.md").read_text()
