"""Spots: the public states in which search begins with two hands left."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stud_agents.search.scope import search_street
from stud_env import Action, Array, CompactPolicy, Policy, PublicState, Rules, Tables, play_out


def seats_in_spots(tables: Tables) -> Array:
    """[tables, seats], once play has stopped where search begins: the two who are in a spot."""
    live = tables.live
    return np.asarray(live & ((tables.actors >= 0) & (live.sum(axis=1) == 2))[:, None])


def live_seats(state: PublicState) -> list[int]:
    return [seat for seat, live in enumerate(state.hand.live) if live]


def strayed(probabilities: Array, masks: Array, share: Array | float) -> Array:
    """With a share of them spread evenly over the legal actions but a fold."""
    staying = masks * (np.arange(len(Action)) != Action.FOLD)
    staying[:, Action.FOLD] = ~staying.any(axis=1)  # where it is the only choice
    even = staying / staying.sum(axis=1, keepdims=True)
    return np.asarray((1 - share) * probabilities + share * even)


class Straying(CompactPolicy):
    """An agent that now and then calls or raises with any cards, and so gets into rare spots."""

    def __init__(self, agent: CompactPolicy, rules: Rules, share: float) -> None:
        self.agent, self.rules, self.share = agent, rules, share

    def play(self, compact: Array, masks: Array) -> Array:
        return strayed(self.agent.play(compact, masks), masks, self.share)


class Sample(NamedTuple):
    states: list[PublicState]
    seatings: Array
    """The one from which each state came."""
    reached: Array
    """For each seating, the share of its hands that came to a spot with betting still to come."""
    weights: Array
    """How many ordinary draws each state counts for."""


def sample_subgames(
    rules: Rules,
    seatings: Sequence[Sequence[Policy]],
    hands: int,
    count: int,
    rng: np.random.Generator,
    wanted: Array | None = None,
    pot_power: float = 0,
) -> Sample:
    """Play up to where search begins, taking the seatings in turn, and draw spots evenly by pot.

    `wanted` is [seatings, seats]. Given that, a spot counts only if one of those seats is in it.
    A spot's chance goes as that power of its pot: what is won varies most in the large ones.
    """
    tables, policies = Tables(rules, hands), [policy for seating in seatings for policy in seating]
    distinct = list({id(policy): policy for policy in policies}.values())
    numbers = np.reshape(
        [list(map(id, distinct)).index(id(p)) for p in policies], (len(seatings), -1)
    )
    tables.deal(rng)
    which = tables.every % len(seatings)
    play_out(tables, distinct, numbers[which], search_street(rules))
    in_spot = (seats_in_spots(tables) & (True if wanted is None else wanted[which])).any(axis=1)
    waiting = np.flatnonzero(in_spot)
    rewards = tables.rewards()  # so far, what each seat has put in
    by_pot = waiting[rewards[waiting].sum(axis=1).argsort(kind="stable")]
    odds = np.abs(rewards[by_pot].sum(axis=1, dtype=np.float64)) ** pot_power
    marks = (np.arange(count if len(waiting) else 0) + rng.random()) / count
    places = odds.cumsum().searchsorted(marks * odds.sum(), "right")
    drawn, weights = by_pot[places], odds.sum() / max(len(odds), 1) / odds[places]
    states = [PublicState.of(tables.hand(index)) for index in drawn]
    return Sample(states, which[drawn], np.bincount(which, in_spot) / np.bincount(which), weights)
