"""The counts vector, made from the compact observation: cards counted by rank and by suit.

It knows that cards have ranks and suits, and that the suits' names do not matter. It knows no more.
"""

import numpy as np

from stud_env.engine.betting import WAGERS
from stud_env.engine.ranking import rank_counts
from stud_env.engine.state import CHECK_CALL, DOOR_SLOT, card_set
from stud_env.native.kernel import inlined
from stud_env.native.memory import get_word, put_word
from stud_env.native.records import Array
from stud_env.native.sets import first, has, only
from stud_env.observation.compact import LIVE, amount, get, ones, put
from stud_env.observation.fields import (
    ACTION_KINDS,
    FULL_CELL,
    OF_A_RANK,
    OF_A_SUIT,
    POT_SIZES,
    UNSEEN,
    Offsets,
)
from stud_env.observation.one_hot import expand_seats, expand_turn, place_of

# Each set of the kinds of action as four values, two to a word
AS_VALUES = (np.arange(16)[:, None] >> np.arange(4) & 1).astype(np.float32).view(np.int64)
EACH_SUIT = 0x0001_0001_0001_0001  # a 1 in each suit's part of a set of cards
SUITS_NAMED = 16  # in a naming of the suits, the bits from here on count those that have a number


@inlined
def seat_at(place: int, viewer: int, seats: int) -> int:
    return place + viewer if place + viewer < seats else place + viewer - seats


@inlined
def put_ones(out: Array, start: int, members: int) -> None:
    while members:
        put(out, start + first(members), 1.0)
        members &= members - 1


@inlined
def suit_lengths(cards: int) -> int:
    """How many cards each suit has, in that suit's 16 bits: all four are added up at once."""
    cards -= cards >> 1 & 0x5555 * EACH_SUIT
    cards = (cards & 0x3333 * EACH_SUIT) + (cards >> 2 & 0x3333 * EACH_SUIT)
    cards = cards + (cards >> 4) & 0x0F0F * EACH_SUIT
    return cards + (cards >> 8) & 0x00FF * EACH_SUIT


@inlined
def most(by_suit: int) -> int:
    return max(max(by_suit & 255, by_suit >> 16 & 255), max(by_suit >> 32 & 255, by_suit >> 48))


@inlined
def count_of(cards: int, at: Offsets) -> int:
    """The places of the 1s in the count of a set of cards. A small deck keeps the top ranks."""
    once, twice, thrice, _ = rank_counts(cards >> 13 - at.ranks)
    suited = (only(most(suit_lengths(cards))) - 1) >> 1 & only(OF_A_SUIT) - 1
    return once | (twice | (thrice | suited << at.ranks) << at.ranks) << at.ranks


@inlined
def seen_of_longest_suit(hand: int, seen: int) -> int:
    """How many of the hand's longest suit are among those seen. Between suits, the fewest."""
    return 15 - (most(16 * suit_lengths(hand) + 15 * EACH_SUIT - suit_lengths(seen)) & 15)


@inlined
def naming(names: int, card: int) -> int:
    """Give the card's suit the next number from 1, if it has none. Each suit has four bits."""
    shift = 4 * (card & 3)
    new = names >> shift & 15 == 0
    return names + new * (only(SUITS_NAMED) + ((names >> SUITS_NAMED) + 1 << shift))


@inlined
def list_card(out: Array, start: int, card: int, names: int, at: Offsets) -> int:
    """Write a card's rank and its suit's number. Returns the suits' numbers, with this one's."""
    names = naming(names, card)
    put(out, start, ((card >> 2) + at.ranks - 12) * at.per_rank)
    put(out, start + 1, (names >> 4 * (card & 3) & 15) / 4)
    return names


@inlined
def list_down_cards(compact: Array, at: Offsets, names: int, out: Array) -> int:
    """Returns them as a set. Two hole cards have no order, so the higher is listed first."""
    of, start, holes = at.compact, at.counts.cards, DOOR_SLOT - at.first_slot
    high = get(compact, of.down_cards) - 1 if holes > 0 else -1
    low = get(compact, of.down_cards + 1) - 1 if holes > 1 else -1
    river = get(compact, of.end - 1) - 1 if of.end - of.down_cards > holes else -1
    down = 0
    if 0 <= river < UNSEEN - 1:
        names, down = list_card(out, start + 3 * (at.slots - 1), river, names, at), card_set(river)
    if min(high, low) >= 0:
        first_key, second_key = order_of(high, names), order_of(low, names)
        high, low = (high, low) if first_key >= second_key else (low, high)
    if 0 <= high < UNSEEN - 1:
        names, down = list_card(out, start, high, names, at), down | card_set(high)
    if 0 <= low < UNSEEN - 1:
        names, down = list_card(out, start + 3, low, names, at), down | card_set(low)
    return down


@inlined
def order_of(card: int, names: int) -> int:
    return 16 * (card >> 2) + (names >> 4 * (card & 3) & 15)


@inlined
def count_cards(compact: Array, at: Offsets, last_bettor: int, out: Array) -> None:
    of, to, viewer, seats = at.compact, at.counts, get(compact, at.compact.seat), at.seats
    width, card = OF_A_RANK * at.ranks + OF_A_SUIT, get(compact, of.common_card) - 1
    names = common = own = seen = any_rival = bettor = 0
    if 0 <= card < UNSEEN - 1:
        names, common = list_card(out, to.common_card, card, names, at), card_set(card)
    for place in range(seats):
        seat, start, board = seat_at(place, viewer, seats), to.cards + 3 * at.slots * place, 0
        cards = get_word(compact, of.cards + seat * at.slots) & only(8 * at.slots) - 1
        face_up = get(compact, of.face_up + seat)
        while cards:
            card = (cards & 255) - 1
            if 0 <= card < UNSEEN - 1:
                names, board = list_card(out, start, card, names, at), board | card_set(card)
            put(out, start + 2, (card >= 0) & ~face_up)
            start, cards, face_up = start + 3, cards >> 8, face_up >> 1
        counted = 0
        if has(get(compact, of.status + seat), LIVE):
            counted = count_of(board | common, at)
            put_ones(out, to.boards + place * width, counted)
        if place == 0:
            own = board
        else:
            seen, any_rival = seen | board, any_rival | counted
            bettor = counted if place == last_bettor else bettor
    down = list_down_cards(compact, at, names, out)
    hand = own | down | common
    put_ones(out, to.hand, count_of(hand, at))
    put_ones(out, to.down_cards, count_of(down, at))
    put_ones(out, to.suit_seen, only(min(seen_of_longest_suit(hand, seen), OF_A_SUIT)) - 1)
    if seats > 2:
        put_ones(out, to.rivals, count_of(seen, at))
        put_ones(out, to.rivals + width, any_rival)
        put_ones(out, to.rivals + 2 * width, bettor)


@inlined
def seats_that_took(cells: int, actions: int, each: int) -> int:
    """From a row of the betting, a word with a 1 in the byte of each seat that took any of them."""
    return (cells & actions * each) + 127 * each >> 7 & each


@inlined
def count_betting(compact: Array, at: Offsets, out: Array) -> int:
    """Returns the place of the last rival to wager, or 0."""
    of, to, viewer, seats = at.compact, at.counts, get(compact, at.compact.seat), at.seats
    each, last_bettor, actions, wagers = ones(only(seats) - 1), viewer, 0, 0
    for street in range(get(compact, of.street) - 2):
        actions = wagers = 0  # the first has a byte for each seat, with a bit for each kind
        for row in range(street * at.rows, (street + 1) * at.rows):
            cells = get_word(compact, of.betting + row * seats)
            for seat in range(seats):
                cell = (cells >> 8 * seat & FULL_CELL) / (FULL_CELL + 1)
                put(out, to.betting + row * seats + place_of(seat, viewer, seats), cell)
            bettors = seats_that_took(cells, WAGERS, each)
            callers = seats_that_took(cells, only(CHECK_CALL), each)
            actions |= (callers | bettors << 2) << (wagers > 0)
            if not bettors:  # so the rows that follow are empty
                break
            rivals, wagers = bettors & ~only(8 * viewer), wagers + 1
            last_bettor = first(rivals) >> 3 if rivals else last_bettor
        put_actions(out, to.actions + street * seats * ACTION_KINDS, actions, viewer, seats)
    put_actions(out, to.this_street, actions, viewer, seats)
    put_ones(out, to.wagers, only(wagers) - 1)
    return place_of(last_bettor, viewer, seats)


@inlined
def put_actions(out: Array, start: int, actions: int, viewer: int, seats: int) -> None:
    for place in range(seats):
        own = np.uint64(actions >> 8 * seat_at(place, viewer, seats) & 15)
        put_word(out, start + ACTION_KINDS * place, AS_VALUES[own, 0])
        put_word(out, start + ACTION_KINDS * place + 2, AS_VALUES[own, 1])


@inlined
def count_up(compact: Array, at: Offsets, out: Array) -> None:
    """Write a compact observation as the counts vector, over zeros."""
    count_cards(compact, at, count_betting(compact, at, out), out)
    expand_seats(compact, at, at.counts, out)
    expand_turn(compact, at, at.counts, out)
    pot = amount(compact, at.compact.pot, 0, at.digits)
    for index, size in enumerate(POT_SIZES):
        put(out, at.counts.pot_size + index, pot >= size * at.small_bet)
