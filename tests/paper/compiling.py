"""Compiling a paper, where TeX is installed."""

import shutil
import subprocess

import pytest

needs_pdflatex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def compile_latex(folder, name="paper"):
    """Returns the log."""
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", name]
    compiled = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert compiled.returncode == 0, compiled.stdout
    return (folder / f"{name}.log").read_text(errors="replace")
