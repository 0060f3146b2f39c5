"""Marks the results folder when `run`'s arguments are refused, so that `check` cannot pass on old results."""

from argparse import ArgumentError, ArgumentParser
from contextlib import suppress
from pathlib import Path
from typing import Any

from typer.core import TyperCommand


class RunCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given = list(args)  # the parser uses them up
        try:
            return super().parse_args(ctx, args)
        except Exception as error:
            if getattr(error, "exit_code", None) == 2:
                with suppress(ArgumentError):
                    _note_attempt(given)
            raise


def _note_attempt(arguments: list[str]) -> None:
    from gcbench.results.attempts import begin_attempt
    from gcbench.suite.file import bundled_suites

    parser = ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--out", default="results")
    for flag in ("--dry-run", "--help"):
        parser.add_argument(flag, action="store_true")
    for option in ("--task", "--method"):
        parser.add_argument(option, action="append", nargs="?", const="", default=[])
    known, others = parser.parse_known_args(arguments)
    if not (known.dry_run or known.help):
        suites = (each for each in others if each in bundled_suites() or Path(each).is_file())
        begin_attempt(known.out, next(suites, ""), known.task, known.method)
