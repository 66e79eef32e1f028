"""Duplicate play: every deal is played once with the agents in each rotation of the seats."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from stud_agents.measure.intervals import ci95, ci95_of
from stud_env import Agent, Array
from stud_env.tables import first_seeds

TABLES = 8192


class Rotation(NamedTuple):
    """Some of the deals, to be played side by side with one order of seats."""

    deals: slice
    seeds: Array
    seating: Array
    """[tables, seats]: which agent sits there."""


def line_ups(agents: int, seats: int) -> Array:
    """[rotations, seats]: which agent sits there. They sit in order, and the last fills up."""
    first = np.minimum(np.arange(seats), agents - 1)
    return np.array([np.roll(first, shift) for shift in range(seats)])


class Duplicate:
    """The rotations to play, and each agent's winnings over them.

    The agents sit in order, and the last fills any spare seats. `games`, which are hands or
    tournaments, are rounded up to whole rotations. `most` is the most that a seat can win in one.
    """

    def __init__(self, agents: Sequence[Agent], seats: int, games: int, most: float) -> None:
        if isinstance(agents, str) or not 2 <= len(agents) <= 8:
            raise ValueError("name two to eight agents")
        if len(agents) > seats:
            raise ValueError(f"{len(agents)} agents do not fit a game of {seats} seats")
        self._seats, self._line_ups = seats, line_ups(len(agents), seats)
        self._swings = most / np.bincount(self._line_ups[0])
        # An agent's mean over a deal's rotations is one sample: the rotations are not independent.
        self._samples = np.zeros((-(-games // seats), len(agents)))
        self._squares = np.zeros(len(agents))
        self.games = len(self._samples) * seats

    def rotations(self, seed: int) -> Iterator[Rotation]:
        seeds = first_seeds(seed, len(self._samples))
        for start in range(0, len(seeds), TABLES):
            deals = slice(start, start + TABLES)
            for line_up in self._line_ups:
                seating = np.tile(line_up, (len(seeds[deals]), 1))
                yield Rotation(deals, seeds[deals], seating)

    def record(self, rotation: Rotation, rewards: Array) -> None:
        """Enter what was won in a rotation, as [tables, seats]."""
        sits = rotation.seating[0, :, None] == np.arange(len(self._squares))
        won = rewards @ (sits / sits.sum(axis=0))
        self._samples[rotation.deals] += won / self._seats
        self._squares += (won**2).sum(axis=0)

    def winnings(self, agent: int) -> tuple[float, float]:
        """The mean for each of the agent's seats in one game, and half its 95% interval."""
        samples = self._samples[:, agent]
        return float(samples.mean()), ci95(samples, self._swings[agent] / self._seats)

    def unpaired_ci95(self, agent: int) -> float:
        """What that half interval would be if every game had been dealt afresh."""
        spread = self._squares[agent] - self.games * self._samples[:, agent].mean() ** 2
        return ci95_of(spread / (self.games - 1), self.games, self._swings[agent])
