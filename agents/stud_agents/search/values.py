"""What each action is worth to one holding against ranges, in small bets. Folding is worth 0."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from stud_agents.search.held import Sampling
from stud_agents.search.scope import can_be_solved
from stud_agents.search.walk import walk
from stud_env import (
    Action,
    Array,
    CompactPolicy,
    Hand,
    PublicState,
    Range,
    Rules,
    Tables,
    ask,
    compact_policy,
    decode,
    play_out,
)
from stud_env.cards import NAMES, parse_cards
from stud_env.ranges import dealt_from, observations_with, weight_of_meeting

DEALS_AT_ONCE = 2000  # a table takes 6 kB
OTHER_SHOWDOWNS = 8  # for each deal, to find what is usual
MOST_DECISIONS = 64  # on one street, for lining up the players' draws


def rivals_of(hand: Hand, seat: int | None) -> list[int]:
    """The other seats that are still in the hand."""
    return [other for other, live in enumerate(hand.live) if live and other != seat]


@dataclass(frozen=True)
class Position:
    """All that one seat knows: the public state, its own cards, and the ranges that it faces."""

    state: PublicState
    own: Range
    """Of one holding."""
    rivals: Sequence[Range]
    """The live ones', before the seat's own cards are taken out of them."""
    agent: CompactPolicy
    """How the rivals play on."""
    surprising: Sequence[int] = ()
    """Seats that have played as they never would, whose ranges come from the cards alone."""
    discards: Sequence[Range] = ()
    """Folded seats' down cards, where they are not taken to be random."""

    @classmethod
    def at(
        cls,
        state: PublicState,
        seat: int,
        cards: Sequence[str],
        agent: CompactPolicy,
        assumed: Mapping[int, CompactPolicy] | None = None,
    ) -> Self:
        """`cards` are all the seat's. A rival has played so far as `assumed`, or as the agent."""
        own, rivals, surprising = _holding(state, seat, cards), [], []
        for rival in rivals_of(state.hand, seat):
            found = state.range(rival, (assumed or {}).get(rival, agent), in_order=True)
            if not _without(found, own).weights.any():
                found = state.range(rival, "random", in_order=True)
                surprising.append(rival)
            rivals.append(found)
        return cls(state, own, rivals, agent, surprising)

    @classmethod
    def of(
        cls, hand: Hand, agent: CompactPolicy, assumed: Mapping[int, CompactPolicy] | None = None
    ) -> Self:
        """That of the seat to act."""
        if (seat := hand.actor) is None:
            raise ValueError("the hand is over, so there is nothing to decide")
        boards = map(hand.upcards, rivals_of(hand, seat))
        if any("??" in cards for cards in (hand.cards(seat), *boards)):
            raise ValueError(f"seat {seat} is to act, and a card that it sees is not given")
        return cls.at(PublicState.of(hand), seat, hand.cards(seat), agent, assumed)

    @classmethod
    def from_observation(cls, observation: Array, rules: Rules, agent: CompactPolicy) -> Self:
        state, view = PublicState.from_observation(observation, rules), decode(observation, rules)
        return cls.at(state, view.seat, view.cards[view.seat], agent)

    @property
    def actions(self) -> list[Action]:
        return list(self.state.hand.legal_actions())

    @property
    def exact(self) -> bool:
        """Whether values are summed over the rival's range, and not sampled from it."""
        return can_be_solved(self.state.hand)

    @property
    def rivals_as_seen(self) -> list[Range]:
        """Without the holdings that have one of the seat's own cards."""
        return [_without(rival, self.own, *self.discards) for rival in self.rivals]

    @property
    def observation(self) -> tuple[Array, Array]:
        """The seat's compact one, and its mask, as a batch of one."""
        blank, mask = self.state.hand.observe(self.own.seat, "compact").values()
        rows, rules = np.zeros(1, np.intp), self.state.rules
        return observations_with(blank[None], rows, self.own.holdings, rules), mask[None]

    def plays(self, policy: CompactPolicy) -> Array:
        """[legal actions]: how often the policy takes each here."""
        (answer,) = ask(compact_policy(policy, self.state.rules), *self.observation)
        return np.asarray(answer[self.actions])

    def knowing_the_discards(self, hand: Hand) -> Self:
        """With the folded seats' real down cards out of the deck, which are otherwise taken to be
        random. No player knows them, but a sampled value that is given them has no bias."""
        if hand.street == 7:  # a reshuffle may have dealt them again
            return self
        folded = np.flatnonzero(np.greater(hand.seated, hand.live)).tolist()
        return replace(self, discards=[_holding(self.state, s, hand.cards(s)) for s in folded])


def _holding(state: PublicState, seat: int, cards: Sequence[str]) -> Range:
    down = [card for card in cards if card not in state.hand.upcards(seat)]
    return Range(state.hand, seat, np.array([parse_cards(down)], np.int8), np.ones(1), state.unseen)


def _without(rival: Range, *known: Range) -> Range:
    return rival.without([NAMES[card] for own in known for card in own.holdings[0]])


def action_values(
    position: Position,
    samples: int,
    rng: np.random.Generator,
    *,
    actions: Sequence[Action] | Array | None = None,
    plays_on: CompactPolicy | None = None,
    rivers: int | None = None,
    steadied: bool = False,
) -> Array:
    """[actions, samples]: what the seat wins from here on after each action, in small bets.

    Where the position is `exact` there is one column, and the seat plays on as well as can be.
    Elsewhere each column is a deal, drawn from the ranges and played out after every action, with
    the agent's blueprint in every seat.

    Args:
        position: Of the seat to act.
        samples: How many deals, where they are drawn.
        rng: For drawing them.
        actions: Those to value. By default, all that are legal.
        plays_on: Who plays the rest of those deals for the seat itself, in the blueprint's place.
        rivers: On sixth street, ask about only so many of the rival's river holdings.
        steadied: Take the luck of the showdown out of each deal, as a control variate. That costs a
            quarter more, and in a large pot it removes most of the variance.
    """
    actions = np.array(position.actions if actions is None else actions)
    if position.exact:
        sampling = None if rivers is None else Sampling(rivers, rng, split=False)
        return _summed(position, actions, sampling)[:, None]
    values = np.zeros((len(actions), samples))
    (rows,) = np.nonzero(actions != Action.FOLD)
    for start in range(0, samples, DEALS_AT_ONCE):
        count = min(DEALS_AT_ONCE, samples - start)
        dealt = _dealt(position, count, rng)
        luck = _showdown_luck(position, dealt, rng) if steadied else np.zeros(count)
        played = _played_out(position, dealt, actions[rows], plays_on)
        if luck.any():
            slopes = (played - played.mean(axis=1, keepdims=True)) @ luck / (luck @ luck)
            played -= slopes[:, None] * luck
        values[rows, start : start + count] = played
    return values


def _summed(position: Position, actions: Array, sampling: Sampling | None) -> Array:
    state, own, (rival,) = position.state, position.own, position.rivals_as_seen
    found = walk(state, [None, position.agent], [own, rival], sampling, responders=[0])
    net = found.values[0][found.tree.children[0, actions], 0] / weight_of_meeting(own, rival)
    put_in = state.rules.starting_stacks[own.seat] - state.hand.stacks[own.seat]
    return np.where(actions == Action.FOLD, 0, net + put_in / state.rules.small_bet)


def _dealt(position: Position, deals: int, rng: np.random.Generator) -> Tables:
    ranges = [position.own, *position.rivals_as_seen, *position.discards]
    return dealt_from(position.state, ranges, deals, rng)


def _showdown_luck(position: Position, dealt: Tables, rng: np.random.Generator) -> Array:
    """[deals]: what the seat wins if all call to the end, less the same in some other deals."""

    def won(tables: Tables) -> Array:
        seating = np.zeros((len(tables), rules.num_players), int)
        play_out(tables, [compact_policy("call", rules)], seating)
        return tables.rewards()[:, position.own.seat]

    rules, others = dealt.rules, _dealt(position, OTHER_SHOWDOWNS * len(dealt), rng)
    usual = won(others).reshape(len(dealt), -1).mean(axis=1)
    return np.asarray(won(dealt.copy(dealt.every)) - usual)


def _played_out(
    position: Position, dealt: Tables, actions: Array, plays_on: CompactPolicy | None
) -> Array:
    state, seat, blueprint = position.state, position.own.seat, position.agent.blueprint
    deals = len(dealt)
    before = dealt.rewards()[0, seat]
    tables = dealt if len(actions) == 1 else dealt.copy(dealt.every.repeat(len(actions)))
    tables.act(tables.every, np.tile(actions, deals))
    seating = np.zeros((len(tables), state.rules.num_players), int)
    seating[:, seat] = plays_on not in (None, blueprint)
    for street in range(state.hand.street, state.rules.last_street + 1):
        # A player's draw goes by this count, so each action of a deal meets the same draws.
        tables.records["decisions"] = MOST_DECISIONS * street
        (live,) = np.nonzero(tables.live[:, seat])  # a fold settles its result
        play_out(tables, [blueprint, plays_on or blueprint], seating, street + 1, among=live)
    return np.asarray(tables.rewards()[:, seat] - before).reshape(deals, len(actions)).T
