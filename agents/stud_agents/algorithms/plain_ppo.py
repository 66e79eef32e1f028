"""Proximal policy optimisation (Schulman and others, 2017) in self-play, or against an opponent.

One network plays every seat, from that seat's observation, and has a value head. It learns by the
clipped objective, from generalised advantage estimates. docs/training.md lists where it departs
from the paper.
"""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import torch
from torch import Tensor

from stud_agents.algorithms import Algorithm
from stud_agents.features.plain import PlainInputs, Vector
from stud_agents.neural.frozen import VALUE_SCALE
from stud_agents.neural.network_policy import NetworkPolicy
from stud_agents.neural.networks import Network, PerceptronSettings, Trainer
from stud_agents.neural.rollouts import Turn, roll_out, seat_against
from stud_agents.settings import Batches, Hands, Rate, Share, Weight
from stud_env import Array, Policy, Rules, Tables


class PlainPPO(Algorithm):
    track = "plain"
    against_an_opponent: ClassVar[dict[str, Any]] = {}
    fine_tuning: ClassVar[dict[str, Any]] = {"learning_rate": 1e-3}

    @dataclass(frozen=True)
    class Settings(PerceptronSettings):
        learning_rate: Rate = 3e-3
        """At the start of the run. It falls in a line, to a fiftieth."""
        observation: Vector = "counts"
        """The form that the network is given."""
        optimiser: Literal["adam", "shampoo"] = "adam"
        averaging: Share = 0.1
        """The agent's weights are a mean over about this share of the run. 0 is the latest."""
        hands: Hands = 2048
        """Hands played in each iteration."""
        epochs: Batches = 2
        """Passes over them."""
        clip: Share = 0.2
        """How far a probability's ratio may move from 1 and still gain."""
        trace: Share = 0.65
        """The λ of the advantages."""
        entropy: Weight = 0.02
        """The entropy bonus, beside advantages of deviation 1. A small game needs more."""
        value_weight: Weight = 0.5

    def __init__(self, settings: Settings, rules: Rules) -> None:
        super().__init__(settings, rules)
        self.tables = Tables(rules, settings.hands, "compact")
        self.inputs = PlainInputs(rules, settings.observation)
        network = Network.of(self.inputs.size, settings)
        self.trainer = Trainer(network, settings, shampoo=settings.optimiser == "shampoo")
        self.average = deepcopy(network) if settings.averaging else network

    @classmethod
    def shape_of(cls, agent: Policy) -> dict[str, Any]:
        if "observation" not in (shape := NetworkPolicy.within(agent).shape):
            raise ValueError("its network reads our features, so train it with ppo")
        return shape

    def start_from(self, agent: Policy) -> None:
        for network in self.trainer.network, self.average:
            network.restore(NetworkPolicy.within(agent).network.state())

    def iterate(self, rng: np.random.Generator, progress: float) -> tuple[int, dict[str, float]]:
        settings, network = self.settings, self.trainer.network
        actor, seen = network.snapshot(), list[Tensor]()

        def behave(turn: Turn) -> tuple[Array, Array, dict[str, Array]]:
            inputs, masks = self.inputs(turn.observations, turn.masks)
            seen.append(network.tensor(inputs))  # so that they go to a GPU only once
            shown: Any = seen[-1] if actor is network else inputs
            return *actor.probabilities_and_values(shown, masks), {"masks": masks}

        self.tables.deal(rng)
        others = seat_against(self.opponent, self.tables, rng) if self.opponent else (None, ())
        rollout = roll_out(self.tables, behave, rng, *others)
        returns = rollout.returns(settings.trace)
        advantages = returns - rollout.values
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        old = np.log(rollout.probabilities + 1e-30)
        columns = torch.cat(seen), rollout.kept["masks"], rollout.actions, old, advantages, returns
        self.trainer.anneal(progress)
        for batch in self.trainer.minibatches(rng, *columns, epochs=settings.epochs):
            loss, figures = self.loss(progress, *batch)
            self.trainer.descend(loss)
        if settings.averaging:
            window = settings.averaging * progress * settings.decisions
            self.average.follow(network, len(rollout) / (window + len(rollout)))
        return len(rollout), {name: figure.item() for name, figure in figures.items()}

    def loss(self, progress: float, *batch: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        (inputs, masks, actions, old, advantages, returns), settings = batch, self.settings
        log_policy, values = self.trainer.network.log_policy(inputs, masks)
        policy, moved = log_policy.exp(), log_policy - old
        ratios = moved.gather(1, actions[:, None])[:, 0].exp()
        clipped = ratios.clamp(1 - settings.clip, 1 + settings.clip)
        gain = torch.minimum(ratios * advantages, clipped * advantages).mean()
        value_loss = ((values - returns) / VALUE_SCALE).square().mean()
        entropy, kl = ((policy * part).sum() / len(inputs) for part in (-log_policy, moved))
        loss = settings.value_weight * value_loss - gain + self.penalty(entropy, kl, progress)
        return loss, {"value_loss": value_loss, "entropy": entropy, "kl": kl}

    def penalty(self, entropy: Tensor, kl: Tensor, progress: float) -> Tensor:
        """`kl` is the divergence of the new policy from the one that played the hands."""
        return -float(self.settings.entropy) * entropy

    def policy(self) -> NetworkPolicy:
        return NetworkPolicy(self.inputs, self.average).snapshot()

    def state(self) -> dict[str, Any]:
        return self.trainer.state() | {"average": self.average.state()}

    def restore(self, state: dict[str, Any]) -> None:
        self.trainer.restore(state)
        if self.settings.averaging:
            self.average.restore(state["average"])
