"""Reads an observation in compiled code, for policies that think in cards."""

from typing import Annotated, Protocol

import numpy as np

from stud_env.engine.kernel import compiled
from stud_env.engine.observation import Offsets
from stud_env.engine.sets import card_set, only
from stud_env.engine.state import (
    RIVER_SLOT,
    TABLE,
    Array,
    Number,
    NumberPerSeat,
    Seats,
    Table,
    record_type,
)
from stud_env.rules import MAX_SEATS, Rules
from stud_env.staging import empty_table


class Sight(Protocol):
    """The cards as one player sees them. Seats are counted from that player."""

    street: Number
    position: Number
    live: Seats
    dealt_in: Seats
    has_river: Seats
    common: Number  # a set of cards
    known: NumberPerSeat  # a set of cards each
    board: NumberPerSeat
    held: NumberPerSeat  # how many cards
    scratch: Annotated[Array, (np.int64, (2, MAX_SEATS))]


SIGHT = record_type(Sight)


def game_of(rules: Rules) -> Array:
    """An empty table, from which kernels read the rules."""
    return np.frombuffer(bytearray(empty_table(rules)), TABLE)


@compiled
def which_of(observation: Array, start: int, size: int) -> int:
    """The index of a one-hot field, or -1 if it is blank."""
    found = -1
    for index in range(size):
        found = index if observation[np.uint64(start + index)] != 0 else found
    return found


@compiled
def card_at(observation: Array, start: int, at: Offsets) -> int:
    """The card as a set, empty if it is unseen."""
    suit = which_of(observation, start + at.ranks, at.suits)
    if suit < 0:
        return 0
    rank = which_of(observation, start, at.ranks)
    return card_set(4 * (rank + 13 - at.ranks) + suit + 4 - at.suits)


@compiled
def look(observation: Array, game: Table, at: Offsets, sight: Sight) -> None:
    sight.street = 3 + max(which_of(observation, at.street, game.last_street - 2), 0)
    sight.position = max(which_of(observation, at.position, game.seats), 0)
    sight.common = card_at(observation, at.common_card, at)
    sight.live = sight.dealt_in = sight.has_river = 0
    width = at.ranks + at.suits + 2
    for seat in range(game.seats):
        sight.live |= only(seat) * (observation[at.status + 3 * seat] != 0)
        sight.dealt_in |= only(seat) * (observation[at.status + 3 * seat + 2] != 0)
        sight.known[seat] = sight.board[seat] = sight.held[seat] = 0
        for slot in range(game.first_slot, sight.street):
            start = at.cards + (seat * at.slots + slot - game.first_slot) * width
            down, up = observation[start + width - 2], observation[start + width - 1]
            if down or up:
                card = card_at(observation, start, at)
                sight.known[seat] |= card
                sight.board[seat] |= card if up else 0
                sight.held[seat] += 1
                sight.has_river |= only(seat) * (slot == RIVER_SLOT)
