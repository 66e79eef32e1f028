"""A bounded, uniform sample of everything ever added."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from torch import Tensor

from stud_agents.neural.networks import Network
from stud_env import NUM_ACTIONS, Array


class Reservoir:
    """A uniform sample of all the rows ever added: features, a mask, targets and a weight.

    Args:
        capacity: The most rows to keep. Each takes a byte a feature, and 25 more.
        features: The length of a row's features.
        recency: The least chance that a new row is kept. Above 0, old rows fade exponentially.
    """

    def __init__(self, capacity: int, features: int, recency: float = 0.0) -> None:
        self.capacity, self.seen = capacity, 0
        self._widest_draw = round(capacity / max(recency, 1e-9))
        self.columns = [
            np.zeros((capacity, features), np.uint8),
            np.zeros((capacity, NUM_ACTIONS), np.bool_),
            np.zeros((capacity, NUM_ACTIONS), np.float16),
            np.zeros(capacity, np.float32),
        ]

    def __len__(self) -> int:
        return min(self.seen, self.capacity)

    def clear(self) -> None:
        """Forget every row."""
        self.seen = 0

    def add(
        self, rng: np.random.Generator, features: Array, masks: Array, targets: Array, weight: float
    ) -> None:
        """Offer [n, features] bytes, with [n, 7] masks and targets, all of one weight."""
        self._offer(rng, features, masks, targets, np.full(len(features), weight))

    def _offer(self, rng: np.random.Generator, features: Array, *others: Array) -> None:
        numbers = self.seen + np.arange(len(features))
        drawn = rng.integers(np.minimum(numbers + 1, self._widest_draw))
        places = np.where(numbers < self.capacity, numbers, drawn)
        kept = places < self.capacity
        for column, values in zip(self.columns, (features, *others), strict=True):
            column[places[kept]] = values[kept]
        self.seen += len(features)

    def batches(
        self, rng: np.random.Generator, network: Network, batches: int, size: int
    ) -> Iterator[list[Tensor]]:
        """Random rows, with their weights scaled to a mean of 1."""
        for _ in range(batches if len(self) else 0):
            rows = rng.integers(len(self), size=size)
            features, masks, targets, weights, *more = (
                network.tensor(c.take(rows, 0)) for c in self.columns
            )
            yield [features, masks, targets.float(), weights / weights.mean(), *more]

    def state(self) -> dict[str, Any]:
        """The rows that are kept, and how many have been offered."""
        columns = [column[: len(self)] for column in self.columns]
        return {"seen": self.seen, "columns": columns}

    def restore(self, state: dict[str, Any]) -> None:
        """Take up what `state` gave."""
        self.seen = state["seen"]
        for column, saved in zip(self.columns, state["columns"], strict=True):
            column[: len(saved)] = saved[: self.capacity]


def imitation_loss(
    network: Network, features: Tensor, masks: Tensor, targets: Tensor, weights: Tensor | int = 1
) -> Tensor:
    """The cross-entropy whose minimum is the weighted average of the target policies."""
    log_policy, _ = network.log_policy(features, masks)
    return -(weights * (targets * log_policy).sum(dim=1)).mean()
