"""MCCFR's card buckets. In the small games they lose nothing."""

from typing import Annotated, Literal, Protocol

import numpy as np

from stud_agents.features.cards import OUTCOMES, longest_run, longest_suit, prospects
from stud_env import Array
from stud_env.cards import UNKNOWN
from stud_env.engine.ranking import (
    FLUSH,
    FULL_HOUSE,
    HIGH_CARD,
    LOW_BASE,
    PAIR,
    STRAIGHT,
    TRIPS,
    TWO_PAIR,
    rank_counts,
    rank_high,
    ranks_of_suit,
    read_value,
    value,
)
from stud_env.engine.state import DOOR_SLOT, RAZZ, Table
from stud_env.native.kernel import compiled
from stud_env.native.records import record_type
from stud_env.native.sets import count
from stud_env.observation.info_state import InfoState
from stud_env.policies.equity import estimate_equity
from stud_env.policies.standing import (
    SPREAD,
    Spread,
    fill,
    share_at_showdown,
    share_below,
    standing,
)

Abstraction = Literal[2, 3]  # its version: a key means nothing under another
TIER_BITS = 5  # the low bits of a version 3 bucket, which are its equity

EQUITY_SAMPLES = 200
# Third street's equities crowd around a half; by the river the differences at the top matter most.
EARLY_EDGES = np.array(
    [0.26, 0.31, 0.35, 0.39, 0.43, 0.47, 0.51, 0.55, 0.6, 0.65, 0.7, 0.76, 0.83, 0.91]
)
LATE_EDGES = np.array(
    [0.04, 0.12, 0.2, 0.28, 0.36, 0.44, 0.52, 0.6, 0.68, 0.76, 0.83, 0.89, 0.94, 0.98]
)
COUNTED_EDGES = (
    np.array([3, 8, 15, 23, 31, 39, 46, 53, 60, 66, 72, 77, 82, 86.5, 90, 93, 95.5, 97.5, 99]) / 100
)
MATCHUP_EDGES = np.array([0.2, 0.33, 0.44, 0.5, 0.56, 0.67, 0.8])
# Hands that divide the usual ones about evenly, from the worst up: highs, and then lows.
RUNGS = np.array(
    [
        [value(HIGH_CARD, 1 << 12, 0)]
        + [value(PAIR, 1 << rank, 0) for rank in (0, 3, 6, 9, 11)]
        + [value(TWO_PAIR, 1 << rank, 0) for rank in (0, 7, 10, 12)]
        + [value(category, 0, 0) for category in (TRIPS, STRAIGHT, FLUSH, FULL_HOUSE)],
        [LOW_BASE - value(PAIR, 0, 0)]
        + [LOW_BASE - value(HIGH_CARD, 1 << top, 0) for top in (12, 11)]
        + [
            LOW_BASE - value(HIGH_CARD, lead << top - 1, 0)
            for top in (10, 9, 8, 7, 6)
            for lead in (3, 2)
        ]
        + [LOW_BASE - value(HIGH_CARD, 1 << 5, 0)],
    ]
)
SEVEN, TEN, QUEEN, KING = 1 << 5, 1 << 8, 1 << 10, 1 << 11
CONNECTED, PAIRED, FRIGHTENING = 4, 5, 6  # boards; a plain one goes by its highest rank
STRAIGHT_DRAW, FLUSH_DRAW = 3, 4  # hands; a made one goes by its category


class Scratch(Protocol):
    """One thread's scratch."""

    mine: Annotated[Spread, SPREAD]
    theirs: Annotated[Spread, SPREAD]
    spare: Annotated[Spread, SPREAD]
    outcomes: Annotated[Array, (np.float64, len(OUTCOMES))]


SCRATCH = record_type(Scratch)


@compiled
def most_suited(cards: int) -> int:
    return count(ranks_of_suit(cards, longest_suit(cards)))


@compiled
def rank_tier(ranks: int) -> int:
    """Of the highest rank, from 0 to 3."""
    return (ranks >= SEVEN) + (ranks >= TEN) + (ranks >= KING)


@compiled
def board_class(board: int) -> int:
    """How a board looks from across the table."""
    category, ranks, _ = read_value(rank_high(board))
    suited = most_suited(board)
    if category > PAIR or suited >= 4:
        return FRIGHTENING
    if category == PAIR:
        return PAIRED
    if count(board) <= 2:
        return rank_tier(ranks)
    if suited >= 3 or longest_run(ranks) == count(board):
        return CONNECTED
    return int(ranks >= QUEEN)


@compiled
def hand_class(cards: int, board: int, street: int) -> int:
    """What the hole cards add to the board: nothing, a pair, more than that, or a draw."""
    category, needed = read_value(rank_high(cards))[0], min(street, 4)
    if street < 7 and category <= PAIR:
        if most_suited(cards) >= needed:
            return FLUSH_DRAW
        if longest_run(rank_counts(cards)[0]) >= needed:
            return STRAIGHT_DRAW
    return min(category, TWO_PAIR) if category > read_value(rank_high(board))[0] else HIGH_CARD


@compiled
def exact_bucket(info: InfoState, game: Table) -> int:
    """A small game's ranks: so few cards make no flush."""
    bucket, ranks, slots = 0, count(game.deck) // 2, game.last_street - game.first_slot
    for seat in range(game.seats):
        for slot in range(game.first_slot, info.street):
            if info.cards[seat, slot] != UNKNOWN:
                rank = (info.cards[seat, slot] >> 2) + ranks - 13
                bucket |= 1 << ranks * (slots * seat + slot - game.first_slot) + rank
    # The seat decides who opens if the boards tie.
    tied = info.cards[0, DOOR_SLOT] >> 2 == info.cards[1, DOOR_SLOT] >> 2
    may_tie = tied or slots > 3 or game.seats > 2
    return int(bucket | (info.position * may_tie) << game.seats * slots * ranks)


@compiled
def tier(share: float, edges: Array) -> int:
    passed = 0
    for edge in edges:
        passed += share >= edge
    return passed


@compiled
def matchup(mine: Spread, theirs: Spread, variant: int) -> float:
    """About how often one board beats the other, with any down cards. Both players can see this."""
    won = my_last = their_last = 0.0
    for rung in RUNGS[int(variant == RAZZ)]:
        my_share = share_below(mine, mine.worth, rung)
        their_share = share_below(theirs, theirs.worth, rung)
        won += (my_share - my_last) * (their_share + their_last) / 2
        my_last, their_last = my_share, their_share
    return won + (1 - my_last) * (1 + their_last) / 2


@compiled
def late_bucket(info: InfoState, game: Table, scratch: Scratch) -> int:
    """From sixth street, equity against the other board is counted, and so can be cut finely."""
    own, unseen = info.known[0], info.unseen
    pool = unseen | own & ~info.board[0]
    fill(scratch.mine, game.variant, info.board[0], pool, 7 - count(info.board[0]))
    fill(scratch.theirs, game.variant, info.board[1], pool, 7 - count(info.board[1]))
    if info.street == 6:
        equity = prospects(scratch.theirs, game, own, unseen, scratch.outcomes)
        hand = hand_class(own, info.board[0], info.street)
        hand = 1 + (hand == FLUSH_DRAW) if hand >= STRAIGHT_DRAW else 0
    else:
        high, low = standing(scratch.theirs, game.variant, own)
        equity, hand = share_at_showdown(scratch.theirs, game.variant, high, low), 0
    boards = tier(matchup(scratch.mine, scratch.theirs, game.variant), MATCHUP_EDGES)
    boards = boards * 2 + (min(board_class(info.board[0]), board_class(info.board[1])) >= PAIRED)
    return (boards * 4 + hand) << TIER_BITS | tier(equity, COUNTED_EDGES)


@compiled
def card_bucket(info: InfoState, game: Table, scratch: Scratch, abstraction: int) -> int:
    if game.last_street < 7:
        return exact_bucket(info, game)
    if abstraction > 2 and info.street >= 6 and count(info.board[0]) + count(info.board[1]) >= 8:
        return late_bucket(info, game, scratch)
    equity = estimate_equity(game, info, EQUITY_SAMPLES)
    bucket = tier(equity, EARLY_EDGES) if info.street <= 4 else tier(equity, LATE_EDGES)
    boards = 8 * board_class(info.board[0]) + board_class(info.board[1])
    hand = hand_class(info.known[0], info.board[0], info.street)
    # Starting hands differ in equity by little more than its noise, so ranks help sort them.
    ranks = rank_tier(read_value(rank_high(info.known[0]))[1]) if info.street == 3 else 0
    return ((boards * 8 + hand) * 4 + ranks) << (TIER_BITS if abstraction > 2 else 4) | bucket
