"""What QRL's paper measured in MountainCar."""

from gcbench.tasks.papers import QRL_PAPER, PaperTable

CAR_PROTOCOLS = ("hilltop", "nine-goals")
CAR_SCORES = {
    "QRL": (95.80, 85.98),
    "QRL, symmetric distance": (96.22, 73.23),
    "Q-learning + relabelling": (89.27, 22.06),
    "Q-learning + quasimetric": (96.33, 85.53),
    "Contrastive RL": (83.91, 53.75),
    "Contrastive RL + quasimetric": (83.90, 72.28),
    "Oracle on the dataset's transitions": (69.22, 75.89),
}

TABLES = [
    PaperTable(
        "From the QRL paper: MountainCar, measured on other data",
        f"Normalized score, from {QRL_PAPER}, which states neither its zero nor its nine goals.",
        CAR_PROTOCOLS,
        CAR_SCORES,
        CAR_PROTOCOLS,
        decimals=2,
        column_of=lambda record: record.protocol.name,
        rows={"crl": "Contrastive RL"},
    )
]
