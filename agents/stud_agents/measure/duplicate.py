"""Duplicate play: every deal is played once with the agents in each rotation of the seats."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from stud_agents.measure.intervals import ci95_of
from stud_env import Agent, Array
from stud_env.rules import MAX_SEATS
from stud_env.tables import first_seeds

TABLES = 8192


def line_ups(agents: int, seats: int) -> Array:
    """[rotations, seats]: which agent sits there. They sit in order, and the last fills up."""
    first = np.minimum(np.arange(seats), agents - 1)
    return np.array([np.roll(first, shift) for shift in range(seats)])


def batches_of_deals(seed: int, start: int, stop: int) -> Iterator[Array]:
    """The seeds of a match's deals from `start` to `stop`, as many at a time as play well."""
    for first in range(start, stop, TABLES):
        yield first_seeds(seed, min(TABLES, stop - first), first)


class Seatings(NamedTuple):
    """The ways in which each deal is played, and the figures that are wanted from it."""

    line_ups: Array
    """[rotations, seats]: which agent sits there."""
    weights: Array
    """[rotations, seats, figures]: of each seat's result in a figure."""

    @classmethod
    def at_one_table(cls, agents: Sequence[Agent], seats: int) -> Self:
        """Each agent's figure is its mean over its seats."""
        if isinstance(agents, str) or not 2 <= len(agents) <= MAX_SEATS:
            raise ValueError("name two to eight agents")
        if len(agents) > seats:
            raise ValueError(f"{len(agents)} agents do not fit a game of {seats} seats")
        rotations = line_ups(len(agents), seats)
        sits = rotations[..., None] == np.arange(len(agents))
        return cls(rotations, sits / sits.sum(axis=(0, 1)))

    @classmethod
    def among_a_field(cls, agents: Sequence[Agent], seats: int) -> Self:
        """Each of two sits alone among agent 2. The figures are theirs, and the difference."""
        if isinstance(agents, str) or len(agents) != 2:
            raise ValueError("name two agents to compare among a field")
        rotations = np.vstack([np.where(line_ups(2, seats), 2, guest) for guest in (0, 1)])
        return cls(
            rotations, (rotations[..., None] == (0, 1)) @ np.array([[1, 0, 1], [0, 1, -1]]) / seats
        )


class Tally:
    """Running totals of the figures. A deal's rotations are not independent, so are one sample."""

    def __init__(self, seatings: Seatings) -> None:
        self.weights, self.deals, self._largest = seatings.weights, 0, 0.0
        self._sums, self._squares, self._unpaired = np.zeros((3, self.weights.shape[-1]))

    def add(self, results: Array) -> None:
        """Enter what was won, as [rotations, deals, seats]."""
        parts = results @ self.weights
        self.deals += results.shape[1]
        self._largest = max(self._largest, float(np.abs(results).max()))
        self._sums += parts.sum(axis=(0, 1))
        self._squares += np.square(parts.sum(axis=0)).sum(axis=0)
        self._unpaired += np.square(parts).sum(axis=(0, 1))

    def winnings(self, figure: int) -> tuple[float, float]:
        """The mean, and half its 95% interval."""
        mean = float(self._sums[figure] / self.deals)
        return mean, self._ci95(figure, self._squares[figure] - self.deals * mean**2)

    def unpaired_ci95(self, figure: int) -> float:
        """What that half interval would be if every rotation had been dealt afresh."""
        rotations = np.count_nonzero(self.weights[..., figure].any(axis=1))
        centre = self._sums[figure] ** 2 / self.deals / rotations
        return self._ci95(figure, self._unpaired[figure] - centre)

    def _ci95(self, figure: int, spread: float) -> float:
        swing = self._largest * np.abs(self.weights[..., figure]).max()
        return ci95_of(max(spread, 0.0) / (self.deals - 1), self.deals, swing)
