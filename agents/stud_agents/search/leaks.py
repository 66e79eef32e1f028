"""Where a policy gives up value, by street and by line of betting."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial

import numpy as np

from stud_agents.search.tree import Tree
from stud_env import Action, Array

PLAYS = "fold", "check", "call", "bring in", "bet", "raise"
FOLD, CHECK, CALL, BRING_IN, BET, RAISE = range(len(PLAYS))
STREETS = 8


@dataclass(frozen=True)
class Leak:
    """A kind of decision at which an agent gives something up to a best response."""

    street: int
    line: tuple[str, ...]
    """The street's betting up to the decision."""
    msb_per_hand: float
    agent: dict[str, float]
    """How often the agent makes each play there."""
    response: dict[str, float]
    """How often the response does, with the same holdings."""


class Losses:
    """What policies lose to a best response, summed over the decisions of some walks."""

    def __init__(self, ranges: int = 1) -> None:
        self.by_street = np.zeros((2, STREETS, ranges))
        """[players, streets, ranges]"""
        self.lines: dict[tuple[int, int], Array] = defaultdict(partial(np.zeros, (3, len(PLAYS))))
        """By street and line, for each play: its loss, and its weight for agent and response."""

    def add(self, tree: Tree, player: int, moves: Array, lost: Array, *weights: Array) -> None:
        """For the nodes that the player moves to: [moves, ranges] losses, and the weight with which
        the agent and the response make each move."""
        self.by_street[player, tree.street] += lost.sum(axis=0)
        lines = _lines(tree)[moves]
        seen, which = np.unique(lines, return_inverse=True)
        sums = np.array([np.bincount(which, part) for part in (lost[:, 0], *weights)])
        for line, totals in zip(seen.tolist(), sums.T, strict=True):
            self.lines[tree.street, line >> 3][:, (line & 7) - 1] += totals

    def rows(self, scale: float) -> Array:
        """The lines, scaled, as an array that can be stored and then included in other losses."""
        rows = [[*line, *(scale * totals.ravel())] for line, totals in self.lines.items()]
        return np.reshape(rows, (-1, 2 + 3 * len(PLAYS)))

    def include(self, rows: Array) -> None:
        for street, line, *totals in rows:
            self.lines[int(street), int(line)] += np.reshape(totals, (3, -1))

    def leaks(self, scale: float, most: int = 5) -> list[Leak]:
        worst = sorted(self.lines.items(), key=lambda item: -item[1][0].sum())[:most]
        return [
            Leak(street, _words(line), float(scale * lost.sum()), *(_mix(p, plays) for p in plays))
            for (street, line), (lost, *plays) in worst
            if lost.sum() > 0
        ]


def _lines(tree: Tree) -> Array:
    """Each node's plays on this street, as digits in base 8."""
    lines, facing = np.zeros(len(tree), np.int64), np.zeros(len(tree), np.bool_)
    for level in tree.levels[1:]:
        parent, action = tree.parent[level], tree.action[level]
        passive, wager = (np.where(facing[parent], *pair) for pair in ((CALL, CHECK), (RAISE, BET)))
        play = np.choose(action.clip(max=Action.COMPLETE), [FOLD, passive, BRING_IN, wager])
        lines[level], facing[level] = lines[parent] << 3 | play + 1, play >= BRING_IN
    return lines


def _words(line: int) -> tuple[str, ...]:
    return (*_words(line >> 3), PLAYS[(line & 7) - 1]) if line else ()


def _mix(weights: Array, both: list[Array]) -> dict[str, float]:
    made = np.flatnonzero(np.sum(both, axis=0))
    return {PLAYS[play]: float(weights[play] / weights.sum()) for play in made}
