"""`make reference ARGS="DIR..."`: take in these folders' results, then rewrite all that is made from them."""

import sys
from pathlib import Path

from gcbench.report.runs import load_runs
from publishing.pages import PAGES, with_tables
from publishing.records import take_in, write_report

if __name__ == "__main__":
    if folders := [Path(argument) for argument in sys.argv[1:]]:
        take_in(load_runs(folders))
    write_report()
    for page in PAGES:
        page.write_text(with_tables(page.read_text(encoding="utf-8")), encoding="utf-8")
