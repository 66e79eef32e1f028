"""Irregularities to stage in a hand. docs/rules.md says what each one does."""

from collections.abc import Iterator
from dataclasses import dataclass

from stud_env.engine.state import DOOR_SLOT, NEVER, NOBODY, RIVER_SLOT, SLOTS, Table
from stud_env.native.sets import has, only
from stud_env.rules import whole_number


@dataclass(frozen=True)
class Irregularity:
    """Something that goes wrong for one seat."""

    seat: int


@dataclass(frozen=True)
class ExposedHoleCard(Irregularity):
    """The seat's first (0) or second (1) card comes face up. Stage both to kill the hand."""

    card: int = 0


@dataclass(frozen=True)
class ExposedRiver(Irregularity):
    """The seat's seventh card comes face up."""


@dataclass(frozen=True)
class OffTable(Irregularity):
    """One of the seat's cards, counted from 0, is dealt off the table."""

    card: int = 0


@dataclass(frozen=True)
class WrongBringIn(Irregularity):
    """This seat posts the bring-in, which is noticed after so many decisions, or never."""

    noticed_after: int | None = 0


@dataclass(frozen=True)
class ExtraCard(Irregularity):
    """The seat ends up with an eighth card on seventh street."""


@dataclass(frozen=True)
class MissingCard(Irregularity):
    """The dealer skips the seat on one street, from fourth to seventh."""

    street: int = 7


@dataclass(frozen=True)
class Absent(Irregularity):
    """The player leaves once the hand has seen so many decisions, and returns later or never."""

    leaves: int = 0
    returns: int | None = None


@dataclass(frozen=True)
class PickUp(Irregularity):
    """The player picks up their upcards on first facing a wager on this street."""

    street: int = 3


def stage(table: Table, irregularity: Irregularity) -> None:
    """Arrange for an irregularity at a table that has not been dealt."""

    def number(name: str, low: int, high: int) -> int:
        label = f"{type(irregularity).__name__}.{name}"
        return whole_number(label, getattr(irregularity, name), low, high)

    if not isinstance(irregularity, Irregularity) or type(irregularity) is Irregularity:
        raise TypeError(f"{irregularity!r} is not one of stud_env.irregularities")
    seat = number("seat", 0, table.seats - 1)
    table.untidy = True
    match irregularity:
        case ExposedHoleCard():
            table.exposed[seat] |= only(number("card", 0, DOOR_SLOT - 1))
        case ExposedRiver():
            table.exposed[seat] |= only(RIVER_SLOT)
        case OffTable():
            table.off_table[seat] |= only(number("card", 0, RIVER_SLOT))
        case ExtraCard():
            table.extra_card |= only(seat)
        case MissingCard():
            table.missing[seat] |= only(number("street", 4, 7) - 1)
        case WrongBringIn(noticed_after=noticed) if table.wrong_bring_in == NOBODY:
            table.wrong_bring_in = seat
            table.noticed_after = NEVER if noticed is None else number("noticed_after", 0, NEVER)
        case Absent(returns=returns) if table.leaves[seat] == NEVER:
            leaves = table.leaves[seat] = number("leaves", 0, NEVER - 1)
            table.returns[seat] = NEVER if returns is None else number("returns", leaves, NEVER)
        case PickUp() if not table.picks_up[seat]:
            table.picks_up[seat] = number("street", 3, 7)
        case _:
            raise ValueError(f"{irregularity!r} clashes with another {type(irregularity).__name__}")


def staged_at(table: Table) -> Iterator[Irregularity]:
    """What to stage so that the deal that stands, and any forfeit, happens again."""

    def unless_never(decisions: int) -> int | None:
        return None if decisions == NEVER else int(decisions)

    if table.wrong_bring_in != NOBODY:
        yield WrongBringIn(int(table.wrong_bring_in), unless_never(table.noticed_after))
    for seat in range(table.seats):
        for slot in range(SLOTS):
            if has(table.off_table[seat], slot):
                yield OffTable(seat, slot)
            elif has(table.exposed[seat], slot):
                yield ExposedRiver(seat) if slot == RIVER_SLOT else ExposedHoleCard(seat, slot)
            if has(table.missing[seat], slot):
                yield MissingCard(seat, slot + 1)
        if has(table.extra_card, seat):
            yield ExtraCard(seat)
        if table.leaves[seat] != NEVER:
            yield Absent(seat, int(table.leaves[seat]), unless_never(table.returns[seat]))
        if table.picks_up[seat]:
            yield PickUp(seat, int(table.picks_up[seat]))
