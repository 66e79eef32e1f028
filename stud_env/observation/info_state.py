"""A compact observation, unpacked for kernels. Equity, features and buckets all start from this."""

from collections.abc import Callable
from typing import Annotated, Any, Protocol

import numpy as np

from stud_env.cards import UNKNOWN
from stud_env.engine.betting import WAGERS
from stud_env.engine.chance import scramble
from stud_env.engine.log import SECOND_CALL
from stud_env.engine.ranking import ranks_of_suit
from stud_env.engine.state import (
    BIG_BET,
    BRING_IN,
    CHECK_CALL,
    RIVER_SLOT,
    SLOTS,
    NumberPerSeat,
    Seats,
    SlotsPerSeat,
    Table,
    card_set,
    seat_after,
)
from stud_env.native.kernel import compiled, kernel
from stud_env.native.memory import on_stack
from stud_env.native.records import Array, Number, record_type
from stud_env.native.sets import count, has, only
from stud_env.native.threads import in_parallel
from stud_env.observation.checking import ALTERED, is_compact
from stud_env.observation.compact import ALL_IN, DEALT_IN, LIVE, amount, card_seen, get
from stud_env.observation.fields import STACK_BYTES, UNSEEN, Offsets
from stud_env.observation.layout import Layout, to_compact
from stud_env.rules import MAX_SEATS, Rules

Tally = Annotated[Array, (np.int8, (MAX_SEATS, 8))]  # by seat and street


class InfoState(Protocol):
    """The table as one player knows it. Seats are counted from that player, who is seat 0."""

    street: Number
    position: Number  # the player's own number at the table
    live: Seats
    all_in: Seats
    dealt_in: Seats
    has_river: Seats

    # The cards as they were dealt
    cards: Annotated[Array, (np.int8, (MAX_SEATS, SLOTS))]
    slots: SlotsPerSeat
    face_up: SlotsPerSeat
    held: NumberPerSeat  # how many

    # The same as sets, with the suits renamed into an order that does not depend on their names
    suits: Annotated[Array, (np.int64, 4)]  # the new name of each
    common: Number
    known: NumberPerSeat
    board: NumberPerSeat
    unseen: Number

    # In chips
    pot: Number
    to_call: Number
    bets: NumberPerSeat
    stacks: NumberPerSeat
    starting_stacks: NumberPerSeat

    # What each seat has done on each street
    opened: Tally
    bring_ins: Tally
    checks: Tally  # and on third street, calls of the bring-in
    calls: Tally
    wagers: Tally
    big_bets: Tally  # among the wagers

    scratch: Annotated[Array, (np.int64, (2, MAX_SEATS))]


INFO_STATE = record_type(InfoState)


@compiled
def read_cards(compact: Array, game: Table, at: Offsets, place: int, info: InfoState) -> None:
    seat = seat_after(game, info.position, place)
    face_up, known, board, slots = (
        get(compact, at.compact.face_up + seat) << game.first_slot,
        0,
        0,
        0,
    )
    for slot in range(game.first_slot, info.street):
        card = card_seen(compact, at, seat, slot)
        info.cards[place, slot] = card - 1 if card else UNKNOWN
        known |= card_set(info.cards[place, slot]) & game.deck
        board |= card_set(info.cards[place, slot]) & game.deck * has(face_up, slot)
        slots |= (card > 0) << slot
    info.known[place], info.board[place], info.held[place] = known, board, count(slots)
    info.slots[place], info.face_up[place] = slots, face_up
    info.has_river |= only(place) * has(slots, RIVER_SLOT)


@compiled
def read_betting(compact: Array, game: Table, at: Offsets, place: int, info: InfoState) -> None:
    seat, rows = seat_after(game, info.position, place), game.max_raises + 2
    for street in range(3, game.last_street + 1):
        first = at.compact.betting + (street - 3) * rows * game.seats + seat
        calls = wagers = big_bets = 0
        for row in range(rows if street <= info.street else 0):
            taken = get(compact, first + row * game.seats)
            calls += count(taken & (only(CHECK_CALL) | SECOND_CALL))
            wagers, big_bets = wagers + count(taken & WAGERS), big_bets + has(taken, BIG_BET)
        checks = count(get(compact, first) & (only(CHECK_CALL) | SECOND_CALL))
        info.opened[place, street] = get(compact, at.compact.opener + street - 3) == seat + 1
        info.bring_ins[place, street] = has(get(compact, first), BRING_IN)
        info.checks[place, street], info.calls[place, street] = checks, calls - checks
        info.wagers[place, street], info.big_bets[place, street] = wagers, big_bets


@compiled
def renamed(cards: int, suits: Array) -> int:
    ordered = 0
    for suit in range(4):
        ordered |= ranks_of_suit(cards, suit) << 16 * suits[suit]
    return ordered


@compiled
def first_seen(info: InfoState, game: Table, suit: int) -> int:
    for slot in range(game.first_slot, info.street):
        for seat in range(game.seats):
            if info.cards[seat, slot] != UNKNOWN and info.cards[seat, slot] & 3 == suit:
                return slot * MAX_SEATS + seat
    return SLOTS * MAX_SEATS + suit


@compiled
def rename_suits(game: Table, at: Offsets, info: InfoState) -> None:
    """Sort the suits by a hash of where their cards lie, and then by which came first."""
    marks, suits, first = info.scratch[0], info.suits, 4 - at.suits  # a small deck lacks some
    for suit in range(first, 4):
        mark = np.uint64(ranks_of_suit(info.common, suit))
        for seat in range(game.seats):
            known, board = info.known[seat], info.board[seat]
            lie = ranks_of_suit(known, suit) << 16 | ranks_of_suit(board, suit) << 32
            mark = scramble(mark + np.uint64(lie))
        marks[suit] = np.int64(mark)
    for suit in range(4):
        suits[suit] = min(first, suit)
        for other in range(first, 4 if suit >= first else 0):
            if marks[other] == marks[suit] and other != suit:
                suits[suit] += first_seen(info, game, other) < first_seen(info, game, suit)
            suits[suit] += marks[other] < marks[suit]
    info.common = renamed(info.common, suits)
    info.unseen = game.deck & ~info.common
    for seat in range(game.seats):
        info.known[seat] = renamed(info.known[seat], suits)
        info.board[seat] = renamed(info.board[seat], suits)
        info.unseen &= ~info.known[seat]


@compiled
def read(compact: Array, game: Table, at: Offsets, info: InfoState) -> bool:
    """Fill in `info`. False if the engine cannot have written this observation."""
    if not is_compact(compact, game, at):
        return False
    of, digits = at.compact, at.digits
    info.street, info.position = get(compact, of.street), get(compact, of.seat)
    common_card = get(compact, of.common_card)
    info.common = card_set(common_card - 1) & game.deck if common_card else 0
    info.pot, info.to_call = (
        amount(compact, of.pot, 0, digits),
        amount(compact, of.to_call, 0, digits),
    )
    info.live = info.all_in = info.dealt_in = info.has_river = 0
    for place in range(game.seats):
        seat = seat_after(game, info.position, place)
        status = get(compact, of.status + seat)
        info.live |= has(status, LIVE) << place
        info.all_in |= has(status, ALL_IN) << place
        info.dealt_in |= has(status, DEALT_IN) << place
        info.bets[place] = amount(compact, of.bets, seat, digits)
        info.stacks[place] = amount(compact, of.stacks, seat, digits)
        info.starting_stacks[place] = amount(compact, of.starting_stacks, seat, STACK_BYTES)
        read_cards(compact, game, at, place, info)
        read_betting(compact, game, at, place, info)
    rename_suits(game, at, info)
    return True


def read_rows(reader: Callable[..., bool], observations: Array, rules: Rules, *out: Any) -> None:
    """Run the kernel `reader(start, stop, compact, game, offsets, *out)` over a batch, in threads.

    It calls `read` on each of its rows, and returns False at one that `read` refuses.
    """
    compact, layout = to_compact(observations, rules), Layout.of(rules, "compact")
    if compact.ndim != 2:
        raise ValueError(f"a batch of observations has shape (n, values), not {compact.shape}")
    if not all(in_parallel(reader, len(compact), compact, layout.game, layout.offsets, *out)):
        raise ValueError(ALTERED)


@kernel
def _suits(start: int, stop: int, compact: Array, game: Array, at: Array, suits: Array) -> bool:
    info = on_stack(INFO_STATE)
    sound = read(compact[start], game[0], at[0], info)
    for suit in range(4):
        suits[suit] = info.suits[suit]
    return sound


def in_standard_suits(compact: Array, rules: Rules) -> Array:
    """Rows of one public state, with the suits renamed by that state and not by their names."""
    compact, public, suits = compact.copy(), compact[:1].copy(), np.empty(4, np.uint8)
    layout, names = Layout.of(rules, "compact"), np.arange(256, dtype=np.uint8)
    public[:, layout.slices["seat"].start :] = 0  # as a spectator in seat 0 sees it
    read_rows(_suits, public, rules, suits)
    names[1:UNSEEN] = 1 + (4 * np.arange(13)[:, None] + suits).ravel()
    for field in "cards", "common_card", "down_cards":
        compact[:, layout.slices[field]] = names[compact[:, layout.slices[field]]]
    return compact
