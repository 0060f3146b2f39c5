"""The departures that many methods have in common."""

from gcbench.api import Departure

FOURIER_FEATURES = Departure(
    "Fourier features",
    "Random Fourier features of goal space join the inputs, where goals are points",
    "None",
    undone_by={"frequencies": 0},
    tuned_by=("wavelength",),
)
EVENNESS = Departure(
    "rare places oversampled",
    "Rarely visited places are drawn more often, where goals are points",
    "Uniform rows",
    undone_by={"evenness": 0},
)
OFFSET_INPUT = Departure(
    "the offset to the goal as an input",
    "A network of a state and a goal also gets the offset between them",
    "No such input",
)
GOAL_STATE = Departure(
    "goal_state={goal_state}",
    "A goal that is only part of a state is [completed](../methods.md#goal-states) by `{goal_state}`",
    "No such rule is given",
    tuned_by=("goal_state",),
)
