"""Public states in bulk: tables whose down cards nobody knows."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from stud_env.cards import UNKNOWN
from stud_env.engine import log
from stud_env.engine.customs import ODD_CHIPS_TO_FIRST
from stud_env.engine.state import DOOR_SLOT
from stud_env.meter import METER
from stud_env.native.kernel import kernel
from stud_env.native.records import Array
from stud_env.native.sets import only
from stud_env.ranges.holdings import as_sets
from stud_env.ranges.public_state import PublicState
from stud_env.tables import Tables


@kernel
def _contested(tables: Array, chips: Array) -> None:
    """What each seat was paid from pots that several hands contested. Wins are logged last."""
    for index, table in enumerate(tables):
        for entry in table.log[: table.logged][::-1]:
            kind, seat, _, detail, amount = log.read_entry(entry)
            if kind != log.WINS:
                break
            chips[index, seat] += 0 if detail & log.UNCONTESTED else amount


class PublicTables(Tables):
    """Tables at which the down cards are unknown, for walking the betting of public states.

    Cards still to come are unknown too, unless `turn_up` has named them.
    """

    @classmethod
    def of(cls, states: Sequence[PublicState]) -> Self:
        """A table for each of the states."""
        METER.trees += 1
        tables = cls(states[0].rules, len(states))
        for index, state in enumerate(states):
            tables.place(index, state.hand)
        # Under this custom a losing hand is not logged as contesting the pot.
        tables.records["customs"] &= ~only(ODD_CHIPS_TO_FIRST)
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

    def stakes(self) -> tuple[Array, Array]:
        """Of finished hands, in small bets: [tables, seats] net results before any showdown is
        paid, and the [tables] pots that it decides. A side pot with one claimant is not in those.
        """
        chips = np.zeros((len(self), self.rules.num_players), np.int64)
        _contested(self.records, chips)
        won = chips / self.rules.small_bet
        return self.rewards() - won, won.sum(axis=1)

    def turn_up(self, street: int, cards: Array) -> None:
        """Name each seat's upcard for a street, before the action that brings it."""
        if not 4 <= street <= self.rules.last_street or ((cards < 0) | (cards >= UNKNOWN)).any():
            raise ValueError(f"no such upcards come on street {street}")
        self.records["cards"][:, : self.rules.num_players, street - 1] = cards
