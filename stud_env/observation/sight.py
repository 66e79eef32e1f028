"""The one reader of observations. Equity, features, buckets and `decode` all start from a Sight."""

from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any, Protocol

import numpy as np

from stud_env.cards import UNKNOWN
from stud_env.engine.chance import scramble
from stud_env.engine.ranking import ranks_of_suit
from stud_env.engine.state import (
    BIG_BET,
    BRING_IN,
    CHECK_CALL,
    COMPLETE,
    RIVER_SLOT,
    SLOTS,
    SMALL_BET,
    TABLE,
    NumberPerSeat,
    Seats,
    SlotsPerSeat,
    Table,
    card_set,
)
from stud_env.native.kernel import compiled, inlined, kernel
from stud_env.native.records import Array, Flag, Number, Rate, record_type
from stud_env.native.sets import only
from stud_env.native.threads import in_parallel
from stud_env.observation.fields import BETTING_ACTIONS, DIGIT, Offsets, offsets_of
from stud_env.rules import MAX_SEATS, Rules
from stud_env.staging import empty_table

ChipsPerSeat = Annotated[Array, (np.float64, MAX_SEATS)]
Tally = Annotated[Array, (np.int8, (MAX_SEATS, 8))]  # by seat and street


class Sight(Protocol):
    """The table as one player sees it. Seats are counted from that player, and chips are scaled."""

    altered: Flag
    street: Number
    position: Number
    actor: Number
    live: Seats
    all_in: Seats
    dealt_in: Seats
    has_river: Seats

    # The cards as they were dealt
    cards: Annotated[Array, (np.int8, (MAX_SEATS, SLOTS))]
    common_card: Number
    slots: SlotsPerSeat
    face_up: SlotsPerSeat
    held: NumberPerSeat  # how many

    # The same as sets, with the suits in an order that does not depend on their names
    common: Number
    known: NumberPerSeat
    board: NumberPerSeat

    pot: Rate
    to_call: Rate
    bets: ChipsPerSeat
    stacks: ChipsPerSeat
    starting_stacks: NumberPerSeat  # in chips

    # The betting, once it has been followed
    opened: Tally
    bring_ins: Tally
    checks: Tally  # and on third street, calls of the bring-in
    calls: Tally
    wagers: Tally
    big_bets: Tally  # among the wagers

    scratch: Annotated[Array, (np.int64, (2, MAX_SEATS))]


SIGHT = record_type(Sight)


@lru_cache(maxsize=256)
def game_of(rules: Rules) -> Array:
    """An empty table, from which kernels read the rules. It is shared, so copy it to deal."""
    return np.frombuffer(bytearray(empty_table(rules)), TABLE)


@inlined
def value_at(observation: Array, index: int) -> float:
    return float(observation[np.uint64(index)])  # unsigned, or Numba tests for a minus sign


@inlined
def which_of(observation: Array, start: int, size: int) -> int:
    """The index of a one-hot field; -1 if it is blank, and past its end if it is not one-hot."""
    found = -1
    for index in range(size):
        if value_at(observation, start + index) != 0:
            found = index if found < 0 else size
    return found


@compiled
def is_sound(observation: Array, at: Offsets) -> bool:
    """Counts come before chips in the vector: the first are 0, 1 or 2, and the rest fractions."""
    faults = 0
    for index in range(at.stacks):
        value = observation[np.uint64(index)]
        faults |= (value != np.float32(0)) & (value != np.float32(1)) & (value != np.float32(2))
    for index in range(at.stacks, at.length):
        faults |= not 0 <= value_at(observation, index) <= 1
    return not faults


@compiled
def card_at(observation: Array, start: int, at: Offsets, sight: Sight) -> int:
    suit = which_of(observation, start + at.ranks, at.suits)
    rank = which_of(observation, start, at.ranks)
    if 0 <= rank < at.ranks and 0 <= suit < at.suits:
        return 4 * (rank + 13 - at.ranks) + suit + 4 - at.suits
    sight.altered |= max(rank, suit) >= 0
    return UNKNOWN


@compiled
def look_at_cards(observation: Array, game: Table, at: Offsets, seat: int, sight: Sight) -> None:
    width = at.ranks + at.suits + 2
    known = board = held = slots = face_up = 0
    for slot in range(game.first_slot, sight.street):
        start = at.cards + (seat * at.slots + slot - game.first_slot) * width
        up = value_at(observation, start + width - 1) != 0
        if up or value_at(observation, start + width - 2):
            card = sight.cards[seat, slot] = card_at(observation, start, at, sight)
            known |= card_set(card) & game.deck
            board |= card_set(card) & game.deck * up
            held, slots, face_up = held + 1, slots | only(slot), face_up | only(slot) * up
    sight.known[seat], sight.board[seat], sight.held[seat] = known, board, held
    sight.slots[seat], sight.face_up[seat] = slots, face_up
    sight.has_river |= only(seat) * (slots >> RIVER_SLOT)


@compiled
def in_order(cards: int, order: Array) -> int:
    ordered = 0
    for suit in range(4):
        ordered |= ranks_of_suit(cards, suit) << 16 * order[suit]
    return ordered


@compiled
def forget_suits(game: Table, at: Offsets, sight: Sight) -> None:
    """Sort the suits by where their cards lie. Those that lie alike are interchangeable."""
    marks, order, first = sight.scratch[0], sight.scratch[1], 4 - at.suits
    for suit in range(first, 4):
        mark = np.uint64(ranks_of_suit(sight.common, suit))
        for seat in range(game.seats):
            known, board = sight.known[seat], sight.board[seat]
            lie = ranks_of_suit(known, suit) << 16 | ranks_of_suit(board, suit) << 32
            mark = scramble(mark + np.uint64(lie))
        marks[suit] = np.int64(mark)
    for suit in range(4):
        order[suit] = first  # a short deck lacks the first suits
        for other in range(first, 4 if suit >= first else 0):
            order[suit] += marks[other] < marks[suit] or (
                marks[other] == marks[suit] and other < suit
            )
    sight.common = in_order(sight.common, order)
    for seat in range(game.seats):
        sight.known[seat] = in_order(sight.known[seat], order)
        sight.board[seat] = in_order(sight.board[seat], order)


@compiled
def look(observation: Array, game: Table, at: Offsets, sight: Sight) -> bool:
    """Read all but the betting. False if the engine cannot have written this observation."""
    sight.street = 3 + which_of(observation, at.street, game.last_street - 2)
    sight.position = which_of(observation, at.position, game.seats)
    sight.actor = which_of(observation, at.actor, game.seats)
    seated = sight.position >= 0 and max(sight.position, sight.actor) < game.seats
    if not (seated and 3 <= sight.street <= game.last_street and is_sound(observation, at)):
        sight.altered = True
        return False
    sight.common_card = card_at(observation, at.common_card, at, sight)
    sight.common = card_set(sight.common_card) & game.deck
    sight.pot, sight.to_call = observation[at.pot] * game.seats, observation[at.to_call]
    sight.live = sight.all_in = sight.dealt_in = sight.has_river = 0
    for seat in range(game.seats):
        status, digits = at.status + 3 * seat, at.starting_stacks + 2 * seat
        sight.live |= only(seat) * (value_at(observation, status) != 0)
        sight.all_in |= only(seat) * (value_at(observation, status + 1) != 0)
        sight.dealt_in |= only(seat) * (value_at(observation, status + 2) != 0)
        sight.bets[seat] = value_at(observation, at.bets + seat)
        sight.stacks[seat] = value_at(observation, at.stacks + seat)
        high, low = value_at(observation, digits), value_at(observation, digits + 1)
        sight.starting_stacks[seat] = (high * DIGIT + low) * DIGIT
        look_at_cards(observation, game, at, seat, sight)
    forget_suits(game, at, sight)
    return not sight.altered


@compiled
def follow_betting(observation: Array, game: Table, at: Offsets, sight: Sight) -> None:
    """Tally what each seat has done on each street."""
    rows = game.max_raises + 2
    for street in range(3, game.last_street + 1):
        for seat in range(game.seats):
            first = at.betting + ((street - 3) * rows * game.seats + seat) * BETTING_ACTIONS
            calls = small_bets = big_bets = 0.0
            for row in range(rows if street <= sight.street else 0):
                cell = first + row * game.seats * BETTING_ACTIONS
                calls += value_at(observation, cell + CHECK_CALL) if row else 0.0
                small_bets += value_at(observation, cell + COMPLETE)
                small_bets += value_at(observation, cell + SMALL_BET)
                big_bets += value_at(observation, cell + BIG_BET)
            opener = at.opener + (street - 3) * game.seats + seat
            sight.opened[seat, street] = value_at(observation, opener)
            sight.bring_ins[seat, street] = value_at(observation, first + BRING_IN)
            sight.checks[seat, street] = value_at(observation, first + CHECK_CALL)
            sight.calls[seat, street], sight.big_bets[seat, street] = calls, big_bets
            sight.wagers[seat, street] = small_bets + big_bets


def look_through(
    reader: Callable[..., None], observations: Array, rules: Rules, *out: Any, scratch: Any = None
) -> None:
    """Run `reader(start, stop, observations, game, offsets, sights, *out)` over all the rows.

    It is a kernel that calls `look` on each row, and stops at one that `look` refuses.
    Given a `scratch` type, each thread has a zeroed record of it, which comes first in `out`.
    """
    observations, at = np.ascontiguousarray(observations, np.float32), offsets_of(rules)
    if observations.shape[1:] != (size := at["length"].item(),):
        raise ValueError(
            f"observations of this game have shape (n, {size}), not {observations.shape}"
        )
    arguments = observations, game_of(rules), at

    def read(start: int, stop: int) -> None:
        sights = np.zeros(1, SIGHT)
        own = () if scratch is None else (np.zeros(1, scratch),)
        reader(start, stop, *arguments, sights, *own, *out)
        if sights["altered"][0]:
            raise ValueError(
                "these observations have been altered, or are of another game: pass them as "
                "the environment gave them, with no NaN, normalising, scaling or noise"
            )

    in_parallel(read, len(observations))


@kernel
def _keep(start: int, stop: int, observations: Array, game: Array, at: Array, *out: Array) -> None:
    scratch, sights = out
    for row in range(start, stop):
        scratch[0].altered |= not look(observations[row], game[0], at[0], sights[row])


def sights_of(observations: Array, rules: Rules) -> Array:
    """The Sight of each observation, without its betting, for Python to read."""
    sights = np.zeros(len(observations), SIGHT)
    look_through(_keep, observations, rules, sights)
    return sights
