"""One hand at one table."""

from collections.abc import Iterable
from operator import sub
from typing import Any, ClassVar, NamedTuple, Self, cast, get_args

import numpy as np
from numpy import empty

from stud_env.announcements import Announcement, announce
from stud_env.cards import NAMES
from stud_env.engine import betting, dealing, log, play
from stud_env.engine.chance import Seed
from stud_env.engine.state import NOBODY, NUM_ACTIONS, SLOTS, TABLE, Table, pot
from stud_env.irregularities import Irregularity, stage, staged_at
from stud_env.meter import METER
from stud_env.native.direct import Direct
from stud_env.native.kernel import compiled, kernel
from stud_env.native.records import Array, offset_of
from stud_env.native.sets import has
from stud_env.observation import Form, Layout
from stud_env.observation.writing import mask_for, write_observation
from stud_env.rules import Action, IllegalActionError, Rules, whole_number
from stud_env.staging import (
    SHORT_DECK_SEATS,
    Cards,
    Room,
    check_deal,
    checked_seed,
    empty_table,
    stage_cards,
    stage_room,
)

_ACTIONS_IN = [[a for a in Action if has(legal, a)] for legal in range(1 << NUM_ACTIONS)]
_MASKS = [np.array([a in actions for a in Action], np.int8) for actions in _ACTIONS_IN]
_CHIPS = TABLE["chips"].base
_STACKS_AND_STARTS = [
    slice((offset_of(TABLE, "chips") + offset_of(_CHIPS, name)) // 8, None, _CHIPS.itemsize // 8)
    for name in ("stack", "starting_stack")
]
_WHOLE = Action, int
_DEFAULT_RULES = Rules()


class Move(NamedTuple):
    street: int
    seat: int
    action: Action
    total: int
    """What the seat has put in on this street after the move."""
    forced: bool = False
    """Made for the player, by an irregularity."""


# Numba takes an array of one record thirty times faster than it takes the record itself.


@compiled
def _turn(table: Table) -> tuple[int | None, int]:
    return None if table.actor == NOBODY else int(table.actor), table.legal


@Direct
def _deal(tables: Array, seed: Seed) -> tuple[int | None, int]:
    play.start_hand(tables[0], np.uint64(seed))
    return _turn(tables[0])


@Direct
def _act(tables: Array, action: int) -> tuple[int | None, int]:
    play.act(tables[0], int(action))
    return _turn(tables[0])


def _observe(tables: Array, seat: int, sees_all: int, at: Array, as_counts: Any, out: Array) -> int:
    write_observation(tables[0], seat, bool(sees_all), at[0], as_counts, out)
    return mask_for(tables[0], seat)


_OBSERVE = {form: Direct(_observe) for form in get_args(Form)}


@kernel
def _redraw(tables: Array, seat: int, seed: Seed) -> None:
    dealing.redraw_hidden_cards(tables[0], seat, seed)


def checked_action(action: Any) -> int:
    """An action as an int, whether or not it is legal now."""
    if type(action) is Action or (type(action) is int and 0 <= action < NUM_ACTIONS):
        return int(action)
    if type(action) is np.int64 and 0 <= (number := int(action)) < NUM_ACTIONS:
        return number
    array = np.asarray(action)
    if array.shape or array.dtype.kind not in "iu" or not 0 <= int(array) < NUM_ACTIONS:
        raise IllegalActionError(f"an action is one integer from 0 to 6, not {action!r}")
    return int(array)


def illegal_action(action: int, seat: int, legal: int) -> str:
    names = ", ".join(a.name for a in _ACTIONS_IN[legal])
    return f"{Action(action).name} is not legal for seat {seat}, who may {names}"


class Hand:
    """A hand of stud, played one action at a time. Amounts are in chips.

    Args:
        rules: The game.
        seed: Decides the cards. By default it comes from the operating system.
        cards: Each seat's cards in the order dealt, such as "AsKd2c". The rest, and any given as
            "??", are random.
        common_card: The card that all share, should the deck run short.
        irregularities: Dealer's and players' slips to stage, from `stud_env.irregularities`.
        room: Another card room's ways, for following its hand histories.

    >>> hand = Hand(Rules(), cards=["AsKd2c", "7h7d9s"])
    >>> hand.actor, [action.name for action in hand.legal_actions()]
    (0, ['BRING_IN', 'COMPLETE'])
    >>> hand.act(Action.COMPLETE)
    >>> hand.act(Action.FOLD)
    >>> hand.payoffs
    (1, -1)
    """

    __slots__ = ("_check_deal", "_layout", "_legal", "_record", "_tables", "actor", "rules")

    rules: Rules
    """The game."""
    actor: int | None
    """The seat to act, or None once the hand is over."""
    _legal: int
    _latest: ClassVar[tuple[Rules, Layout, bytes] | None] = None

    def __init__(
        self,
        rules: Rules = _DEFAULT_RULES,
        seed: int | None = None,
        *,
        cards: Cards | None = None,
        common_card: str | None = None,
        irregularities: Iterable[Irregularity] = (),
        room: Room | None = None,
    ) -> None:
        if not isinstance(rules, Rules):
            raise TypeError(f"rules must be a Rules, not {rules!r}")
        self._attach(rules)
        for irregularity in irregularities:
            if rules.solvable:
                raise ValueError(f"the {rules.deal.size} game has no irregularities")
            stage(self.table, irregularity)
        if room is not None:
            stage_room(self.table, room)
        if cards is not None or common_card is not None:
            stage_cards(self.table, () if cards is None else cards, common_card, room is not None)
            self._check_deal = room is None and rules.num_players >= SHORT_DECK_SEATS
        self.actor, self._legal = _deal.call(self._tables, checked_seed(seed))
        if self._check_deal:
            check_deal(self.table)

    def _attach(self, rules: Rules, record: bytes | bytearray | None = None) -> None:
        latest = Hand._latest
        if latest is None or latest[0] is not rules:  # hashing the rules takes longer than a deal
            latest = Hand._latest = rules, Layout.of(rules), empty_table(rules)
        self.rules, self._layout, self._check_deal = rules, latest[1], False
        self._record = bytearray(record or latest[2])
        self._tables = np.frombuffer(self._record, TABLE)

    @classmethod
    def from_record(cls, rules: Rules, record: bytes | bytearray) -> Self:
        """The hand in a copy of a table's bytes."""
        hand = cls.__new__(cls)
        hand.__setstate__((rules, record, False))
        return hand

    # A pickled record would come back detached from its memory, so only the bytes travel.
    def __getstate__(self) -> tuple[Rules, bytes, bool]:
        return self.rules, bytes(self._record), self._check_deal

    def __setstate__(self, state: tuple[Rules, bytes | bytearray, bool]) -> None:
        self._attach(state[0], state[1])
        self._check_deal = state[2]
        actor, self._legal = self._tables["actor"].item(), self._tables["legal"].item()
        self.actor = None if actor == NOBODY else actor

    def __repr__(self) -> str:
        status = f"payoffs {self.payoffs}" if self.done else f"seat {self.actor} to act"
        return f"<Hand: street {self.street}, pot {self.pot}, {status}>"

    # Playing

    @property
    def done(self) -> bool:
        """Whether the hand is over, and paid out."""
        return self.actor is None

    def legal_actions(self) -> list[Action]:
        """What the seat to act may do; nothing, once the hand is over."""
        return _ACTIONS_IN[self._legal].copy()

    def act(self, action: int) -> None:
        """Take the actor's action, or raise IllegalActionError and change nothing."""
        if type(action) not in _WHOLE or action not in _ACTIONS_IN[self._legal]:
            action = self._checked_legal(action)
        if self._check_deal:
            self._try(int(action))
        METER.decisions += 1
        self.actor, self._legal = _act.call(self._tables, action)

    def forfeit(self) -> None:
        """The actor gives the hand up as an absent player does, even where folding is not legal."""
        if self.done:
            raise IllegalActionError("the hand is over")
        if self._check_deal:
            self._try(NUM_ACTIONS)
        METER.decisions += 1
        self.actor, self._legal = _act.call(self._tables, NUM_ACTIONS)

    def total_after(self, action: int) -> int:
        """What the actor will have put in on this street after a legal action."""
        return betting.total_after(self.table, self.actor or 0, self._checked_legal(action))

    def _checked_legal(self, action: int) -> int:
        action = checked_action(action)
        if not self._legal >> action & 1:
            reason = illegal_action(action, self.actor or 0, self._legal)
            raise IllegalActionError("the hand is over" if self.done else reason)
        return action

    def _try(self, action: int) -> None:
        trial = self.clone()
        _act.call(trial._tables, action)
        check_deal(trial.table)

    # The state of the table

    @property
    def table(self) -> Table:
        """The engine's record, hidden cards and all."""
        return cast(Table, self._tables[0])

    @property
    def records(self) -> Array:
        """The same as an array of one, which is how kernels take it."""
        return self._tables

    @property
    def seed(self) -> int:
        """The seed that deals this hand again."""
        return int(self._tables["seed"].item())

    @property
    def street(self) -> int:
        """The last street dealt, from 3 to 7."""
        return int(self._tables["street"].item())

    @property
    def pot(self) -> int:
        """Every chip put in, this street's bets included; 0 once it has been paid out."""
        return int(pot(self.table))

    @property
    def to_call(self) -> int:
        """The chips that a call costs the seat to act."""
        return 0 if self.actor is None else betting.to_call(self.table, self.actor)

    @property
    def stacks(self) -> tuple[int, ...]:
        """The chips that each seat has left to bet."""
        return self._per_seat("stack")

    @property
    def bets(self) -> tuple[int, ...]:
        """What each seat has put in on this street."""
        return self._per_seat("bet")

    @property
    def payoffs(self) -> tuple[int, ...] | None:
        """Net chips per seat, once the hand is over."""
        if self.actor is not None:
            return None
        numbers = memoryview(self._record).cast("q")  # ten times as fast as the record's fields
        stacks, starts = (numbers[span][: self.rules.num_players] for span in _STACKS_AND_STARTS)
        return tuple(map(sub, stacks, starts))

    @property
    def live(self) -> tuple[bool, ...]:
        """For each seat, whether it can still win: it has not folded or forfeited."""
        return self._among(self.table.live)

    @property
    def seated(self) -> tuple[bool, ...]:
        """For each seat, whether it is taken. Only a match leaves seats empty."""
        return tuple(map(bool, self._per_seat("starting_stack")))

    @property
    def all_in(self) -> tuple[bool, ...]:
        """For each seat, whether it is in the hand with nothing more to bet."""
        return self._among(self.table.all_in)

    @property
    def common_card(self) -> str | None:
        """The last card, if the deck ran short and one was turned up for all to share."""
        return NAMES[self.table.common_card] if self.table.has_common_card else None

    def cards(self, seat: int) -> tuple[str, ...]:
        """A seat's own cards so far. An exposed hole card lies third, as the door card."""
        return self._cards_in(seat, self.table.held)

    def upcards(self, seat: int) -> tuple[str, ...]:
        """A seat's face-up cards, in the order dealt."""
        return self._cards_in(seat, self.table.face_up)

    def cards_seen(self, seat: int, viewer: int | None = None) -> tuple[str, ...]:
        """A seat's cards as another seat or a spectator knows them, with "??" for the rest."""
        seat = self._checked_seat(seat)
        viewer = NOBODY if viewer is None else self._checked_seat(viewer)
        seen = dealing.visible_slots(self.table, seat, viewer)
        return tuple(
            NAMES[card] if has(seen, slot) else "??"
            for slot, card in enumerate(self.table.cards[seat])
            if has(self.table.held[seat], slot)
        )

    @property
    def history(self) -> tuple[Move, ...]:
        """Every action so far, with its street, seat and amount."""
        return tuple(
            Move(street, seat, Action(kind), total, bool(detail & log.FORCED))
            for kind, seat, street, detail, total in log.entries(self.table)
            if kind < NUM_ACTIONS
        )

    @property
    def announcements(self) -> tuple[Announcement, ...]:
        """All that the dealer has said. It reveals nothing hidden."""
        return tuple(announce(self.table))

    @property
    def irregularities(self) -> tuple[Irregularity, ...]:
        """Those staged and those that came by chance or by a forfeit, a misdeal's aside."""
        return tuple(staged_at(self.table))

    # What agents see

    def observe(self, seat: int, observation: Form = "one_hot") -> dict[str, Array]:
        """What a seat knows.

        Args:
            seat: From 0.
            observation: "one_hot", "counts" or "compact".

        Returns:
            Its "observation" vector, and an "action_mask" that is all 0 unless it is the seat's
            turn.
        """
        if type(seat) is not int or not 0 <= seat < self.rules.num_players:
            seat = self._checked_seat(seat)
        layout = self._layout if observation == "one_hot" else Layout.of(self.rules, observation)
        out, write = empty(layout.size, layout.dtype), _OBSERVE[observation]
        legal = write.call(self._tables, seat, 0, layout.offsets, layout.as_counts, out)
        return {"observation": out, "action_mask": _MASKS[legal].copy()}

    def state(self, observation: Form = "one_hot") -> Array:
        """Seat 0's observation with every dealt card filled in, for centralised critics."""
        layout = Layout.of(self.rules, observation)
        out = empty(layout.size, layout.dtype)
        _OBSERVE[observation].call(self._tables, 0, 1, layout.offsets, layout.as_counts, out)
        return out

    def information_state(self, seat: int) -> bytes:
        """A key that is equal exactly when the seat's observations are."""
        return self.observe(seat, "compact")["observation"].tobytes()

    # Search

    def clone(self) -> Self:
        """An independent copy, with the same cards to come."""
        hand = self.from_record(self.rules, self._record)
        hand._check_deal = self._check_deal
        return hand

    def resample(self, seat: int, seed: int | None = None) -> Self:
        """A copy with all that the seat cannot see redrawn, but for hands mucked at a showdown."""
        hand = self.from_record(self.rules, self._record)
        _redraw(hand._tables, self._checked_seat(seat), np.uint64(checked_seed(seed)))
        return hand

    def _checked_seat(self, seat: int) -> int:
        return whole_number("seat", seat, 0, self.rules.num_players - 1)

    def _per_seat(self, field: str) -> tuple[int, ...]:
        return tuple(self._tables["chips"][field].tolist()[0][: self.rules.num_players])

    def _among(self, seats: int) -> tuple[bool, ...]:
        return tuple(has(int(seats), seat) for seat in range(self.rules.num_players))

    def _cards_in(self, seat: int, slots: Array) -> tuple[str, ...]:
        seat = self._checked_seat(seat)
        return tuple(NAMES[self.table.cards[seat, s]] for s in range(SLOTS) if has(slots[seat], s))
