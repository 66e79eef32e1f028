"""One match, played an action at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stud_env.hand import Hand
from stud_env.match.matches import LineUp, Matches
from stud_env.match.terms import Terms
from stud_env.native.records import Array
from stud_env.policies.seating import BY_CALLER, action_of
from stud_env.rules import Action, Rules, whole_number
from stud_env.tables import first_seeds


class Match:
    """Hand after hand, with the stacks carried from each to the next.

    Args:
        rules: The first hand's `Rules`, or the match's `Terms`.
        seed: Decides every hand.
        **options: Fields of `Rules` and of `Terms`.

    >>> match = Match(kind="cash", hands=3, seed=0)
    >>> while not match.done:
    ...     if match.hand.done:
    ...         match.deal()
    ...     else:
    ...         match.act(match.hand.legal_actions()[0])
    >>> match.played, sum(match.stacks)
    (3, 400)
    """

    def __init__(
        self, rules: Rules | Terms | None = None, seed: int | None = None, **options: Any
    ) -> None:
        self.terms = Terms.of(rules, **options)
        self.matches = Matches(self.terms, 1)
        self.layout, self._here = self.matches.layout, self.matches.tables.every
        self.hands: list[Hand] = []
        """Those that are over, for `write_hands`."""
        self.matches.start(first_seeds(seed, 1))
        self._follow()

    @property
    def hand(self) -> Hand:
        """A copy of the hand at the table, hidden cards and all. It stays until the next deal."""
        return self._hand.clone()

    @property
    def actor(self) -> int | None:
        """The seat to act, or None once the hand at the table is over."""
        return self._hand.actor

    def legal_actions(self) -> list[Action]:
        """What the seat to act may do."""
        return self._hand.legal_actions()

    def act(self, action: int) -> None:
        """Take the actor's action, or raise IllegalActionError and change nothing."""
        self._hand.act(action)
        self._follow(self._hand)

    def forfeit(self) -> None:
        """The seat to act gives this hand up."""
        self._hand.forfeit()
        self._follow(self._hand)

    def play_out(self, line_up: LineUp, players: Sequence[int] | Array) -> None:
        """Let each seat's player act, until the hand is over or a seat BY_CALLER is due."""
        while (actor := self.actor) is not None and players[actor] != BY_CALLER:
            self.act(action_of(line_up[self.stage][players[actor]], self._hand))

    def deal(self) -> None:
        """The next hand, once this one is over."""
        self.matches.deal(self._here)
        self._follow()

    def _follow(self, hand: Hand | None = None) -> None:
        if hand is not None:
            self.matches.tables.records.view(np.uint8)[:] = hand.records.view(np.uint8)
        self._hand = hand or self.matches.hand(0)
        self.rewards: tuple[float, ...] = (0.0,) * self.terms.rules.num_players
        """Of the hand at the table, once it is over: small bets won, or prizes decided."""
        if self._hand.done:
            self.rewards = tuple(self.matches.settle(self._here)[0].tolist())
            self.hands.append(self.hand)

    def observe(self, seat: int) -> dict[str, Array]:
        """The seat's "observation", of this hand and of the match so far, and its "action_mask"."""
        seat = whole_number("seat", seat, 0, self.terms.rules.num_players - 1)
        observations, masks = self.matches.observe(self._here, np.array([seat]))
        return {"observation": observations[0], "action_mask": masks[0]}

    @property
    def done(self) -> bool:
        """Whether the match is over."""
        return bool(self.matches.states["over"][0])

    @property
    def played(self) -> int:
        """How many hands are over."""
        return int(self.matches.states["played"][0])

    @property
    def level(self) -> int:
        """A tournament's level of stakes, from 0."""
        return int(self.matches.states["level"][0])

    @property
    def stage(self) -> int:
        """Where this hand's rules are in `terms.stages`."""
        return int(self.matches.states["stage"][0])

    @property
    def stacks(self) -> tuple[int, ...]:
        """Each seat's chips as this hand began or, once it is over, as it ended."""
        return self._per_seat("stacks")

    def over_for(self, seat: int) -> bool:
        """Whether the seat has played its last hand: it is out, or the match is over."""
        return bool(self.matches.over_for(self._here, np.array([seat]))[0])

    @property
    def places(self) -> tuple[int | None, ...]:
        """In a tournament: from 1, as they are decided."""
        return tuple(place or None for place in self._per_seat("places"))

    def _per_seat(self, field: str) -> tuple[int, ...]:
        return tuple(self.matches.states[field][0, : self.terms.rules.num_players].tolist())
