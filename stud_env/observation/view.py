"""An observation as the history that it stands for."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stud_env.cards import NAMES
from stud_env.engine.state import NOBODY, SLOTS
from stud_env.native.records import Array
from stud_env.native.sets import has
from stud_env.observation.fields import BETTING_ACTIONS
from stud_env.observation.sight import Sight
from stud_env.rules import Action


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


def view_of(sight: Sight, field: dict[str, Array], scale: int) -> SeatView:
    """The cards and chips come from the Sight, and the order of the betting from the fields."""
    viewer, seats = int(sight.position), len(field["position"])
    places = [(seat - viewer) % seats for seat in range(seats)]

    def cards_in(slots: Array) -> tuple[tuple[str, ...], ...]:
        return tuple(
            tuple(NAMES[sight.cards[p, s]] for s in range(SLOTS) if has(slots[p], s))
            for p in places
        )

    betting, openers = field["betting"][:, :, places], field["opener"][:, places]
    return SeatView(
        seat=viewer,
        street=int(sight.street),
        actor=None if sight.actor == NOBODY else places.index(sight.actor),
        cards=cards_in(sight.slots),
        upcards=cards_in(sight.face_up),
        common_card=NAMES[sight.common_card] if sight.common else None,
        history=tuple(_history(betting, openers, field["river_choice"][places])),
        live=tuple(bool(has(sight.live, place)) for place in places),
        all_in=tuple(bool(has(sight.all_in, place)) for place in places),
        starting_stacks=tuple(sight.starting_stacks[places].tolist()),
        pot=round(sight.pot * scale),
        to_call=round(sight.to_call * scale),
    )


# Between two full wagers a seat acts at most twice, and then in this order.
_TURN_ORDER = (*list(Action)[Action.BRING_IN : BETTING_ACTIONS], Action.CHECK_CALL, Action.FOLD)


def _history(betting: Array, openers: Array, choices: Array) -> Iterator[tuple[int, int, Action]]:
    seats = len(choices)
    for street, (rows, opener) in enumerate(zip(betting.tolist(), openers, strict=True), 3):
        if street == 7:
            for seat, declared in np.argwhere(choices).tolist():
                yield street, seat, Action.DECLARE_ALL_IN if declared else Action.CHECK_CALL
        start = int(opener.argmax())
        for row in rows:
            order = [(start + step) % seats for step in range(seats)]
            turns = {s: [a for a in _TURN_ORDER for _ in range(int(row[s][a]))] for s in order}
            for lap in range(2):
                for seat in order:
                    if lap < len(turns[seat]):
                        yield street, seat, turns[seat][lap]
                        if turns[seat][lap] >= Action.COMPLETE:
                            start = seat + 1
