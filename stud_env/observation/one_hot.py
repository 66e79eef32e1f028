"""The one-hot vector, made from the compact observation and turned back into it."""

import numpy as np

from stud_env.engine.betting import WAGERS
from stud_env.engine.log import SECOND_CALL
from stud_env.engine.state import CHECK_CALL, DOOR_SLOT
from stud_env.native.kernel import compiled, inlined
from stud_env.native.memory import get_word, put_word
from stud_env.native.records import Array
from stud_env.native.sets import first, has, only
from stud_env.observation.compact import amount, get, ones, place_among_down_cards, put
from stud_env.observation.fields import (
    BETTING_ACTIONS,
    STACK_BYTES,
    STACK_DIGIT,
    UNSEEN,
    Offsets,
    Starts,
)


@inlined
def place_of(seat: int, viewer: int, seats: int) -> int:
    """A seat's number when they are counted clockwise from the viewer."""
    return seat - viewer if seat >= viewer else seat - viewer + seats


@inlined
def write_card(out: Array, start: int, card: int, at: Offsets) -> None:
    """Given as its number. A small deck keeps the top ranks and suits."""
    if 0 <= card < UNSEEN - 1:
        put(out, start + at.ranks - 13 + (card >> 2), 1.0)
        put(out, start + at.ranks + at.suits - 4 + (card & 3), 1.0)


@inlined
def expand_cards(compact: Array, at: Offsets, out: Array) -> None:
    of, viewer, seats = at.compact, get(compact, at.compact.seat), at.seats
    slots, width = at.slots, at.ranks + at.suits + 2
    for seat in range(seats):
        start = at.one_hot.cards + place_of(seat, viewer, seats) * slots * width
        cards = get_word(compact, of.cards + seat * slots) & only(8 * slots) - 1
        face_up = get(compact, of.face_up + seat)
        while cards:
            write_card(out, start, (cards & 255) - 1, at)
            put(out, start + width - 2 + (face_up & 1), cards & 255 != 0)
            start, cards, face_up = start + width, cards >> 8, face_up >> 1
    for place in range(of.end - of.down_cards):
        slot = place if place < DOOR_SLOT - at.first_slot else slots - 1
        write_card(
            out, at.one_hot.cards + slot * width, get(compact, of.down_cards + place) - 1, at
        )
    write_card(out, at.one_hot.common_card, get(compact, of.common_card) - 1, at)


@inlined
def expand_seats(compact: Array, at: Offsets, to: Starts, out: Array) -> None:
    of, viewer, seats = at.compact, get(compact, at.compact.seat), at.seats
    digits, per_chip = at.digits, at.per_chip
    for seat in range(seats):
        place, status = place_of(seat, viewer, seats), get(compact, of.status + seat)
        for flag in range(3):
            put(out, to.status + 3 * place + flag, has(status, flag))
        choice = get(compact, of.river_choice + seat)
        if choice:
            put(out, to.river_choice + 2 * place + choice - 1, 1.0)
        put(out, to.stacks + place, amount(compact, of.stacks, seat, digits) * per_chip)
        put(out, to.bets + place, amount(compact, of.bets, seat, digits) * per_chip)
        put(out, to.committed + place, amount(compact, of.committed, seat, digits) * per_chip)
        chips = amount(compact, of.starting_stacks, seat, STACK_BYTES)
        put(out, to.starting_stacks + 2 * place, (chips >> 20) / STACK_DIGIT)
        put(out, to.starting_stacks + 2 * place + 1, (chips & STACK_DIGIT - 1) / STACK_DIGIT)
    put(out, to.pot, amount(compact, of.pot, 0, digits) * per_chip / seats)
    put(out, to.to_call, amount(compact, of.to_call, 0, digits) * per_chip)


@inlined
def expand_betting(compact: Array, at: Offsets, out: Array) -> None:
    of, to, viewer, seats = at.compact, at.one_hot, get(compact, at.compact.seat), at.seats
    rows, streets = at.rows, get(compact, of.street) - 2
    in_a_row = 127 * ones(only(seats) - 1)
    for street in range(streets):
        for row in range(street * rows, (street + 1) * rows):
            taken = by_anyone = get_word(compact, of.betting + row * seats) & in_a_row
            while taken:
                seat, action = first(taken) >> 3, first(taken) & 7
                start = to.betting + (row * seats + place_of(seat, viewer, seats)) * BETTING_ACTIONS
                again = only(action) == SECOND_CALL
                put(out, start + (CHECK_CALL if again else action), 1.0 + again)
                taken &= taken - 1
            if not by_anyone & WAGERS * ones(255):  # so the rows that follow are empty
                break


@inlined
def expand_turn(compact: Array, at: Offsets, to: Starts, out: Array) -> None:
    of, viewer, seats = at.compact, get(compact, at.compact.seat), at.seats
    for street in range(get(compact, of.street) - 2):
        opener = get(compact, of.opener + street)
        if opener:
            put(out, to.opener + street * seats + place_of(opener - 1, viewer, seats), 1.0)
    put(out, to.street + get(compact, of.street) - 3, 1.0)
    put(out, to.position + viewer, 1.0)
    if get(compact, of.actor):
        put(out, to.actor + place_of(get(compact, of.actor) - 1, viewer, seats), 1.0)


@inlined
def expand(compact: Array, at: Offsets, out: Array) -> None:
    """Write a compact observation as the one-hot vector, over zeros."""
    expand_cards(compact, at, out)
    expand_betting(compact, at, out)
    expand_seats(compact, at, at.one_hot, out)
    expand_turn(compact, at, at.one_hot, out)


@inlined
def which_of(vector: Array, start: int, size: int) -> int:
    """The index of a one-hot field's 1, or -1 if it is blank."""
    found = -1
    for index in range(size):
        found = index if vector[np.uint64(start + index)] else found
    return found


@inlined
def read_card(vector: Array, start: int, at: Offsets, otherwise: int) -> int:
    rank, suit = which_of(vector, start, at.ranks), which_of(vector, start + at.ranks, at.suits)
    return 4 * (rank + 13 - at.ranks) + suit + 5 - at.suits if min(rank, suit) >= 0 else otherwise


@inlined
def read_chips(vector: Array, index: int, scale: int) -> int:
    """At least 1 if there are any, since the vector may be of a table with smaller chips."""
    share = float(vector[np.uint64(index)])
    return max(int(min(share, 1.0) * scale + 0.5), 1) if share > 0 else 0


@compiled
def compress_seat(vector: Array, at: Offsets, seat: int, out: Array) -> None:
    of, to, width, seats = at.one_hot, at.compact, at.ranks + at.suits + 2, at.seats
    place, rows = place_of(seat, get(out, to.seat), seats), at.rows
    for slot in range(at.first_slot, get(out, to.street)):
        index = slot - at.first_slot
        start = of.cards + (place * at.slots + index) * width
        lie = which_of(vector, start + width - 2, 2)  # not dealt, down or up
        card = read_card(vector, start, at, UNSEEN) * (lie >= 0)
        if place == 0 and lie == 0 and (slot < DOOR_SLOT or index == at.slots - 1):
            out[to.down_cards + place_among_down_cards(at, slot)], card = card, UNSEEN
        out[to.cards + seat * at.slots + index] = card
        out[to.face_up + seat] |= (lie == 1) << index
    for flag in range(3):
        out[to.status + seat] |= (vector[of.status + 3 * place + flag] != 0) << flag
    out[to.river_choice + seat] = 1 + which_of(vector, of.river_choice + 2 * place, 2)
    for row in range((get(out, to.street) - 2) * rows):
        cell = of.betting + (row * seats + place) * BETTING_ACTIONS
        taken = SECOND_CALL * (vector[cell + CHECK_CALL] == 2)
        for action in range(BETTING_ACTIONS):
            taken |= (vector[np.uint64(cell + action)] != 0) << action
        put(out, to.betting + row * seats + seat, taken)


@compiled
def compress(vector: Array, at: Offsets, out: Array) -> None:
    """Write a one-hot vector as the compact observation, over zeros. It is safe on any values."""
    of, to, seats = at.one_hot, at.compact, at.seats
    viewer, actor = max(which_of(vector, of.position, seats), 0), which_of(vector, of.actor, seats)
    out[to.street] = 3 + max(which_of(vector, of.street, at.streets), 0)
    out[to.actor] = 1 + (viewer + actor) % seats if actor >= 0 else 0
    out[to.common_card] = read_card(vector, of.common_card, at, 0)
    for street in range(at.streets):
        opener = which_of(vector, of.opener + street * seats, seats)
        out[to.opener + street] = 1 + (viewer + opener) % seats if opener >= 0 else 0
    for seat in range(seats):
        digits = of.starting_stacks + 2 * place_of(seat, viewer, seats)
        chips = read_chips(vector, digits, STACK_DIGIT) * STACK_DIGIT
        chips += read_chips(vector, digits + 1, STACK_DIGIT)
        put_word(out, to.starting_stacks + seat * STACK_BYTES, chips)
    for source, target in (of.stacks, to.stacks), (of.bets, to.bets), (of.committed, to.committed):
        for seat in range(seats):
            chips = read_chips(vector, source + place_of(seat, viewer, seats), at.scale)
            put_word(out, target + seat * at.digits, chips)
    put_word(out, to.pot, read_chips(vector, of.pot, seats * at.scale))
    put_word(out, to.to_call, read_chips(vector, of.to_call, at.scale))
    out[to.seat] = viewer
    for seat in range(seats):
        compress_seat(vector, at, seat, out)


@compiled
def is_one_hot(vector: Array, expanded: Array, at: Offsets) -> bool:
    """Whether the vector is what its own compact form expands to, but for the rounding of chips."""
    faults = 0
    for index in range(np.uint64(at.one_hot.stacks)):
        faults |= vector[index] != expanded[index]
    for index in range(at.one_hot.stacks, at.one_hot.end):
        faults |= not 0 <= vector[np.uint64(index)] <= 1
    return not faults
