"""Spots: the public states in which the last streets begin, as play arrives at them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stud_agents.solver.walk import Walk
from stud_env import Array, Policy, PublicState, Range, Rules, Tables, play_out
from stud_env.ranges import meetings

RIVER_SAMPLES = 600


def late_street(rules: Rules) -> int:
    """Where exact play starts: sixth street, or in a small game the last."""
    return min(rules.last_street, 6)


def has_late_streets(rules: Rules) -> bool:
    return rules.num_players == 2 and not rules.untidy


class Arrivals(NamedTuple):
    states: list[PublicState]
    reached: int
    """How many of the hands got so far with betting still to come."""
    hands: int


def arrive(
    rules: Rules, seatings: Sequence[Sequence[Policy]], hands: int, spots: int, rng: np.random.Generator
) -> Arrivals:
    """Play hands up to the late street, each with one of the seatings, and keep the first spots."""
    tables, policies = Tables(rules, hands), [policy for seating in seatings for policy in seating]
    distinct = list({id(policy): policy for policy in policies}.values())
    numbers = np.reshape([list(map(id, distinct)).index(id(p)) for p in policies], (-1, 2))
    tables.deal(rng)
    play_out(tables, distinct, numbers[rng.integers(len(seatings), size=hands)], late_street(rules))
    waiting = tables.waiting()
    return Arrivals([PublicState.of(tables.hand(i)) for i in waiting[:spots]], len(waiting), hands)


def weight_of_meeting(mine: Range, theirs: Range, weights: Array | None = None) -> Array:
    """The sum, over holdings that do not clash, of the product of their weights."""
    met = meetings(mine.holdings, theirs.holdings, theirs.weights[None, :, None]).ravel()
    return np.asarray(met @ (mine.weights if weights is None else weights))
