"""Where card rooms differ. Only a hand history from another room sets any of these."""

from enum import IntEnum

from stud_env.engine.state import Table
from stud_env.native.kernel import inlined
from stud_env.native.sets import has


class Custom(IntEnum):
    TIES_BY_SUIT = 0
    """Of equal boards, the one with the best card by suit opens (3.5)."""
    COMMON_CARD_OPENS_NOTHING = 1
    """The boards of sixth street decide who opens after a common card (5.3)."""
    WHOLE_RAISES = 2
    """Every all-in stands as it is, and the next raise adds a whole bet to it (3.4, 4.1 to 4.4)."""
    NO_CAP_HEADS_UP = 3
    """Two live hands may raise without end (4.2)."""
    ODD_CHIPS_BY_FIVE = 4
    """Only the five cards that play decide an odd chip (6.3)."""
    ODD_CHIPS_BY_SEAT = 5
    """One each, from the seat dealt first."""
    ODD_CHIPS_TO_FIRST = 6
    """All to the first winner. A losing all-in makes no side pot, and hi-lo pots always halve."""
    LAST_STACK_ACTS = 7
    """A player whom a round's play leaves alone with chips still has a turn, and may fold (4.6)."""


(
    TIES_BY_SUIT,
    COMMON_CARD_OPENS_NOTHING,
    WHOLE_RAISES,
    NO_CAP_HEADS_UP,
    ODD_CHIPS_BY_FIVE,
    ODD_CHIPS_BY_SEAT,
    ODD_CHIPS_TO_FIRST,
    LAST_STACK_ACTS,
) = map(int, Custom)


@inlined
def follows(table: Table, custom: int) -> bool:
    return has(table.customs, custom)
