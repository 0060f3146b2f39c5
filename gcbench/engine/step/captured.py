"""Updates on a GPU."""

import torch

from gcbench.api import Batch, Learner, Losses
from gcbench.engine.step.eager import EagerUpdate

EAGER_UPDATES = 3  # they create Adam's state and the libraries' workspaces, which a capture must not


class CapturedUpdate(EagerUpdate):
    """Replays `update` as one CUDA graph, on inputs that are copied into fixed tensors."""

    def __init__(self, learner: Learner) -> None:
        super().__init__(self._replay)
        self.learner, self.calls = learner, 0
        self.graph, self.stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        self.inputs: Batch = {}
        self.losses: Losses = {}

    def _replay(self, batch: Batch) -> Losses:
        self.calls += 1
        if self.calls <= EAGER_UPDATES:
            self.stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self.stream):
                losses = self.learner.update(batch)
            torch.cuda.current_stream().wait_stream(self.stream)
            return losses
        if not self.inputs:
            self.inputs = {name: tensor.clone() for name, tensor in batch.items()}
            self.learner.optimizer.zero_grad()
            with torch.cuda.graph(self.graph):
                self.losses = self.learner.update(self.inputs)
        for name, tensor in batch.items():
            self.inputs[name].copy_(tensor)
        self.graph.replay()
        return self.losses
