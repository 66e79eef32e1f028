"""A hand as one seat has seen it, played again by the engine from that seat's observation."""

import numpy as np

from stud_env.engine import log
from stud_env.engine.betting import (
    clear_bets,
    legal_actions,
    open_round,
    post_antes,
    take_action,
)
from stud_env.engine.state import (
    CHECK_CALL,
    DECLARE_ALL_IN,
    DOOR_SLOT,
    NOBODY,
    TABLE,
    Table,
    seated,
)
from stud_env.hand import Hand
from stud_env.native.kernel import compiled, kernel
from stud_env.native.records import Array
from stud_env.native.sets import has, only
from stud_env.observation import Layout, SeatView
from stud_env.observation.compact import ALL_IN, DEALT_IN, LIVE, amount, card_seen, get
from stud_env.observation.fields import STACK_BYTES, Offsets
from stud_env.rules import Rules
from stud_env.staging import empty_table


@compiled
def lay_out(table: Table, compact: Array, at: Offsets) -> None:
    """The stacks before the ante, and the cards, with UNKNOWN for those that are not seen."""
    for seat in range(table.seats):
        chips = table.chips[seat]
        chips.stack = amount(compact, at.compact.starting_stacks, seat, STACK_BYTES)
        chips.starting_stack = chips.stack
        table.face_up[seat] = get(compact, at.compact.face_up + seat) << at.first_slot
        for slot in range(at.first_slot, table.last_street):
            table.cards[seat, slot] = card_seen(compact, at, seat, slot) - 1
            table.held[seat] |= only(slot) * (table.cards[seat, slot] >= 0)
        table.live |= only(seat) * has(table.held[seat], DOOR_SLOT)
    table.common_card = get(compact, at.compact.common_card) - 1
    table.has_common_card, table.untidy = table.common_card >= 0, False
    table.dealt_in = table.live = table.live & seated(table)


@compiled
def open_as_seen(table: Table, compact: Array, at: Offsets) -> None:
    log.note(table, log.STREET, 0)
    clear_bets(table)
    for seat in range(table.seats if table.street == 7 else 0):
        choice = get(compact, at.compact.river_choice + seat)
        if choice:
            answer = DECLARE_ALL_IN if choice == 2 else CHECK_CALL
            log.note(table, answer, seat, log.RIVER_CHOICE)
    opener = get(compact, at.compact.opener + table.street - 3) - 1
    if opener != NOBODY:
        open_round(table)
        table.logged -= 1  # who leads is not wanted, and is slow to put in words
        table.must_open &= table.turn == opener  # or else a hole card was exposed (7.1)
    table.opener[table.street] = opener


@kernel
def _play_again(tables: Array, compact: Array, offsets: Array, history: Array) -> None:
    table, at = tables[0], offsets[0]
    lay_out(table, compact, at)
    post_antes(table)
    for street in range(3, get(compact, at.compact.street) + 1):
        table.street = street
        open_as_seen(table, compact, at)
        for row in range(len(history)):
            if history[row, 0] == street:
                take_action(table, history[row, 1], history[row, 2], 0)
    table.live = table.all_in = table.dealt_in = 0  # irregularities change them with no action
    for seat in range(table.seats):
        status = get(compact, at.compact.status + seat)
        table.live |= has(status, LIVE) << seat
        table.all_in |= has(status, ALL_IN) << seat
        table.dealt_in |= has(status, DEALT_IN) << seat
    table.actor = get(compact, at.compact.actor) - 1
    if table.actor != NOBODY:
        betting, choice = (
            table.opener[table.street] != NOBODY,
            only(CHECK_CALL) | only(DECLARE_ALL_IN),
        )
        table.legal = legal_actions(table, table.actor) if betting else choice


def seen_hand(compact: Array, view: SeatView, rules: Rules) -> Hand:
    """For reading its history, its legal actions and their prices. It cannot be played on."""
    layout, record = Layout.of(rules, "compact"), bytearray(empty_table(rules))
    history, choices = [*view.history], np.count_nonzero(compact[layout.slices["river_choice"]])
    river = sum(street < 7 for street, _, _ in history)
    del history[river : river + choices]  # answers to an exposed river, which are no bets
    moves = np.array(history, np.int64).reshape(-1, 3)
    _play_again(np.frombuffer(record, TABLE), compact, layout.offsets, moves)
    return Hand.from_record(rules, record)
