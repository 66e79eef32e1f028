"""What each seat can expect from a hand in play, given every card that has been dealt."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stud_agents import storage
from stud_agents.catalog import WEIGHTS
from stud_agents.features.open_hands import describe_open_hands
from stud_agents.neural.frozen import FrozenNetwork
from stud_env import Array, Rules, Tables


class Positions(NamedTuple):
    """A row for each of some seats at some tables. Amounts are in small bets."""

    tables: Array
    seats: Array
    features: Array
    shares: Array
    """Of the pot, if all were to check to the showdown."""
    scales: Array
    """What the network's output is multiplied by, since more is at stake in a large pot."""


def positions_at(tables: Tables, indices: Array, seats: Array) -> Positions:
    states, masks = tables.observe(indices, seats, sees_all=True, observation="compact")
    features, equities = describe_open_hands(states, masks.sum(axis=1) > 0, tables.rules)
    pots = -tables.rewards(indices).sum(axis=1)
    return Positions(indices, seats, features, equities * pots, np.sqrt(pots + 4))


class Values:
    """A seat's share of the pot, plus what the `network` expects the betting to bring."""

    def __init__(self, network: FrozenNetwork | None) -> None:
        self.network = network

    def __call__(self, tables: Tables) -> Array:
        """[tables, seats]: the net result to expect, in small bets. Each row sums to 0."""
        values, actors = tables.rewards(), tables.actors
        live = tables.live & (actors >= 0)[:, None]
        if not live.any():
            return values
        # Of two hands only the actor's is valued, and the other gets the rest of the pot.
        acting = np.arange(live.shape[1]) == actors[:, None]
        rival = live & ~acting & (live.sum(axis=1, keepdims=True) == 2)
        at = positions_at(tables, *np.nonzero(live & ~rival))
        values[at.tables, at.seats] += self.from_here(at)
        takers = np.where(rival.any(axis=1, keepdims=True), rival, live)
        spare = -values.sum(axis=1, keepdims=True)
        return np.asarray(values + spare * takers / takers.sum(axis=1, keepdims=True).clip(min=1))

    def from_here(self, at: Positions) -> Array:
        """What each seat will take from the pot, less what it has yet to put in."""
        if self.network is None:
            return at.shares
        return np.asarray(at.shares + at.scales * self.network.outputs(at.features)[0][:, 0])


def values_file(variant: str) -> Path:
    return WEIGHTS / f"values-{variant}.safetensors"


@cache
def _network(variant: str) -> FrozenNetwork:
    return FrozenNetwork(storage.load(values_file(variant), storage.VALUES)["weights"])


def shipped_values(rules: Rules) -> Values:
    """One network serves every table of a variant. The small games go by equity alone."""
    return Values(None if rules.solvable else _network(rules.variant))
