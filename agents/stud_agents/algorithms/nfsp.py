"""Neural fictitious self-play (Heinrich and Silver, 2016).

One network learns a best response to how the table plays. Another, the agent, imitates the
average of all the best responses so far. Hands are cheap here, so the Q-network learns from fresh
ones by Q(λ), where the paper has a replay buffer and a target network.

One seat at each table explores, and only its decisions train the Q-network. So it can explore
freely without learning to answer an opponent's random moves, and the others' decisions, which the
agent imitates, cover the lines that an exploiter would take.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from stud_agents.algorithms import Algorithm
from stud_agents.features.features import Features
from stud_agents.neural.frozen import VALUE_SCALE
from stud_agents.neural.network_policy import NetworkPolicy
from stud_agents.neural.networks import MASKED, Network, NetworkSettings, Trainer
from stud_agents.neural.reservoir import Reservoir, imitation_loss
from stud_agents.neural.rollouts import Turn, roll_out
from stud_agents.settings import Batches, Hands, Rows, Share, Weight, WorkerSettings
from stud_agents.table_mix import deal_mixed
from stud_env import Array, Rules, Tables


def action_values(network: Network, features: Tensor, masks: Tensor) -> Tensor:
    advantages, value = network(features)
    mean = (advantages * masks).sum(dim=1) / masks.sum(dim=1)
    values: Tensor = advantages + (value - mean)[:, None]
    return values.masked_fill(~masks, MASKED)


class NFSP(Algorithm):
    @dataclass(frozen=True)
    class Settings(WorkerSettings, NetworkSettings):
        divided = "hands", "batch_size", "reservoir"

        hands: Hands = 4096
        """Hands played in each iteration."""
        response_share: Share = 0.6
        """The other seats that play the best response for a hand: the anticipatory parameter."""
        exploring_share: Share = 0.4
        """The explorer's moves that are random."""
        temperature: Weight = 0.05
        """In small bets. The response mixes actions whose values are about this close."""
        trace: Share = 0.5
        recency: Weight = 1.0
        """A best response counts by (its iteration) ** recency in the average."""
        reservoir: Rows = 2_000_000
        """The most decisions kept for the average policy."""
        imitation_batches: Batches = 8
        """In each iteration."""

    def __init__(self, settings: Settings, rules: Rules) -> None:
        self.settings = settings
        self.tables = Tables(rules, settings.hands, "compact")
        self.features = Features(rules, settings.features)
        self.response = Trainer(Network.of(self.features.size, settings, 0), settings)
        self.average = Trainer(Network.of(self.features.size, settings, 1), settings)
        self.reservoir = Reservoir(settings.reservoir, self.features.size)

    def iterate(self, rng: np.random.Generator, progress: float) -> tuple[int, dict[str, float]]:
        settings, network = self.settings, self.response.network
        shape = settings.hands, self.tables.rules.num_players
        explorer = rng.integers(shape[1], size=(settings.hands, 1))
        exploring = explorer == np.arange(shape[1])
        responding = ~exploring & (rng.random(shape) < settings.response_share)
        average = self.average.network.snapshot()

        @torch.no_grad()
        def behave(turn: Turn) -> tuple[Array, Array, dict[str, Array]]:
            features, masks = self.features(turn.observations, turn.masks)
            tables, seats = turn.tables, turn.seats
            values = action_values(network, network.tensor(features), network.tensor(masks))
            response = (values / (settings.temperature + 1e-6)).softmax(dim=1)
            meant = response.cpu().numpy()
            noise = settings.exploring_share * exploring[tables, seats, None]
            played = (1 - noise) * meant + noise * masks / masks.sum(axis=1, keepdims=True)
            usual = ~(exploring | responding)[tables, seats]
            played[usual] = average.probabilities(features[usual], masks[usual])
            kept = {"features": features, "masks": masks, "meant": meant}
            return played, (response * values).sum(dim=1).cpu().numpy(), kept

        deal_mixed(self.tables, settings.short_stacks, rng)
        rollout = roll_out(self.tables, behave, rng)
        inputs, choices, meant = rollout.kept.values()
        response_loss = average_loss = torch.zeros(())

        self.response.anneal(progress)
        trace = settings.trace * rollout.taken(meant)
        returns = rollout.returns(trace).astype(np.float32)
        rows = exploring[rollout.tables, rollout.seats]
        columns = (c[rows] for c in (inputs, choices, rollout.actions, returns))
        for features, masks, actions, targets in self.response.minibatches(rng, *columns):
            values = action_values(network, features, masks).gather(1, actions[:, None])[:, 0]
            response_loss = (values - targets).square().mean() / VALUE_SCALE
            self.response.descend(response_loss)

        rows = responding[rollout.tables, rollout.seats]
        weight = (progress + 1e-3) ** settings.recency
        self.reservoir.add(rng, inputs[rows], choices[rows], meant[rows], weight)
        self.average.anneal(progress)
        for batch in self.reservoir.batches(
            rng, network, settings.imitation_batches, settings.batch_size
        ):
            average_loss = imitation_loss(self.average.network, *batch)
            self.average.descend(average_loss)
        return len(rollout), {
            "response_loss": response_loss.item(),
            "average_loss": average_loss.item(),
        }

    def policy(self) -> NetworkPolicy:
        return NetworkPolicy(self.features, self.average.network).snapshot()

    def shared_networks(self) -> list[Network]:
        return [self.response.network, self.average.network]

    def state(self) -> dict[str, Any]:
        parts = "response", "average", "reservoir"
        return {name: getattr(self, name).state() for name in parts}

    def restore(self, state: dict[str, Any]) -> None:
        for name, saved in state.items():
            getattr(self, name).restore(saved)
