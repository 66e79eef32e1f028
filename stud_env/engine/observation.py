"""Writes what one seat knows. stud_env/observation.py lays the vector out and reads it back."""

from typing import Protocol

import numpy as np

from stud_env.cards import UNKNOWN
from stud_env.engine import log
from stud_env.engine.betting import to_call
from stud_env.engine.dealing import visible_slots
from stud_env.engine.kernel import compiled, inlined
from stud_env.engine.sets import has, only
from stud_env.engine.state import (
    CHECK_CALL,
    DECLARE_ALL_IN,
    NOBODY,
    NUM_ACTIONS,
    Array,
    Number,
    Rate,
    Table,
    pot,
    record_type,
    seat_after,
)

BETTING_ACTIONS = DECLARE_ALL_IN  # those before it
DIGIT = 1 << 20  # a float32 holds 24 bits, so a starting stack takes two digits to be exact


class Offsets(Protocol):
    """Where each field starts, and the sizes that its indices need."""

    cards: Number
    common_card: Number
    betting: Number
    opener: Number
    river_choice: Number
    street: Number
    position: Number
    actor: Number
    status: Number
    stacks: Number
    bets: Number
    committed: Number
    pot: Number
    to_call: Number
    starting_stacks: Number

    size: Number
    ranks: Number
    suits: Number
    slots: Number
    per_chip: Rate


OFFSETS = record_type(Offsets)


@compiled
def put(out: Array, index: int, value: float) -> None:
    out[np.uint64(index)] = value  # unsigned, or Numba tests every index for a minus sign


# Below, writing a zero is often cheaper than the branch that would skip it.


@inlined
def write_card(out: Array, start: int, card: int, seen: bool, ranks: int, suits: int) -> None:
    seen &= card != UNKNOWN
    card = card if seen else 51
    put(out, start + ranks - 13 + (card >> 2), seen)  # a short deck keeps the top ranks and suits
    put(out, start + ranks + suits - 4 + (card & 3), seen)


@compiled
def place_of(seat: int, viewer: int, seats: int) -> int:
    """Seats are counted clockwise from the viewer."""
    return seat - viewer if seat >= viewer else seat - viewer + seats


@inlined
def write_cards(table: Table, viewer: int, sees_all: bool, at: Offsets, out: Array) -> None:
    ranks, suits = at.ranks, at.suits
    width = ranks + suits + 2
    for place in range(table.seats):
        seat = seat_after(table, viewer, place)
        seen = visible_slots(table, seat, seat if sees_all else viewer)
        held, face_up = table.held[seat], table.face_up[seat]
        start = at.cards + place * at.slots * width
        for slot in range(table.first_slot, table.street):
            write_card(
                out, start, table.cards[seat, np.uint64(slot)], has(seen, slot), ranks, suits
            )
            put(out, start + ranks + suits + has(face_up, slot), has(held, slot))
            start += width
    if table.has_common_card:
        write_card(out, at.common_card, table.common_card, True, ranks, suits)


@inlined
def write_seats(table: Table, viewer: int, at: Offsets, out: Array) -> None:
    for place in range(table.seats):
        seat = seat_after(table, viewer, place)
        put(out, at.status + 3 * place, has(table.live, seat))
        put(out, at.status + 3 * place + 1, has(table.all_in, seat))
        put(out, at.status + 3 * place + 2, has(table.dealt_in, seat))
        put(out, at.stacks + place, min(table.stack[seat] * at.per_chip, 1.0))
        put(out, at.bets + place, table.bet[seat] * at.per_chip)
        put(out, at.committed + place, min(table.committed[seat] * at.per_chip, 1.0))
        high, low = table.starting_stack[seat] >> 20, table.starting_stack[seat] & DIGIT - 1
        put(out, at.starting_stacks + 2 * place, high / DIGIT)
        put(out, at.starting_stacks + 2 * place + 1, low / DIGIT)


@inlined
def write_betting(table: Table, viewer: int, at: Offsets, out: Array) -> None:
    seats, rows, betting = table.seats, table.max_raises + 2, at.betting
    for index in range(table.logged):
        kind, seat, street, detail, _ = log.read_entry(table.log[index])
        if kind >= NUM_ACTIONS:
            continue
        place = place_of(seat, viewer, seats)
        row = (street - 3) * rows + (detail & log.NUMBER)
        cell = betting + (row * seats + place) * BETTING_ACTIONS + kind
        if detail & log.RIVER_CHOICE:
            put(out, at.river_choice + 2 * place + (kind == DECLARE_ALL_IN), 1.0)
        elif table.all_in:  # only then can a seat call twice, and reading `out` back is slow
            out[cell] += 1
        else:
            put(out, cell, 1.0)
    for street in range(3, table.street + 1):
        opener = table.opener[np.uint64(street)]
        if opener != NOBODY:
            put(out, at.opener + (street - 3) * seats + place_of(opener, viewer, seats), 1.0)


@inlined
def write_observation(table: Table, viewer: int, sees_all: bool, at: Offsets, out: Array) -> None:
    for index in range(at.size):
        out[index] = 0
    write_cards(table, viewer, sees_all, at, out)
    write_betting(table, viewer, at, out)
    write_seats(table, viewer, at, out)
    put(out, at.street + table.street - 3, 1.0)
    put(out, at.position + viewer, 1.0)
    put(out, at.pot, min(pot(table) * at.per_chip / table.seats, 1.0))
    if table.actor != NOBODY:
        put(out, at.actor + place_of(table.actor, viewer, table.seats), 1.0)
        put(out, at.to_call, to_call(table, table.actor) * at.per_chip)


@compiled
def mask_for(table: Table, viewer: int) -> int:
    """Samplers fail on an empty mask, so a finished hand allows CHECK_CALL."""
    if table.actor == NOBODY:
        return only(CHECK_CALL)
    return table.legal if viewer == table.actor else 0


@inlined
def write_mask(actions: int, out: Array) -> None:
    for action in range(NUM_ACTIONS):
        out[action] = has(actions, action)
