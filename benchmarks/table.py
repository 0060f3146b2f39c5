"""Markdown tables, and the figures in them."""

from dataclasses import dataclass

from benchmarks.timing import Usage

type Row = dict[str, str]  # by column


@dataclass(frozen=True)
class Table:
    title: str
    method: str  # what was measured, and against what
    rows: list[Row]

    def __str__(self) -> str:
        columns = list(dict.fromkeys(column for row in self.rows for column in row))
        columns.sort(key=lambda column: column == "Target")
        lines = [columns, ["---"] * len(columns), *([row.get(c, "") for c in columns] for row in self.rows)]
        grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return f"## {self.title}\n\n{self.method}\n\n{grid}"


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{_figure(seconds / size)} {unit}"
    return f"{_figure(seconds * 1e9)} ns"


def memory(size: int | None) -> str:
    return "unknown" if size is None else f"{size / 1e6:,.1f} MB"


def ratio(value: float) -> str:
    return f"{_figure(value)}x"


def verdict(target: str, is_met: bool) -> str:
    return f"{target}: {'met' if is_met else '**missed**'}"


def speed_up(seconds: float, baseline_seconds: float, target: float | None = None) -> Row:
    gain = baseline_seconds / seconds
    row = {"gcbench": duration(seconds), "Baseline": duration(baseline_seconds), "Speed-up": ratio(gain)}
    return row | {"Target": verdict(f"≥ {target:g}x", gain >= target)} if target else row


def growth(usage: Usage, small: Usage) -> Row:
    """Peak memory and, on a large input's row, how far time and memory have grown from the small one."""
    row = {"Memory": memory(usage.peak_bytes)}
    if usage is not small:
        row["Time growth"] = ratio(usage.seconds / small.seconds)
        if usage.peak_bytes and small.peak_bytes and small.peak_bytes > 1e6:  # any less is allocator noise
            row["Memory growth"] = ratio(usage.peak_bytes / small.peak_bytes)
    return row


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")
