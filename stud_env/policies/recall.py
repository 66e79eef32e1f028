"""A seat's earlier decisions in a hand, which its observation holds and the engine plays again."""

from typing import Any, NamedTuple

import numpy as np

from stud_env.engine import play
from stud_env.engine.chance import Seed
from stud_env.engine.state import NO_CARD, NOBODY, NUM_ACTIONS, RIVER_SLOT, Table
from stud_env.native.kernel import compiled, kernel
from stud_env.native.records import Array
from stud_env.native.sets import has, only
from stud_env.observation import Layout
from stud_env.observation.checking import is_compact
from stud_env.observation.compact import amount, card_seen, get
from stud_env.observation.fields import STACK_BYTES, UNSEEN, Offsets
from stud_env.observation.view import TURN_ORDER
from stud_env.observation.writing import write_mask, write_observation
from stud_env.rules import Rules

_TURNS = np.array(TURN_ORDER, np.int64)


class EarlierDecisions(NamedTuple):
    rows: Array
    """[decisions]: the observation that each comes from."""
    compact: Array
    masks: Array
    actions: Array


@compiled
def deal_again(table: Table, compact: Array, at: Offsets) -> None:
    """With the cards that the observer has seen, and any others in the other places."""
    play.clear_table(table)
    for seat in range(table.seats):
        stack = amount(compact, at.compact.starting_stacks, seat, STACK_BYTES)
        table.chips[seat].starting_stack = stack
        for slot in range(table.first_slot, table.last_street):
            card = card_seen(compact, at, seat, slot)
            if 0 < card < UNSEEN:
                table.cards[seat, slot] = card - 1
                table.staged_rivers |= only(seat) * (slot == RIVER_SLOT)
    common_card = get(compact, at.compact.common_card)
    table.common_card = common_card - 1 if common_card else NO_CARD
    table.named_opener[3] = get(compact, at.compact.opener) - 1  # the suits may have been renamed
    play.start_hand(table, Seed(0))


@compiled
def next_action(table: Table, compact: Array, at: Offsets) -> int:
    """The actor's first on this street that the table has not yet seen, or NOBODY."""
    for row in range((table.street - 3) * at.rows, (table.street - 2) * at.rows):
        cell = row * at.seats + table.actor
        for turn in _TURNS:
            if get(compact, at.compact.betting + cell) & ~table.betting[cell] & turn[0]:
                return int(turn[1])
    return NOBODY


@kernel
def _recall(observations: Array, tables: Array, at: Array, *out: Any) -> int:
    """Returns how many decisions it wrote, or -1 at a hand that does not play out as it shows."""
    (rows, earlier, masks, actions), table, of, found = out, tables[0], at[0].compact, 0
    for row in range(len(observations)):
        compact = observations[row]
        if not is_compact(compact, table, at[0]):
            return -1
        deal_again(table, compact, at[0])
        seat = get(compact, of.seat)
        while table.actor != NOBODY:
            action = next_action(table, compact, at[0])
            if action == NOBODY:
                break
            if not has(table.legal, action) or found + (table.actor == seat) >= len(rows):
                return -1
            if table.actor == seat:
                write_observation(table, seat, False, at[0], None, earlier[found])
                write_mask(table.legal, masks[found])
                rows[found], actions[found], found = row, action, found + 1
            play.act(table, action)
        write_observation(table, seat, False, at[0], None, earlier[-1])
        for index in range(of.end):
            if earlier[-1, index] != compact[index] and not of.stacks <= index < of.betting:
                return -1
    return found


def earlier_decisions(compact: Array, rules: Rules) -> EarlierDecisions:
    """Each decision that the observers have already made in their hands, as they then saw it."""
    layout = Layout.of(rules.without_irregularities(), "compact")
    field, seats = layout.split(compact), np.arange(rules.num_players)
    own = field["betting"] * (field["seat"] == seats)[:, None, None]
    most = int(np.bitwise_count(own).sum()) + 1  # and a row to check each hand in
    out = (
        np.empty(most, np.int64),
        np.empty((most, layout.size), np.uint8),
        np.empty((most, NUM_ACTIONS), np.int8),
        np.empty(most, np.int64),
    )
    found = _recall(np.ascontiguousarray(compact), layout.game.copy(), layout.offsets, *out)
    if found < 0:
        raise ValueError(
            "this hand cannot be played again from its observation, as after an irregularity"
        )
    return EarlierDecisions(*(column[:found] for column in out))
