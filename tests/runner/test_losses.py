import pytest
from runner.tiny import plan_of, write_suite

from gcbench.execute.work import Workplace, perform
from gcbench.results.folder import ResultsFolder
from gcbench.results.losses import POINTS, LossLog, read_losses

COUNTING = """
import torch
from gcbench.api import Config, Learner, metrics, next_buffers

class CountingConfig(Config):
    breaks_at: int = 0

class Counting(Learner):
    config: CountingConfig
    round_steps = 10

    def __init__(self, task, config):
        super().__init__(task, config)
        self.weight = torch.nn.Parameter(torch.ones(()))
        self.register_buffer("count", torch.ones(()))

    def draw(self, data, shape):
        return {"x": torch.rand(shape)}

    def losses(self, batch):
        sound = (self.weight - batch["x"]).square().mean()
        brittle = self.weight / (self.count - self.config.breaks_at)
        extras = metrics(count=self.count + 0, nothing=self.count * torch.nan)
        return {"sound": sound, "brittle": brittle} | extras | next_buffers(count=self.count + 1)

    def act(self, state, goal):
        return 0 * goal
"""


def stage_of(folder, params):
    (folder / "counting.py").write_text(COUNTING)
    return plan_of(write_suite(folder, f"  - {{name: c, algo: ./counting.py, params: {params}}}\n")).jobs[0]


def test_the_log_is_thinned_and_ends_on_the_last_step(tmp_path):
    log = LossLog(tmp_path / "log", 100_000)
    for step in range(10, 100_001, 10):
        log.add(step, {"q": step / 2})
    points = read_losses(log.path)
    assert (len(points), points[0].step, points[-1].values) == (POINTS + 1, 10, {"q": 50_000})


def test_a_resumed_stage_has_the_log_of_an_undisturbed_one(tmp_path):
    stage = stage_of(tmp_path, "{steps: 300}")
    whole, stopped = (ResultsFolder(tmp_path / name) for name in ("whole", "stopped"))

    def stop(progress):
        if isinstance(progress, float) and progress > 0.6:  # some rounds after a checkpoint
            raise KeyboardInterrupt

    assert perform(stage, Workplace(whole)) is None
    with pytest.raises(KeyboardInterrupt):
        perform(stage, Workplace(stopped), stop)
    with stopped.loss_path(stage.variant, 0).open("a") as file:
        file.write('{"step": 19')
    assert perform(stage, Workplace(stopped)) is None
    path = whole.loss_path(stage.variant, 0)
    assert stopped.loss_path(stage.variant, 0).read_bytes() == path.read_bytes()
    assert [point.values["metric/count"] for point in read_losses(path)] == [*range(10, 301, 10)]


@pytest.mark.parametrize(("steps", "step"), [(100, 3), (100, 57), (400, 234)])  # the last is compiled
def test_divergence_names_the_loss_that_broke_first_and_its_step(tmp_path, steps, step):
    stage, folder = (
        stage_of(tmp_path, f"{{steps: {steps}, breaks_at: {step}}}"),
        ResultsFolder(tmp_path / "out"),
    )
    assert perform(stage, Workplace(folder)).endswith(f"diverged: the brittle loss is inf at step {step}")
    points = read_losses(folder.loss_path(stage.variant, 0))
    assert [point.step for point in points] == [*range(10, step, 10), step]
    assert points[-1].values == {"brittle": float("inf")}
