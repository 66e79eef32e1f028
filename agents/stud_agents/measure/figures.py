"""Figures with their intervals, and the sum of independent ones."""

from dataclasses import dataclass
from math import hypot, sqrt
from typing import Self

import numpy as np

from stud_agents.measure.intervals import ci95, plus_minus
from stud_env import Array


@dataclass(frozen=True)
class Figure:
    """A rate of winning, in thousandths of a small bet a hand."""

    msb_per_hand: float = 0.0
    """The mean."""
    ci95: float = 0.0
    """Half the width of the 95% interval."""
    agent: str = ""
    """Who wins it, in an evaluation's results."""

    @classmethod
    def of_hands(cls, won: Array) -> Self:
        """The mean of independent hands' results, which are in small bets."""
        return cls(1000 * float(won.mean()), 1000 * ci95(won, swing=np.abs(won).max()))

    @classmethod
    def of_spots(cls, sums: Array, weights: Array, reached: float, hands: int) -> Self:
        """The mean over all hands of something that is won only in spots.

        Each spot gives a weighted sum in small bets, and its weight. The share of hands that
        reach one was counted over `hands`. The interval allows for one more spot like the wildest.
        """
        if not weights.any():
            return cls()
        mean = float(sums.sum() / weights.sum())
        errors = (sums - mean * weights) / weights.mean()
        counting = 1.96 * mean * sqrt(reached * (1 - reached) / hands)
        interval = hypot(reached * ci95(errors, swing=np.abs(errors).max()), counting)
        return cls(1000 * reached * mean, 1000 * interval)

    def __add__(self, other: Self) -> Self:
        return type(self)(self.msb_per_hand + other.msb_per_hand, hypot(self.ci95, other.ci95))

    def __mul__(self, scale: float) -> Self:
        return type(self)(self.msb_per_hand * scale, self.ci95 * abs(scale))

    def __str__(self) -> str:
        return plus_minus(self.msb_per_hand, self.ci95)
