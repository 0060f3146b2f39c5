"""What QRL's paper measured on Fetch."""

from gcbench.results.records import SUCCESS_PROTOCOL
from gcbench.tasks.papers import QRL_PAPER, PaperTable

FETCH_TASKS = ("reach", "push", "slide", "reach-images", "push-images")
FETCH_SUCCESS = {"QRL": (100, 94, 26, 100, 73), "Contrastive RL": (100, 50, 16, 100, 68)}

TABLES = [
    PaperTable(
        "From the QRL paper: Fetch after 1M steps, measured in its own environments",
        f"Success (%), read by eye (about ±3) from the plots of {QRL_PAPER}.",
        FETCH_TASKS,
        FETCH_SUCCESS,
        [SUCCESS_PROTOCOL],
        suits=lambda algos: not algos.isdisjoint({"qrl", "crl"}),
        place=1,
    )
]
