"""A whole task family, kept outside the package."""

from gcbench.tasks.family import Family
from gcbench.tasks.simulator_plan import SimulatorKeys, SimulatorPlan

from .environment import Corridor


class CorridorKeys(SimulatorKeys):
    length: int = 5


class Corridors(Family):
    keys = CorridorKeys

    def plan(self, keys, request):
        return SimulatorPlan.of(Corridor(keys.length), keys.collect, request)
