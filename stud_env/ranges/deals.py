"""Hands whose down cards are drawn from ranges, and whose other cards the engine deals."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from stud_env.cards import parse_cards
from stud_env.engine.dealing import deal_card, prepare_river, set_cards_aside
from stud_env.engine.state import (
    BY_THE_RULES,
    NO_CARD,
    NOBODY,
    RIVER_SLOT,
    SLOTS,
    cards_in,
    common_cards,
)
from stud_env.hand import Hand
from stud_env.native.kernel import kernel
from stud_env.native.records import Array
from stud_env.native.sets import has, only
from stud_env.policies.equity import share_of_pot
from stud_env.ranges.joint import draw_holdings
from stud_env.rules import Action
from stud_env.tables import Tables, fresh_seeds


class Weighted(Protocol):
    """What a deal needs of a `Range`."""

    @property
    def seat(self) -> int: ...
    @property
    def holdings(self) -> Array: ...
    @property
    def probabilities(self) -> Array: ...


def returning_cards(hand: Hand, seat: int) -> list[int]:
    """The folded upcards that may be the seat's river, if that came from a reshuffle."""
    table = hand.table
    if not (table.reshuffle_muck and has(table.reshuffled_rivers, seat)):
        return []
    folded = [other for other in range(hand.rules.num_players) if has(table.discarded, other)]
    return [card for other in folded for card in parse_cards(hand.upcards(other))]


def deck_lasts(hand: Hand) -> bool:
    """From sixth street on: whether each live seat's river is a card of its own, and unseen."""
    hand = hand.clone()
    while not hand.done and hand.street == 6:
        hand.act(Action.CHECK_CALL)
    seats = np.flatnonzero(hand.live).tolist()
    return not hand.common_card and not any(returning_cards(hand, seat) for seat in seats)


def _table_and_cards(
    hand: Hand, ranges: Sequence[Weighted], samples: int, rng: np.random.Generator
) -> tuple[Tables, Array]:
    """The hand with nothing settled about the cards to come, and [samples, seats, slots] for it."""
    tables, table, slots = Tables(hand.rules, 1), hand.table, np.arange(SLOTS)
    tables.place(0, hand)
    tables.records["named_opener"][:, table.street + 1 :] = NOBODY
    tables.records["river_deal"], tables.records["staged_rivers"] = BY_THE_RULES, 0
    cards = np.where(table.held[:, None] >> slots & 1, table.cards, NO_CARD)[None].repeat(
        samples, 0
    )
    drawn = draw_holdings(
        [own.holdings for own in ranges], [own.probabilities for own in ranges], samples, rng
    )
    for own, holdings in zip(ranges, drawn, strict=True):
        down = (table.held[own.seat] & ~table.face_up[own.seat]) >> slots & 1
        cards[:, own.seat, np.flatnonzero(down)] = holdings
    return tables, cards


def dealt_again(
    hand: Hand, ranges: Sequence[Weighted], samples: int, rng: np.random.Generator
) -> Tables:
    """Copies of the hand, each with its own down cards and cards to come."""
    table, cards = _table_and_cards(hand, ranges, samples, rng)
    tables = table.copy(np.zeros(samples, np.int64))
    tables.records["cards"] = cards
    tables.records["seed"], tables.records["shuffle"] = (fresh_seeds(rng, samples) for _ in "ab")
    return tables


@kernel
def _run_out(tables: Array, cards: Array, seeds: Array, seats: Array, *out: Array) -> None:
    """`tables[0]` is the hand, and `tables[1]` is dealt to the end from it for each row."""
    hands, shares = out
    for row in range(len(cards)):
        tables[1] = tables[0]
        table = tables[1]
        table.shuffle = seeds[row]
        for seat in range(table.seats):
            for slot in range(SLOTS):
                table.cards[seat, slot] = cards[row, seat, slot]
        if table.street < table.last_street:
            set_cards_aside(table)
        for slot in range(table.street, table.last_street):
            if slot == RIVER_SLOT:
                prepare_river(table)
            for seat in range(0 if table.has_common_card else table.seats):
                if has(table.dealt_in, seat):
                    deal_card(table, seat, slot)
        for place, seat in enumerate(seats):
            hands[place] = cards_in(table, seat, table.held[seat])
        shares[row] = share_of_pot(table, only(len(seats)) - 1, hands, common_cards(table))


def shares_of_the_pot(
    hand: Hand, ranges: Sequence[Weighted], samples: int, rng: np.random.Generator
) -> Array:
    """[samples]: what the first range gets in each deal, if nobody folds."""
    table, cards = _table_and_cards(hand, ranges, samples, rng)
    seats, shares = np.array([own.seat for own in ranges]), np.empty(samples)
    records = table.copy(np.zeros(2, np.int64)).records
    _run_out(records, cards, fresh_seeds(rng, samples), seats, np.zeros(8, np.int64), shares)
    return shares
