"""Writes what one seat knows."""

import numpy as np

from stud_env.cards import UNKNOWN
from stud_env.engine import log
from stud_env.engine.betting import to_call
from stud_env.engine.dealing import visible_slots
from stud_env.engine.state import (
    CHECK_CALL,
    DECLARE_ALL_IN,
    NOBODY,
    NUM_ACTIONS,
    Table,
    pot,
    seat_after,
)
from stud_env.native.kernel import compiled, inlined
from stud_env.native.records import Array
from stud_env.native.sets import has, only
from stud_env.observation.fields import BETTING_ACTIONS, DIGIT, Offsets


@compiled
def put(out: Array, index: int, value: float) -> None:
    out[np.uint64(index)] = value  # unsigned, or Numba tests every index for a minus sign


@inlined
def write_card(out: Array, start: int, card: int, ranks: int, suits: int) -> None:
    if card != UNKNOWN:
        put(out, start + ranks - 13 + (card >> 2), 1.0)  # a short deck keeps the top ranks
        put(out, start + ranks + suits - 4 + (card & 3), 1.0)  # and suits


@compiled
def place_of(seat: int, viewer: int, seats: int) -> int:
    """Seats are counted clockwise from the viewer."""
    return seat - viewer if seat >= viewer else seat - viewer + seats


@inlined
def write_cards(table: Table, seat: int, seen: int, place: int, at: Offsets, out: Array) -> None:
    ranks, suits, held, face_up = at.ranks, at.suits, table.held[seat], table.face_up[seat]
    start = at.cards + place * at.slots * (ranks + suits + 2)
    for slot in range(table.first_slot, table.street):
        if has(seen, slot):
            write_card(out, start, table.cards[seat, np.uint64(slot)], ranks, suits)
        if has(held, slot):
            put(out, start + ranks + suits + has(face_up, slot), 1.0)
        start += ranks + suits + 2


@inlined
def write_seat(table: Table, seat: int, place: int, at: Offsets, out: Array) -> None:
    chips, per_chip = table.chips[seat], at.per_chip
    status, digits = at.status + 3 * place, at.starting_stacks + 2 * place
    for flag, seats in enumerate((table.live, table.all_in, table.dealt_in)):
        if has(seats, seat):
            put(out, status + flag, 1.0)
    put(out, at.stacks + place, min(chips.stack * per_chip, 1.0))
    put(out, at.bets + place, chips.bet * per_chip)
    put(out, at.committed + place, min(chips.committed * per_chip, 1.0))
    high, low = chips.starting_stack >> 20, chips.starting_stack & DIGIT - 1
    put(out, digits, high / DIGIT)
    put(out, digits + 1, low / DIGIT)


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
    for index in range(at.length):
        out[index] = 0
    for place in range(table.seats):
        seat = seat_after(table, viewer, place)
        seen = visible_slots(table, seat, seat if sees_all else viewer)
        write_cards(table, seat, seen, place, at, out)
        write_seat(table, seat, place, at, out)
    if table.has_common_card:
        write_card(out, at.common_card, table.common_card, at.ranks, at.suits)
    write_betting(table, viewer, at, out)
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
