"""What holdings win against a range, in one pass over both in order of strength.

A holding cannot meet one that shares a card with it. So running totals are kept of the opposing
weight that holds each card, each pair and each triple, and inclusion and exclusion removes clashes.
"""

from math import comb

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
def subsets(cards: Array) -> tuple[int, int, int, int, int, int, int]:
    """The rows of a holding's three cards, three pairs and one triple, as far as it has them."""
    size = len(cards)
    a, b, c = cards[0], cards[min(1, size - 1)], cards[size - 1]
    low, high = min(a, b, c), max(a, b, c)
    middle = a + b + c - low - high
    outer = PAIRS + high * (high - 1) // 2 + low
    if size < 3:
        other, outer = (1 + high, outer) if size == 2 else (NOTHING, NOTHING)
        return 1 + low, other, NOTHING, outer, NOTHING, NOTHING, NOTHING
    lower = middle * (middle - 1) // 2 + low
    triple = TRIPLES + high * (high - 1) * (high - 2) // 6 + lower
    return 1 + low, 1 + middle, 1 + high, outer, PAIRS + lower, outer - low + middle, triple


@compiled
def add(totals: Array, cards: Array, weights: Array) -> None:
    for row in (0, *subsets(cards)):
        total = totals[row]
        for column in range(len(weights) if row != NOTHING else 0):
            total[column] += weights[column]


@compiled
def clear(totals: Array, holdings: Array, columns: int) -> None:
    for holding in range(len(holdings)):
        for row in (0, *subsets(holdings[holding])):
            for column in range(columns):
                totals[row, column] = 0


@compiled
def meet(totals: Array, cards: Array, share: float, out: Array) -> None:
    """Add a share of the weight so far that does not clash with these cards."""
    a, b, c, ab, ac, bc, abc = subsets(cards)
    for j in range(len(out)):
        cards_held = totals[a, j] + totals[b, j] + totals[c, j] + totals[abc, j]
        pairs_held = totals[ab, j] + totals[ac, j] + totals[bc, j]
        out[j] += share * (totals[0, j] - cards_held + pairs_held)


@compiled
def sweep(mine: Array, theirs: Array, weights: Array, totals: Array, *ranked: Array) -> None:
    """Add a share of the weight that each holding beats, and half as much of what it ties.

    Each side is ranked as its order and its strengths. A strength below 0 is left out.
    """
    my_order, my_worth, their_order, their_worth, share, out = ranked
    start = added = 0
    while start < len(mine):
        worth, stop = my_worth[my_order[start]], start
        while stop < len(mine) and my_worth[my_order[stop]] == worth:
            stop += 1
        while added < len(theirs) and their_worth[their_order[added]] < worth:
            if their_worth[their_order[added]] >= 0:
                add(totals, theirs[their_order[added]], weights[their_order[added]])
            added += 1
        before = added
        ties = added < len(theirs) and their_worth[their_order[added]] == worth
        for index in my_order[start : stop if worth >= 0 else start]:
            meet(totals, mine[index], share[0] / 2 if ties else share[0], out[index])
        while worth >= 0 and added < len(theirs) and their_worth[their_order[added]] == worth:
            add(totals, theirs[their_order[added]], weights[their_order[added]])
            added += 1
        for index in my_order[start : stop if added > before else start]:
            meet(totals, mine[index], share[0] / 2, out[index])
        start = stop
    clear(totals, theirs, weights.shape[1])


@kernel
def _sweep(start: int, stop: int, mine: Array, theirs: Array, weights: Array, *rest: Array) -> None:
    totals, my_order, my_worth, their_order, their_worth, share, out = rest
    for board in range(start, stop):
        ranked = my_order[board], my_worth[board], their_order[board], their_worth[board]
        sweep(mine, theirs[board], weights[board], totals, *ranked, share, out[board])


def _add_beaten(
    mine: Array,
    theirs: Array,
    weights: Array,
    worths: tuple[Array, Array],
    share: float,
    out: Array,
) -> None:
    ranked = [part for worth in worths for part in (worth.argsort(axis=1), worth)]

    def run(start: int, stop: int) -> None:
        totals = np.zeros((NOTHING + 1, weights.shape[2]))
        _sweep(start, stop, mine, theirs, weights, totals, *ranked, np.array([share]), out)

    in_parallel(run, len(weights), worth_a_thread=1 + 50_000 // max(out[:1].size, 1))


def _checked(mine: Array, theirs: Array, weights: Array) -> tuple[Array, Array, Array]:
    theirs = np.broadcast_to(theirs, (*weights.shape[:2], theirs.shape[-1]))
    for cards in mine, theirs:
        if not 1 <= cards.shape[-1] <= 3 or ((cards < 0) | (cards >= 52)).any():
            raise ValueError("a holding is one to three cards, each numbered from 0 to 51")
    return mine.astype(np.int64), theirs.astype(np.int64, "C"), weights.astype(np.float64, "C")


def meetings(mine: Array, theirs: Array, weights: Array) -> Array:
    """[boards, my holdings, ranges]: the weight of their holdings that each of mine can meet.

    `mine` is [holdings, cards]. `theirs` is the same, or has a list for each board, and `weights`
    is [boards, their holdings, ranges].
    """
    if not mine.shape[-1]:  # no down card, so no clash
        return np.asarray(weights.sum(axis=1, keepdims=True, dtype=np.float64))
    mine, theirs, weights = _checked(mine, theirs, weights)
    met = np.zeros((len(weights), len(mine), weights.shape[2]))
    worths = np.ones(met.shape[:2], np.int64), np.zeros(weights.shape[:2], np.int64)
    _add_beaten(mine, theirs, weights, worths, 1.0, met)
    return met


def showdowns(variant: Variant, boards: Array, mine: Array, theirs: Array, weights: Array) -> Array:
    """As `meetings`, but with each weight times the share of the pot that my holding wins.

    `boards` is [boards, 2]: my upcards and theirs, as sets. Odd chips are taken to divide.
    """
    mine, theirs, weights = _checked(mine, theirs, weights)
    won = np.zeros((len(weights), len(mine), weights.shape[2]))
    my_high, my_low = strengths(variant, boards[:, 0], mine)
    high, low = strengths(variant, boards[:, 1], theirs)
    halves = [(my_high, high)]
    if variant == "hilo":
        halves.append((np.where(my_low, my_low, -1), low))
        # Where neither has a low, the high hand takes that half as well.
        halves.append((np.where(my_low, -1, my_high), np.where(low, -1, high)))
    for worths in halves:
        _add_beaten(mine, theirs, weights, worths, 0.5 if variant == "hilo" else 1.0, won)
    return won
