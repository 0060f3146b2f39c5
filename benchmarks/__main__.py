"""Print speed benchmarks as Markdown. Every ratio is to a baseline measured in the same run."""

import argparse
import os
import platform
import re
import sys
import tempfile
import time
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import gcbench
from benchmarks.effort import FULL, QUICK

NAMES = (
    "products",
    "updates",
    "sampling",
    "iqe",
    "simulator",
    "data",
    "evaluation",
    "oracle",
    "commands",
    "own_things",
    "workers",
)
PACKAGES = ("torch", "numba", "llvmlite", "gymnasium-robotics", "mujoco", "minari", "stable-baselines3")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"Default: all of {', '.join(NAMES)}.")
    parser.add_argument("--quick", action="store_true", help="Use tiny inputs, to check that it all works.")
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(NAMES):
        parser.error(f"there is no benchmark {name!r}; choose from {', '.join(NAMES)}")

    print(describe_setting(arguments.quick), flush=True)
    with tempfile.TemporaryDirectory(prefix="gcbench-bench-") as scratch:
        isolate(Path(scratch))
        for name in arguments.names or NAMES:
            started = time.monotonic()
            for table in import_module(f"benchmarks.{name}").tables(QUICK if arguments.quick else FULL):
                print(f"\n{table}", flush=True)
            print(f"{name} took {time.monotonic() - started:.0f} s", file=sys.stderr)


def isolate(scratch: Path) -> None:
    """One thread, scratch stores and no hub. Libraries read these on import, so this comes first."""
    os.environ.update(
        dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "HF_HUB_OFFLINE"), "1"),
        MINARI_DATASETS_PATH=str(scratch / "minari"),
        GCBENCH_CACHE=str(scratch / "cache"),
    )
    tempfile.tempdir = str(scratch)


def describe_setting(quick: bool) -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return (
        f"# gcbench speed{' (a quick check: its figures mean little)' * quick}\n\n"
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
        f"load {os.getloadavg()[0]:.1f} at the start. Python {platform.python_version()}, "
        f"gcbench {gcbench.__version__}, "
        f"{', '.join(f'{name} {version(name)}' for name in PACKAGES)}.\n\n"
        "Unless a table says otherwise, times are CPU time on one thread, and memory is the most that the "
        "work added to the process's resident set. A speed-up is the baseline's time over gcbench's."
    )


if __name__ == "__main__":
    main()
