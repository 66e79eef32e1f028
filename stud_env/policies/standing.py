"""Where a hand stands among all those that a board allows. It is counted, and so has no noise."""

from typing import Annotated, Protocol

import numpy as np

from stud_env.engine.ranking import (
    FLUSH,
    ONE_OF_EACH_SUIT,
    rank_eight_or_better,
    rank_hand,
    rank_low,
    rank_unsuited,
    ranks_of_suit,
    value,
)
from stud_env.engine.state import HILO, RAZZ
from stud_env.native.kernel import compiled, inlined
from stud_env.native.records import Array, Number, Rate, record_type
from stud_env.native.sets import count, has, highest, lowest, only

Column = Annotated[Array, (np.int32, 512)]  # three cards have 455 mixes of ranks


class Spread(Protocol):
    """The hands that one board makes with some down cards, by their ranks, and then its flushes."""

    board: Number
    unseen: Number
    down: Number
    entries: Number
    total: Number
    has_low: Rate
    worth: Column
    low: Column
    weight: Column


SPREAD = record_type(Spread)


@inlined
def ways_to_choose(items: int, wanted: int) -> int:
    ways = 1
    for taken in range(wanted):
        ways = ways * (items - taken) // (taken + 1)
    return max(ways, 0) if wanted >= 0 else 0


@inlined
def take_one(pool: int, rank: int, wanted: bool) -> tuple[int, int]:
    """A card of this rank, and how many there were to take."""
    cards = pool & ONE_OF_EACH_SUIT << rank
    return (cards & -cards, count(cards)) if wanted else (0, 1)


@inlined
def enter(spread: Spread, worth: int, low: int, weight: int) -> None:
    entry = np.uint64(spread.entries)
    spread.worth[entry], spread.low[entry], spread.weight[entry] = worth, low, weight
    spread.entries += 1


@compiled
def enter_flushes(spread: Spread, deals: int) -> int:
    """One entry for each highest suited down card. Returns how many deals make a flush."""
    flushes, down = 0, spread.down
    for suit in range(4):
        showing, live = ranks_of_suit(spread.board, suit), ranks_of_suit(spread.unseen, suit)
        needed, others = 5 - count(showing), count(spread.unseen) - count(live)
        for top in range(13 if 0 < needed <= down else 0):
            lower, ways = live & only(top) - 1, 0
            for suited in range(needed, down + 1 if has(live, top) else 0):
                ways += ways_to_choose(count(lower), suited - 1) * ways_to_choose(
                    others, down - suited
                )
            if ways:
                ranks = highest(showing | only(top) | lowest(lower, needed - 1), 5)
                enter(spread, value(FLUSH, ranks, 0), -1, ways * deals)
                flushes += ways
    return flushes


@compiled
def fill(spread: Spread, variant: int, board: int, unseen: int, down: int) -> None:
    """A flush is taken to be as likely with any ranks, which is nearly so."""
    if spread.board == board and spread.unseen == unseen and spread.down == down:
        return
    spread.board, spread.unseen, spread.down, spread.entries = board, unseen, down, 0
    deals = max(ways_to_choose(count(unseen), down), 1)
    plain = deals - (0 if variant == RAZZ else enter_flushes(spread, deals))
    lows = 0
    for a in range(13 if down else 1):
        first, first_ways = take_one(unseen, a, down > 0)
        for b in range(a, 0 if not first_ways else 13 if down > 1 else a + 1):
            second, second_ways = take_one(unseen ^ first, b, down > 1)
            pairs = first_ways * second_ways // (2 if down > 1 and a == b else 1)
            for c in range(b, 0 if not pairs else 13 if down > 2 else b + 1):
                third, ways = take_one(unseen ^ first ^ second, c, down > 2)
                if ways:
                    ways *= pairs
                    if down > 2 and b == c:
                        ways = ways // 3 if a == b else ways // 2
                    cards = board | first | second | third
                    low = rank_eight_or_better(cards) if variant == HILO else 0
                    worth = rank_low(cards) if variant == RAZZ else rank_unsuited(cards)
                    enter(spread, worth, low, ways * plain)
                    lows += ways * (low > 0)
    spread.total, spread.has_low = deals * deals, lows / deals


@compiled
def share_below(spread: Spread, worths: Array, worth: int) -> float:
    """The share of the spread that a hand beats, with ties counted half."""
    twice, mine = np.int32(0), np.int32(worth)
    for entry in range(np.uint64(spread.entries)):
        weight, theirs = spread.weight[entry], worths[entry]
        twice = np.int32(twice + weight * (theirs < mine) + weight * (theirs <= mine))
    return float(twice / 2 / spread.total)


@compiled
def standing(spread: Spread, variant: int, cards: int) -> tuple[float, float]:
    """The share that these cards beat, and in hi-lo the same for their low, which may be 0."""
    high = share_below(spread, spread.worth, rank_hand(variant, cards))
    low = rank_eight_or_better(cards) if variant == HILO else 0
    return high, share_below(spread, spread.low, low) if low else 0.0


@compiled
def share_at_showdown(spread: Spread, variant: int, high: float, low: float) -> float:
    if variant != HILO:
        return high
    return (high + (low if low else high * (1 - spread.has_low))) / 2
