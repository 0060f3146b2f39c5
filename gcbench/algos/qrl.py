"""gcbench's variant of Quasimetric RL, made to learn a maze in seconds. Read published/qrl.py first.

A distance that is pushed as a whole keeps dips on the far side of a long loop, where a policy gets stuck.
So the `landmarks` head divides goal space into regions, and gives each one of IQE's components, which is
pushed for that region's goals alone. The distance is the largest component.
"""

import math
from dataclasses import replace
from typing import Any, Literal

import torch
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator
from torch import Tensor, nn
from torch.nn.functional import softplus

from gcbench.algos.published import qrl as published
from gcbench.algos.shared.departures import EVENNESS, FOURIER_FEATURES
from gcbench.algos.shared.weighted_cloning import weighted_cloning
from gcbench.api import Batch, Departure, Discount, Learner, Losses, Sampler, Shape, Share, Task, metrics
from gcbench.api.learner import minimised
from gcbench.nets.actor import actor_for, cheapest_choice
from gcbench.nets.features import Features
from gcbench.nets.mlp import MLP, NetworkConfig, without_training
from gcbench.nets.quasimetrics import IQE, MRN, Euclidean, IQEComponents

PAPER = replace(
    published.PAPER,
    budget={**published.PAPER.budget, "projector_size": 2048, "actor_depth": 4},
    settings={**published.PAPER.settings, "multiplier": "softplus", "leak": 0},
    choices=("actor",),
    departures=(
        Departure(
            "the {head} head",
            "`landmarks`: the largest of IQE's components, each pushed only for the goals of its own region",
            "IQE with the max-mean reduction, pushed as a whole",
            undone_by={"head": "iqe"},
        ),
        Departure(
            "a {span}-step constraint",
            "The constraint covers k = 1 to {span} steps: relu(d − k)² / k",
            "One step",
            undone_by={"span": 1},
            tuned_by=("step_share",),
        ),
        Departure(
            "goals as nodes",
            "A goal is a node of its own, and a state's distance to its own goal joins the constraint",
            "In maze2d a goal is a whole state",
            tuned_by=("goal_weight",),
        ),
        Departure(
            "an actor by weighted cloning",
            "The actor clones the data, weighted by exp(`temperature` x steps saved a step)",
            "It descends the distance through the latent model",
            undone_by={"extraction": "model"},
            tuned_by=("temperature",),
        ),
        Departure(
            "a plainer actor or none",
            "The latent model and the actor are trained only for `policy: actor`. That actor is a Gaussian "
            "around a tanh, with one deviation for all states, and also gets the offset to the goal",
            "Both are always trained, and the actor is the tanh of a Gaussian",
        ),
        FOURIER_FEATURES,
        EVENNESS,
    ),
)


class QRLConfig(NetworkConfig):
    steps: PositiveInt = 8_500
    lr: PositiveFloat = 8e-3
    width: PositiveInt = 64
    critics: PositiveInt = 1
    latent_size: int = Field(default=64, ge=2)
    projector_depth: NonNegativeInt = 0  # hidden layers between the latent and the head; 0 is no projector
    projector_size: int = Field(default=2048, ge=2)
    head: Literal["landmarks", "iqe", "mrn", "symmetric"] = "landmarks"
    component_size: PositiveInt = 2  # of IQE
    scale: PositiveFloat = 40  # steps per unit of the head, so that small weights can span a maze

    offset: float = 1500  # pairs farther apart than this are hardly pushed
    beta: PositiveFloat = 0.01
    epsilon: PositiveFloat = 0.25
    span: PositiveInt = 20  # the constraint covers 1 to `span` steps; the paper's is 1
    step_share: Share = 0  # of a batch: pairs that are one step apart whatever the span, for the latent model
    multiplier: Literal["exp", "softplus"] = "exp"
    multiplier_lr: PositiveFloat = 0.01
    goal_weight: NonNegativeFloat = 0.02  # of a state's distance to its own goal, in the constraint
    evenness: Share = 0.5
    leak: Share = 0  # a component at zero has no gradient: this much of the push reaches it all the same

    actor: bool = False  # also train the paper's latent model and actor
    extraction: Literal["model", "advantage"] = "model"  # the paper's way to an actor, or weighted cloning
    temperature: PositiveFloat = 5  # of the weights, per step saved in a step
    actor_depth: NonNegativeInt = 3
    actor_lr: PositiveFloat = 1e-3
    transition_weight: NonNegativeFloat = 1  # as in the released script; the paper's text has 10
    cloning_weight: NonNegativeFloat = 0.05
    future_discount: Discount = 0.99

    @property
    def head_size(self) -> int:
        return self.projector_size if self.projector_depth else self.latent_size

    @property
    def regions(self) -> int:
        return self.head_size // self.component_size if self.head == "landmarks" else 1

    @model_validator(mode="after")
    def _components_fit(self) -> QRLConfig:
        if self.head in ("landmarks", "iqe") and self.head_size % self.component_size:
            raise ValueError(f"component_size {self.component_size} does not divide {self.head_size}")
        if self.leak and self.head != "landmarks":
            raise ValueError("only the landmarks head has a leak")
        return self


class Critic(nn.Module):
    """An encoder of graph nodes and a quasimetric between them. A node is a state or a goal."""

    def __init__(self, task: Task, config: QRLConfig) -> None:
        super().__init__()
        self.task, self.scale = task, config.scale
        self.features = Features(task, config, task.state_size)
        self.encoder = MLP(self.features.size + 1, config.latent_size, config)
        self.projector: nn.Module = nn.Identity()
        if config.projector_depth:
            self.projector = MLP(config.latent_size, config.projector_size, config, config.projector_depth)
        self.head = {
            "landmarks": IQEComponents(config.component_size),
            "iqe": IQE(config.component_size),
            "mrn": MRN(),
            "symmetric": Euclidean(),
        }[config.head]

    def encode(self, states: Tensor, goals: Tensor) -> Tensor:
        """Latents of the states and then of the goals, in one pass. An extra input marks the goals."""
        nodes = torch.cat([states, self.task.typical_state(goals)])
        is_goal = torch.cat([states.new_zeros(len(states), 1), goals.new_ones(len(goals), 1)])
        latents: Tensor = self.encoder(torch.cat([self.features(nodes), is_goal], dim=1))
        return latents

    def by_region(self, origin: Tensor, destination: Tensor) -> Tensor:
        """[pairs, regions] distances. The published heads have one region."""
        distances: Tensor = self.scale * self.head(self.projector(origin), self.projector(destination))
        return distances.view(len(origin), -1)

    def slack(self, origin: Tensor, destination: Tensor, regions: int) -> Tensor:
        """[pairs, regions]: how far each of IQE's components is from being more than zero."""
        ends: Tensor = self.projector(origin) - self.projector(destination)
        return self.scale * ends.view(len(origin), -1, regions).amin(dim=1).relu()

    def forward(self, origin: Tensor, destination: Tensor) -> Tensor:
        return self.by_region(origin, destination).max(dim=1).values


class LatentModel(nn.Module):
    """T(z, a), which starts as the identity."""

    def __init__(self, task: Task, config: QRLConfig) -> None:
        super().__init__()
        self.change = MLP(config.latent_size + task.action_size, config.latent_size, config)
        for parameter in self.change.layers[-1].parameters():
            nn.init.zeros_(parameter)

    def forward(self, latent: Tensor, action: Tensor) -> Tensor:
        following: Tensor = latent + self.change(torch.cat([latent, action], dim=1))
        return following


class QRL(Learner):
    config: QRLConfig
    paper = PAPER

    def __init__(self, task: Task, config: QRLConfig) -> None:
        super().__init__(task, config)
        self.critics: Any = nn.ModuleList(Critic(task, config) for _ in range(config.critics))
        self.raw_multipliers = nn.Parameter(
            torch.full((config.critics,), math.log(published.FIRST_MULTIPLIER))
        )
        if config.actor and config.extraction == "model":
            self.models = nn.ModuleList(LatentModel(task, config) for _ in range(config.critics))
        if config.actor and (config.extraction == "advantage" or not task.discrete_actions):
            self.actor = actor_for(task, config, config.actor_depth)

    def learning_rates(self) -> dict[str, float]:
        return {"raw_multipliers": self.config.multiplier_lr, "actor": self.config.actor_lr}

    def draw(self, data: Sampler, shape: Shape) -> Batch:
        config = self.config
        rows = data.rows(shape, evenness=config.evenness)
        steps = torch.randint_like(rows, 1, config.span + 1)
        steps[..., : int(config.step_share * shape[-1])] = 1
        later = data.after(rows, steps)
        return {
            "state": data.states[rows],
            "action": data.actions[rows],
            "later_state": data.states[later],
            "later_region": data.region(later, config.regions),
            "steps": (later - rows).float(),
            "cost": data.cost(rows, later),
            "future_goal": data.achieved[data.future(rows, config.future_discount)],
        }

    def losses(self, batch: Batch) -> Losses:
        states = torch.cat([batch["state"], batch["later_state"]])
        goals = self.task.achieved(batch["later_state"])
        latents = [critic.encode(states, goals) for critic in self.critics]
        losses, *others = [self.critic_losses(i, batch, encoded) for i, encoded in enumerate(latents)]
        for other in others:  # the losses add up, and the metrics are the first critic's
            losses |= {name: losses[name] + loss for name, loss in minimised(other).items()}
        if not hasattr(self, "actor"):
            return losses
        if self.config.extraction == "model":
            return losses | self.actor_losses(batch, latents)
        cloning = weighted_cloning(
            self.actor, zip(self.critics, latents, strict=True), batch, self.config.temperature
        )
        return losses | {"cloning": self.config.cloning_weight * cloning}

    def critic_losses(self, index: int, batch: Batch, latents: Tensor) -> Losses:
        config, critic = self.config, self.critics[index]
        now, later, goal = latents.chunk(3)  # [batch, latent]; a row's goal is what its later state achieves
        # One pass for three kinds of pair. Rolling the batch gives each state a random goal.
        pushed, held = critic.by_region(
            torch.cat([now, now, later]), torch.cat([goal.roll(1, 0), later, goal])
        ).tensor_split([len(now)])  # [batch, regions], [2 batch, regions]
        if config.leak:
            pushed = pushed - config.leak * critic.slack(now, goal.roll(1, 0), config.regions)
        to_random_goal = pushed.gather(1, batch["later_region"].roll(1)[:, None])[:, 0]
        to_later, to_own_goal = held.max(dim=1).values.chunk(2)

        excess = (to_later - batch.get("cost", batch["steps"])).relu().square() / batch["steps"]
        violation = (excess + config.goal_weight * to_own_goal.square()).mean() - config.epsilon**2
        raw = self.raw_multipliers[index]
        multiplier = raw.exp() if config.multiplier == "exp" else softplus(raw)
        losses = {"spread": published.spread(to_random_goal, config.offset, config.beta)}
        losses |= published.lagrangian(multiplier, violation)
        if hasattr(self, "models"):
            predicted = self.models[index](now, batch["action"])
            both_ways = critic(torch.cat([predicted, later]), torch.cat([later, predicted]))
            # Only rows of one step teach the model, so they are weighted up to stand for the whole batch.
            one_step_share = config.step_share + (1 - config.step_share) / config.span
            weight = (batch["steps"] == 1).repeat(2) / one_step_share
            losses["transition"] = config.transition_weight * (weight * both_ways.square()).mean()
        return losses | metrics(
            random_distance=to_random_goal.mean(), violation=violation, lagrange_multiplier=multiplier
        )

    def actor_losses(self, batch: Batch, latents: list[Tensor]) -> Losses:
        """Step to where the more pessimistic critic is nearest a random goal; clone towards future ones."""
        state, goal = batch["state"], self.task.achieved(batch["later_state"]).roll(1, 0)
        to_goal, to_future = self.actor(state.repeat(2, 1), torch.cat([goal, batch["future_goal"]])).chunk(2)
        action = self.actor.sample(to_goal).clamp(-1, 1)
        distances = []
        for critic, model, encoded in zip(self.critics, self.models, latents, strict=True):
            now, _, own_goal = encoded.detach().chunk(3)
            destination = own_goal.roll(1, 0)
            distances.append(without_training(critic, without_training(model, now, action), destination))
        return {
            "actor": torch.stack(distances).amax(dim=0).mean(),
            "cloning": -self.config.cloning_weight * self.actor.log_prob(to_future, batch["action"]).mean(),
        }

    def distance(self, state: Tensor, goal: Tensor) -> Tensor:
        distances = [critic(*critic.encode(state, goal).chunk(2)) for critic in self.critics]
        return torch.stack(distances).amax(dim=0)

    def act(self, state: Tensor, goal: Tensor) -> Tensor:
        if hasattr(self, "actor"):
            action: Tensor = self.actor(state, goal)
            return action
        latents = [critic.encode(state, goal).chunk(2) for critic in self.critics]

        def distance_after(action: Tensor) -> Tensor:
            each = zip(self.critics, self.models, latents, strict=True)
            distances = [critic(model(now, action), end) for critic, model, (now, end) in each]
            return torch.stack(distances).amax(dim=0)

        return cheapest_choice(distance_after, state, self.task.action_size)
