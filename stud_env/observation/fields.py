"""The fields of an observation in each of its forms, and where each lies."""

from functools import lru_cache
from itertools import accumulate, pairwise
from math import prod
from typing import Annotated, Literal, NamedTuple, Protocol

import numpy as np

from stud_env.cards import UNKNOWN
from stud_env.engine.log import SECOND_CALL
from stud_env.engine.state import DECLARE_ALL_IN, DOOR_SLOT
from stud_env.native.records import Array, Number, Rate, record_type
from stud_env.rules import Deal, Rules

Form = Literal["one_hot", "compact", "counts"]

BETTING_ACTIONS = DECLARE_ALL_IN  # those before it
UNSEEN = UNKNOWN + 1  # in the compact form a card is its number plus 1, so that 0 is no card
STACK_BYTES = 5  # of a starting stack
STACK_DIGIT = 1 << 20  # a float32 holds 24 bits, so there a starting stack takes two digits
FULL_CELL = 2 * SECOND_CALL - 1  # of the compact form's betting
OF_A_RANK, OF_A_SUIT = 3, 4  # how many thresholds a count has for each rank, and for a suit
ACTION_KINDS = 4  # checked, called, bet, raised
POT_SIZES = 1.5, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 24.0, 32.0  # in small bets


class Field(NamedTuple):
    name: str
    shape: tuple[int, ...]
    axes: str
    meaning: str
    high: float = 1.0


class Fields:
    """Fields that lie end to end in a vector."""

    def __init__(self, fields: tuple[Field, ...], dtype: type = np.float32) -> None:
        ends = list(accumulate(prod(field.shape) for field in fields))
        self.fields, self.size, self.dtype = fields, ends[-1], np.dtype(dtype)
        spans = zip(fields, pairwise([0, *ends]), strict=True)
        self.slices = {field.name: slice(*span) for field, span in spans}

    @property
    def high(self) -> Array:
        """Each value's upper bound. The lower bound is 0."""
        return np.concatenate([np.full(prod(f.shape), f.high, self.dtype) for f in self.fields])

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


def scale_of(rules: Rules) -> int:
    """More chips than a seat can put in during a hand."""
    return rules.ante + (rules.last_street - 2) * (rules.max_raises + 1) * rules.big_bet


def compact_fields(rules: Rules) -> tuple[Field, ...]:
    """Those before `seat` are public. Seats have their own numbers."""
    seats, streets = rules.num_players, rules.last_street - 2
    slots = rules.hole_cards + streets
    down = rules.hole_cards + (rules.deal.river <= rules.last_street)
    digits = max(-(-(seats * scale_of(rules)).bit_length() // 8), 2)
    card = "0 for no card, 1 to 52 for 2c to As, 53 for one that is not public"
    return (
        Field("street", (1,), "", "The last street dealt, from 3", rules.last_street),
        Field("actor", (1,), "", "The seat to act, plus 1; 0 once the hand is over", seats),
        Field("opener", (streets,), "street", "The seat that acted first, plus 1", seats),
        Field("status", (seats,), "seat", "1 if live, + 2 if all-in, + 4 if still dealt to", 7),
        Field("river_choice", (seats,), "seat", "1 for played on, 2 for declared all-in", 2),
        Field("face_up", (seats,), "seat", "Bit i is set if card i came face up", 2**slots - 1),
        Field("cards", (seats, slots), "seat, card", card, UNSEEN),
        Field("common_card", (1,), "", "Likewise", UNSEEN),
        Field("starting_stacks", (seats, STACK_BYTES), "seat, digit", "Chips before the ante", 255),
        Field("stacks", (seats, digits), "seat, digit", "Chips behind, up to `Layout.scale`", 255),
        Field("bets", (seats, digits), "seat, digit", "Chips put in on this street", 255),
        Field("committed", (seats, digits), "seat, digit", "Chips put in during the hand", 255),
        Field("pot", (digits,), "digit", "All chips put in", 255),
        Field("to_call", (digits,), "digit", "What a call costs the actor", 255),
        Field(
            "betting",
            (streets, rules.max_raises + 2, seats),
            "street, full wagers so far, seat",
            "Bit a is set if the seat took action a; + 64 for a second call, of a short all-in",
            FULL_CELL,
        ),
        Field("seat", (1,), "", "The observer's", seats - 1),
        Field("down_cards", (down,), "card", "The observer's hole cards, then its river", UNSEEN),
    )


def one_hot_fields(rules: Rules) -> tuple[Field, ...]:
    """Seats are counted clockwise from the observer."""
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
        *_table_fields(seats, streets),
    )


def counts_fields(rules: Rules) -> tuple[Field, ...]:
    """Seats are counted clockwise from the observer. A count is of one group of cards."""
    seats, streets, rows = rules.num_players, rules.last_street - 2, rules.max_raises + 2
    count = OF_A_RANK * len(rules.ranks) + OF_A_SUIT
    return (
        Field("hand", (count,), "count", "All the observer's cards"),
        Field("down_cards", (count,), "count", "Those of them that are face down"),
        Field("boards", (seats, count), "seat, count", "A live seat's cards that are face up"),
        Field(
            "rivals",
            (3 * (seats > 2), count),
            "group, count",
            "From three seats: all cards seen at other seats, dead ones too; "
            "the most on any one live rival's board; the board of the last rival to wager",
        ),
        Field(
            "suit_seen",
            (OF_A_SUIT,),
            "threshold",
            "At least 1 to 4 of the observer's longest suit have been seen at other seats",
        ),
        Field(
            "actions",
            (streets, seats, ACTION_KINDS),
            "street, seat, action",
            "Checked or called a bring-in; called a wager; made the first wager; raised",
        ),
        Field("this_street", (seats, ACTION_KINDS), "seat, action", "The last street's, again"),
        Field("wagers", (rows,), "threshold", "At least 1, 2 and so on, on the last street"),
        Field(
            "pot_size",
            (len(POT_SIZES),),
            "threshold",
            f"At least {', '.join(f'{size:g}' for size in POT_SIZES)} small bets",
        ),
        Field(
            "cards",
            (seats, rules.hole_cards + streets, 3),
            "seat, card, value",
            "Each card as dealt: its rank and its suit's number, scaled, if seen; then dealt down",
        ),
        Field("common_card", (2,), "value", "Its rank and its suit's number, once one is dealt"),
        Field(
            "betting",
            (streets, rows, seats),
            "street, full wagers so far, seat",
            "The exact betting: the compact form's, divided by 128",
        ),
        *_table_fields(seats, streets),
    )


def _table_fields(seats: int, streets: int) -> tuple[Field, ...]:
    """Those with which the one-hot and counts vectors both end."""
    return (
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


class Starts(Protocol):
    """Where each field of one form starts, for kernels."""

    street: Number
    actor: Number
    opener: Number
    status: Number
    river_choice: Number
    face_up: Number
    cards: Number
    common_card: Number
    starting_stacks: Number
    stacks: Number
    bets: Number
    committed: Number
    pot: Number
    to_call: Number
    betting: Number
    seat: Number
    down_cards: Number
    position: Number
    hand: Number
    boards: Number
    rivals: Number
    suit_seen: Number
    actions: Number
    this_street: Number
    wagers: Number
    pot_size: Number
    end: Number


class Offsets(Protocol):
    """The starts in each form, and the sizes that indices need."""

    compact: Annotated[Starts, record_type(Starts)]
    one_hot: Annotated[Starts, record_type(Starts)]
    counts: Annotated[Starts, record_type(Starts)]
    seats: Number
    streets: Number
    rows: Number  # of a street's betting
    first_slot: Number
    ranks: Number
    suits: Number
    slots: Number
    digits: Number
    scale: Number
    small_bet: Number
    per_chip: Rate
    per_rank: Rate


OFFSETS = record_type(Offsets)
FIELDS = {"compact": compact_fields, "one_hot": one_hot_fields, "counts": counts_fields}


def offsets_of(rules: Rules) -> Array:
    """An array of one Offsets record."""
    forms = tuple(fields(rules) for fields in FIELDS.values())
    return _offsets(forms, rules.deal, scale_of(rules), rules.small_bet)


@lru_cache(maxsize=256)
def _offsets(forms: tuple[tuple[Field, ...], ...], deal: Deal, scale: int, small_bet: int) -> Array:
    """Kept apart from the rules, because the stacks of real hands make every Rules a new one."""
    at, shapes = np.zeros(1, OFFSETS), {field.name: field.shape for field in forms[0]}
    for form, fields in zip(FIELDS, map(Fields, forms), strict=True):
        at[form]["end"] = fields.size
        for name, span in fields.slices.items():
            at[form][name] = span.start
    at["slots"], at["digits"] = shapes["cards"][1], shapes["pot"][0]
    at["streets"], at["rows"], at["seats"] = shapes["betting"]
    at["first_slot"] = DOOR_SLOT - deal.hole_cards
    at["ranks"], at["suits"] = len(deal.ranks), len(deal.suits)
    at["scale"], at["per_chip"] = scale, 1 / scale
    at["small_bet"], at["per_rank"] = small_bet, 1 / len(deal.ranks)
    return at
