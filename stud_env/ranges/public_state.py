"""What a spectator knows of a hand."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import factorial
from typing import Self

import numpy as np

from stud_env.cards import NAMES, parse_cards
from stud_env.engine.customs import Custom
from stud_env.hand import Hand
from stud_env.meter import METER
from stud_env.native.records import Array
from stud_env.native.sets import has
from stud_env.observation import Form, Layout, decode
from stud_env.policies.loading import Agent, compact_policy
from stud_env.ranges.deals import dealt_again, returning_cards
from stud_env.ranges.holdings import (
    ask_about,
    holdings_of,
    numbers_of,
    observations_with,
)
from stud_env.ranges.range import Range
from stud_env.ranges.river import River
from stud_env.rules import Action, Rules, whole_number
from stud_env.staging import Room
from stud_env.tables import MAX_TABLES, Tables

_IRREGULAR = "this hand cannot be dealt again from what is public, as after an irregularity"


class PublicState:
    """The upcards and the betting. `hand` is the hand itself, with "??" for every down card.

    >>> state = PublicState.of(Hand(cards=["AsKd2c", "7h7d9s"]))
    >>> state.hand.cards(0), state.holdings(0).shape
    (('??', '??', '2c'), (1225, 2))
    """

    def __init__(
        self,
        rules: Rules,
        upcards: Sequence[str | Iterable[str]],
        actions: Iterable[int] = (),
        *,
        common_card: str | None = None,
        room: Room | None = None,
    ) -> None:
        """Each seat's upcards from its door card on, and the actions in order."""
        rules = rules.without_irregularities()
        hole, streets = ["??"] * rules.hole_cards, rules.last_street - 2
        boards = [[NAMES[card] for card in parse_cards(board)] for board in upcards]
        most = min(rules.deal.river - 3, streets)
        if len(boards) != rules.num_players or max(map(len, boards)) > most:
            raise ValueError(f"give {rules.num_players} seats' upcards, at most {most} each")
        cards = [hole + board + ["??"] * (streets - len(board)) for board in boards]
        self.rules = rules
        self.hand = Hand(rules, 0, cards=cards, common_card=common_card, room=room or Room())
        self.decisions: list[tuple[Hand, Action]] = []
        """The hand before each action so far, and that action."""
        for action in actions:
            before = self.hand.clone()
            self.hand.act(action)
            METER.replayed(1)
            self.decisions.append((before, Action(action)))
        seen = {card for board in boards for card in board} | {self.hand.common_card}
        deck = set(rules.deck)
        self.unseen = np.array(sorted(map(NAMES.index, deck - seen)), np.int8)
        """The cards that nobody has shown, as numbers: 4 × rank + suit."""

    @classmethod
    def of(cls, hand: Hand) -> Self:
        """What everyone can see of a hand."""
        table, seats = hand.table, range(hand.rules.num_players)
        room = Room(
            [int(table.chips[seat].ante) for seat in seats],
            bool(table.ante_trimming),
            bool(table.deals_to_dead_hands),
            "common" if hand.common_card else "own",
            {street: int(seat) for street, seat in enumerate(table.named_opener) if seat >= 0},
            customs=[custom for custom in Custom if has(table.customs, custom)],
            empty_seats=[seat for seat in seats if not hand.seated[seat]],
        )
        history = [(move.seat, move.action) for move in hand.history]
        upcards = [hand.upcards(seat) for seat in seats]
        state = cls._replayed(hand.rules, upcards, history, hand.common_card, room)
        if (state.hand.live, state.hand.actor) != (hand.live, hand.actor):
            raise ValueError(_IRREGULAR)
        return state

    @classmethod
    def from_observation(cls, observation: Array, rules: Rules) -> Self:
        """The public part of one observation, in any form."""
        view = decode(observation, rules)
        history = [(seat, action) for _, seat, action in view.history]
        rules = replace(rules, stacks=[stack or 1 for stack in view.starting_stacks])
        room = Room(empty_seats=[s for s, stack in enumerate(view.starting_stacks) if not stack])
        state = cls._replayed(rules, view.upcards, history, view.common_card, room)
        if (state.hand.live, state.hand.actor) != (view.live, view.actor):
            raise ValueError(_IRREGULAR)
        return state

    @classmethod
    def _replayed(
        cls,
        rules: Rules,
        upcards: Sequence[Sequence[str]],
        history: list[tuple[int, Action]],
        common_card: str | None,
        room: Room | None,
    ) -> Self:
        try:
            actions = [action for _, action in history]
            state = cls(rules, upcards, actions, common_card=common_card, room=room)
        except ValueError:
            raise ValueError(_IRREGULAR) from None
        again = [state.hand.upcards(seat) for seat in range(len(upcards))]
        if [(h.actor, a) for h, a in state.decisions] != history or again != list(upcards):
            raise ValueError(_IRREGULAR)
        return state

    def __repr__(self) -> str:
        boards = (" ".join(self.hand.upcards(seat)) for seat in range(self.rules.num_players))
        return (
            f"<PublicState: street {self.hand.street}, pot {self.hand.pot}, {' | '.join(boards)}>"
        )

    def holdings(self, seat: int) -> Array:
        """[holdings, down cards]: every set of down cards that the seat may have."""
        down = len(self.hand.cards(seat)) - len(self.hand.upcards(seat))
        return holdings_of(self.unseen, down)

    def observations(
        self, seat: int, holdings: Array | None = None, observation: Form = "one_hot"
    ) -> tuple[Array, Array]:
        """The seat's observation and mask with each holding, as a Policy takes them."""
        holdings = self.holdings(seat) if holdings is None else self.checked(seat, holdings)
        blank, mask = (part[None] for part in self.hand.observe(seat, "compact").values())
        rows = np.zeros(len(holdings), np.intp)
        compact = observations_with(blank, rows, holdings, self.rules)
        return Layout.of(self.rules, observation).convert(compact), mask[rows]

    def checked(self, seat: int, holdings: Array) -> Array:
        """Return [holdings, down cards], or raise a ValueError if the seat cannot have them."""
        holdings, size = np.asarray(holdings), self.holdings(seat).shape[1]
        if holdings.ndim != 2 or holdings.shape[1] != size:
            raise ValueError(f"seat {seat}'s holdings have shape (n, {size}), not {holdings.shape}")
        if not (np.isin(holdings, self.unseen).all() and np.diff(np.sort(holdings)).all()):
            raise ValueError("a holding is of different cards, none of which is showing")
        return holdings.astype(np.int8)

    def range(self, seat: int, agent: Agent | None = None, *, in_order: bool = False) -> Range:
        """How likely the agent is to play each holding as this seat has. With none, all are even.

        A weight sums over the orders in which its cards may have come. `in_order` keeps those
        apart, as far as they matter to the agent, and lets a reshuffled river be a folded upcard.
        """
        merged = self.holdings(seat)
        if agent is None:
            return Range(self.hand, seat, merged, np.ones(len(merged)), self.unseen)
        policy, hole = compact_policy(agent, self.rules), self.rules.hole_cards
        ordered = not policy.ignores_order
        holdings = holdings_of(self.unseen, hole, ordered)
        weights = np.full(len(holdings), 1 if ordered else factorial(hole), np.float64)
        own = [(hand, action) for hand, action in self.decisions if hand.actor == seat]
        river, returning = self.rules.deal.river, returning_cards(self.hand, seat)

        def follow(decisions: Iterable[tuple[Hand, Action]]) -> None:
            for hand, action in decisions:
                blank, mask = (part[None] for part in hand.observe(seat, "compact").values())
                (kept,) = weights.nonzero()
                answers = ask_about(policy, blank, mask, 0 * kept, holdings[kept], self.rules)
                weights[kept] *= answers[:, action]

        follow(decision for decision in own if decision[0].street < river)
        if merged.shape[1] > hole:
            river_cards = np.union1d(self.unseen, returning if in_order else []).astype(np.int8)
            dealt = River(holdings, river_cards, in_order=ordered or bool(returning and in_order))
            holdings, weights = dealt.holdings, dealt.spread(weights)
        follow(decision for decision in own if decision[0].street >= river)
        if not in_order:
            sums = np.bincount(numbers_of(holdings, self.unseen), weights)
            return Range(self.hand, seat, merged, sums, self.unseen)
        return Range(self.hand, seat, holdings, weights, self.unseen)


def dealt_from(
    state: PublicState, ranges: Sequence[Range], samples: int, rng: np.random.Generator
) -> Tables:
    """`samples` hands that can be played on, with down cards drawn jointly from the ranges."""
    return dealt_again(state.hand, ranges, whole_number("samples", samples, 1, MAX_TABLES), rng)
