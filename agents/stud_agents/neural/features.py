"""What the networks see: an observation, restated in a poker player's terms.

Every feature lies in [0, 1] and is kept as a byte, so that buffers stay small. Suits are
interchangeable in stud, so none is named.
"""

from abc import ABC, abstractmethod
from functools import partial
from typing import Annotated, Protocol

import numpy as np

from stud_env import Array, Hand, Layout, Policy, Rules
from stud_env.engine.ranking import (
    ACE_TO_EIGHT,
    STRAIGHT_FLUSH,
    ace_low,
    rank_counts,
    rank_hand,
    rank_high,
    ranks_of_suit,
    read_value,
)
from stud_env.engine.state import (
    DOOR_SLOT,
    FOLD,
    NUM_ACTIONS,
    Table,
    card_set,
)
from stud_env.native.kernel import compiled, kernel
from stud_env.native.records import record_type
from stud_env.native.sets import count, first, has, highest, lowest
from stud_env.observation.fields import Offsets
from stud_env.observation.sight import Sight, follow_betting, look, look_through
from stud_env.policies.equity import estimate_equity
from stud_env.policies.protocol import ask

EQUITY_SAMPLES = 48
EQUITY_KNOTS = 16
ONE_OF_EACH_SUIT = 0x0001000100010001


class Pen(Protocol):
    """A row of features as it is written."""

    length: Annotated[int, np.uint16]  # unsigned, so the compiler sees that `row` cannot hit it
    row: Annotated[Array, (np.uint8, 1024)]


PEN = record_type(Pen)


@compiled
def write(pen: Pen, value: float) -> None:
    pen.row[pen.length] = np.uint8(min(max(255.0 * value, 0.0), 255.0) + 0.5)
    pen.length += 1


@compiled
def write_rank(pen: Pen, ranks: int) -> None:
    """The highest of a set of ranks."""
    write(pen, (first(highest(ranks, 1)) + 1) / 13 if ranks else 0.0)


@compiled
def write_ranks(pen: Pen, cards: int, at: Offsets) -> None:
    ranks, pairs, _, _ = rank_counts(cards)
    for rank in range(13 - at.ranks, 13):
        write(pen, 1.0 if has(pairs, rank) else 0.7 if has(ranks, rank) else 0.0)


@compiled
def longest_run(ranks: int) -> int:
    """The most cards towards any one straight."""
    run, longest = ranks << 1 | ranks >> 12, 0
    for low in range(10):
        longest = max(longest, count(run >> low & 31))
    return longest


@compiled
def longest_suit(cards: int) -> int:
    best = 0
    for suit in range(1, 4):
        if count(ranks_of_suit(cards, suit)) > count(ranks_of_suit(cards, best)):
            best = suit
    return best


@compiled
def describe_cards(pen: Pen, cards: int, unseen: int, at: Offsets) -> None:
    """A hand or a board: what it makes, what it draws to, and how live it is."""
    write_ranks(pen, cards, at)
    category, made, kickers = read_value(rank_high(cards))
    for better in range(1, STRAIGHT_FLUSH):
        write(pen, category >= better)
    write_rank(pen, made)
    write_rank(pen, (made ^ highest(made, 1)) or kickers)
    ranks, pairs, _, _ = rank_counts(cards)
    suit = longest_suit(cards)
    suited, run = count(ranks_of_suit(cards, suit)), longest_run(ranks)
    for length in range(2, 5):
        write(pen, suited >= length)
        write(pen, run >= length)
    write(pen, count(ranks_of_suit(unseen, suit)) / 10)
    write(pen, count(unseen & ranks * ONE_OF_EACH_SUIT) / (3 * max(count(ranks), 1)))
    write(pen, count(unseen & pairs * ONE_OF_EACH_SUIT) / 4)
    lows = ace_low(ranks)
    write(pen, count(lows & ACE_TO_EIGHT) / 5)
    write(pen, count(lows & ACE_TO_EIGHT) >= 5)
    for best in range(3, 6):
        write_rank(pen, lowest(lows, best))


@compiled
def describe_betting(pen: Pen, sight: Sight, seat: int, street: int) -> None:
    write(pen, sight.opened[seat, street])
    write(pen, sight.checks[seat, street] + sight.bring_ins[seat, street])
    write(pen, sight.calls[seat, street])
    write(pen, sight.wagers[seat, street])
    write(pen, sight.wagers[seat, street] - 1)
    if street == 4:
        write(pen, sight.big_bets[seat, street] / 2)


@compiled
def card_in(sight: Sight, game: Table, seat: int, slot: int) -> int:
    """As a set, which is empty unless it has been seen."""
    return card_set(sight.cards[seat, slot]) & game.deck if has(sight.slots[seat], slot) else 0


@compiled
def describe(pen: Pen, game: Table, at: Offsets, sight: Sight) -> None:
    pen.length = 0
    if game.last_street == 7:  # a small game's few hands are better learned without its noise
        equity = estimate_equity(game, sight, EQUITY_SAMPLES)
        for knot in range(EQUITY_KNOTS):  # ramps, from which a threshold is easy to learn
            write(pen, (equity * EQUITY_KNOTS - knot + 1) / 3)
    for street in range(3, game.last_street + 1):
        write(pen, sight.street == street)

    big_bet = game.big_bet * at.per_chip
    pot, to_call = sight.pot, sight.to_call
    write(pen, to_call / (pot + to_call) * 2 if to_call else 0.0)
    write(pen, to_call / big_bet)
    write(pen, np.log1p(pot / big_bet) / 3.5)
    write(pen, pot / big_bet / 8)
    write(pen, count(sight.live) / game.seats)
    write(pen, sight.position / (game.seats - 1))

    unseen, own = game.deck & ~sight.common, sight.known[0] | sight.common
    for seat in range(game.seats):
        unseen &= ~sight.known[seat]
    describe_cards(pen, own, unseen, at)
    write_ranks(pen, sight.known[0] & ~sight.board[0], at)
    strength = rank_hand(game.variant, own)
    for seat in range(game.seats):
        live = has(sight.live, seat)
        board = sight.board[seat] | sight.common if live else 0
        write(pen, live)
        write(pen, has(sight.all_in, seat))
        write(pen, sight.bets[seat] / big_bet / 4)
        write(pen, live and strength > rank_hand(game.variant, board))
        describe_cards(pen, board, unseen * live, at)
        door = card_in(sight, game, seat, DOOR_SLOT)
        latest = card_in(sight, game, seat, min(sight.street, 6) - 1)
        door_rank, latest_rank = rank_counts(door)[0], rank_counts(latest)[0]
        write_ranks(pen, door, at)
        write_rank(pen, door_rank)
        write_rank(pen, latest_rank)
        write(pen, rank_counts(board)[1] & door_rank != 0)
        write(pen, rank_counts(board)[1] & latest_rank != 0)
        write(pen, rank_counts(sight.known[0] & ~sight.board[0])[0] & door_rank != 0)
        for street in range(3, game.last_street + 1):
            describe_betting(pen, sight, seat, street)


@kernel
def _describe(
    start: int, stop: int, observations: Array, game: Array, at: Array, *out: Array
) -> None:
    sights, features, pens = out
    for row in range(start, stop):
        if not look(observations[row], game[0], at[0], sights[0]):
            return
        follow_betting(observations[row], game[0], at[0], sights[0])
        pen = pens[start]
        describe(pen, game[0], at[0], sights[0])
        for index in range(min(pen.length, features.shape[1])):
            features[row, index] = pen.row[index]


class ReadsFeatures(ABC):
    """A policy whose answer starts from the features."""

    features: "Features"

    def __call__(self, observations: Array, masks: Array) -> Array:
        return self.answer(self.features(observations, masks), observations, masks)

    @abstractmethod
    def answer(self, features: Array, observations: Array, masks: Array) -> Array: ...


class Features:
    """Turns observations into network inputs. A `guide`'s own probabilities are added last."""

    def __init__(self, rules: Rules, guide: Policy | None = None) -> None:
        self.rules, self.guide = rules, guide
        self.size = 0
        _, pens = self._describe(Hand(rules, 0).observe(0)["observation"][None])
        self.size = int(pens["length"][0]) + (NUM_ACTIONS if guide else 0)

    def __call__(self, observations: Array, masks: Array) -> Array:
        features, _ = self._describe(observations)
        if self.guide:
            guide = self.guide
            if isinstance(guide, ReadsFeatures) and self._extends(guide.features):
                guide = partial(guide.answer, features[:, :-NUM_ACTIONS])  # spare it the work
            features[:, -NUM_ACTIONS:] = np.rint(255 * ask(guide, observations, masks))
        return features

    def _extends(self, other: "Features") -> bool:
        return other.rules == self.rules and other.guide is None

    def _describe(self, observations: Array) -> tuple[Array, Array]:
        rows = len(observations)
        pens, features = np.empty(rows, PEN), np.empty((rows, self.size), np.uint8)
        look_through(_describe, observations, self.rules, features, pens)
        return features, pens


def worth_choosing(observations: Array, masks: Array, rules: Rules) -> Array:
    """The mask without a fold where checking is free, which can never gain."""
    choices = np.array(masks, np.bool_)
    choices[:, FOLD] &= observations[:, Layout.of(rules).slices["to_call"].start] > 0
    return choices
