"""Where search begins, and which hands it can solve."""

import numpy as np

from stud_env import Array, Hand, Layout, Rules
from stud_env.ranges import deck_lasts


def search_street(rules: Rules) -> int:
    """The street of the last upcard, which in the full game is sixth.

    No public card follows it, so the rest of a two-handed pot is one small tree of betting.
    """
    return min(rules.deal.river - 1, rules.last_street)


def why_unsolvable(hand: Hand) -> str:
    """What keeps the rest of a hand from being solved over ranges; nothing, if it can be."""
    if sum(hand.live) != 2 or hand.done or hand.street < search_street(hand.rules):
        return "solving needs two hands left, a decision due and every upcard dealt"
    if not deck_lasts(hand):
        return "solving needs a deck that lasts: no common card, and no reshuffle"
    return ""


def can_be_solved(hand: Hand) -> bool:
    return not why_unsolvable(hand)


def two_began_search_street(compact: Array, rules: Rules) -> Array:
    """For each observation: whether that street has come, and just two seats got a card on it."""
    cards = Layout.of(rules, "compact").split(compact)["cards"]
    last_upcards = cards[..., rules.hole_cards + search_street(rules) - 3]
    return np.asarray(np.count_nonzero(last_upcards, axis=-1) == 2)
