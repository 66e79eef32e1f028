"""Hand histories: read, replayed, and turned into decisions to learn from."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from stud_env.cards import UNKNOWN
from stud_env.files import printable, read_text
from stud_env.hand import Hand
from stud_env.history.errors import HistoryError, quoted
from stud_env.history.formats.phh_fields import GUESSED, OWNER, RAKE
from stud_env.history.formats.record import VARIANTS, read_code, read_record
from stud_env.history.formats.sections import (
    MAX_FILE_BYTES,
    Section,
    StarsFile,
    is_pokerstars,
    sections_of,
)
from stud_env.history.replay.verdict import judge
from stud_env.native.records import Array
from stud_env.rules import Action

# The fields of PHH that say where and when a hand was played.
_OCCASION = "venue", "event", "table", "hand", "year", "month", "day", "time"


class Decision(NamedTuple):
    """One decision in a hand history, as a learner takes it."""

    observation: Array
    """The player's, as a one-hot vector."""
    mask: Array
    """The 7 actions, with a 1 for each that was legal."""
    action: Action
    """The one that was taken."""


@dataclass(frozen=True)
class Replay:
    """A history that the engine has played and agrees with."""

    hand: Hand
    """After the last action. Cards that the history does not give are "??"."""
    finished: bool
    """Whether the history tells how the hand ended. If not, `hand.payoffs` means nothing."""
    players: tuple[str, ...]
    """Their names, safe to print."""
    chip: Decimal
    """What one of the hand's chips is worth in the history's amounts."""
    actions: tuple[Action, ...]
    """All that were taken, in order."""
    _start: Hand
    _shuffled: frozenset[int]

    def snapshots(self) -> Iterator[Hand]:
        """A copy of the hand as dealt, and after each action."""
        hand = self._start.clone()
        for action in self.actions:
            yield hand.clone()
            hand.act(action)
        yield hand

    def spots(self, seat: int | None = None) -> Iterator[tuple[Hand, Action]]:
        """Each decision, of one seat or of all, for which the player's own cards are known."""
        for hand, action in zip(self.snapshots(), self.actions, strict=False):
            if hand.table.full_wagers > hand.rules.max_raises + 1:
                return  # where a room lifts the cap, an observation cannot hold the betting
            actor = hand.actor or 0
            known = actor not in self._shuffled and "??" not in hand.cards(actor)
            if known and seat in (None, actor):
                yield hand, action

    def decisions(self, seat: int | None = None) -> Iterator[Decision]:
        """The same, as a learner takes them."""
        for hand, action in self.spots(seat):
            seen = hand.observe(hand.actor or 0)
            yield Decision(seen["observation"], seen["action_mask"], action)


class History:
    """One hand of a file. It is parsed when first used, and raises HistoryError if broken."""

    def __init__(self, section: Section, source: str) -> None:
        self._section, self.source = section, source
        self.name = section.name or "1"
        """Its table's name, which is usually its number in the file, or PokerStars' number."""

    def __repr__(self) -> str:
        return f"<History: {self.place}>"

    @property
    def place(self) -> str:
        """The file and the hand in it, for messages."""
        return self._place(self._section.line)

    def _place(self, line: int) -> str:
        return f"{self.source}:{line}: hand {self.name}"

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The hand as PHH's fields, whatever format it was read from."""
        with self._locating_errors():
            return self._section.fields()

    @property
    def variant(self) -> str:
        """PHH's code for the game, such as "F7S" or "NT"."""
        with self._locating_errors():
            return read_code(self.fields)

    @property
    def is_stud(self) -> bool:
        """Whether it is of a variant that the engine plays."""
        return self.variant in VARIANTS

    @property
    def occasion(self) -> str:
        """Where and when it was played; empty unless the history gives its number or its time."""
        if "hand" not in self.fields and "time" not in self.fields:
            return ""
        return " ".join(str(self.fields[name]) for name in _OCCASION if name in self.fields)

    @property
    def bring_in_is_a_guess(self) -> bool:
        """Whether the site's text left the bring-in out, and no other hand of its file gave it."""
        return self.fields.get(GUESSED) is True

    @property
    def owner(self) -> str | None:
        """Whose history this is: the one player who is dealt known hole cards, or else "Hero"."""
        if OWNER in self.fields:
            return printable(str(self.fields[OWNER]))
        with self._locating_errors():
            record = read_record(self.fields)
        firsts = {step.seat: step for step in reversed(record.steps) if step.verb == "dh"}
        known = [record.players[s] for s, step in firsts.items() if UNKNOWN not in step.cards[:1]]
        return known[0] if len(known) == 1 else "Hero" if "Hero" in record.players else None

    def replay(
        self, *, max_raises: int | None = None, rake: bool = False, unfinished: bool = False
    ) -> Replay:
        """Play the hand through the engine, checking every actor, amount and finishing stack.

        `max_raises` sets the cap, and so the observation's size. `rake` lets winners be paid less,
        where the history does not give the rake. `unfinished` allows a site's text to stop early.
        """
        with self._locating_errors():
            record = read_record(self.fields)
            referee, finished = judge(record, max_raises, rake)
            if self._section.is_cut_short and not unfinished:
                raise HistoryError("the text stops before the hand's summary")
            if RAKE in self.fields and not referee.hand.done:
                raise HistoryError("the pot is paid before the betting is over", "4.6")
        return Replay(
            referee.hand,
            finished,
            tuple(record.players),
            record.chip,
            tuple(referee.actions),
            referee.start,
            frozenset(referee.deal.shuffled),
        )

    @contextmanager
    def _locating_errors(self) -> Iterator[None]:
        try:
            yield
        except ValueError as cause:
            error = cause if isinstance(cause, HistoryError) else HistoryError(str(cause))
            line = self._section.line_of(error.action) if error.action else error.line
            error.place = self._place(line or self._section.line)
            if error.action is not None:
                text = self.fields["actions"][error.action - 1]
                error.place += f", action {error.action} {quoted(text)}"
            raise error from None


def loads(text: str) -> History:
    """The hand in the text of a .phh file, or one hand of PokerStars' text."""
    if is_pokerstars(text):
        section, *others = StarsFile(text.replace("\r\n", "\n")).sections()
        if others:
            raise HistoryError(f"the text holds {len(others) + 1} hands, and loads reads one")
        return History(section, "<text>")
    return History(Section(None, 1, text.removeprefix("\ufeff")), "<text>")


def read_hands(path: str | os.PathLike[str]) -> Iterator[History]:
    """The hands of a .phh, .phhs or PokerStars file, whatever their game, unless cancelled."""
    for section in sections_of(read_text(path, MAX_FILE_BYTES), Path(path)):
        if not section.is_cancelled:
            yield History(section, os.fspath(path))


def read_decisions(
    path: str | os.PathLike[str], *, max_raises: int | None = None, rake: bool = False
) -> Iterator[Decision]:
    """The decisions of every seat whose cards are known, in every stud hand of a file."""
    for history in read_hands(path):
        if history.is_stud:
            yield from history.replay(max_raises=max_raises, rake=rake).decisions()
