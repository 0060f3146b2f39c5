"""All that a method needs: what it may know of a task, and what it gives back."""

from gcbench.api.learner import Batch, Learner, Losses, metrics, next_buffers
from gcbench.api.paper import Departure, Paper
from gcbench.api.part import Part
from gcbench.api.policy import Policy
from gcbench.api.settings import Config, Discount, Exploration, Settings, Share
from gcbench.api.task import Simulator, Task
from gcbench.data.geometry import Geometry
from gcbench.data.sampling import Sampler, Shape

__all__ = [
    "Batch",
    "Config",
    "Departure",
    "Discount",
    "Exploration",
    "Geometry",
    "Learner",
    "Losses",
    "Paper",
    "Part",
    "Policy",
    "Sampler",
    "Settings",
    "Shape",
    "Share",
    "Simulator",
    "Task",
    "metrics",
    "next_buffers",
]
