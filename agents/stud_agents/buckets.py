"""MCCFR's abstraction of heads-up stud, and the policy that a table of strategies makes.

A situation is a card bucket and a summary of the betting. In the mini game both lose nothing.
"""

from typing import Any, Self

import numpy as np

from stud_agents.features import longest_run, longest_suit, worth_choosing
from stud_env import Action, Layout, Rules
from stud_env.engine.kernel import compiled, kernel
from stud_env.engine.observation import BETTING_ACTIONS
from stud_env.engine.ranking import (
    HIGH_CARD,
    PAIR,
    TWO_PAIR,
    rank_counts,
    rank_high,
    ranks_of_suit,
    read_value,
)
from stud_env.engine.sets import count
from stud_env.engine.state import BIG_BET, BRING_IN, CHECK_CALL, COMPLETE, Array, Table
from stud_env.policies.equity import estimate_equity
from stud_env.policies.scripted import PASSIVE, first_legal
from stud_env.policies.sight import SIGHT, game_of, look
from stud_env.threads import in_parallel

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


@kernel
def _bucket(
    start: int, stop: int, observations: Array, game: Array, at: Array, *out: Array
) -> None:
    sights, buckets = out
    sight = sights[start]
    for row in range(start, stop):
        look(observations[row], game[0], at[0], sight)
        equity, bucket = estimate_equity(game[0], sight, EQUITY_SAMPLES), 0
        for edge in range(len(LATE_EDGES)):
            bucket += equity >= (EARLY_EDGES[edge] if sight.street <= 4 else LATE_EDGES[edge])
        boards = 8 * board_class(sight.board[0]) + board_class(sight.board[1])
        hand = hand_class(sight.known[0], sight.board[0], sight.street)
        # Starting hands differ in equity by little more than its noise, so ranks help sort them.
        tier = rank_tier(read_value(rank_high(sight.known[0]))[1]) if sight.street == 3 else 0
        buckets[row] = ((boards * 8 + hand) * 4 + tier) * 16 + bucket


def card_buckets(observations: Array, rules: Rules) -> Array:
    layout = Layout.of(rules)
    observations = layout.batch(observations)
    rows = len(observations)
    if rules.mini_game:
        # Three cards make no flush, and the seat matters only if the boards can tie.
        field = layout.split(observations)
        ranks = field["cards"][..., : len(rules.ranks)]
        seat = field["position"][:, 1] * (ranks[:, 0, 1] == ranks[:, 1, 1]).all(axis=1)
        bits = np.column_stack([ranks.reshape(rows, 24), seat]).astype(np.int64)
        return np.asarray(bits @ (1 << np.arange(25)))
    out = np.empty(rows + 1, SIGHT), np.empty(rows, np.int64)
    in_parallel(_bucket, rows, observations, game_of(rules), layout.offsets, *out)
    return out[1]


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


@kernel
def _situations(game: Array, betting: Array, streets: Array, buckets: Array, keys: Array) -> None:
    for row in range(len(keys)):
        mine = theirs = 0
        for street in range(3, streets[row] + 1):
            for wagers in range(betting.shape[2]):
                for action in range(BETTING_ACTIONS):
                    marks = mark(street, wagers, action)
                    mine += marks * int(betting[row, street - 3, wagers, 0, action])
                    theirs += marks * int(betting[row, street - 3, wagers, 1, action])
        keys[row] = situation(game[0], streets[row], buckets[row], mine, theirs)


def situations(observations: Array, rules: Rules) -> Array:
    layout = Layout.of(rules)
    field = layout.split(layout.batch(observations))
    keys = np.empty(len(observations), np.int64)
    betting, streets = np.ascontiguousarray(field["betting"]), 3 + field["street"].argmax(axis=1)
    _situations(game_of(rules), betting, streets, card_buckets(observations, rules), keys)
    return keys


def check_abstraction(content: dict[str, Any]) -> None:
    version = content.get("abstraction", 1)
    if version != ABSTRACTION:
        raise ValueError(
            f"the table was made with version {version} of mccfr's buckets, "
            f"and this release has version {ABSTRACTION}"
        )


class TablePolicy:
    """Looks each situation up among sorted keys. In one that it never met, it checks or calls."""

    kind = "table"

    def __init__(self, rules: Rules, keys: Array, weights: Array) -> None:
        self.rules, self.keys, self.weights = rules, keys, weights

    def __call__(self, observations: Array, masks: Array) -> Array:
        keys = situations(observations, self.rules)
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
