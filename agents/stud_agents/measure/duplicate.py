"""Duplicate play: every deal is played once with the agents in each rotation of the seats.

A player that may remember would then know its rivals' cards, so it gets a fresh deal each time.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from stud_agents.measure.intervals import ci95_of
from stud_env import Agent, Array, CompactPolicy
from stud_env.rules import MAX_SEATS
from stud_env.staging import checked_seed
from stud_env.tables import first_seeds
from stud_env.text import TextPolicy

FEWEST_DEALS, TABLES = 8, 8192  # in a batch


def line_ups(agents: int, seats: int) -> Array:
    """[rotations, seats]: which agent sits there. They sit in order, and the last fills up."""
    first = np.minimum(np.arange(seats), agents - 1)
    return np.array([np.roll(first, shift) for shift in range(seats)])


def may_repeat_deals(players: Sequence[CompactPolicy]) -> bool:
    return all(player.memoryless for player in players)


def seed_of_match(seed: int, number: int, players: Sequence[CompactPolicy]) -> int:
    """For one of several matches. They share their deals, unless a player could remember them."""
    if may_repeat_deals(players) or not number:
        return seed
    return int(np.random.SeedSequence([checked_seed(seed), number]).generate_state(1, np.uint64)[0])


def batches_of_deals(
    seed: int, start: int, stop: int, rotations: int, players: Sequence[CompactPolicy]
) -> Iterator[Array]:
    """The [rotations, deals] seeds of a match's deals from `start` to `stop`, a batch at a time.

    If a player fails, the batch in play is lost. So where play is dear, it is a small part of all
    that has been played.
    """
    busy = max(p.caller.at_once if isinstance(p, TextPolicy) else 0 for p in players)
    least = 4 * busy + FEWEST_DEALS
    least = TABLES if all(player.cheap for player in players) else least
    while (size := min(max(least, start // 8), TABLES, stop - start)) > 0:
        if may_repeat_deals(players):
            yield np.tile(first_seeds(seed, size, start), (rotations, 1))
        else:
            yield first_seeds(seed, size * rotations, start * rotations).reshape(size, -1).T
        start += size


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
