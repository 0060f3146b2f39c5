"""What QRL's and f-PG's papers measured in point mazes."""

from statistics import fmean

from gcbench.results.records import SUCCESS_PROTOCOL, Record
from gcbench.tasks.maze2d.published import PUBLISHED_MAZES
from gcbench.tasks.papers import QRL_PAPER, PaperTable

MAZES = ("umaze", "medium", "large")
SCORES = {
    "d4rl": {
        "QRL": (47.40, 148.48, 185.26),
        "Contrastive RL": (95.11, 10.11, 81.65),
        "MSG, 64 critics": (101.10, 57.00, 159.30),
        "MSG + HER": (55.64, 75.77, 59.26),
        "MPPI, true dynamics": (33.2, 10.2, 5.1),
        "MPPI, QRL value": (45.88, 60.89, 4.67),
        "Diffuser": (44.03, 9.48, 7.98),
        "Diffuser, QRL guidance": (42.19, 10.52, 11.33),
        "Diffuser + controller": (113.91, 127.64, 128.13),
    },
    "d4rl-multi": {
        "QRL": (134.11, 161.91, 199.19),
        "Contrastive RL": (142.43, 137.01, 172.64),
        "MSG + HER": (27.90, 99.76, 44.57),
        "MPPI, true dynamics": (41.2, 15.4, 8.0),
        "MPPI, QRL value": (84.72, 71.24, 54.04),
        "Diffuser": (56.22, 19.21, 13.09),
        "Diffuser, QRL guidance": (69.49, 33.68, 21.78),
        "Diffuser + controller": (128.53, 119.97, 146.94),
    },
}
FPG_STEPS = {
    "umaze": "7.5M",
    "medium": "10.7M",
    "large": "15.7M",
    "medium-tough": "20M",
    "large-tough": "23M",
    "reach": "300k",
}
FPG_SUCCESS = {
    "f-PG, forward KL": (77, 66, 53, 89, 80, 100),
    "GAIL": (73, 19, 19, 51, 57, 100),
    "AIM": (63, 46, 10, 57, 65, 31),
    "AIRL": (86, 22, 17, None, None, None),
    "FAIRL": (82, 33, 11, None, None, None),
    "Sparse reward": (65, 43, 25, None, None, None),
}


def _maze_of(record: Record) -> str | None:
    """By its walls and horizon, since data of another recipe has another name."""
    problem = record.maze, record.protocol.horizon
    return next(
        (name for name, each in PUBLISHED_MAZES.items() if (each.drawing, each.horizon) == problem), None
    )


TABLES = [
    *(
        PaperTable(
            f"From the QRL paper: {protocol} protocol, measured on other data",
            f"Normalized score, from {QRL_PAPER}. Data: D4RL's original maze2d files, which are neither "
            "Minari's datasets nor generated ones. 100 episodes; 5 training seeds.",
            [*MAZES, "Mean"],
            {method: (*scores, fmean(scores)) for method, scores in by_method.items()},
            [protocol],
            decimals=2,
            column_of=_maze_of,
            rows={"crl": "Contrastive RL", "msg": "MSG + HER"},
        )
        for protocol, by_method in SCORES.items()
    ),
    PaperTable(
        "From the f-PG paper: final success, measured in its own environments",
        "Success (%), read by eye (about ±3) from the plots of Agarwal, Durugkar, Stone and Zhang (2023), "
        "arXiv 2310.06794; the tough and Fetch plots do not name the divergence. Environment steps are in "
        "brackets. The paper's horizon is known only for the U maze (200).",
        [f"{task} ({steps})" for task, steps in FPG_STEPS.items()],
        FPG_SUCCESS,
        [SUCCESS_PROTOCOL],
        suits=lambda algos: "fpg" in algos or algos.isdisjoint({"qrl", "crl"}),
        place=1,
    ),
]
