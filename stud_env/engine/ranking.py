"""What a set of up to seven cards is worth. A greater number is always the better hand."""

from collections.abc import Callable
from functools import partial

import numpy as np

from stud_env.cards import UNKNOWN, rank_card
from stud_env.engine.state import RAZZ, SLOTS, Table
from stud_env.native.kernel import compiled, inlined
from stud_env.native.records import Array
from stud_env.native.sets import count, has, highest, lowest

HIGH_CARD, PAIR, TWO_PAIR, TRIPS, STRAIGHT, FLUSH, FULL_HOUSE, QUADS, STRAIGHT_FLUSH = range(9)

ALL_RANKS = 0x1FFF
ACE_TO_EIGHT = 0xFF
ONE_OF_EACH_SUIT = 0x0001000100010001
LOW_BASE = 1 << 30  # a low is worth this less its value as a poker hand


@compiled
def value(category: int, ranks: int, kickers: int) -> int:
    return category << 26 | ranks << 13 | kickers


@compiled
def read_value(worth: int) -> tuple[int, int, int]:
    """Category, the ranks that make it, and the kickers."""
    return worth >> 26, worth >> 13 & ALL_RANKS, worth & ALL_RANKS


@compiled
def ranks_of_suit(cards: int, suit: int) -> int:
    return cards >> 16 * suit & ALL_RANKS


@compiled
def ace_low(ranks: int) -> int:
    return (ranks << 1 | ranks >> 12) & ALL_RANKS


@inlined
def rank_counts(cards: int) -> tuple[int, int, int, int]:
    """The ranks held at least once, twice, three times and four times."""
    c, d = ranks_of_suit(cards, 0), ranks_of_suit(cards, 1)
    h, s = ranks_of_suit(cards, 2), ranks_of_suit(cards, 3)
    twice = c & d | h & s | (c | d) & (h | s)
    return c | d | h | s, twice, c & d & (h | s) | h & s & (c | d), c & d & h & s


def _best_straight(ranks: int) -> int:
    """The top rank of the best straight, as a set; empty if there is none."""
    run = ranks << 1 | ranks >> 12  # the ace plays at both ends
    return highest(run & run >> 1 & run >> 2 & run >> 3 & run >> 4, 1) << 3


def _for_each_set_of_ranks(function: Callable[[int], int]) -> Array:
    return np.array(list(map(function, range(ALL_RANKS + 1))), np.int16)


# Equity ranks millions of hands a second, and looking these up is faster than counting bits.
SIZE, BEST_STRAIGHT = _for_each_set_of_ranks(count), _for_each_set_of_ranks(_best_straight)
FIVE_LOWEST = _for_each_set_of_ranks(lambda ranks: lowest(ace_low(ranks), 5))
KICKERS = np.array([_for_each_set_of_ranks(partial(highest, keep=n)) for n in (5, 3, 1)])


@inlined
def look_up(table: Array, ranks: int) -> int:
    return int(np.int64(table[np.uint64(ranks)]))


@inlined
def rank_by_pairs(ranks: int, pairs: int, trips: int, quads: int) -> int:
    """The best five cards, straights and flushes aside."""
    if quads:
        return value(QUADS, quads, highest(ranks ^ quads, 1))
    if trips:
        trips = highest(trips, 1)
        if pairs != trips:
            return value(FULL_HOUSE, trips, highest(pairs ^ trips, 1))
        return value(TRIPS, trips, highest(ranks ^ trips, 2))
    # The three common categories count their pairs, and share a path: a branch would be a toss-up.
    pairs &= pairs - (look_up(SIZE, pairs) > 2)  # a third pair does not play
    category = look_up(SIZE, pairs)
    kickers = look_up(KICKERS[np.uint64(category)], ranks ^ pairs)
    return value(category, pairs, 0) | kickers << 13 * (pairs == 0)


@inlined
def high_of_ranks(ranks: int, pairs: int, trips: int, quads: int) -> int:
    """The best five cards, flushes aside, from their `rank_counts`."""
    top = look_up(BEST_STRAIGHT, ranks)
    return value(STRAIGHT, top, 0) if top else rank_by_pairs(ranks, pairs, trips, quads)


@inlined
def low_of_ranks(ranks: int, pairs: int, trips: int, quads: int) -> int:
    """The lowest five cards, ace low, repeating a rank only where it must (9)."""
    short, ranks = 5 - look_up(SIZE, ranks), look_up(FIVE_LOWEST, ranks)
    if short <= 0:
        return LOW_BASE - value(HIGH_CARD, ranks, 0)
    pairs = lowest(ace_low(pairs), short)
    trips = lowest(ace_low(trips), short - count(pairs)) if trips else 0
    quads = lowest(ace_low(quads), short - count(pairs) - count(trips)) if quads else 0
    return LOW_BASE - rank_by_pairs(ranks, pairs, trips, quads)


@inlined
def eight_or_better_of_ranks(ranks: int) -> int:
    """The low, or 0 if it does not qualify."""
    five = look_up(FIVE_LOWEST, ranks)
    qualifies = (five <= ACE_TO_EIGHT) & (look_up(SIZE, five) == 5)
    return (LOW_BASE - value(HIGH_CARD, five, 0)) * qualifies


@inlined
def rank_high(cards: int) -> int:
    # Seven cards that hold a flush or a straight cannot hold a full house or quads as well.
    for suit in range(4):
        suited = ranks_of_suit(cards, suit)
        if look_up(SIZE, suited) >= 5:
            top = look_up(BEST_STRAIGHT, suited)
            return value(STRAIGHT_FLUSH, top, 0) if top else value(FLUSH, highest(suited, 5), 0)
    ranks, pairs, trips, quads = rank_counts(cards)
    return high_of_ranks(ranks, pairs, trips, quads)


@inlined
def rank_low(cards: int) -> int:
    ranks, pairs, trips, quads = rank_counts(cards)
    return low_of_ranks(ranks, pairs, trips, quads)


@compiled
def rank_eight_or_better(cards: int) -> int:
    return eight_or_better_of_ranks(rank_counts(cards)[0])


@inlined
def rank_hand(variant: int, cards: int) -> int:
    """What opens a round and wins the pot, or in hi-lo its high half."""
    return rank_low(cards) if variant == RAZZ else rank_high(cards)


@compiled
def best_card(table: Table, seat: int, slots: int, for_low: bool) -> int:
    """What the best card in some of a seat's slots is worth; -1 if none is known."""
    best = -1
    for slot in range(SLOTS):
        if has(slots, slot) and table.cards[seat, slot] != UNKNOWN:
            best = max(best, rank_card(table.cards[seat, slot], for_low))
    return best
