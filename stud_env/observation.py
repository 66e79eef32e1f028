"""The observation vector: its layout, and how to read one back."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np

from stud_env.engine.observation import BETTING_ACTIONS, DIGIT, OFFSETS
from stud_env.engine.state import Array
from stud_env.rules import Action, Rules


class Field(NamedTuple):
    name: str
    shape: tuple[int, ...]
    axes: str
    meaning: str
    high: float = 1.0


def _fields(rules: Rules) -> tuple[Field, ...]:
    seats, streets = rules.num_players, rules.last_street - 2
    card = len(rules.ranks) + len(rules.suits)
    return (
        Field(
            "cards",
            (seats, rules.hole_cards + streets, card + 2),
            "seat, card, value",
            "Rank and suit, one-hot, if the observer has seen it; then dealt down, dealt up",
        ),
        Field("common_card", (card,), "value", "Rank and suit, once one is dealt"),
        Field(
            "betting",
            (streets, rules.max_raises + 2, seats, BETTING_ACTIONS),
            "street, full wagers so far, seat, action",
            "How often the seat took the action (2 only for a second call, of a short all-in)",
            high=2.0,
        ),
        Field("opener", (streets, seats), "street, seat", "Where the action started"),
        Field("river_choice", (seats, 2), "seat, choice", "Played on, declared all-in"),
        Field("street", (streets,), "street", "The last street dealt, from third"),
        Field("position", (seats,), "dealing order", "The observer's own seat number"),
        Field("actor", (seats,), "seat", "Who is to act; all zero once the hand is over"),
        Field("status", (seats, 3), "seat, flag", "Live, all-in, still being dealt cards"),
        Field("stacks", (seats,), "seat", "Chips behind, scaled and capped at 1"),
        Field("bets", (seats,), "seat", "Chips put in on this street, scaled"),
        Field("committed", (seats,), "seat", "Chips put in during the hand, scaled"),
        Field("pot", (1,), "", "All chips put in, scaled and divided by the number of seats"),
        Field("to_call", (1,), "", "What a call costs the actor, scaled"),
        Field(
            "starting_stacks",
            (seats, 2),
            "seat, digit",
            "The exact stack, as two digits in base 2^20, each divided by 2^20",
        ),
    )


@dataclass(frozen=True)
class SeatView:
    """A decoded observation. Seats have their own numbers again; unseen cards are "??"."""

    seat: int
    street: int
    actor: int | None
    cards: tuple[tuple[str, ...], ...]
    upcards: tuple[tuple[str, ...], ...]
    common_card: str | None
    history: tuple[tuple[int, int, Action], ...]  # street, seat, action
    live: tuple[bool, ...]
    all_in: tuple[bool, ...]
    starting_stacks: tuple[int, ...]
    pot: int
    to_call: int


class Layout:
    """The fields of a game's observations.

    >>> layout = Layout.of(Rules())
    >>> layout.size, layout.split(np.zeros((10, layout.size)))["cards"].shape
    (624, (10, 2, 7, 19))
    """

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.fields = _fields(rules)
        # More than a seat can put in during a hand: scaled chips are fractions of it.
        self.scale = rules.ante + (rules.last_street - 2) * (rules.max_raises + 1) * rules.big_bet
        self.slices: dict[str, slice] = {}
        self.size = 0
        for field in self.fields:
            self.slices[field.name] = slice(self.size, self.size + prod(field.shape))
            self.size += prod(field.shape)
        self.offsets = at = np.zeros(1, OFFSETS)
        for name, span in self.slices.items():
            at[name] = span.start
        at["size"], at["per_chip"] = self.size, 1 / self.scale
        at["slots"], at["ranks"], at["suits"] = (
            self.fields[0].shape[1],
            len(rules.ranks),
            len(rules.suits),
        )

    @staticmethod
    @lru_cache(maxsize=256)
    def of(rules: Rules) -> "Layout":
        return Layout(rules)

    def __reduce__(self) -> tuple[Any, ...]:
        return Layout.of, (self.rules,)

    @property
    def high(self) -> Array:
        """Each value's upper bound. The lower bound is 0."""
        return np.concatenate([np.full(prod(f.shape), f.high, np.float32) for f in self.fields])

    def batch(self, observations: Array) -> Array:
        """Observations in the form that compiled code may read."""
        observations = np.ascontiguousarray(observations, np.float32)
        if observations.ndim != 2 or observations.shape[1] != self.size:
            raise ValueError(
                f"observations of this game have shape (n, {self.size}), not {observations.shape}"
            )
        return observations

    def split(self, observations: Array) -> dict[str, Array]:
        """Views of one observation, or of a batch, by field."""
        if observations.shape[-1:] != (self.size,):
            raise ValueError(
                f"an observation of this game has {self.size} values, not {observations.shape}"
            )
        batch = observations.shape[:-1]
        return {
            field.name: observations[..., self.slices[field.name]].reshape(batch + field.shape)
            for field in self.fields
        }

    def decode(self, observation: Array) -> SeatView:
        """One observation as the history that it stands for."""
        field = self.split(observation)
        seat = int(field["position"].argmax())
        for name, _, axes, *_ in self.fields:
            if "seat" in axes:
                field[name] = np.roll(field[name], seat, axis=axes.split(", ").index("seat"))
        return SeatView(
            seat=seat,
            street=3 + int(field["street"].argmax()),
            actor=int(field["actor"].argmax()) if field["actor"].any() else None,
            cards=tuple(tuple(self._name(c) for c in h if c[-2:].any()) for h in field["cards"]),
            upcards=tuple(tuple(self._name(c) for c in h if c[-1]) for h in field["cards"]),
            common_card=self._name(field["common_card"]) if field["common_card"].any() else None,
            history=tuple(_history(field)),
            live=tuple(map(bool, field["status"][:, 0])),
            all_in=tuple(map(bool, field["status"][:, 1])),
            starting_stacks=tuple(
                int(high) * DIGIT + int(low) for high, low in field["starting_stacks"] * DIGIT
            ),
            pot=round(float(field["pot"][0]) * self.scale * self.rules.num_players),
            to_call=round(float(field["to_call"][0]) * self.scale),
        )

    def _name(self, card: Array) -> str:
        ranks, suits = self.rules.ranks, self.rules.suits
        rank, suit = card[: len(ranks)], card[len(ranks) : len(ranks) + len(suits)]
        return ranks[rank.argmax()] + suits[suit.argmax()] if rank.any() else "??"


# Between two full wagers a seat acts at most twice, and then in this order.
_TURN_ORDER = (*list(Action)[Action.BRING_IN : BETTING_ACTIONS], Action.CHECK_CALL, Action.FOLD)


def _history(field: dict[str, Array]) -> Iterator[tuple[int, int, Action]]:
    seats = len(field["actor"])
    for street, (rows, opener) in enumerate(zip(field["betting"], field["opener"], strict=True), 3):
        if street == 7:
            for seat, declared in np.argwhere(field["river_choice"]).tolist():
                yield street, seat, Action.DECLARE_ALL_IN if declared else Action.CHECK_CALL
        start = int(opener.argmax())
        for row in rows:
            order = [(start + step) % seats for step in range(seats)]
            turns = {s: [a for a in _TURN_ORDER for _ in range(int(row[s, a]))] for s in order}
            for lap in range(2):
                for seat in order:
                    if lap < len(turns[seat]):
                        yield street, seat, turns[seat][lap]
                        if turns[seat][lap] >= Action.COMPLETE:
                            start = seat + 1


def decode(observation: Array, rules: Rules) -> SeatView:
    """What the observer knows, as cards, actions and chips."""
    return Layout.of(rules).decode(observation)
