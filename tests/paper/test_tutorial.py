"""docs/tutorial.md, from its own files and commands."""

import re
import shlex
from pathlib import Path

from paper.compiling import compile_latex, needs_pdflatex
from runner.tiny import invoke

from gcbench.results.ids import PACKAGE_PARENT

PAGE = (PACKAGE_PARENT / "docs/tutorial.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"(?:^`([\w.]+)`:\n\n)?^```\w+\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
TINY = ["--seeds", "0", "--set", "steps=10", "--set", "policy.steps=10", "--jobs", "1"]
# maze2d keeps its episodes, since the shipped baselines are added only where they met the same ones.
PIECES = [["--task", "maze2d"], ["--task", "ogbench", "--episodes", "1"]]


@needs_pdflatex
def test_the_page_leads_to_a_pdf_with_a_table_and_two_figures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in BLOCKS:
        if name:
            Path(name).write_text(text, encoding="utf-8")
            continue
        for program, *arguments in map(shlex.split, text.replace("\\\n", "").splitlines()):
            if program == "cd":
                monkeypatch.chdir(*arguments)
            elif program == "pdflatex":
                log = compile_latex(Path(), *arguments)
            else:
                for extra in [TINY + piece for piece in PIECES] if arguments[0] == "run" else [[]]:
                    result = invoke(*arguments, *extra)
                    assert (program, result.exit_code) == ("gcbench", 0), result.output

    table = Path("table.tex").read_text(encoding="utf-8")
    assert r"Method & maze2d medium & OGBench medium \\" in table
    number = r"(\$-\$)?\d+\.\d"
    assert len(re.findall(rf"^Ours \(reach=\d+\) & {number} & {number} \\", table, re.MULTILINE)) == 3
    assert re.search(rf"^qrl\$\S+ & (\\textbf\{{)?{number} \$\\pm\$", table, re.MULTILINE)
    assert set(re.findall(r"<use figures/(\S+)\.pdf>", log)) == {"ablation-policy_reach", "curves"}
    assert not re.search("Overfull|undefined", log)
    assert Path("paper.pdf").read_bytes().startswith(b"%PDF")
