"""Proximal policy optimisation (Schulman and others, 2017) in self-play, with nothing added.

One network plays every seat, from that seat's observation, and has a value head. It learns by the
clipped objective, from generalised advantage estimates. The agent is the latest network.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor

from stud_agents.algorithms import Algorithm
from stud_agents.features.plain import PlainInputs
from stud_agents.neural.network_policy import NetworkPolicy
from stud_agents.neural.networks import MASKED, VALUE_SCALE, Network, PerceptronSettings, Trainer
from stud_agents.neural.rollouts import Turn, roll_out
from stud_agents.settings import Batches, Hands, Share, Weight
from stud_env import Array, Rules, Tables


class PlainPPO(Algorithm):
    track = "plain"

    @dataclass(frozen=True)
    class Settings(PerceptronSettings):
        hands: Hands = 2048
        """Hands played in each iteration."""
        epochs: Batches = 3
        """Passes over them."""
        clip: Share = 0.2
        """How far a probability's ratio may move from 1 and still gain."""
        trace: Share = 0.95
        """The λ of the advantages."""
        entropy: Weight = 0.05
        """The entropy bonus, beside advantages that are scaled to a deviation of 1."""
        value_weight: Weight = 0.5

    def __init__(self, settings: Settings, rules: Rules) -> None:
        super().__init__(settings, rules)
        self.tables, self.inputs = Tables(rules, settings.hands), PlainInputs(rules)
        self.trainer = Trainer(Network.of(self.inputs.size, settings), settings)

    def iterate(self, rng: np.random.Generator, progress: float) -> tuple[int, dict[str, float]]:
        network = self.trainer.network

        @torch.no_grad()
        def behave(turn: Turn) -> tuple[Array, Array, dict[str, Array]]:
            inputs, masks = self.inputs(turn.observations, turn.masks)
            scores, values = (part.cpu().numpy() for part in network(network.tensor(inputs)))
            policy = softmax(np.where(masks, scores, MASKED), axis=1)
            return policy, values, {"inputs": inputs, "masks": masks}

        self.tables.deal(rng)
        rollout = roll_out(self.tables, behave, rng)
        returns = rollout.returns(self.settings.trace)
        advantages = returns - rollout.values
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        columns = (
            *rollout.kept.values(),
            rollout.actions,
            rollout.probabilities,
            advantages,
            returns,
        )
        self.trainer.anneal(progress)
        for _ in range(self.settings.epochs):
            for batch in self.trainer.minibatches(rng, *columns):
                loss, figures = self.loss(progress, *batch)
                self.trainer.descend(loss)
        return len(rollout), {name: figure.item() for name, figure in figures.items()}

    def loss(self, progress: float, *batch: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        (inputs, masks, actions, old, advantages, returns), settings = batch, self.settings
        log_policy, values = self.trainer.network.log_policy(inputs, masks)
        policy, moved = log_policy.exp(), log_policy - (old + 1e-30).log()
        ratios = moved.gather(1, actions[:, None])[:, 0].exp()
        clipped = ratios.clamp(1 - settings.clip, 1 + settings.clip)
        gain = torch.minimum(ratios * advantages, clipped * advantages).mean()
        value_loss = ((values - returns) / VALUE_SCALE).square().mean()
        entropy, kl = -(policy * log_policy).sum(dim=1).mean(), (policy * moved).sum(dim=1).mean()
        loss = settings.value_weight * value_loss - gain + self.penalty(entropy, kl, progress)
        return loss, {"value_loss": value_loss, "entropy": entropy, "kl": kl}

    def penalty(self, entropy: Tensor, kl: Tensor, progress: float) -> Tensor:
        """`kl` is the divergence of the new policy from the one that played the hands."""
        return -float(self.settings.entropy) * entropy

    def policy(self) -> NetworkPolicy:
        return NetworkPolicy(self.inputs, self.trainer.network).snapshot()

    def state(self) -> dict[str, Any]:
        return self.trainer.state()

    def restore(self, state: dict[str, Any]) -> None:
        self.trainer.restore(state)
