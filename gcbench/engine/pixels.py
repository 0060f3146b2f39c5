"""Any learner, on pictures: one encoder turns each into a short vector, and all of its losses train that."""

from typing import Any

import torch
from torch import Tensor

from gcbench.api import Batch, Learner, Losses, Sampler, Shape, Task
from gcbench.nets.image_encoder import ImageEncoder

LATENT_SIZE = 16


class FromPixels(Learner):
    def __init__(self, task: Task, config: Any, learner: type[Learner]) -> None:
        super().__init__(task, config)
        self.encoder = ImageEncoder(task, LATENT_SIZE)
        latents = Task(
            torch.zeros(LATENT_SIZE), torch.ones(LATENT_SIZE), LATENT_SIZE, task.action_size, stride=0.2
        )
        self.inner = learner(latents, config)

    @property
    def round_steps(self) -> int:
        return max(1, 2_048 // self.config.batch_size)  # a round's pictures are held in memory

    def learning_rates(self) -> dict[str, float]:
        return {f"inner.{name}": rate for name, rate in self.inner.learning_rates().items()}

    def draw(self, data: Sampler, shape: Shape) -> Batch:
        return self.inner.draw(data, shape)

    def losses(self, batch: Batch) -> Losses:
        names = [name for name, tensor in batch.items() if tensor.shape[1:] == (self.task.state_size,)]
        latents = self.encoder(torch.cat([batch[name] for name in names])).chunk(len(names))
        return self.inner.losses(batch | dict(zip(names, latents, strict=True)))

    def after_step(self) -> None:
        self.inner.after_step()

    def act(self, state: Tensor, goal: Tensor) -> Tensor:
        return self.inner.act(*self.encoder(torch.cat([state, goal])).chunk(2))
