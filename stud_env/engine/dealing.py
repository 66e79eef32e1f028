"""The deck (1, 5).

Each seat's cards are set aside when the hand starts, so they do not depend on who folds. A burned
card is never seen, which makes it the same as any other undealt card: burns are only counted.
"""

from stud_env.engine import log
from stud_env.engine.chance import Seed, card_at, draw, pick, scramble
from stud_env.engine.state import (
    COMMON_RIVER,
    DOOR_SLOT,
    NO_CARD,
    NOBODY,
    OWN_RIVERS,
    RIVER_SLOT,
    SLOTS,
    Table,
    card_set,
    cards_in,
    common_cards,
)
from stud_env.native.kernel import compiled, inlined
from stud_env.native.records import Array
from stud_env.native.sets import count, has, lowest, only

BURNED_BEFORE_RIVER = 4
NOT_ENOUGH = -1
ALL_SLOTS = (1 << SLOTS) - 1


@compiled
def set_cards_aside(table: Table) -> None:
    """Choose every card that is not staged. Eight rivers never fit, so those wait."""
    unused = table.deck
    for seat in range(table.seats):
        unused &= ~cards_in(table, seat, ALL_SLOTS)
    if table.common_card != NO_CARD:
        unused &= ~card_set(table.common_card)
    shuffle = table.shuffle
    for slot in range(table.first_slot, min(table.last_street, 52 // table.seats)):
        for seat in range(table.seats):
            if table.cards[seat, slot] == NO_CARD and unused:
                shuffle, place = pick(shuffle, unused)
                table.cards[seat, slot] = card_at(place)
                unused ^= only(place)
    table.shuffle = shuffle


@compiled
def gather_cards(table: Table) -> None:
    for seat in range(table.seats):
        table.held[seat] = table.face_up[seat] = 0
        for slot in range(SLOTS):
            table.cards[seat, slot] = NO_CARD
    table.common_card = NO_CARD
    table.has_common_card = False
    table.staged_rivers = table.reshuffled_rivers = table.discarded = 0


@compiled
def draw_spare_card(table: Table, discards_too: bool) -> int:
    """A card that is in nobody's hand and, if the deck allows, promised to nobody."""
    dealt = 0
    promised = 0 if table.common_card == NO_CARD else card_set(table.common_card)
    for seat in range(table.seats):
        if has(table.dealt_in, seat):
            promised |= cards_in(table, seat, ALL_SLOTS)
        if has(table.dealt_in, seat) or not discards_too:
            dealt |= cards_in(table, seat, table.held[seat])
    spare = table.deck & ~dealt
    table.shuffle, card = draw(table.shuffle, spare & ~promised or spare)
    return card


@inlined
def deal_card(table: Table, seat: int, slot: int) -> None:
    if table.cards[seat, slot] == NO_CARD:
        from_muck = table.reshuffle_muck and has(table.reshuffled_rivers, seat)
        table.cards[seat, slot] = draw_spare_card(table, from_muck)
    table.held[seat] |= only(slot)
    if DOOR_SLOT <= slot < table.river_slot:
        table.face_up[seat] |= only(slot)


@compiled
def rivers_from_stub(seats: int, dealt: int, discards: int, reshuffle_muck: bool) -> int:
    """How many of `seats` get their river before a reshuffle; NOT_ENOUGH means a common card."""
    stub = 52 - BURNED_BEFORE_RIVER - dealt
    if stub >= seats + 2:
        return seats
    if stub + BURNED_BEFORE_RIVER + (discards if reshuffle_muck else 0) >= seats:
        return max(stub - 2, 0)  # neither the burn nor the bottom card is dealt
    return NOT_ENOUGH


@compiled
def prepare_river(table: Table) -> None:
    """Reshuffle, or turn up a common card, if the deck runs short (5)."""
    dealt = discards = 0
    for seat in range(table.seats):
        dealt += count(table.held[seat])
        if not has(table.dealt_in, seat):
            discards += count(table.held[seat])
    from_stub = rivers_from_stub(count(table.dealt_in), dealt, discards, table.reshuffle_muck)
    if table.river_deal == COMMON_RIVER or (
        from_stub == NOT_ENOUGH and table.river_deal != OWN_RIVERS
    ):
        if table.common_card == NO_CARD:
            table.common_card = draw_spare_card(table, False)
        table.has_common_card = True
        log.note(table, log.COMMON_CARD, 0)
    elif from_stub < count(table.dealt_in):
        table.reshuffled_rivers = table.dealt_in ^ lowest(table.dealt_in, max(from_stub, 0))
        table.discarded = (only(table.seats) - 1) & ~table.dealt_in
        for seat in range(table.seats):
            if has(table.reshuffled_rivers & ~table.staged_rivers, seat):
                table.cards[seat, RIVER_SLOT] = NO_CARD
        log.note(table, log.RESHUFFLE, 0)


@compiled
def undealt_cards(table: Table) -> int:
    cards = table.deck & ~common_cards(table)
    for seat in range(table.seats):
        cards &= ~cards_in(table, seat, table.held[seat])
    return int(cards)


@compiled
def shift_cards_to_come(table: Table, ring: Array, places: Array, steps: int) -> None:
    """Swap each card that is set aside for the one so many `steps` on, in a ring of the undealt.

    `places` has each card's place in the ring. Cards that are drawn only when due change too.
    """
    undealt = undealt_cards(table)
    for seat in range(table.seats):
        for slot in range(SLOTS):
            if cards_in(table, seat, only(slot)) & undealt:
                table.cards[seat, slot] = ring[
                    (places[table.cards[seat, slot]] + steps) % len(ring)
                ]
    if steps:
        table.shuffle = scramble(table.shuffle + Seed(steps))


@compiled
def visible_slots(table: Table, seat: int, viewer: int) -> int:
    """The slots of a seat whose cards the viewer, who may be NOBODY, has seen."""
    return int(
        table.held[seat] if seat == viewer or has(table.shown, seat) else table.face_up[seat]
    )


@compiled
def may_repeat(table: Table, seat: int, slot: int, other: int) -> bool:
    """Whether this card may be one that `other` held: a reshuffled river may be a discard."""
    reshuffled = slot == RIVER_SLOT and has(table.reshuffled_rivers, seat)
    return table.reshuffle_muck and reshuffled and has(table.discarded, other)


@compiled
def redraw_card(table: Table, seat: int, slot: int) -> None:
    spare = table.deck
    if table.common_card != NO_CARD:
        spare &= ~card_set(table.common_card)
    for other in range(table.seats):
        if may_repeat(table, other, RIVER_SLOT, seat):
            spare &= ~cards_in(table, other, ALL_SLOTS ^ only(RIVER_SLOT))
        elif not may_repeat(table, seat, slot, other):
            spare &= ~cards_in(table, other, ALL_SLOTS)
    table.shuffle, table.cards[seat, slot] = draw(table.shuffle, spare)


@compiled
def redraw_hidden_cards(table: Table, viewer: int, seed: Seed) -> None:
    """Redraw all that the viewer cannot see, the cards to come included."""
    table.seed, table.shuffle = seed, scramble(seed)
    table.staged_rivers = 0
    if not table.has_common_card:
        table.common_card = NO_CARD
    # A hand mucked at the showdown keeps its cards: others might not have lost.
    mucked = table.live if table.actor == NOBODY and count(table.live) > 1 else 0
    for seat in range(table.seats):
        kept = table.held[seat] if has(mucked, seat) else visible_slots(table, seat, viewer)
        for slot in range(SLOTS):
            if not has(kept, slot):
                table.cards[seat, slot] = NO_CARD
    # Discards come after the hands that reached the river, and before the reshuffled rivers.
    for stage in range(3):
        for seat in range(table.seats):
            for slot in range(SLOTS):
                reshuffled = slot == RIVER_SLOT and has(table.reshuffled_rivers, seat)
                due = 2 if reshuffled else 1 if has(table.discarded, seat) else 0
                blank = has(table.held[seat], slot) and table.cards[seat, slot] == NO_CARD
                if blank and due == stage:
                    redraw_card(table, seat, slot)
    if table.street < table.last_street:
        set_cards_aside(table)
