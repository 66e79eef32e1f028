"""The fields of the observation vector, and where each lies."""

from functools import lru_cache
from math import prod
from typing import NamedTuple, Protocol

import numpy as np

from stud_env.engine.state import DECLARE_ALL_IN
from stud_env.native.records import Array, Number, Rate, record_type
from stud_env.rules import Rules

BETTING_ACTIONS = DECLARE_ALL_IN  # those before it
DIGIT = 1 << 20  # a float32 holds 24 bits, so a starting stack takes two digits to be exact


class Offsets(Protocol):
    """Where each field starts, and the sizes that its indices need."""

    cards: Number
    common_card: Number
    betting: Number
    opener: Number
    river_choice: Number
    street: Number
    position: Number
    actor: Number
    status: Number
    stacks: Number
    bets: Number
    committed: Number
    pot: Number
    to_call: Number
    starting_stacks: Number

    length: Number
    ranks: Number
    suits: Number
    slots: Number
    per_chip: Rate


OFFSETS = record_type(Offsets)


class Field(NamedTuple):
    name: str
    shape: tuple[int, ...]
    axes: str
    meaning: str
    high: float = 1.0


def fields_of(rules: Rules) -> tuple[Field, ...]:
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


def scale_of(rules: Rules) -> int:
    """More than a seat can put in during a hand: scaled chips are fractions of it."""
    return rules.ante + (rules.last_street - 2) * (rules.max_raises + 1) * rules.big_bet


@lru_cache(maxsize=256)
def offsets_of(rules: Rules) -> Array:
    """One Offsets record, for kernels."""
    at, fields = np.zeros(1, OFFSETS), fields_of(rules)
    for field in fields:
        at[field.name] = at["length"]
        at["length"] += prod(field.shape)
    at["slots"], at["ranks"], at["suits"] = fields[0].shape[1], len(rules.ranks), len(rules.suits)
    at["per_chip"] = 1 / scale_of(rules)
    return at
