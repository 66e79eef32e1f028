"""Public states in bulk: tables whose down cards nobody knows, or has drawn from ranges."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from stud_env.cards import UNKNOWN
from stud_env.engine import log
from stud_env.engine.state import BY_THE_RULES, DOOR_SLOT, NO_CARD, NOBODY, SLOTS
from stud_env.native.kernel import kernel
from stud_env.native.records import Array
from stud_env.ranges.holdings import as_sets
from stud_env.ranges.public_state import PublicState
from stud_env.ranges.range import Range, deal_holdings
from stud_env.tables import Tables, fresh_seeds


@kernel
def _paid_out(tables: Array, chips: Array) -> None:
    for index in range(len(tables)):
        chips[index] = log.paid_out(tables[index])


class PublicTables(Tables):
    """Cards still to come are unknown too, unless `turn_up` has named them."""

    @classmethod
    def of(cls, states: Sequence[PublicState]) -> Self:
        tables = cls(states[0].rules, len(states))
        for index, state in enumerate(states):
            tables.place(index, state.hand)
        return tables

    @property
    def contested(self) -> Array:
        """Where more than one hand is live."""
        return np.asarray(np.bitwise_count(self.records["live"]) > 1)

    @property
    def boards(self) -> Array:
        """[tables, seats]: the upcards, as sets."""
        cards = self.records["cards"][:, : self.rules.num_players]
        return as_sets(
            cards[..., DOOR_SLOT : min(self.rules.deal.river - 1, self.rules.last_street)]
        )

    def final_pots(self) -> Array:
        """What each finished hand paid out, in small bets."""
        chips = np.zeros(len(self), np.int64)
        _paid_out(self.records, chips)
        return chips / self.rules.small_bet

    def turn_up(self, street: int, cards: Array) -> None:
        """Name each seat's upcard for a street, before the action that brings it."""
        if not 4 <= street <= self.rules.last_street or ((cards < 0) | (cards >= UNKNOWN)).any():
            raise ValueError(f"no such upcards come on street {street}")
        self.records["cards"][:, : self.rules.num_players, street - 1] = cards


def dealt_from(
    state: PublicState, ranges: Sequence[Range], samples: int, rng: np.random.Generator
) -> Tables:
    """Hands that can be played on: down cards drawn from these ranges, and the rest to come.

    Draws that clash are dropped, so there may be fewer than `samples`.
    """
    rows, table = deal_holdings(ranges, 8 * samples, rng)[:, :samples], state.hand.table
    if not rows.size:
        raise ValueError("these ranges have no holdings that can meet")
    tables = Tables(state.rules, 1)
    tables.place(0, state.hand)
    tables = tables.copy(np.zeros(rows.shape[1], np.int64))
    records, slots = tables.records, np.arange(SLOTS)
    for own, drawn in zip(ranges, rows, strict=True):
        down = (table.held[own.seat] & ~table.face_up[own.seat]) >> slots & 1
        records["cards"][:, own.seat, np.flatnonzero(down)] = own.holdings[drawn]
    records["cards"][:, table.held[:, None] >> slots & 1 == 0] = NO_CARD  # drawn when it is due
    records["named_opener"][:, table.street + 1 :] = NOBODY
    records["river_deal"], records["staged_rivers"] = BY_THE_RULES, 0
    records["seed"], records["shuffle"] = (fresh_seeds(rng, len(tables)) for _ in range(2))
    return tables
