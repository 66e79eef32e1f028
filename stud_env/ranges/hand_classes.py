"""A range, summed up as a player would say it."""

import numpy as np

from stud_env.engine.ranking import LOW_BASE, PAIR, ranks_of_suit, read_value
from stud_env.hand_names import ACE_LOW_RANKS, WORD
from stud_env.native.records import Array
from stud_env.ranges.holdings import as_sets
from stud_env.ranges.range import Range
from stud_env.ranges.showdown import strengths

CATEGORIES = "no pair", "one pair", "two pair", "three of a kind", "a straight", "a flush"
HIGHS = np.array([*CATEGORIES, "a full house", "four of a kind", "a straight flush"])
LOWS = np.array([*(f"{WORD[rank]} low" for rank in ACE_LOW_RANKS), "paired"])


def hand_classes(own: Range) -> dict[str, float]:
    """The chance of each class of hand that the seat holds now, the likeliest first."""
    names, which = np.unique(_names(own), return_inverse=True)
    chances = np.bincount(which, own.probabilities)
    order = np.argsort(-chances, kind="stable")
    return {str(names[row]): float(chances[row]) for row in order if chances[row]}


def _names(own: Range) -> Array:
    rules, cards = own.hand.rules, own.board | as_sets(own.holdings)
    (worth,), (low,) = strengths(rules.variant, np.array([own.board]), own.holdings)
    if rules.variant == "razz":
        category, ranks, kickers = read_value(LOW_BASE - worth)
        return np.asarray(LOWS[np.where(category, -1, np.log2(ranks | kickers).astype(int))])
    category, to_come = read_value(worth)[0], not rules.solvable and own.hand.street < 7
    suited = np.max([np.bitwise_count(ranks_of_suit(cards, suit)) for suit in range(4)], axis=0)  # type: ignore[arg-type]
    drawing = to_come & (suited == min(own.hand.street, 4)) & (category <= PAIR)
    names = HIGHS[category] + np.where(drawing, " with a flush draw", "")
    return np.asarray(names + np.where(low, " and a low", ""))
