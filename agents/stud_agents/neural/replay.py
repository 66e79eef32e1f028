"""The latest transitions, for Q-learning."""

from typing import Any

import numpy as np
from torch import Tensor

from stud_agents.neural.networks import Network
from stud_env import NUM_ACTIONS, Array


class ReplayBuffer:
    """Rows of inputs, an action, a reward, the next inputs, and their mask: all 0 at the end."""

    def __init__(self, capacity: int, inputs: int) -> None:
        self.capacity, self.added = capacity, 0
        self.columns: list[Array] = [
            np.zeros((capacity, inputs), np.uint8),
            np.zeros(capacity, np.int64),
            np.zeros(capacity, np.float32),
            np.zeros((capacity, inputs), np.uint8),
            np.zeros((capacity, NUM_ACTIONS), np.bool_),
        ]

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def add(self, *columns: Array) -> None:
        places = (self.added + np.arange(len(columns[0]))) % self.capacity
        for kept, rows in zip(self.columns, columns, strict=True):
            kept[places] = rows
        self.added += len(places)

    def batch(self, rng: np.random.Generator, network: Network, size: int) -> list[Tensor]:
        rows = rng.integers(len(self), size=size)
        return [network.tensor(column.take(rows, axis=0)) for column in self.columns]

    def state(self) -> dict[str, Any]:
        return {"added": self.added, "columns": [column[: len(self)] for column in self.columns]}

    def restore(self, state: dict[str, Any]) -> None:
        self.added = state["added"]
        for column, saved in zip(self.columns, state["columns"], strict=True):
            column[: len(saved)] = saved
