"""Hand histories: read from PHH, replayed, and turned into decisions to learn from."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from stud_env.hand import Hand
from stud_env.history.errors import HistoryError, quoted
from stud_env.history.formats.record import VARIANTS, read_code, read_record
from stud_env.history.formats.sections import Section, read_sections
from stud_env.history.replay.verdict import judge
from stud_env.native.records import Array
from stud_env.rules import Action


class Decision(NamedTuple):
    observation: Array
    mask: Array
    action: Action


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
    _start: Hand
    _shuffled: frozenset[int]

    def snapshots(self) -> Iterator[Hand]:
        """A copy of the hand as dealt, and after each action."""
        hand = self._start.clone()
        for action in self.actions:
            yield hand.clone()
            hand.act(action)
        yield hand

    def decisions(self, seat: int | None = None) -> Iterator[Decision]:
        """Each decision, of one seat or of all, for which the player's own cards are known."""
        for hand, action in zip(self.snapshots(), self.actions, strict=False):
            if hand.table.full_wagers > hand.rules.max_raises + 1:
                return  # where a room lifts the cap, an observation cannot hold the betting
            actor = hand.actor or 0
            known = actor not in self._shuffled and "??" not in hand.cards(actor)
            if known and seat in (None, actor):
                seen = hand.observe(actor)
                yield Decision(seen["observation"], seen["action_mask"], action)


class History:
    """One hand of a PHH file. It is parsed when first used, and raises HistoryError if broken."""

    def __init__(self, section: Section, source: str) -> None:
        self._section, self.source = section, source
        self.name = section.name or "1"
        """Its table's name, which is usually its number in the file."""

    def __repr__(self) -> str:
        return f"<History: {self.place}>"

    @property
    def place(self) -> str:
        return f"{self.source}:{self._section.line}: hand {self.name}"

    @cached_property
    def fields(self) -> dict[str, Any]:
        with self._locating_errors():
            return self._section.fields()

    @property
    def variant(self) -> str:
        """PHH's code for the game, such as "F7S" or "NT"."""
        with self._locating_errors():
            return read_code(self.fields)

    @property
    def is_stud(self) -> bool:
        return self.variant in VARIANTS

    def replay(self, *, max_raises: int | None = None, rake: bool = False) -> Replay:
        """Play the hand through the engine, checking every actor, amount and finishing stack.

        `max_raises` sets the cap, and so the observation's size. `rake` lets winners be paid less.
        """
        with self._locating_errors():
            record = read_record(self.fields)
            referee, finished = judge(record, max_raises, rake)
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
            error.place = self.place
            if error.action is not None:
                text = self.fields["actions"][error.action - 1]
                error.place += f", action {error.action} {quoted(text)}"
            raise error from None


def loads(text: str) -> History:
    """The hand in the text of a .phh file."""
    return History(Section(None, 1, text.removeprefix("\ufeff")), "<text>")


def read_hands(path: str | os.PathLike[str]) -> Iterator[History]:
    """The hands of a .phh or .phhs file, whatever their game."""
    return (History(section, os.fspath(path)) for section in read_sections(path))


def read_decisions(
    path: str | os.PathLike[str], *, max_raises: int | None = None, rake: bool = False
) -> Iterator[Decision]:
    """The decisions of every seat whose cards are known, in every stud hand of a file."""
    for history in read_hands(path):
        if history.is_stud:
            yield from history.replay(max_raises=max_raises, rake=rake).decisions()
