"""Sets a table up before the deal: the rules, chosen cards, and another room's ways."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Literal

import numpy as np

from stud_env.cards import NAMES, UNKNOWN, parse_cards
from stud_env.engine.customs import Custom
from stud_env.engine.dealing import may_repeat
from stud_env.engine.play import clear_table
from stud_env.engine.state import (
    BY_THE_RULES,
    COMMON_RIVER,
    DOOR_SLOT,
    NOBODY,
    OWN_RIVERS,
    RIVER_SLOT,
    SLOTS,
    TABLE,
    Table,
    card_set,
)
from stud_env.native.sets import has, only
from stud_env.rules import MAX_CHIPS, VARIANTS, Rules, whole_number

Cards = Sequence[str | Iterable[str]]

MAX_SEED = 2**64 - 1
SHORT_DECK_SEATS = 7  # with fewer, the river never runs short


def checked_seed(seed: int | None) -> int:
    """The seed, or a fresh one from the operating system."""
    if type(seed) is int and 0 <= seed <= MAX_SEED:
        return seed
    return secrets.randbits(64) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


@dataclass(frozen=True)
class Room:
    """What a hand history shows that our own dealer would not do, or could not know.

    In a hand with a Room, a card given as "??" stays unknown, and the river may be any discard.
    """

    antes: Sequence[int] | None = None
    ante_trimming: bool = True
    """False: a short ante wins whole antes."""
    deals_to_dead_hands: bool = True
    """False: a seat that folds without a bet gets no more cards."""
    river: Literal["own", "common"] | None = None
    openers: Mapping[int, int] = field(default_factory=dict)
    """Street to seat, where unknown cards hide who leads."""
    mucks: Sequence[int] = ()
    """The seats that give up at the showdown whatever they hold, in order."""
    customs: Iterable[Custom] = ()
    empty_seats: Iterable[int] = ()


@lru_cache(maxsize=256)
def empty_table(rules: Rules) -> bytes:
    """The record of a table with these rules, ready to deal."""
    tables = np.frombuffer(
        bytearray(_cleared_table(rules.num_players, rules.ranks, rules.suits)), TABLE
    )
    for name in set(vars(rules)) & set(TABLE.names or ()) - {"variant"}:
        tables[name] = getattr(rules, name)
    table: Table = tables[0]
    table.variant, table.untidy = VARIANTS.index(rules.variant), rules.untidy
    table.first_slot, table.last_street = DOOR_SLOT - rules.hole_cards, rules.last_street
    table.river_slot = rules.deal.river - 1
    tables["chips"]["ante"] = rules.ante
    tables["chips"]["starting_stack"][0, : rules.num_players] = rules.starting_stacks
    return tables.tobytes()


@cache
def _cleared_table(seats: int, ranks: str, suits: str) -> bytes:
    """The slow part, kept apart because the stacks of real hands make every Rules a new one."""
    tables = np.zeros(1, TABLE)
    table: Table = tables[0]
    table.seats = seats
    table.deck = sum(card_set(NAMES.index(rank + suit)) for rank in ranks for suit in suits)
    table.ante_trimming = table.deals_to_dead_hands = True
    table.named_opener[:] = table.opener[:] = table.actor = NOBODY
    table.street = 3
    table.untidy = True  # so that the irregularities are cleared too
    clear_table(table)
    return tables.tobytes()


def stage_room(table: Table, room: Room) -> None:
    last_seat = int(table.seats) - 1
    if room.antes is not None:
        for chips, ante in zip(table.chips[: table.seats], room.antes, strict=True):
            chips.ante = whole_number("an ante", ante, 0, MAX_CHIPS)
    table.ante_trimming, table.deals_to_dead_hands = room.ante_trimming, room.deals_to_dead_hands
    for seat in room.empty_seats:
        table.chips[whole_number("an empty seat", seat, 0, last_seat)].starting_stack = 0
    table.customs = sum(map(only, set(room.customs)))
    table.river_deal = {None: BY_THE_RULES, "own": OWN_RIVERS, "common": COMMON_RIVER}[room.river]
    for street, seat in room.openers.items():
        table.named_opener[street] = whole_number("an opener", seat, 0, last_seat)
    for order, seat in enumerate(reversed(room.mucks), 1):  # the last to muck stands highest
        table.standing[whole_number("a seat that mucks", seat, 0, last_seat)] = -order


def stage_cards(table: Table, cards: Cards, common_card: str | None, keep_unknown: bool) -> None:
    if isinstance(cards, str) or len(cards) > table.seats:
        raise ValueError(
            f"cards takes a list with an entry for each of {table.seats} seats at most"
        )
    given: dict[tuple[int, int], int] = {}
    for seat, hand in enumerate(cards):
        slots, dealt = range(table.first_slot, table.last_street), parse_cards(hand)
        if len(dealt) > len(slots):
            raise ValueError(
                f"seat {seat} is given {len(dealt)} cards, and a hand has {len(slots)}"
            )
        given |= {(seat, slot): card for slot, card in zip(slots, dealt, strict=False)}
    if common_card is not None:
        common = parse_cards(common_card)
        if len(common) != 1:
            raise ValueError(f"common_card must be one card, not {common_card!r}")
        given[NOBODY, RIVER_SLOT] = common[0]
    known = {place: card for place, card in given.items() if card != UNKNOWN}
    deck, places = int(table.deck), defaultdict[int, list[tuple[int, int]]](list)
    for place, card in known.items():
        if not deck & card_set(card):
            raise ValueError(f"{NAMES[card]} is not in this game's deck")
        if not all(_could_come_back(table, other, place) for other in places[card]):
            raise ValueError(f"{NAMES[card]} is given twice")
        places[card].append(place)
    staged, rivers = table.cards, 0  # a record's fields are slow to reach
    for (seat, slot), card in (given if keep_unknown else known).items():
        if seat == NOBODY:
            table.common_card = card
        else:
            staged[seat, slot] = card
            if slot == RIVER_SLOT:
                rivers |= only(seat)
    table.staged_rivers |= rivers


def _could_come_back(table: Table, one: tuple[int, int], other: tuple[int, int]) -> bool:
    """Whether a reshuffle might deal one seat's card again as another seat's river."""
    seats, slots = zip(one, other, strict=True)
    two_seats = NOBODY not in seats and seats[0] != seats[1]
    short_deck = table.seats >= SHORT_DECK_SEATS and table.reshuffle_muck
    return short_deck and two_seats and slots.count(RIVER_SLOT) == 1


def check_deal(table: Table) -> None:
    """Only the play tells whether a card staged twice was reshuffled, as it had to be."""
    holders: dict[int, tuple[int, int]] = {}
    for slot in range(SLOTS):
        for seat in range(table.seats):
            card = int(table.cards[seat, slot])
            if has(table.held[seat], slot):
                if card in holders and not may_repeat(table, seat, slot, holders[card][0]):
                    raise ValueError(
                        f"{NAMES[card]} is given twice: seat {holders[card][0]}'s was not "
                        f"reshuffled before seat {seat} was dealt it"
                    )
                holders[card] = seat, slot
