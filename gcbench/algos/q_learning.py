"""Q-learning on goals relabelled in hindsight: DQN where actions are discrete, and DDPG where they are not.

Either is TD3 without its second critic, its target noise and its cloning term.
"""

from pydantic import NonNegativeFloat, PositiveInt

from gcbench.algos.td3_her import TD3HER, TD3Config


class QLearningConfig(TD3Config):
    critics: PositiveInt = 1
    span: PositiveInt = 1
    cloning_weight: NonNegativeFloat = 0
    target_noise: NonNegativeFloat = 0


class QLearning(TD3HER):
    config: QLearningConfig
