"""What the dealer says (8), as typed events. Sentences are made from them, and never read back."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, IntEnum, StrEnum, auto
from typing import Literal

from stud_env.cards import NAMES, UNKNOWN
from stud_env.engine import log, ranking
from stud_env.engine.state import DOOR_SLOT, NUM_ACTIONS, RAZZ, RIVER_SLOT, Table, card_set
from stud_env.hand_names import name_high, name_low, plural
from stud_env.native.sets import has
from stud_env.rules import Action

STREETS = {3: "Third", 4: "Fourth", 5: "Fifth", 6: "Sixth", 7: "Seventh"}

Chip = int | Decimal
"""What one chip is worth, in the amounts that are spoken."""


def money(chips: int, chip: Chip = 1) -> str:
    """
    >>> money(1200), money(50, Decimal("0.01"))
    ('1,200', '0.50')
    """
    return f"{chips * Decimal(chip):,f}"


class Event(Enum):
    STREET = auto()
    LOW_CARD = auto()
    """Whose door card opens third street: in razz, the high card."""
    HIGH_HAND = auto()
    """Whose board opens a later street: in razz, the low hand."""
    PAIR = auto()
    ACTION = auto()
    RESHUFFLE = auto()
    COMMON_CARD = auto()
    IRREGULARITY = auto()
    UNCALLED = auto()
    SHOW = auto()
    MUCK = auto()
    WIN = auto()


class Verb(StrEnum):
    FOLDS = "folds"
    CHECKS = "checks"
    CALLS = "calls"
    BRINGS_IN = "brings it in"
    COMPLETES = "completes"
    BETS = "bets"
    RAISES = "raises"
    PLAYS_ON = "plays on"
    DECLARES_ALL_IN = "declares all-in"


class Slip(IntEnum):
    EXPOSED = log.EXPOSED
    OFF_TABLE = log.OFF_TABLE
    MISDEAL = log.MISDEAL
    BOTH_EXPOSED = log.BOTH_EXPOSED
    WRONG_BRING_IN = log.WRONG_BRING_IN
    VOID_BRING_IN = log.VOID_BRING_IN
    TAKEN_BACK = log.TAKEN_BACK
    BRING_IN_STANDS = log.BRING_IN_STANDS
    EXTRA_CARD = log.EXTRA_CARD
    DEAD_EXTRA_CARD = log.DEAD_EXTRA_CARD
    MISSING_CARD = log.MISSING_CARD
    LEAVES = log.LEAVES
    RETURNS = log.RETURNS
    PICKS_UP = log.PICKS_UP
    KILLED = log.KILLED


_FOULED = "the hand is fouled, and loses to any sound hand at the showdown."
_SENTENCES: dict[Event | Slip, str] = {
    Event.STREET: "{street} street.",
    Event.RESHUFFLE: "The deck runs short: reshuffling.",
    Event.COMMON_CARD: "The deck runs short: {cards} is a common card.",
    Event.UNCALLED: "{who} takes back {chips} uncalled.",
    Event.SHOW: "{who} shows {cards}.",
    Event.MUCK: "{who} mucks.",
    Slip.EXPOSED: "{who} is dealt {cards} face up by mistake.",
    Slip.OFF_TABLE: "{who} is dealt {cards} off the table.",
    Slip.MISDEAL: "Misdeal. The antes stay, and the cards are dealt again.",
    Slip.BOTH_EXPOSED: "{who} has both hole cards exposed: the hand is dead and the ante returned.",
    Slip.WRONG_BRING_IN: "{who} is asked for the bring-in by mistake.",
    Slip.VOID_BRING_IN: "{who} puts in {chips}.",
    Slip.TAKEN_BACK: "{who} takes the wrong bring-in back.",
    Slip.BRING_IN_STANDS: "{who} was the wrong bring-in, but it is too late and stands.",
    Slip.EXTRA_CARD: "{who} has eight cards: " + _FOULED,
    Slip.DEAD_EXTRA_CARD: "{who} has eight cards: the hand is dead.",
    Slip.MISSING_CARD: "{who} is a card short: " + _FOULED,
    Slip.LEAVES: "{who} is absent.",
    Slip.RETURNS: "{who} is back.",
    Slip.PICKS_UP: "{who} picks up the upcards.",
    Slip.KILLED: "{who} forfeits the hand.",
}
_SLIPS = frozenset(Slip)
_ENDS_A_HAND = Action.FOLD, Slip.KILLED, Slip.BOTH_EXPOSED, Slip.DEAD_EXTRA_CARD


@dataclass(frozen=True)
class Announcement:
    event: Event
    street: int
    seat: int | None = None
    chips: int = 0
    cards: tuple[str, ...] = ()

    def sentence(self, who: str | None = None, chip: Chip = 1) -> str:
        """The sentence, with a player's name in place of the seat's number if one is given."""
        return self._wording(chip).format(
            who=f"Seat {self.seat}" if who is None else who,
            street=STREETS[self.street],
            chips=money(self.chips, chip),
            cards=" ".join(self.cards),
        )

    def __str__(self) -> str:
        return self.sentence()

    def _wording(self, chip: Chip) -> str:
        return _SENTENCES[self.event]


@dataclass(frozen=True, kw_only=True)
class Lead(Announcement):
    is_low: bool

    def _wording(self, chip: Chip) -> str:
        return "{who} is low with {cards}." if self.is_low else "{who} is high with {cards}."


@dataclass(frozen=True)
class Pair(Announcement):
    def _wording(self, chip: Chip) -> str:
        many = {2: "a pair of", 3: "three", 4: "four"}[len(self.cards)]
        return f"{{who}} has {many} {plural(self.cards[0][0])} showing."


@dataclass(frozen=True, kw_only=True)
class Play(Announcement):
    """`chips` is the seat's total for the street, and `paid` what this action added to it."""

    action: Action
    verb: Verb
    paid: int
    all_in: bool

    def _wording(self, chip: Chip) -> str:
        amount = {
            Verb.CALLS: f" {money(self.paid, chip)}",
            Verb.BRINGS_IN: " for {chips}",
            Verb.BETS: " {chips}",
            Verb.COMPLETES: " to {chips}",
            Verb.RAISES: " to {chips}",
        }.get(self.verb, "")
        return f"{{who}} {self.verb}{amount}{', all-in' * self.all_in}."


@dataclass(frozen=True, kw_only=True)
class Mishap(Announcement):
    slip: Slip

    def _wording(self, chip: Chip) -> str:
        return _SENTENCES[self.slip]


@dataclass(frozen=True, kw_only=True)
class Win(Announcement):
    pot: int
    """0 is the main pot."""
    side_pots: bool
    half: Literal["high", "low"] | None
    high: str | None
    """The name of the winning high hand, if it was shown; `low` likewise."""
    low: str | None

    def _wording(self, chip: Chip) -> str:
        pot = f"side pot {self.pot}" if self.pot else f"the {'main ' * self.side_pots}pot"
        half = f"the {self.half} half of " if self.half else ""
        hands = " and ".join(filter(None, (self.high, self.low)))
        return f"{{who}} wins {{chips}} from {half}{pot}{hands and ' with '}{hands}."


def announce(table: Table) -> Iterator[Announcement]:
    """Everything said in the hand so far."""
    entries = log.entries(table)
    side_pots = any(kind == log.WINS and detail & log.NUMBER for kind, _, _, detail, _ in entries)
    live = set(range(table.seats))
    to_match, bets = 0, dict[int, int]()
    for kind, seat, street, detail, chips in entries:
        if kind in _ENDS_A_HAND:
            live.discard(seat)
        if kind < NUM_ACTIONS:
            action, paid, bets[seat] = Action(kind), chips - bets.get(seat, 0), chips
            verb, all_in = _verb(action, detail, paid, to_match), bool(detail & log.ALL_IN)
            yield Play(
                Event.ACTION,
                street,
                seat,
                chips,
                action=action,
                verb=verb,
                paid=paid,
                all_in=all_in,
            )
            to_match = max(to_match, chips)
        elif kind == log.STREET:
            to_match, bets = 0, {}
            yield Announcement(Event.STREET, street)
        elif kind == log.LEADS:
            yield from _pairs(table, street, sorted(live))
            yield _leader(table, seat, street)
        elif kind in _SLIPS:
            cards = (NAMES[detail],) if kind in (log.EXPOSED, log.OFF_TABLE) else ()
            who = None if kind == log.MISDEAL else seat
            yield Mishap(Event.IRREGULARITY, street, who, chips, cards, slip=Slip(kind))
        elif kind == log.RESHUFFLE:
            yield Announcement(Event.RESHUFFLE, street)
        elif kind == log.COMMON_CARD:
            yield Announcement(Event.COMMON_CARD, street, cards=(NAMES[table.common_card],))
        elif kind == log.UNCALLED:
            yield Announcement(Event.UNCALLED, street, seat, chips)
        elif kind == log.SHOWS:
            shown = tuple(NAMES[card] for card in _cards(table, seat, table.held[seat]))
            yield Announcement(Event.SHOW, street, seat, cards=shown)
        elif kind == log.MUCKS:
            yield Announcement(Event.MUCK, street, seat)
        else:
            yield _win(table, street, seat, detail, chips, side_pots)


def _cards(table: Table, seat: int, slots: int) -> list[int]:
    return [card for slot, card in enumerate(table.cards[seat].tolist()) if has(slots, slot)]


def _board(table: Table, seat: int, street: int) -> list[int]:
    """As it was on that street."""
    common = [int(table.common_card)] if street == 7 and table.has_common_card else []
    return _cards(table, seat, table.face_up[seat] & (1 << street) - 1) + common


def _verb(action: Action, detail: int, paid: int, to_match: int) -> Verb:
    if detail & log.RIVER_CHOICE:
        return Verb.DECLARES_ALL_IN if action is Action.DECLARE_ALL_IN else Verb.PLAYS_ON
    return {
        Action.FOLD: Verb.FOLDS,
        Action.CHECK_CALL: Verb.CALLS if paid else Verb.CHECKS,
        Action.BRING_IN: Verb.BRINGS_IN,
        Action.COMPLETE: Verb.COMPLETES,
    }.get(action, Verb.RAISES if to_match else Verb.BETS)


def _pairs(table: Table, street: int, seats: list[int]) -> Iterator[Pair]:
    for seat in seats if street > 3 else ():
        board = _board(table, seat, street)
        if board != _board(table, seat, street - 1) and board[-1] != UNKNOWN:
            matching = tuple(NAMES[card] for card in board if card >> 2 == board[-1] >> 2)
            if len(matching) > 1:
                yield Pair(Event.PAIR, street, seat, cards=matching)


def _leader(table: Table, seat: int, street: int) -> Lead:
    third = street == 3
    board = [table.cards[seat, DOOR_SLOT]] if third else _board(table, seat, street)
    event, cards = Event.LOW_CARD if third else Event.HIGH_HAND, tuple(NAMES[c] for c in board)
    return Lead(event, street, seat, cards=cards, is_low=third != (table.variant == RAZZ))


def _win(table: Table, street: int, seat: int, detail: int, chips: int, side_pots: bool) -> Win:
    halves = detail & (log.HIGH_HALF | log.LOW_HALF)
    cards = _cards(table, seat, table.held[seat]) + _board(table, seat, RIVER_SLOT + 1)
    high = low = None
    if has(table.shown, seat) and not detail & log.UNCONTESTED and UNKNOWN not in cards:
        held = sum(map(card_set, set(cards)))
        if table.variant != RAZZ and halves != log.LOW_HALF:
            high = name_high(ranking.rank_high(held))
        if table.variant == RAZZ or halves & log.LOW_HALF:
            low = name_low(ranking.rank_low(held))
    return Win(
        Event.WIN,
        street,
        seat,
        chips,
        pot=detail & log.NUMBER,
        side_pots=side_pots,
        half="high" if halves == log.HIGH_HALF else "low" if halves == log.LOW_HALF else None,
        high=high,
        low=low,
    )
