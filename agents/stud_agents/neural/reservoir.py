"""A bounded, uniform sample of everything ever added."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from torch import Tensor

from stud_agents.neural.networks import Network
from stud_env import NUM_ACTIONS, Array


class Reservoir:
    """Rows of features, a mask, a target for each action and a weight: features + 25 bytes each."""

    def __init__(self, capacity: int, features: int) -> None:
        self.capacity, self.seen = capacity, 0
        self.columns = [
            np.zeros((capacity, features), np.uint8),
            np.zeros((capacity, NUM_ACTIONS), np.bool_),
            np.zeros((capacity, NUM_ACTIONS), np.float16),
            np.zeros(capacity, np.float32),
        ]

    def __len__(self) -> int:
        return min(self.seen, self.capacity)

    def clear(self) -> None:
        self.seen = 0

    def add(
        self, rng: np.random.Generator, features: Array, masks: Array, targets: Array, weight: float
    ) -> None:
        numbers = self.seen + np.arange(len(features))
        places = np.where(numbers < self.capacity, numbers, rng.integers(numbers + 1))
        kept = places < self.capacity
        rows = features[kept], masks[kept], targets[kept], np.array(weight)
        for column, values in zip(self.columns, rows, strict=True):
            column[places[kept]] = values
        self.seen += len(features)

    def batches(
        self, rng: np.random.Generator, network: Network, batches: int, size: int
    ) -> Iterator[list[Tensor]]:
        """Random rows, with their weights scaled to a mean of 1."""
        for _ in range(batches if len(self) else 0):
            rows = rng.integers(len(self), size=size)
            features, masks, targets, weights = (
                network.tensor(c.take(rows, 0)) for c in self.columns
            )
            yield [features, masks, targets.float(), weights / weights.mean()]

    def state(self) -> dict[str, Any]:
        columns = [column[: len(self)] for column in self.columns]
        return {"seen": self.seen, "columns": columns}

    def restore(self, state: dict[str, Any]) -> None:
        self.seen = state["seen"]
        for column, saved in zip(self.columns, state["columns"], strict=True):
            column[: len(saved)] = saved[: self.capacity]


def imitation_loss(
    network: Network, features: Tensor, masks: Tensor, targets: Tensor, weights: Tensor | int = 1
) -> Tensor:
    """The cross-entropy whose minimum is the weighted average of the target policies."""
    log_policy, _ = network.log_policy(features, masks)
    return -(weights * (targets * log_policy).sum(dim=1)).mean()
