"""Where a policy gives up value, by street and by line of betting."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from stud_agents.search.tree import Tree
from stud_env import Action, Array, Hand

PLAYS = "fold", "check", "call", "bring in", "bet", "raise"
FOLD, CHECK, CALL, BRING_IN, BET, RAISE = range(len(PLAYS))
STREETS = 8

Line = tuple[int, ...]  # a street, and then the PLAYS so far on it
Entry = tuple[Line, Array]


@dataclass(frozen=True)
class Leak:
    """A kind of decision at which an agent gives something up to a response."""

    street: int
    line: tuple[str, ...]
    """The street's betting up to the decision."""
    msb_per_hand: float
    agent: dict[str, float]
    """How often the agent makes each play there."""
    response: dict[str, float]
    """How often the response does, with the same holdings."""


class Losses:
    """What policies lose to a response, summed over some decisions."""

    def __init__(self, start: Hand | None = None) -> None:
        """`start` is where a walk begins, which may be in the middle of a street."""
        self._earlier = {} if start is None else {start.street: plays_on_this_street(start)}
        self.by_street = np.zeros((2, STREETS))
        """[players, streets]"""
        self.lines: dict[Line, Array] = defaultdict(partial(np.zeros, (3, len(PLAYS))))
        """For each play there: its loss, and its weight for the agent and for the response."""

    def add(self, tree: Tree, player: int, moves: Array, lost: Array, *weights: Array) -> None:
        """For the nodes that the player moves to: the losses, and the weight with which the agent
        and the response make each move."""
        self.by_street[player, tree.street] += lost.sum()
        earlier = self._earlier.get(tree.street, [])
        lines = _lines(tree, facing_a_bet=max(earlier, default=0) >= BRING_IN)
        seen, which = np.unique(lines[moves], return_inverse=True)
        sums = np.array([np.bincount(which, part) for part in (lost, *weights)])
        for line, totals in zip(seen.tolist(), sums.T, strict=True):
            *before, play = (int(digit) - 1 for digit in f"{line:o}")
            self.lines[(tree.street, *earlier, *before)][:, play] += totals

    def add_decision(self, hand: Hand, lost: float, agent: Array, response: Array) -> None:
        """For the seat to act, with each one's chances of the legal actions."""
        line = plays_on_this_street(hand)
        plays = _plays(np.array(hand.legal_actions()), np.array(hand.to_call > 0))
        for row, amounts in enumerate([lost * agent, agent, response]):
            np.add.at(self.lines[(hand.street, *line)][row], plays, amounts)

    def entries(self, scale: float) -> list[Entry]:
        """The lines, scaled, in a form that can be stored and then included in other losses."""
        return [(line, scale * totals) for line, totals in self.lines.items()]

    def include(self, entries: Iterable[Entry]) -> None:
        for line, totals in entries:
            self.lines[tuple(line)] += totals

    def leaks(self, scale: float, streets: Sequence[int], most: int = 5) -> list[Leak]:
        """The dearest lines on those streets."""
        lines = [item for item in self.lines.items() if item[0][0] in streets]
        lines.sort(key=lambda item: -item[1][0].sum())
        return [
            Leak(
                street,
                tuple(PLAYS[play] for play in line),
                float(scale * lost.sum()),
                *(_mix(own, plays) for own in plays),
            )
            for (street, *line), (lost, *plays) in lines[:most]
            if lost.sum() > 0
        ]


def _plays(actions: Array, facing: Array) -> Array:
    """Each action as one of the PLAYS, given whether there is anything to call."""
    passive, wager = (np.where(facing, *pair) for pair in ((CALL, CHECK), (RAISE, BET)))
    return np.asarray(
        np.choose(actions.clip(max=Action.COMPLETE), [FOLD, passive, BRING_IN, wager])
    )


def plays_on_this_street(hand: Hand) -> list[int]:
    actions = np.array([move.action for move in hand.history if move.street == hand.street], int)
    wagers = actions >= Action.BRING_IN
    return [*map(int, _plays(actions, wagers.cumsum() > wagers))]


def _lines(tree: Tree, facing_a_bet: bool) -> Array:
    """Each node's plays since its root, as digits in base 8."""
    lines, facing = np.zeros(len(tree), np.int64), np.full(len(tree), facing_a_bet)
    for level in tree.levels[1:]:
        parent = tree.parent[level]
        play = _plays(tree.action[level], facing[parent])
        lines[level], facing[level] = lines[parent] << 3 | play + 1, play >= BRING_IN
    return lines


def _mix(weights: Array, both: list[Array]) -> dict[str, float]:
    made = np.flatnonzero(np.sum(both, axis=0))
    return {PLAYS[play]: float(weights[play] / weights.sum()) for play in made}
