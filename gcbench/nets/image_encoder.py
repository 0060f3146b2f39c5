"""A convolutional encoder that is small enough to train on one core."""

from torch import Tensor, nn

from gcbench.api import Task


class ImageEncoder(nn.Module):
    def __init__(self, task: Task, outputs: int) -> None:
        super().__init__()
        self.task = task
        self.layers = nn.Sequential(
            nn.Conv2d(3, 16, kernel_size=4, stride=4),
            nn.LeakyReLU(0.1),
            nn.Conv2d(16, 16, kernel_size=3, stride=2, padding=1),
            nn.LeakyReLU(0.1),
            nn.Flatten(),
            nn.Linear(16 * (task.image_side // 8) ** 2, outputs),
            nn.LayerNorm(outputs, elementwise_affine=False),
        )

    def forward(self, pictures: Tensor) -> Tensor:
        side = self.task.image_side
        # In place, since passes over the pixels cost more than the convolutions.
        pixels = (
            pictures.to(self.task.state_mean, copy=True).sub_(self.task.state_mean).div_(self.task.state_std)
        )
        latents: Tensor = self.layers(pixels.view(-1, side, side, 3).permute(0, 3, 1, 2))
        return latents
