"""What the dealer says (8), as typed events that each print as a sentence."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from stud_env.cards import NAMES, RANKS, UNKNOWN
from stud_env.engine import log, ranking
from stud_env.engine.sets import card_set, has
from stud_env.engine.state import DOOR_SLOT, NUM_ACTIONS, RAZZ, RIVER_SLOT, Table
from stud_env.history.hand_names import name_high, name_low, plural
from stud_env.rules import Action

STREETS = {3: "Third", 4: "Fourth", 5: "Fifth", 6: "Sixth", 7: "Seventh"}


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


@dataclass(frozen=True)
class Announcement:
    event: Event
    street: int
    seat: int | None
    template: str
    """The sentence, with {who} for the seat."""
    action: Action | None = None
    chips: int = 0
    cards: tuple[str, ...] = ()

    def sentence(self, who: str | None = None) -> str:
        """The sentence, with a player's name in place of the seat's number if one is given."""
        return self.template.replace("{who}", f"Seat {self.seat}" if who is None else who)

    def __str__(self) -> str:
        return self.sentence()


_IRREGULARITIES = {
    log.EXPOSED: "{who} is dealt {card} face up by mistake.",
    log.OFF_TABLE: "{who} is dealt {card} off the table.",
    log.MISDEAL: "Misdeal. The antes stay, and the cards are dealt again.",
    log.BOTH_EXPOSED: "{who} has both hole cards exposed: the hand is dead and the ante returned.",
    log.WRONG_BRING_IN: "{who} is asked for the bring-in by mistake.",
    log.VOID_BRING_IN: "{who} puts in {chips}.",
    log.TAKEN_BACK: "{who} takes the wrong bring-in back.",
    log.BRING_IN_STANDS: "{who} was the wrong bring-in, but it is too late and stands.",
    log.EXTRA_CARD: "{who} has eight cards: the hand is dead.",
    log.MISSING_CARD: "{who} is a card short: the hand is dead at the showdown.",
    log.LEAVES: "{who} is absent.",
    log.RETURNS: "{who} is back.",
    log.PICKS_UP: "{who} picks up the upcards.",
    log.KILLED: "{who} forfeits the hand.",
}


def announce(table: Table) -> Iterator[Announcement]:
    """Everything said in the hand so far."""
    entries = log.entries(table)
    side_pots = any(kind == log.WINS and detail & log.NUMBER for kind, _, _, detail, _ in entries)
    live = set(range(table.seats))
    to_match, bets = 0, dict[int, int]()
    for kind, seat, street, detail, chips in entries:
        if kind in (Action.FOLD, log.KILLED, log.BOTH_EXPOSED):
            live.discard(seat)
        if kind < NUM_ACTIONS:
            owed, bets[seat] = to_match - bets.get(seat, 0), chips
            text = _action(Action(kind), detail, chips, owed > 0, raising=to_match > 0)
            yield Announcement(Event.ACTION, street, seat, text, Action(kind), chips)
            to_match = max(to_match, chips)
        elif kind == log.STREET:
            to_match, bets = int(table.bring_in) if street == 3 else 0, {}
            yield Announcement(Event.STREET, street, None, f"{STREETS[street]} street.")
        elif kind == log.LEADS:
            yield from _pairs(table, street, sorted(live))
            yield _leader(table, seat, street)
        elif kind in _IRREGULARITIES:
            cards = (NAMES[detail],) if kind in (log.EXPOSED, log.OFF_TABLE) else ()
            text = _IRREGULARITIES[kind].format(who="{who}", card="".join(cards), chips=chips)
            who = None if kind == log.MISDEAL else seat
            yield Announcement(Event.IRREGULARITY, street, who, text, chips=chips, cards=cards)
        elif kind == log.RESHUFFLE:
            yield Announcement(Event.RESHUFFLE, street, None, "The deck runs short: reshuffling.")
        elif kind == log.COMMON_CARD:
            card = NAMES[table.common_card]
            text = f"The deck runs short: {card} is a common card."
            yield Announcement(Event.COMMON_CARD, street, None, text, cards=(card,))
        elif kind == log.UNCALLED:
            text = f"{{who}} takes back {chips} uncalled."
            yield Announcement(Event.UNCALLED, street, seat, text, chips=chips)
        elif kind == log.SHOWS:
            shown = tuple(NAMES[card] for card in _cards(table, seat, table.held[seat]))
            text = f"{{who}} shows {' '.join(shown)}."
            yield Announcement(Event.SHOW, street, seat, text, cards=shown)
        elif kind == log.MUCKS:
            yield Announcement(Event.MUCK, street, seat, "{who} mucks.")
        else:
            text = _win(table, seat, detail, chips, side_pots)
            yield Announcement(Event.WIN, street, seat, text, chips=chips)


def _cards(table: Table, seat: int, slots: int) -> list[int]:
    return [card for slot, card in enumerate(table.cards[seat].tolist()) if has(slots, slot)]


def _board(table: Table, seat: int, street: int) -> list[int]:
    """As it was on that street."""
    common = [int(table.common_card)] if street == 7 and table.has_common_card else []
    return _cards(table, seat, table.face_up[seat] & (1 << street) - 1) + common


def _action(action: Action, detail: int, total: int, owes: bool, raising: bool) -> str:
    if detail & log.RIVER_CHOICE:
        return "{who} declares all-in." if action is Action.DECLARE_ALL_IN else "{who} plays on."
    wager = f"raises to {total}" if raising else f"bets {total}"
    verb = {
        Action.FOLD: "folds",
        Action.CHECK_CALL: f"calls {total}" if owes else "checks",
        Action.BRING_IN: f"brings it in for {total}",
        Action.COMPLETE: f"completes to {total}",
    }.get(action, wager)
    return f"{{who}} {verb}{', all-in' if detail & log.ALL_IN else ''}."


def _pairs(table: Table, street: int, seats: list[int]) -> Iterator[Announcement]:
    for seat in seats if street > 3 else ():
        board = _board(table, seat, street)
        if board != _board(table, seat, street - 1) and board[-1] != UNKNOWN:
            matching = tuple(NAMES[card] for card in board if card >> 2 == board[-1] >> 2)
            if len(matching) > 1:
                many = {2: "a pair of", 3: "three", 4: "four"}[len(matching)]
                text = f"{{who}} has {many} {plural(RANKS[board[-1] >> 2])} showing."
                yield Announcement(Event.PAIR, street, seat, text, cards=matching)


def _leader(table: Table, seat: int, street: int) -> Announcement:
    razz = table.variant == RAZZ
    if street == 3:
        door = NAMES[table.cards[seat, DOOR_SLOT]]
        text = f"{{who}} is {'high' if razz else 'low'} with {door}."
        return Announcement(Event.LOW_CARD, street, seat, text, cards=(door,))
    board = tuple(NAMES[card] for card in _board(table, seat, street))
    text = f"{{who}} is {'low' if razz else 'high'} with {' '.join(board)}."
    return Announcement(Event.HIGH_HAND, street, seat, text, cards=board)


def _win(table: Table, seat: int, detail: int, chips: int, side_pots: bool) -> str:
    number = detail & log.NUMBER
    pot = f"side pot {number}" if number else "the main pot" if side_pots else "the pot"
    half = detail & (log.HIGH_HALF | log.LOW_HALF)
    pot = {log.HIGH_HALF: "the high half of ", log.LOW_HALF: "the low half of "}.get(half, "") + pot
    cards = _cards(table, seat, table.held[seat]) + _board(table, seat, RIVER_SLOT + 1)
    if detail & log.UNCONTESTED or not has(table.shown, seat) or UNKNOWN in cards:
        return f"{{who}} wins {chips} from {pot}."
    held = sum(map(card_set, set(cards)))
    names = []
    if table.variant != RAZZ and half != log.LOW_HALF:
        names.append(name_high(ranking.rank_high(held)))
    if table.variant == RAZZ or half & log.LOW_HALF:
        names.append(name_low(ranking.rank_low(held)))
    return f"{{who}} wins {chips} from {pot} with {' and '.join(names)}."
