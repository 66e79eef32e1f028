"""Reads a history through once, for what the engine must be told before it deals.

That is the cards, wherever the history reveals them, and the ways of the room. Whether the play
was legal is for the engine to say.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from stud_env.cards import NAMES, UNKNOWN
from stud_env.engine.customs import Custom
from stud_env.engine.state import DOOR_SLOT, NOBODY, RIVER_SLOT, SLOTS
from stud_env.hand import Hand
from stud_env.history.errors import HistoryError
from stud_env.history.formats.record import Record, Step
from stud_env.irregularities import ExposedHoleCard, MissingCard, OffTable
from stud_env.rules import Rules
from stud_env.staging import SHORT_DECK_SEATS, Room

MOST_RAISES = 4  # that a card room allows


class LevelStakes(Rules):
    """Another room's game, in which the big bet is no bigger than the small one."""

    def _check_stakes(self) -> None:
        pass


class Repeat(NamedTuple):
    """A card that came back as a river. Only the play tells whether it was reshuffled."""

    card: int
    discarded_by: int
    action: int


class Deal:
    """The cards and customs of one history."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.cards: list[list[int]] = [[] for _ in record.stacks]
        self.common: list[int] = []
        self.openers: dict[int, int] = {}
        self.mucks: list[int] = []
        self.shown: set[int] = set()
        self.shuffled: set[int] = set()
        """The seats whose down cards are known, but not which of them came on the river."""
        self.repeats: list[Repeat] = []
        self._folded: set[int] = set()
        self._tabled: list[set[int]] = [set() for _ in record.stacks]
        self._withheld: set[int] = set()
        self._holders: dict[int, tuple[int, int]] = {}
        self._wagers = Counter[int]()
        self._street = self._betting_street = 0
        self.folds_without_bet = self._deals_to_folded = False
        for number, step in enumerate(record.steps, 1):
            if step.verb in ("dh", "db"):
                self._deal(step, number)
            elif step.verb == "show":
                self._show(step, number)
            elif step.verb == "muck":
                if step.seat not in self._folded and step.seat not in self.mucks:
                    self.mucks.append(step.seat)
            elif step.verb:
                self._bet(step)
        for seat in self.shown - self._folded if self._street == 7 else ():
            self._withhold(seat)

    def is_hidden(self, seat: int) -> bool:
        """Whether too little is known of a hand for it to win a showdown."""
        cards = self.cards[seat] + self.common
        unknown = cards.count(UNKNOWN)
        too_few = seat not in self.shown or len(cards) - unknown < 5
        return seat in self._withheld or (unknown > 0 and too_few)

    def start_hand(self, max_raises: int | None, customs: Sequence[Custom]) -> Hand:
        rules = self._rules(max_raises)
        most = rules.hole_cards + rules.last_street - 2
        slots = (self._slots(seat)[:most] for seat in range(len(self.cards)))
        return Hand(
            rules,
            seed=0,
            cards=["".join(NAMES[card] for card in cards) for cards in slots],
            common_card=NAMES[self.common[0]] if self.common else None,
            irregularities=self.record.irregularities,
            room=self._room([*customs, *self._customs_shown(max_raises)]),
        )

    def _deal(self, step: Step, number: int) -> None:
        cards = self.common if step.verb == "db" else self.cards[step.seat]
        if len(cards) + len(step.cards) > SLOTS:
            raise HistoryError("a hand has seven cards at most", "1.4", number)
        skipped = len(self._missed_streets(step.seat) - {7})
        for card in step.cards:
            self._note(card, step.seat, min(len(cards) + skipped, RIVER_SLOT), number)
            cards.append(card)
        self.shown.discard(step.seat)
        self._street = max(self._street, 7 if self.common else len(cards))
        self._deals_to_folded |= step.seat in self._folded

    def _show(self, step: Step, number: int) -> None:
        self.shown.add(step.seat)
        cards = self.cards[step.seat]
        shown = [card for card in step.cards if card == UNKNOWN or card not in self.common]
        known = [card for card in shown if card != UNKNOWN]
        new = [card for card in known if card not in cards]
        gaps = [slot for slot, card in enumerate(cards) if card == UNKNOWN]
        self._tabled[step.seat].update(known if step.cards else cards)
        if len(set(known)) < len(known):
            raise HistoryError("a card is shown twice", action=number)
        if len(new) > len(gaps):
            dealt = "".join(NAMES[card] for card in cards) or "nothing"
            raise HistoryError(f"p{step.seat + 1} was dealt {dealt}", "6.4", number)
        in_order = len(shown) == len(cards) and all(
            dealt in (card, UNKNOWN) for dealt, card in zip(cards, shown, strict=True)
        )
        if in_order:
            gaps = [slot for slot in gaps if shown[slot] != UNKNOWN]
        elif new and len(gaps) > 1 and gaps[-1] >= DOOR_SLOT:
            self.shuffled.add(step.seat)
            new.sort(key=lambda card: card in self._holders)  # a discard can only be the river
        for slot, card in zip(gaps, new, strict=False):
            self._note(card, step.seat, slot, number)
            cards[slot] = card

    def _withhold(self, seat: int) -> None:
        """Down cards that a show leaves out do not play, even where the deal gave them."""
        cards = self.cards[seat]
        down = (slot for slot in range(len(cards)) if not DOOR_SLOT <= slot < RIVER_SLOT)
        kept = [slot for slot in down if cards[slot] not in self._tabled[seat] | {UNKNOWN}]
        if kept and len(cards) + len(self.common) - cards.count(UNKNOWN) - len(kept) < 5:
            self._withheld.add(seat)
        else:
            self.cards[seat] = [UNKNOWN if slot in kept else c for slot, c in enumerate(cards)]

    def _note(self, card: int, seat: int, slot: int, number: int) -> None:
        """A card may appear twice only as one seat's discard and another's river."""
        if card in self._holders:
            other, other_slot = self._holders[card]
            short_deck = len(self.cards) >= SHORT_DECK_SEATS
            two_seats = seat != other and NOBODY not in (seat, other)
            one_river = (slot == RIVER_SLOT) != (other_slot == RIVER_SLOT)
            again = any(card == repeat.card for repeat in self.repeats)
            if not (short_deck and two_seats and one_river) or again:
                raise dealt_twice(card, number)
            self.repeats.append(Repeat(card, other if slot == RIVER_SLOT else seat, number))
        elif card != UNKNOWN:
            self._holders[card] = seat, slot

    def _bet(self, step: Step) -> None:
        street = self._street
        if street != self._betting_street:
            self._betting_street = street
            live = (cards for seat, cards in enumerate(self.cards) if seat not in self._folded)
            if street >= 3 and any(UNKNOWN in cards[DOOR_SLOT:RIVER_SLOT] for cards in live):
                self.openers[street] = self._leader(step)
        if step.verb == "cbr":
            self._wagers[street] += 1
        elif step.verb == "f":
            self._folded.add(step.seat)
            self.folds_without_bet |= street > 3 and not self._wagers[street]

    def _leader(self, first: Step) -> int:
        """Whoever acts first, unless they fold after a low card that is all-in for the ante."""
        before = (first.seat - 1) % len(self.cards)
        all_in = self.record.stacks[before] <= self.record.antes[before]
        return before if all_in and first.verb == "f" and self._street == 3 else first.seat

    @property
    def _most_raises(self) -> int:
        return max(self._wagers.values(), default=0) - 1

    def _customs_shown(self, max_raises: int | None) -> list[Custom]:
        uncapped = self._most_raises > MOST_RAISES and max_raises is None
        if self.record.options is None and uncapped:
            return [Custom.NO_CAP_HEADS_UP]
        return self.record.customs

    def _rules(self, max_raises: int | None) -> Rules:
        record, options = self.record, self.record.options
        level = record.small_bet == record.big_bet
        if options is None:
            options = {
                "max_raises": min(max(self._most_raises, Rules.max_raises), MOST_RAISES),
                "fold_without_bet": self.folds_without_bet,
                "open_pair_big_bet": not level,
            }
        return (LevelStakes if level else Rules)(
            num_players=len(record.stacks),
            variant=record.variant,
            ante=max(record.antes),
            bring_in=record.bring_in,
            small_bet=record.small_bet,
            big_bet=record.big_bet,
            stacks=record.stacks,
            **(options if max_raises is None else options | {"max_raises": max_raises}),
        )

    def _room(self, customs: Sequence[Custom]) -> Room:
        record = self.record
        deals_to_dead_hands = record.deals_to_dead_hands
        if record.options is None and self.folds_without_bet:
            deals_to_dead_hands = self._deals_to_folded
        left = [s for s in range(len(self.cards)) if s not in self._folded and s not in self.mucks]
        hidden = list(filter(self.is_hidden, left)) if self._street == 7 and len(left) > 1 else []
        return Room(
            record.antes,
            record.ante_trimming,
            deals_to_dead_hands,
            "common" if self.common else "own",
            self.openers,
            self.mucks + hidden,
            customs,
        )

    def _slots(self, seat: int) -> list[int]:
        """A seat's cards as they left the deck. Those that the history never deals are unknown."""
        cards = self.cards[seat] + [UNKNOWN] * SLOTS
        mishaps = [each for each in self.record.irregularities if each.seat == seat]
        flashed = (each.card for each in mishaps if isinstance(each, ExposedHoleCard | OffTable))
        exposed = [slot for slot in set(flashed) if slot < DOOR_SLOT]
        if len(exposed) == 1:  # PHH has it as the door card, to which the engine will move it
            cards.insert(exposed[0], cards.pop(DOOR_SLOT))
        for street in sorted(self._missed_streets(seat)):
            cards.insert(street - 1, UNKNOWN)
        return cards[:SLOTS]

    def _missed_streets(self, seat: int) -> set[int]:
        mishaps = self.record.irregularities
        return {m.street for m in mishaps if isinstance(m, MissingCard) and m.seat == seat}


def dealt_twice(card: int, action: int) -> HistoryError:
    return HistoryError(f"{NAMES[card]} is dealt twice, and was not reshuffled", "5.2", action)
