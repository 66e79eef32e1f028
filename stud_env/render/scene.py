"""A hand as one viewer sees it. Text and pictures draw only from this, so neither can leak."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np

from stud_env.announcements import STREETS, Announcement, Chip, Event, Play, Win, announce, money
from stud_env.cards import parse_cards
from stud_env.engine import pots, ranking
from stud_env.engine.state import SLOTS, TABLE, card_set
from stud_env.files import printable
from stud_env.hand import Hand
from stud_env.native.kernel import kernel
from stud_env.native.records import Array
from stud_env.native.sets import has
from stud_env.rules import Rules, whole_number

GAMES = {"high": "Seven Card Stud", "razz": "Razz", "hilo": "Stud Hi-Lo"}


class Card(NamedTuple):
    name: str
    """Such as "As", or "??" if the viewer does not know it."""
    up: bool
    high: bool = False
    """One of the five that won the pot, or its high half."""
    low: bool = False
    """One of the five that won with a low."""


@dataclass(frozen=True)
class Seat:
    name: str
    cards: tuple[Card, ...]
    stack: int
    bet: int
    live: bool
    to_act: bool
    last_action: str
    """Such as "raises" or "all-in", without the amount; empty before the seat's turn."""
    won: int


@dataclass(frozen=True)
class Scene:
    game: str
    stage: str
    seats: tuple[Seat, ...]
    viewer: int | None
    common_card: Card | None
    pot: int
    """This street's bets included; after the hand, what was paid out."""
    pots: tuple[int, ...]
    """The main pot and the side pots, without this street's bets."""
    said: tuple[str, ...]
    """All that the dealer has announced."""
    news: tuple[str, ...]
    """The last action and what followed from it, but for the cards shown and mucked."""
    chip: Chip

    def money(self, chips: int) -> str:
        return money(chips, self.chip)

    @property
    def side_pots(self) -> str:
        main, *sides = map(self.money, self.pots or (0,))
        return f"main {main}, side {' + '.join(sides)}" if sides else ""


def scene_of(
    hand: Hand,
    seat: int | None = None,
    hidden: bool = False,
    names: Sequence[str] | None = None,
    chip: Chip = 1,
) -> Scene:
    """The table from a seat, or from the rail if that is None. `hidden` shows every dealt card."""
    everyone = range(hand.rules.num_players)
    viewer = None if seat is None else whole_number("seat", seat, 0, everyone[-1])
    if names is not None and len(names) != len(everyone):
        raise ValueError(f"names has {len(names)} entries for {len(everyone)} seats")
    names = [f"Seat {s}" for s in everyone] if names is None else list(map(printable, names))
    said = hand.announcements
    wins = [each for each in said if isinstance(each, Win)]
    fives = [_winning_fives(hand, s, wins) for s in everyone]

    def seat_at(s: int) -> Seat:
        known, (high, low) = hand.cards_seen(s, s if hidden else viewer), fives[s]
        slots = [slot for slot in range(SLOTS) if has(hand.table.held[s], slot)]
        cards = tuple(
            Card(name, bool(has(hand.table.face_up[s], slot)), name in high, name in low)
            for name, slot in zip(known, slots, strict=True)
        )
        won = sum(win.chips for win in wins if win.seat == s)
        state = hand.stacks[s], hand.bets[s], hand.live[s], hand.actor == s
        return Seat(names[s], cards, *state, "wins" if won else _last_action(hand, s, said), won)

    def sentences(announcements: Sequence[Announcement]) -> tuple[str, ...]:
        return tuple(
            a.sentence(None if a.seat is None else names[a.seat], chip) for a in announcements
        )

    common = None
    if name := hand.common_card:
        highs, lows = zip(*fives, strict=True)
        common = Card(name, True, name in chain(*highs), name in chain(*lows))
    last = max((i for i, a in enumerate(said) if a.event is Event.ACTION), default=0)
    shares = _pots(hand)
    return Scene(
        game=name_game(hand.rules, chip),
        stage=_stage(hand),
        seats=tuple(map(seat_at, everyone)),
        viewer=viewer,
        common_card=common,
        pot=sum(shares) if hand.done else hand.pot,
        pots=shares,
        said=sentences(said),
        news=sentences([a for a in said[last:] if a.event not in (Event.SHOW, Event.MUCK)]),
        chip=chip,
    )


def name_game(rules: Rules, chip: Chip = 1) -> str:
    """
    >>> name_game(Rules(variant="razz"))
    'Razz 4/8'
    """
    game = f"{rules.deal.size.title()} Stud" if rules.solvable else GAMES[rules.variant]
    return f"{game} {money(rules.small_bet, chip)}/{money(rules.big_bet, chip)}"


def _stage(hand: Hand) -> str:
    if not hand.done:
        return f"{STREETS[hand.street]} street"
    return "Showdown" if sum(hand.live) > 1 else "Hand over"


def _last_action(hand: Hand, seat: int, said: Sequence[Announcement]) -> str:
    own = [a for a in said if a.seat == seat and a.event in (Event.ACTION, Event.MUCK)]
    if not hand.live[seat]:
        return "folded" if hand.seated[seat] else "empty"
    if own and own[-1].event is Event.MUCK:
        return "mucks"
    if hand.all_in[seat]:
        return "all-in"
    if own and isinstance(own[-1], Play) and own[-1].street == hand.street and not hand.done:
        return own[-1].verb.value
    return ""


@kernel
def _settle(tables: Array) -> None:
    pots.settle(tables[0])


def _pots(hand: Hand) -> tuple[int, ...]:
    if not hand.done and not any(hand.all_in):
        return (hand.pot - sum(hand.bets),)
    tables = np.array([hand.table], TABLE)
    if not hand.done:  # only the showdown knows how pots divide, so hold one on this copy
        tables["chips"]["committed"] -= tables["chips"]["bet"]
        _settle(tables)
    sizes = Counter[int]()
    for said in announce(tables[0]):
        if isinstance(said, Win):
            sizes[said.pot] += said.chips
    return tuple(sizes.values())


def _winning_fives(
    hand: Hand, seat: int, wins: Sequence[Win]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The cards with which a seat won high, and low: none unless it showed them all."""
    cards = hand.cards_seen(seat) + ((hand.common_card,) if hand.common_card else ())
    high = any(win.high for win in wins if win.seat == seat)
    low = any(win.low for win in wins if win.seat == seat)
    return (
        _best_five(cards, ranking.rank_high) if high else (),
        _best_five(cards, ranking.rank_low) if low else (),
    )


def _best_five(cards: tuple[str, ...], rank: Callable[[int], int]) -> tuple[str, ...]:
    fives = combinations(cards, min(5, len(cards)))
    return max(fives, key=lambda five: rank(sum(map(card_set, parse_cards(five)))))
