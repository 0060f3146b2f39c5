"""A plug-in that logs its progress, and waits halfway for as long as there is a file `hold` beside it."""

import time
from pathlib import Path

from torch import nn

from gcbench.api import Config, Learner
from gcbench.engine.rehearsal import UPDATES

HERE = Path(__file__).parent


class Held(Learner):
    config: Config
    round_steps = 10

    def __init__(self, task, config):
        super().__init__(task, config)
        self.network = nn.Linear(4, 2)

    def set_progress(self, fraction):
        super().set_progress(fraction)
        if self.config.steps <= 2 * UPDATES:  # a rehearsal
            return
        with (HERE / "progress.txt").open("a") as log:
            print(fraction, file=log)
        while fraction == 0.5 and (HERE / "hold").exists():
            time.sleep(0.1)

    def draw(self, data, shape):
        rows = data.rows(shape)
        return {"state": data.states[rows], "action": data.actions[rows]}

    def losses(self, batch):
        return {"action": (self.network(batch["state"]) - batch["action"]).square().mean()}

    def distance(self, state, goal):
        return (self.network(state) - goal).square().sum(dim=1)
