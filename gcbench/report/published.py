"""Figures from papers. They were measured on other data, so they get tables of their own."""

from collections.abc import Sequence
from statistics import fmean

from gcbench.errors import InputError
from gcbench.report.comparison import Comparison
from gcbench.report.table import BLANK, Entry, Line, Table
from gcbench.results.records import SUCCESS_PROTOCOL

CITATION = "Wang, Torralba, Isola and Zhang (2023), arXiv 2304.01203, first version"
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
FETCH_TASKS = ("reach", "push", "slide", "reach-images", "push-images")
FETCH_SUCCESS = {"QRL": (100, 94, 26, 100, 73), "Contrastive RL": (100, 50, 16, 100, 68)}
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


def published_tables(comparisons: Sequence[Comparison]) -> list[Table]:
    protocols = {comparison.protocol for comparison in comparisons}
    if protocols.isdisjoint(known := [*SCORES, *CAR_PROTOCOLS, SUCCESS_PROTOCOL]):
        raise InputError(f"--published has figures for {', '.join(known)}; these results use none of them")
    tables = [_table(protocol) for protocol in SCORES if protocol in protocols]
    online = {
        record.algo for each in comparisons if each.protocol == SUCCESS_PROTOCOL for record in each.records
    }
    tables += [_car_table()] * (not protocols.isdisjoint(CAR_PROTOCOLS))
    tables += [_fetch_table()] * (is_qrls := not online.isdisjoint({"qrl", "crl"}))
    return tables + [_fpg_table()] * ("fpg" in online or (SUCCESS_PROTOCOL in protocols and not is_qrls))


def _car_table() -> Table:
    return Table(
        "From the QRL paper: MountainCar, measured on other data",
        f"Normalized score, from {CITATION}, which states neither its zero nor its nine goals. "
        "Not measured by gcbench.",
        ["Method", *CAR_PROTOCOLS],
        [
            [
                Line(method, [Entry(f"{score:.2f}") for score in scores])
                for method, scores in CAR_SCORES.items()
            ]
        ],
    )


def _fetch_table() -> Table:
    return Table(
        "From the QRL paper: Fetch after 1M steps, measured in its own environments",
        f"Success (%), read by eye (about ±3) from the plots of {CITATION}. Not measured by gcbench.",
        ["Method", *FETCH_TASKS],
        [[Line(method, [Entry(str(rate)) for rate in rates]) for method, rates in FETCH_SUCCESS.items()]],
    )


def _fpg_table() -> Table:
    lines = [
        Line(method, [Entry(BLANK if rate is None else str(rate)) for rate in rates])
        for method, rates in FPG_SUCCESS.items()
    ]
    return Table(
        "From the f-PG paper: final success, measured in its own environments",
        "Success (%), read by eye (about ±3) from the plots of Agarwal, Durugkar, Stone and Zhang (2023), "
        "arXiv 2310.06794; the tough and Fetch plots do not name the divergence. Environment steps are in "
        "brackets. The paper's horizon is known only for the U maze (200). Not measured by gcbench.",
        ["Method", *(f"{task} ({steps})" for task, steps in FPG_STEPS.items())],
        [lines],
    )


def _table(protocol: str) -> Table:
    lines = [
        Line(method, [Entry(f"{score:.2f}") for score in (*scores, fmean(scores))])
        for method, scores in SCORES[protocol].items()
    ]
    return Table(
        f"From the QRL paper: {protocol} protocol, measured on other data",
        f"Normalized score, from {CITATION}. Data: D4RL's original maze2d files, which are neither "
        "Minari's datasets nor generated ones. 100 episodes; 5 training seeds. Not measured by gcbench.",
        ["Method", *MAZES, "Mean"],
        [lines],
    )
