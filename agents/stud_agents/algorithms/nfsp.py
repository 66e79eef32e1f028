"""Neural fictitious self-play (Heinrich and Silver, 2016).

One network learns a best response to how the table plays. Another, the agent, imitates the
average of all the best responses so far. Hands are cheap here, so the Q-network learns from fresh
ones by Watkins's Q(λ), where the paper has a replay buffer and a target network.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from stud_agents.features import Features
from stud_agents.networks import MASKED, VALUE_SCALE, NetworkPolicy, NetworkSettings, Trainer
from stud_agents.reservoir import Reservoir, imitation_loss
from stud_agents.rollouts import roll_out
from stud_env import Rules
from stud_env.engine.state import NUM_ACTIONS, Array
from stud_env.tables import BY_CALLER, Tables


@dataclass(frozen=True)
class Settings(NetworkSettings):
    hands: int = 4096
    """Hands played in each iteration."""
    response_share: float = 0.25
    """Seats that play the best response for a hand: the anticipatory parameter."""
    exploring_share: float = 0.1
    """The best response's moves that are random."""
    trace: float = 0.5
    recency: float = 1.0
    """A best response counts by (its iteration) ** recency in the average."""
    reservoir: int = 2_000_000
    """The most decisions kept for the average policy."""
    imitation_batches: int = 8
    """In each iteration."""


class Learner:
    def __init__(self, settings: Settings, rules: Rules) -> None:
        self.settings = settings
        self.tables = Tables(rules, settings.hands)
        self.features = Features(rules)
        self.response = Trainer(self.features, settings, 0)
        self.average = Trainer(self.features, settings, 1)
        self.reservoir = Reservoir(settings.reservoir, self.features.size)

    def action_values(self, features: Tensor, masks: Tensor) -> Tensor:
        advantages, value = self.response.network(features)
        mean = (advantages * masks).sum(dim=1) / masks.sum(dim=1)
        action_values: Tensor = advantages + (value - mean)[:, None]
        return action_values.masked_fill(~masks, MASKED)

    def iterate(self, rng: np.random.Generator, progress: float) -> tuple[int, dict[str, float]]:
        settings, network = self.settings, self.response.network
        seating = np.full((settings.hands, self.tables.rules.num_players), BY_CALLER)
        responding = rng.random(seating.shape) < settings.response_share
        best_actions = []

        @torch.no_grad()
        def behave(
            features: Array, masks: Array, tables: Array, seats: Array
        ) -> tuple[Array, Array]:
            values, best = self.action_values(network.tensor(features), network.tensor(masks)).max(
                1
            )
            best_actions.append(best.cpu().numpy())
            response = np.eye(NUM_ACTIONS)[best_actions[-1]] * (1 - settings.exploring_share)
            response += settings.exploring_share * masks / masks.sum(axis=1, keepdims=True)
            average = self.average.network.probabilities(features, masks)
            return np.where(
                responding[tables, seats, None], response, average
            ), values.cpu().numpy()

        rollout = roll_out(self.tables, self.features, behave, rng, seating)
        best = np.concatenate(best_actions)
        response_loss = average_loss = torch.zeros(())

        self.response.anneal(progress)
        returns = rollout.returns(settings.trace * (rollout.actions == best)).astype(np.float32)
        columns = rollout.features, rollout.masks, rollout.actions, returns
        for features, masks, actions, targets in self.response.minibatches(rng, *columns):
            values = self.action_values(features, masks).gather(1, actions[:, None])[:, 0]
            response_loss = (values - targets).square().mean() / VALUE_SCALE
            self.response.descend(response_loss)

        # The average is of what the best response meant to do, without its exploration.
        rows = responding[rollout.tables, rollout.seats]
        weight = (progress + 1e-3) ** settings.recency
        meant = np.eye(NUM_ACTIONS)[best[rows]]
        self.reservoir.add(rng, rollout.features[rows], rollout.masks[rows], meant, weight)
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
        return NetworkPolicy(self.features, self.average.network)

    def state(self) -> dict[str, Any]:
        return {name: getattr(self, name).state() for name in ("response", "average", "reservoir")}

    def restore(self, state: dict[str, Any]) -> None:
        for name, saved in state.items():
            getattr(self, name).restore(saved)
