"""MCCFR's abstraction of heads-up stud, and the policy that a table of strategies makes.

A situation is a card bucket and a summary of the betting. In the mini game both lose nothing.
"""

from typing import Any, Self

import numpy as np

from stud_agents.neural.features import longest_run, longest_suit, worth_choosing
from stud_env import Action, Array, Rules
from stud_env.cards import UNKNOWN
from stud_env.engine.chance import scramble
from stud_env.engine.ranking import (
    HIGH_CARD,
    PAIR,
    TWO_PAIR,
    rank_counts,
    rank_high,
    ranks_of_suit,
    read_value,
)
from stud_env.engine.state import BIG_BET, BRING_IN, CHECK_CALL, COMPLETE, DOOR_SLOT, Table
from stud_env.native.kernel import compiled, kernel
from stud_env.native.sets import count
from stud_env.observation.sight import Sight, follow_betting, look, look_through
from stud_env.policies.equity import estimate_equity
from stud_env.policies.scripted import PASSIVE, first_legal

ABSTRACTION = 2  # its version: a key means nothing under another
EQUITY_SAMPLES = 200
# Third street's equities crowd around a half; by the river the differences at the top matter most.
EARLY_EDGES = np.array(
    [0.26, 0.31, 0.35, 0.39, 0.43, 0.47, 0.51, 0.55, 0.6, 0.65, 0.7, 0.76, 0.83, 0.91]
)
LATE_EDGES = np.array(
    [0.04, 0.12, 0.2, 0.28, 0.36, 0.44, 0.52, 0.6, 0.68, 0.76, 0.83, 0.89, 0.94, 0.98]
)
SEVEN, TEN, QUEEN, KING = 1 << 5, 1 << 8, 1 << 10, 1 << 11
CONNECTED, PAIRED, FRIGHTENING = 4, 5, 6  # boards; a plain one goes by its highest rank
STRAIGHT_DRAW, FLUSH_DRAW = 3, 4  # hands; a made one goes by its category

# A seat's line of play has nine bits for each street.
STREET_BITS = 9
ON_STREET = (1 << STREET_BITS) - 1
WAGER, BIG_WAGER, OPENED_PASSIVELY, CALLED = 1, 8, 64, 128
WAGERS = 7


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
def exact_bucket(sight: Sight, game: Table) -> int:
    """A small game's ranks: so few cards make no flush."""
    bucket, ranks, slots = 0, count(game.deck) // 2, game.last_street - game.first_slot
    for seat in range(2):
        for slot in range(game.first_slot, sight.street):
            if sight.cards[seat, slot] != UNKNOWN:
                rank = (sight.cards[seat, slot] >> 2) + ranks - 13
                bucket |= 1 << ranks * (slots * seat + slot - game.first_slot) + rank
    # The seat decides who opens if the boards tie.
    tied = sight.cards[0, DOOR_SLOT] >> 2 == sight.cards[1, DOOR_SLOT] >> 2 or slots > 3
    return int(bucket | (sight.position * tied) << 2 * slots * ranks)


@compiled
def card_bucket(sight: Sight, game: Table) -> int:
    if game.last_street < 7:
        return exact_bucket(sight, game)
    equity, bucket = estimate_equity(game, sight, EQUITY_SAMPLES), 0
    for edge in range(len(LATE_EDGES)):
        bucket += equity >= (EARLY_EDGES[edge] if sight.street <= 4 else LATE_EDGES[edge])
    boards = 8 * board_class(sight.board[0]) + board_class(sight.board[1])
    hand = hand_class(sight.known[0], sight.board[0], sight.street)
    # Starting hands differ in equity by little more than its noise, so ranks help sort them.
    tier = rank_tier(read_value(rank_high(sight.known[0]))[1]) if sight.street == 3 else 0
    return ((boards * 8 + hand) * 4 + tier) * 16 + bucket


@compiled
def mark(street: int, full_wagers: int, action: int) -> int:
    """What an action adds to its seat's line."""
    if action >= COMPLETE:
        marks = WAGER + BIG_WAGER * (action == BIG_BET and street == 4)
    elif action == CHECK_CALL or action == BRING_IN:
        calls = full_wagers or (street == 3 and action == CHECK_CALL)
        marks = CALLED if calls else OPENED_PASSIVELY
    else:
        marks = 0
    return marks << STREET_BITS * (street - 3)


@compiled
def on_street(line: int, street: int) -> int:
    return line >> STREET_BITS * (street - 3) & ON_STREET


@compiled
def situation(game: Table, street: int, bucket: int, mine: int, theirs: int) -> int:
    """The key of an information set. It is never 0."""
    if game.last_street == 4:
        return 1 + (bucket << 4 * STREET_BITS | mine << 2 * STREET_BITS | theirs)
    if game.last_street == 5:  # too many bits, so a hash
        lines = np.uint64(mine << 3 * STREET_BITS | theirs)
        return int(np.int64(scramble(scramble(np.uint64(bucket)) + lines))) | 1
    # This street in full; of the earlier ones, the pot's size and who pressed on the last two.
    small_bets = last = before = 0
    for earlier in range(3, street):
        my_play, their_play = on_street(mine, earlier), on_street(theirs, earlier)
        wagers = (my_play & WAGERS) + (their_play & WAGERS)
        small_bets += wagers * (2 if earlier > 4 else 1)
        small_bets += (my_play // BIG_WAGER & WAGERS) + (their_play // BIG_WAGER & WAGERS)
        before = last
        last = 0 if wagers == 0 else (3 if my_play >= CALLED else 1) + (wagers > 1)
    pot = 0
    for edge in (1, 2, 4, 6, 9, 13):
        pot += small_bets >= edge
    summary = ((street * 8 + pot) * 8 + last) * 8 + before
    betting = on_street(mine, street) << STREET_BITS | on_street(theirs, street)
    return bucket << 4 * STREET_BITS | summary << 2 * STREET_BITS | betting


@compiled
def line_of(sight: Sight, seat: int) -> int:
    """The sum of the marks of a seat's actions."""
    line = 0
    for street in range(3, sight.street + 1):
        big_bets = sight.big_bets[seat, street]
        line += mark(street, 0, BRING_IN) * sight.bring_ins[seat, street]
        line += mark(street, 0, CHECK_CALL) * sight.checks[seat, street]
        line += mark(street, 1, CHECK_CALL) * sight.calls[seat, street]
        line += mark(street, 0, COMPLETE) * (sight.wagers[seat, street] - big_bets)
        line += mark(street, 0, BIG_BET) * big_bets
    return line


@kernel
def _situate(
    start: int, stop: int, observations: Array, game: Array, at: Array, *out: Array
) -> None:
    sights, buckets, keys = out
    sight = sights[0]
    for row in range(start, stop):
        if not look(observations[row], game[0], at[0], sight):
            return
        follow_betting(observations[row], game[0], at[0], sight)
        buckets[row], mine, theirs = (
            card_bucket(sight, game[0]),
            line_of(sight, 0),
            line_of(sight, 1),
        )
        keys[row] = situation(game[0], sight.street, buckets[row], mine, theirs)


def situate(observations: Array, rules: Rules) -> tuple[Array, Array]:
    """Each observation's card bucket, and the key of its situation."""
    buckets, keys = np.empty((2, len(observations)), np.int64)
    look_through(_situate, observations, rules, buckets, keys)
    return buckets, keys


def check_abstraction(content: dict[str, Any]) -> None:
    version = content.get("abstraction", 1)
    if version != ABSTRACTION:
        raise ValueError(
            f"the table was made with version {version} of mccfr's buckets, "
            f"and this release has version {ABSTRACTION}"
        )


class TablePolicy:
    """Looks each situation up among sorted keys. In one that it never met, it checks or calls."""

    kind, ignores_order = "table", True

    def __init__(self, rules: Rules, keys: Array, weights: Array) -> None:
        self.rules, self.keys, self.weights = rules, keys, weights

    def __call__(self, observations: Array, masks: Array) -> Array:
        _, keys = situate(observations, self.rules)
        rows = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        weights = np.zeros(masks.shape)
        weights[:, : Action.DECLARE_ALL_IN] = (
            self.weights[rows] * (self.keys[rows] == keys)[:, None]
        )
        weights *= worth_choosing(observations, masks, self.rules)
        weights = np.where(weights.any(axis=1, keepdims=True), weights, first_legal(masks, PASSIVE))
        return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)

    def content(self) -> dict[str, Any]:
        return {"abstraction": ABSTRACTION, "keys": self.keys, "weights": self.weights}

    @classmethod
    def from_content(cls, rules: Rules, content: dict[str, Any]) -> Self:
        check_abstraction(content)
        return cls(rules, content["keys"], content["weights"])
