"""Whether a row may be a compact observation. Numba checks no bounds, so every reader asks."""

from stud_env.engine.betting import WAGERS
from stud_env.engine.log import SECOND_CALL
from stud_env.engine.state import CHECK_CALL, DOOR_SLOT, MOST_ACTIONS, RIVER_SLOT, Table, card_set
from stud_env.native.kernel import compiled, inlined
from stud_env.native.memory import get_word
from stud_env.native.records import Array
from stud_env.native.sets import count, only
from stud_env.observation.compact import get, ones
from stud_env.observation.fields import UNSEEN, Offsets
from stud_env.staging import SHORT_DECK_SEATS

ALTERED = (
    "these observations have been altered, or are of another game: pass them as "
    "the environment gave them, with no NaN, normalising, scaling or noise"
)


@inlined
def all_up_to(compact: Array, start: int, stop: int, most: int) -> bool:
    faults = False
    for index in range(start, stop):
        faults |= get(compact, index) > most
    return not faults


@inlined
def cards_in_word(word: int, game: Table) -> tuple[int, bool]:
    """The set of the known cards among a word's bytes, and whether any is foreign or a repeat."""
    cards, faults = 0, False
    while word:
        card, word = word & 255, word >> 8
        own = card_set(card - 1) if 0 < card < UNSEEN else 0
        cards, faults = cards | own, faults | (card > UNSEEN) | (own & cards != 0)
    return cards, faults or cards & ~game.deck != 0


@compiled
def cards_can_be(compact: Array, game: Table, at: Offsets) -> bool:
    """Each is of the deck, lies in a place that has been dealt, and comes once.

    Where the deck can run short, a seat that got no river may have had another's river before.
    """
    of, street = at.compact, get(compact, at.compact.street)
    common, dealt = get(compact, of.common_card), street - at.first_slot
    hole, river, down = 8 * (DOOR_SLOT - at.first_slot), 8 * (RIVER_SLOT - at.first_slot), 0
    for index in range(of.end - 1, of.down_cards - 1, -1):
        down = down << 8 | get(compact, index)
    early, faults = cards_in_word(common, game)
    rivers = discards = 0
    for seat in range(at.seats):
        word = get_word(compact, of.cards + seat * at.slots) & only(8 * at.slots) - 1
        own = down * (seat == get(compact, of.seat))
        faults |= word >> 8 * dealt != 0 or get(compact, of.face_up + seat) >> dealt != 0
        faults |= own >> hole != 0 and word >> 8 * (at.slots - 1) == 0
        faults |= common != 0 and (street != 7 or word >> river != 0)  # it takes the rivers' place
        for part, before_river in (word, river), (own, hole):
            cards, fault = cards_in_word(part & only(before_river) - 1, game)
            card, river_fault = cards_in_word(part >> before_river, game)
            faults |= fault | river_fault | (cards & early != 0) | (card & rivers != 0)
            early, rivers = early | cards, rivers | card
            discards |= cards * (at.seats >= SHORT_DECK_SEATS and word >> river == 0)
    return not faults and rivers & early & ~discards == 0


@compiled
def betting_can_be(compact: Array, at: Offsets) -> bool:
    """Actions lie on streets that were dealt, follow earlier wagers, and fit a hand's log."""
    each, faults, actions = ones(only(at.seats) - 1), False, 0
    for street in range(at.streets):
        reached = street + 3 <= get(compact, at.compact.street)
        for row in range(street * at.rows, (street + 1) * at.rows):
            taken = get_word(compact, at.compact.betting + row * at.seats) & 255 * each
            again = taken >> count(SECOND_CALL - 1) & each
            faults |= (taken != 0 and not reached) or taken >> 7 & each != 0
            faults |= again & ~(taken >> CHECK_CALL) != 0
            reached, actions = taken & WAGERS * each != 0, actions + count(taken)
    return not faults and actions <= MOST_ACTIONS


@compiled
def is_compact(compact: Array, game: Table, at: Offsets) -> bool:
    """Whether its seats, cards and betting are of a shape that the engine writes."""
    of, seats = at.compact, game.seats
    if not 3 <= get(compact, of.street) <= game.last_street or get(compact, of.seat) >= seats:
        return False
    sound = all_up_to(compact, of.actor, of.status, seats)
    sound &= all_up_to(compact, of.status, of.river_choice, 7)
    sound &= all_up_to(compact, of.river_choice, of.face_up, 2)
    return sound and cards_can_be(compact, game, at) and betting_can_be(compact, at)
