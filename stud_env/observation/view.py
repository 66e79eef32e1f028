"""An observation as the history that it stands for."""

from collections.abc import Iterator
from dataclasses import dataclass

from stud_env.cards import NAMES
from stud_env.engine.log import SECOND_CALL
from stud_env.native.records import Array
from stud_env.native.sets import has, only
from stud_env.observation.compact import ALL_IN, LIVE
from stud_env.observation.fields import BETTING_ACTIONS
from stud_env.observation.layout import Layout, in_chips, to_compact, to_one_hot
from stud_env.rules import Action, Rules

# Between two full wagers a seat acts at most twice, and then in this order.
TURN_ORDER = [
    *((only(action), action) for action in list(Action)[Action.BRING_IN : BETTING_ACTIONS]),
    (only(Action.CHECK_CALL), Action.CHECK_CALL),
    (SECOND_CALL, Action.CHECK_CALL),
    (only(Action.FOLD), Action.FOLD),
]


@dataclass(frozen=True)
class SeatView:
    """A decoded observation. Seats have their own numbers again; unseen cards are "??"."""

    seat: int
    """The observer's."""
    street: int
    """The last that has been dealt, from 3."""
    actor: int | None
    """The seat to act, or None once the hand is over."""
    cards: tuple[tuple[str, ...], ...]
    """Each seat's, in the order dealt."""
    upcards: tuple[tuple[str, ...], ...]
    """Those of them that are face up."""
    common_card: str | None
    """The card that all share, if the deck ran short."""
    history: tuple[tuple[int, int, Action], ...]
    """The street, seat and action of each move."""
    live: tuple[bool, ...]
    """For each seat, whether it can still win."""
    all_in: tuple[bool, ...]
    """For each seat, whether it has nothing more to bet."""
    starting_stacks: tuple[int, ...]
    """In chips, before the ante."""
    pot: int
    """In chips."""
    to_call: int
    """The chips that a call costs the actor."""


def decode(observation: Array, rules: Rules) -> SeatView:
    """What the observer knows, as cards, actions and chips. It takes any form."""
    layout, compact = Layout.of(rules, "compact"), to_compact(observation, rules)
    if compact.ndim != 1:
        raise ValueError(f"decode takes one observation, and not shape {compact.shape}")
    to_one_hot(compact, rules)  # the quickest way to refuse one that has been altered
    field = layout.split(compact)
    names = "seat", "street", "actor", "common_card"
    viewer, street, actor, common_card = (field[name].item() for name in names)
    cards, hole = field["cards"].tolist(), rules.hole_cards
    for place, card in enumerate(field["down_cards"].tolist()):
        if card:
            cards[viewer][place if place < hole else -1] = card
    return SeatView(
        seat=viewer,
        street=street,
        actor=actor - 1 if actor else None,
        cards=tuple(tuple(NAMES[card - 1] for card in own if card) for own in cards),
        upcards=tuple(
            tuple(NAMES[card - 1] for slot, card in enumerate(own) if has(face_up, slot))
            for own, face_up in zip(cards, field["face_up"].tolist(), strict=True)
        ),
        common_card=NAMES[common_card - 1] if common_card else None,
        history=tuple(
            _history(*(field[n].tolist() for n in ("betting", "opener", "river_choice")))
        ),
        live=tuple(has(status, LIVE) for status in field["status"].tolist()),
        all_in=tuple(has(status, ALL_IN) for status in field["status"].tolist()),
        starting_stacks=tuple(in_chips(field["starting_stacks"]).tolist()),
        pot=int(in_chips(field["pot"])),
        to_call=int(in_chips(field["to_call"])),
    )


def _history(
    betting: list[list[list[int]]], openers: list[int], choices: list[int]
) -> Iterator[tuple[int, int, Action]]:
    seats = len(choices)
    for street, (rows, opener) in enumerate(zip(betting, openers, strict=True), 3):
        for seat, choice in enumerate(choices if street == 7 else ()):
            if choice:
                yield street, seat, Action.DECLARE_ALL_IN if choice == 2 else Action.CHECK_CALL
        start = max(opener - 1, 0)
        for row in filter(any, rows):
            order = [(start + step) % seats for step in range(seats)]
            turns = {s: [action for bit, action in TURN_ORDER if row[s] & bit] for s in order}
            for lap in range(2):
                for seat in order:
                    if lap < len(turns[seat]):
                        yield street, seat, turns[seat][lap]
                        if turns[seat][lap] >= Action.COMPLETE:
                            start = seat + 1
