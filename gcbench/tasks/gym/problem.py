"""A dataset, scored in a Gymnasium environment."""

from dataclasses import dataclass

from gcbench.results.ids import digest
from gcbench.results.records import SUCCESS_PROTOCOL, DataSpec, ProtocolSpec
from gcbench.tasks.gym.environment import GymEnvironment
from gcbench.tasks.gym.makers import FromMetadata
from gcbench.tasks.problem import DatasetProblem, Split
from gcbench.tasks.rollouts import MakePilot, Rollouts
from gcbench.tasks.simulated import SimulatedProblem


@dataclass(frozen=True)
class GymProblem(DatasetProblem):
    simulator: GymEnvironment
    references: tuple[float, float] | None  # of the environment's own reward

    @property
    def environment(self) -> GymEnvironment:
        return self.simulator

    @property
    def has_geometry(self) -> bool:  # type: ignore[override]
        return self.simulator.has_geometry

    @property
    def runs_users_code(self) -> bool:  # type: ignore[override]
        return self.simulator.maker.runs_users_code

    @property
    def data(self) -> DataSpec:
        """Scores in two environments must never be pooled, and a dataset's own is in its digest already."""
        spec, maker = self.dataset.spec, self.simulator.maker
        if isinstance(maker, FromMetadata):
            return spec
        return spec.model_copy(
            update={"name": f"{spec.name} in {maker.name}", "digest": digest(spec.digest, repr(maker))}
        )

    def identity(self) -> tuple[object, ...]:
        return self.data.digest, self.has_geometry

    def protocol(self, name: str, episodes: int, split: Split) -> ProtocolSpec:
        references = (0, 1) if name == SUCCESS_PROTOCOL else self.references
        return ProtocolSpec(
            name=name,
            horizon=self.horizon,
            radius=None,
            episodes=episodes,
            split=split,
            references=references,
        )

    def notes(self, protocol: ProtocolSpec) -> list[str]:
        return list(self.dataset.notes)

    def roll_out(self, make_pilot: MakePilot, protocol: ProtocolSpec, final: bool = True) -> Rollouts:
        return SimulatedProblem(self.simulator, self.horizon).roll_out(make_pilot, protocol, final)
