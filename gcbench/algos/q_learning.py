"""Q-learning on goals relabelled in hindsight: DQN where actions are discrete, and DDPG where they are not.

Either is TD3 without its second critic, its target noise and its cloning term.
"""

from pydantic import NonNegativeFloat, PositiveInt

from gcbench.algos.shared.hindsight import BACKUP_DEPARTURES
from gcbench.algos.td3_her import QUASIMETRIC, TD3HER, TD3Config
from gcbench.api import Departure, Paper

PAPER = Paper(
    "DDPG or DQN with HER",
    "Andrychowicz et al., 2017",
    budget=dict.fromkeys(("steps", "batch_size", "width", "depth", "lr", "anneal", "target_rate")),
    settings={"critics": 1, "cloning_weight": 0, "target_noise": 0, "relabel": True},
    departures=(
        Departure(
            "its own goals, reward and tuning",
            "A goal is a random one ({random_share} of the time) or a later one. Coming within {tolerance} "
            "strides of it earns 1 and ends the episode, and a sigmoid keeps values below 1. The actor "
            "minimises the steps that a value stands for. The other settings are tuned for each suite",
            "Goals of the same episode, the task's own sparse reward, and plain values",
            tuned_by=(
                *("random_share", "future_discount", "tolerance", "discount"),
                *("activation", "alpha", "action_weight", "noise_clip"),
            ),
        ),
        *BACKUP_DEPARTURES,
        QUASIMETRIC,
    ),
)


class QLearningConfig(TD3Config):
    critics: PositiveInt = 1
    span: PositiveInt = 1
    cloning_weight: NonNegativeFloat = 0
    target_noise: NonNegativeFloat = 0


class QLearning(TD3HER):
    config: QLearningConfig
    paper = PAPER
