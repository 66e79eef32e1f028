"""Heads-up public states in bulk, for walking trees: tables whose down cards nobody knows."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from stud_env.cards import UNKNOWN
from stud_env.engine import log
from stud_env.engine.state import DOOR_SLOT
from stud_env.native.kernel import kernel
from stud_env.native.records import Array
from stud_env.ranges.holdings import as_sets
from stud_env.ranges.public_state import PublicState
from stud_env.tables import Tables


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
