"""What holdings win against a range, in one pass over both in order of strength.

A holding cannot meet one that shares a card with it. So running totals are kept of the opposing
weight that holds each card, each pair and each triple, and inclusion and exclusion removes clashes.
"""

from math import comb
from typing import Any

import numpy as np

from stud_env.engine.ranking import rank_eight_or_better, rank_hand
from stud_env.engine.state import HILO
from stud_env.native.kernel import compiled, inlined, kernel
from stud_env.native.records import Array
from stud_env.native.threads import in_parallel
from stud_env.ranges.holdings import as_sets
from stud_env.rules import VARIANTS, Variant

# Rows of the totals: all the weight, then by card, by pair and by triple, then one that stays 0.
PAIRS, TRIPLES = 1 + 52, 1 + 52 + comb(52, 2)
NOTHING = TRIPLES + comb(52, 3)
LEFT_OUT, NEVER_BEATEN = -1, 2**62  # strengths of my holdings and theirs, in one part of a pot


@kernel
def _rank(variant: int, hands: Array, highs: Array, lows: Array) -> None:
    for index, hand in enumerate(hands):
        highs[index] = rank_hand(variant, hand)
        lows[index] = rank_eight_or_better(hand) if variant == HILO else 0


def strengths(variant: Variant, boards: Array, holdings: Array) -> tuple[Array, Array]:
    """[boards, holdings] twice: the worth of each hand, and in hi-lo that of its low, or 0.

    `boards` are sets of cards. `holdings` is [holdings, cards], or has a list for each board.
    """
    hands = np.asarray(boards)[:, None] | as_sets(holdings)
    highs, lows = np.empty((2, *hands.shape), np.int64)
    _rank(VARIANTS.index(variant), hands.ravel(), highs.ravel(), lows.ravel())
    return highs, lows


@inlined
def subsets(cards: Array) -> tuple[Any, ...]:
    """The row of all the weight, and those of a holding's three cards, three pairs and triple.

    What a smaller holding lacks is NOTHING.
    """
    size, every, none = len(cards), np.int64(0), np.int64(NOTHING)
    if not size:
        return every, none, none, none, none, none, none, none
    a, b, c = cards[0], cards[min(1, size - 1)], cards[size - 1]
    low, high = min(a, b, c), max(a, b, c)
    middle = a + b + c - low - high
    outer = PAIRS + high * (high - 1) // 2 + low
    if size < 3:
        other, outer = (1 + high, outer) if size == 2 else (none, none)
        return every, 1 + low, other, none, outer, none, none, none
    lower = middle * (middle - 1) // 2 + low
    triple = TRIPLES + high * (high - 1) * (high - 2) // 6 + lower
    upper = outer - low + middle
    return every, 1 + low, 1 + middle, 1 + high, outer, PAIRS + lower, upper, triple


@inlined
def add(totals: Array, cards: Array, weights: Array, ends: Array, stakes: Array) -> None:
    """Add a holding's weight in each ending, times that ending's stake. The last row is spare."""
    amounts, some = totals[-1], False
    for column, end in enumerate(ends):
        amounts[column] = weights[end] * stakes[end]
        some |= amounts[column] != 0
    for row in subsets(cards):
        total = totals[row]
        for column in range(len(ends) if some and row != NOTHING else 0):
            total[column] += amounts[column]


@inlined
def meet(totals: Array, cards: Array, ends: Array, values: Array) -> None:
    """Add to a holding's values all that has been added so far and does not clash with it."""
    _, a, b, c, ab, ac, bc, abc = subsets(cards)
    amounts = totals[-1]
    for j in range(len(ends)):
        cards_held = totals[a, j] + totals[b, j] + totals[c, j] + totals[abc, j]
        amounts[j] = totals[0, j] - cards_held + totals[ab, j] + totals[ac, j] + totals[bc, j]
    for column, end in enumerate(ends):
        values[end] += amounts[column]


@compiled
def sweep(totals: Array, ends: Array, shows: Array, stakes: Array, mine: Any, theirs: Any) -> None:
    """Go up through my holdings, adding the stake of theirs that each beats, and half of ties."""
    (my_cards, my_order, my_worth, values), (cards, order, worth, weights) = mine, theirs
    beaten = tied = 0
    for holding in my_order:
        while beaten < len(order) and worth[order[beaten]] < my_worth[holding]:
            rival = order[beaten]
            add(totals, cards[rival], weights[:, rival], shows, stakes[int(beaten < tied)])
            beaten += 1
        tied = max(tied, beaten)
        while tied < len(order) and worth[order[tied]] == my_worth[holding]:
            add(totals, cards[order[tied]], weights[:, order[tied]], shows, stakes[1])
            tied += 1
        if my_worth[holding] != LEFT_OUT:
            meet(totals, my_cards[holding], ends, values[:, holding])
    if len(cards) > TRIPLES:
        totals[:] = 0
    for rival in range(len(cards) if len(cards) <= TRIPLES else 0):
        for row in subsets(cards[rival]):
            totals[row, : len(ends)] = 0


@kernel
def _fill(start: int, stop: int, totals: Array, weights: Array, values: Array, *rest: Any) -> None:
    all_ends, bounds, sure, stakes, mine, which, my_order, my_worth, theirs, order, worth = rest
    for board in range(start, stop):
        ends = all_ends[bounds[2 * board] : bounds[2 * board + 2]]
        shows = all_ends[bounds[2 * board] : bounds[2 * board + 1]]
        for end in ends:
            values[end] = 0
        for rival in range(theirs.shape[1]):
            add(totals, theirs[board, rival], weights[:, rival], ends, sure)
        for part in range(len(order) if len(ends) else 0):
            own = mine, my_order[part, which[board]], my_worth[part, which[board]], values
            other = theirs[board], order[part, board], worth[part, board], weights
            sweep(totals, shows if part else ends, shows, stakes, own, other)


class Payoffs:
    """What my holdings win against theirs, in many endings of a hand at once.

    `boards` is [boards, 2]: my upcards and theirs, as sets. `mine` is [holdings, cards], and
    `theirs` is the same or has a list for each board. Row `n` is an ending on board `endings[n]`,
    or is skipped if that is -1. There I get `sure[n]`, and my share of `pots[n]`, in which odd
    chips are taken to divide.
    """

    def __init__(
        self,
        variant: Variant,
        boards: Array,
        mine: Array,
        theirs: Array,
        endings: Array,
        sure: Array,
        pots: Array,
    ) -> None:
        for cards in mine, theirs:
            if cards.shape[-1] > 3 or ((cards < 0) | (cards >= 52)).any():
                raise ValueError("a holding is up to three cards, each numbered from 0 to 51")
        groups = np.where(endings < 0, -1, 2 * endings + (pots == 0))  # showdowns before folds
        ends = groups.argsort(kind="stable")
        bounds = groups[ends].searchsorted(np.arange(2 * len(boards) + 1))
        my_boards, which = np.unique(boards[:, 0], return_inverse=True)
        my_high, my_low = strengths(variant, my_boards, mine)
        high, low = strengths(variant, boards[:, 1], theirs)
        parts = [(my_high, high)]
        if variant == "hilo":
            parts.append((np.where(my_low, my_low, LEFT_OUT), low))
            # Where neither has a low, the high hand takes that half as well.
            parts.append((np.where(my_low, LEFT_OUT, my_high), np.where(low, NEVER_BEATEN, high)))
        my_worth, worth = map(np.array, zip(*parts, strict=True))
        stakes = np.outer([1, 0.5], pots / min(len(parts), 2))  # of a win, and of a tie
        theirs = np.broadcast_to(theirs, (*high.shape, theirs.shape[-1]))
        self._shapes = (len(pots), theirs.shape[1]), (len(pots), len(mine))
        self._boards, self._most = len(boards), np.diff(bounds[::2]).max()
        self._arguments = (
            *(ends.astype(np.uint64), bounds, sure.astype(np.float64), stakes),
            *(mine.astype(np.int64, "C"), which, my_worth.argsort(), my_worth),
            *(theirs.astype(np.int64, "C"), worth.argsort(), worth),
        )

    def fill(self, weights: Array, values: Array) -> None:
        """Set [rows, my holdings] `values` to the sum, over their [rows, holdings] `weights` that
        do not clash, of weight times payoff."""
        if (weights.shape, values.shape) != self._shapes:
            raise ValueError(f"the weights and the values must have the shapes {self._shapes}")

        def run(start: int, stop: int) -> None:
            totals = np.zeros((NOTHING + 2, self._most))
            _fill(start, stop, totals, weights, values, *self._arguments)

        in_parallel(run, self._boards, worth_a_thread=1 + 50_000 * self._boards // values.size)


def meetings(mine: Array, theirs: Array, weights: Array) -> Array:
    """[my holdings]: the weight of their holdings that each of mine can meet."""
    met, zero = np.empty((1, len(mine))), np.zeros(1, np.int64)
    payoffs = Payoffs("high", np.zeros((1, 2), np.int64), mine, theirs, zero, zero + 1, zero)
    payoffs.fill(weights[None].astype(np.float64), met)
    return np.asarray(met[0] * (met[0] > 1e-12 * weights.sum()))  # what is less is rounding
