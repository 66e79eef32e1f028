"""The rest of a hand between two seats, once every upcard is dealt."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from stud_agents.search.cfr import AVERAGE, CFR, Side
from stud_agents.search.classes import Classes, ClassLeaves, classes_of
from stud_agents.search.scope import why_unsolvable
from stud_agents.search.tree import PLAYERS, ExactLeaves, Kind, Tree
from stud_env import Array, Policy, PublicState, Range
from stud_env.ranges import PublicTables, River

TOLERANCE = 0.001  # of the pot


def range_or_any(state: PublicState, seat: int, blueprint: Policy) -> Range:
    """On a line that the blueprint never takes, any holding is as likely as another."""
    own = state.range(seat, blueprint)
    return own if own.weights.any() else state.range(seat)


class Decision(NamedTuple):
    line: tuple[int, ...]
    """The actions that lead here from the subgame's root."""
    street: int
    """0 for the root's, and 1 for the river after it."""
    node: int
    player: int
    actions: Array
    children: Array
    """The node after each of those legal actions."""
    blank: Array
    """The actor's observation, without its down cards."""


class Subgame:
    """The trees below a public state, with the ranges of the two seats that are left in it."""

    def __init__(self, state: PublicState, ranges: Sequence[Range]) -> None:
        hand, seats = state.hand, [own.seat for own in ranges]
        if why_not := why_unsolvable(hand):
            raise ValueError(why_not)
        if sorted(seats) != (live := np.flatnonzero(hand.live).tolist()) or not all(
            np.array_equal(own.holdings, state.holdings(own.seat)) for own in ranges
        ):
            raise ValueError(f"give the ranges of seats {live}, as the state makes them")
        self.state, self.ranges, self.pot = state, ranges, hand.pot / state.rules.small_bet
        self.trees = [first := Tree(PublicTables.of([state]), hand.street, seats)]
        if len(onward := np.flatnonzero(first.kind == Kind.ONWARD)):
            self.trees.append(first.onward(onward))
        self.chances = [1.0, River.chance(len(state.unseen), state.rules.hole_cards)]
        """For each street: that of any given cards being dealt to the two since the root."""

    def decisions(self) -> Iterator[Decision]:
        lines: list[tuple[int, ...]] = [()]
        for street, tree in enumerate(self.trees):
            for parent, action in zip(tree.parent.tolist(), tree.action.tolist(), strict=True):
                lines += [(*lines[parent], action)] if parent >= 0 else []
            for node, blank, mask in zip(tree.decisions, tree.blanks, tree.masks, strict=True):
                (actions,) = mask.nonzero()
                where = lines[node], street, int(node), tree.player[node]
                yield Decision(*where, actions, tree.children[node, actions], blank)
            lines = [lines[node] for node in np.flatnonzero(tree.kind == Kind.ONWARD)]

    @cached_property
    def classes(self) -> list[Classes]:
        return classes_of(self.ranges, len(self.trees) > 1)

    @cached_property
    def _class_sides(self) -> list[Side]:
        sides = []
        for player, own in enumerate(self.classes):
            leaves = [ClassLeaves(t, player, own.payoffs[n]) for n, t in enumerate(self.trees)]
            sides.append(Side(own.becomes.shape, leaves, own))
        return sides

    def over_classes(self, weights: Sequence[Array]) -> CFR:
        """Ready to solve, with these weights for each player's classes."""
        return CFR(self.trees, self._class_sides, weights)

    def solved_by_classes(self, widening: float | tuple[float, ...] = 0.0) -> CFR:
        """Within TOLERANCE among the classes, with a share of each range spread evenly.

        `widening` is that share, for both players or for each.
        """
        shares = np.broadcast_to(widening, 2).tolist()
        cfr = self.over_classes([*map(Classes.widened, self.classes, shares)])
        cfr.run(TOLERANCE * self.pot * (self.classes[0].met(cfr.ranges[1]) @ cfr.ranges[0]))
        return cfr

    def playing(self, strategies: Sequence[Sequence[Array]]) -> CFR:
        """The ranges' classes, playing these [player][street] strategies."""
        cfr = self.over_classes([own.weights for own in self.classes])
        for tables, strategy in zip(cfr.tables, strategies, strict=True):
            for street, shares in zip(tables, strategy, strict=True):
                street[AVERAGE] = shares
        cfr.play_average()
        return cfr

    def best_values(self, cfr: CFR, player: int) -> Array:
        """What each class wins, in small bets, by a best response to the rival's present play."""
        met = self.classes[player].met(cfr.ranges[1 - player])
        return np.asarray(cfr.values(player, respond=True) / met.clip(1e-30))

    def over_holdings(self, rows: Sequence[Array | slice]) -> tuple[CFR, list[list[Array]]]:
        """Ready to solve for these rows of each range; and its [player][street] holdings."""
        held = [[own.holdings[some]] for own, some in zip(self.ranges, rows, strict=True)]
        rivers = [River(own[0], self.state.unseen) for own in held if len(self.trees) > 1]
        sides = []
        for own, river in zip(held, rivers, strict=False):
            own.append(river.holdings)
        for player in PLAYERS:
            own, rival = held[player], held[1 - player]
            leaves = [
                ExactLeaves(tree, player, own[n], rival[n], self.chances[n])
                for n, tree in enumerate(self.trees)
            ]
            sides.append(
                Side([*map(len, held[player])], leaves, rivers[player] if rivers else None)
            )
        weights = [own.probabilities[some] for own, some in zip(self.ranges, rows, strict=True)]
        return CFR(self.trees, sides, weights), held
