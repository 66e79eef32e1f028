"""The table record: everything about one hand, in a fixed number of bytes."""

from collections.abc import Sequence
from typing import Annotated, Protocol

import numpy as np

from stud_env.native.kernel import compiled, inlined
from stud_env.native.records import Array, Flag, Number, Rate, Small, Tiny, record_type
from stud_env.native.sets import has
from stud_env.rules import MAX_RAISES, MAX_SEATS, VARIANTS, Action

FOLD, CHECK_CALL, BRING_IN, COMPLETE, SMALL_BET, BIG_BET, DECLARE_ALL_IN = map(int, Action)
NUM_ACTIONS = len(Action)
HIGH, RAZZ, HILO = range(len(VARIANTS))

NOBODY = -1
NO_CARD = -1
NEVER = 2**15 - 1

# A seat's cards lie in seven slots; street s fills slot s - 1. The small games start later.
SLOTS = 7
DOOR_SLOT = 2
RIVER_SLOT = 6

BY_THE_RULES, OWN_RIVERS, COMMON_RIVER = range(3)

MOST_ACTIONS = 365  # in a hand, with eight seats and six raises
LOG_LENGTH = 638  # for those and under 270 other entries, in a whole number of cache lines

Seats = Annotated[int, np.int16]  # a set
NumberPerSeat = Annotated[Array, (np.int64, MAX_SEATS)]
CountPerSeat = Annotated[Array, (np.int16, MAX_SEATS)]
SlotsPerSeat = Annotated[Array, (np.int8, MAX_SEATS)]  # a set each
SeatPerStreet = Annotated[Array, (np.int8, 8)]


class Chips(Protocol):
    """One seat's chips."""

    stack: Number
    bet: Number  # on this street
    committed: Number  # in the whole hand
    starting_stack: Number
    ante: Number


class Table(Protocol):
    """What most decisions touch comes first, packed into as few cache lines as it will go."""

    # The game
    deck: Number  # a set of cards
    bring_in: Number
    small_bet: Number
    big_bet: Number
    seats: Small
    variant: Small
    first_slot: Tiny
    river_slot: Tiny
    last_street: Small
    max_raises: Small
    open_pair_big_bet: Flag
    fold_without_bet: Flag
    reshuffle_muck: Flag
    tournament: Flag

    # How other card rooms differ, for following their hand histories
    ante_trimming: Flag
    deals_to_dead_hands: Flag
    customs: Small  # a set
    river_deal: Tiny
    named_opener: SeatPerStreet

    # The cards
    cards: Annotated[Array, (np.int8, (MAX_SEATS, SLOTS))]  # those still to come as well
    held: SlotsPerSeat  # dealt so far
    face_up: SlotsPerSeat
    has_common_card: Flag
    common_card: Number
    seed: Annotated[np.uint64, np.uint64]
    shuffle: Annotated[np.uint64, np.uint64]

    # The short deck
    staged_rivers: Seats
    reshuffled_rivers: Seats
    discarded: Seats  # no longer dealt when the reshuffle came

    # The players
    live: Seats
    dealt_in: Seats  # the live hands, and those that folded without a bet (4.7)
    all_in: Seats
    shown: Seats
    choosing: Seats  # yet to answer an exposed river (7.4)

    # The betting round
    street: Small
    actor: Small
    legal: Small  # the actor's set of actions
    turn: Small  # where the search for the next actor starts
    acted: Seats  # since the last full wager
    full_wagers: Small
    last_aggressor: Small
    decisions: Small
    logged: Small
    bring_in_due: Flag
    must_open: Flag
    open_pair: Flag
    untidy: Flag  # whether to look for irregularities at all
    opener: SeatPerStreet
    to_match: Number
    level: Number
    unit: Number

    # The chips
    dead_money: Number
    chips: Annotated[Sequence[Chips], (record_type(Chips), MAX_SEATS)]

    largest_raise: Number  # on this street, under the custom of whole raises

    # The showdown
    standing: CountPerSeat  # 0, or lower for a hand that is fouled or mucked
    strength: NumberPerSeat
    low_strength: NumberPerSeat

    # Irregularities
    exposed_card_rate: Rate
    off_table_rate: Rate
    absence_rate: Rate
    exposed: SlotsPerSeat
    off_table: SlotsPerSeat
    missing: SlotsPerSeat
    extra_card: Seats
    wrong_bring_in: Number
    noticed_after: Number
    wrong_bring_in_open: Flag
    away: Seats
    leaves: CountPerSeat  # in decisions made
    returns: CountPerSeat
    picks_up: CountPerSeat  # on which street
    picked_up: Seats
    river_choice: Annotated[Array, (np.int8, MAX_SEATS)]  # 1 for played on, 2 for declared all-in

    # Which actions each seat has taken after each full wager: see `log.note_action`
    betting: Annotated[Array, (np.uint8, 5 * (MAX_RAISES + 2) * MAX_SEATS)]

    # Last, and only ever appended to, so that a search can save and restore what precedes it.
    log: Annotated[Array, (np.int64, LOG_LENGTH)]


TABLE = record_type(Table)
LOG_OFFSET = TABLE.itemsize - TABLE["log"].itemsize


@compiled
def card_set(card: int) -> int:
    """A set of cards has 16 bits a suit, so that each suit reads as a set of ranks."""
    return 1 << (16 * (card & 3) + (card >> 2))


@compiled
def seat_after(table: Table, seat: int, steps: int) -> int:
    seat += steps
    return seat - table.seats if seat >= table.seats else seat


@compiled
def seated(table: Table) -> int:
    """In a match, a seat without chips is empty."""
    seats = 0
    for seat in range(table.seats):
        seats |= (table.chips[seat].starting_stack > 0) << seat
    return seats


@compiled
def can_act(table: Table) -> int:
    return table.live & ~table.all_in


@compiled
def covers(table: Table, seat: int, other: int) -> bool:
    return table.chips[seat].committed >= table.chips[other].committed


@compiled
def payoff(table: Table, seat: int) -> int:
    """Net chips, which are final once the hand is over."""
    return table.chips[seat].stack - table.chips[seat].starting_stack


@inlined
def cards_in(table: Table, seat: int, slots: int) -> int:
    """The set of cards in some of a seat's slots."""
    cards = 0
    for slot in range(SLOTS):
        cards |= card_set(table.cards[seat, slot]) * has(slots, slot)
    return cards & table.deck  # NO_CARD and UNKNOWN fall outside it


@compiled
def common_cards(table: Table) -> int:
    return card_set(table.common_card) & table.deck if table.has_common_card else 0


@compiled
def board(table: Table, seat: int) -> int:
    return cards_in(table, seat, table.face_up[seat]) | common_cards(table)


@compiled
def pot(table: Table) -> int:
    chips = table.dead_money
    for seat in range(table.seats):
        chips += table.chips[seat].committed
    return chips
