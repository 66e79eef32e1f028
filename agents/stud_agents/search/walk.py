"""What two policies win from a public state on, and what a best response gains over each.

One walk serves the small games from their deal, and the full game from sixth street. Going forward
it asks the policies about their holdings. Going backward it finds a best response's value for every
set of down cards. What a policy loses at a decision is that value less the value of its own mix of
actions there, and those losses add up to all that the response gains over it.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from math import perm
from typing import NamedTuple

import numpy as np

from stud_agents.search.held import Held, Rivers, Sampling
from stud_agents.search.leaks import Losses
from stud_agents.search.tree import PLAYERS, ExactLeaves, Kind, Tree
from stud_env import Array, Policy, PublicState, Range, compact_policy
from stud_env.native.kernel import kernel
from stud_env.ranges import PublicTables, as_sets, ask_about, holdings_of, numbers_of

MOST_VALUES = 2**17  # roots times holdings at a time

# Is told of each tree: a responder, its sets of down cards, and their [nodes, sets] values there.
Listener = Callable[[Tree, int, Array, Array], None]


class Walked(NamedTuple):
    """Amounts are in small bets, times the weight with which the two ranges meet."""

    tree: Tree
    """Of the first street."""
    values: dict[int, Array]
    """For each responder, [nodes of `tree`, sets of down cards]: what a best response wins."""
    won: Array
    """[players]: what a responder's own policy wins."""
    losses: Losses
    """What that policy gives up, beside the best response."""


def walk(
    state: PublicState,
    policies: Sequence[Policy | None],
    ranges: Sequence[Range],
    sampling: Sampling | None = None,
    *,
    responders: Sequence[int] = PLAYERS,
    listener: Listener | None = None,
) -> Walked:
    """Play each of two seats by its policy, and in turn by a best response to the other's.

    Args:
        state: Where to start.
        policies: One for each player. A responder's may be None, if only its values are wanted.
        ranges: One for each player.
        sampling: Of the river's holdings. Without it, and in a small game, the walk is exact.
        responders: The players for whom to find a best response.
        listener: To be told the response's values on every street.
    """
    hand, seats = state.hand, [own.seat for own in ranges]
    # An all-in hand is dealt to its end, but only so far are its upcards known.
    street = 2 + sum(card != "??" for card in hand.upcards(seats[0])) if hand.done else hand.street
    tree, start = Tree(PublicTables.of([state]), street, seats), [*map(Held.of, ranges)]
    walker = _Walker(state, policies, street, start, sampling, responders, listener)
    values = {player: both[-1] for player, both in walker.street(tree, start).items()}
    return Walked(tree, values, walker.won, walker.losses)


@kernel
def _sum(nodes: Array, others: Array, roots: Array, weights: Array, *rest: Array) -> None:
    """For each node: the sum over holdings of its weight, times another node's entry in a table."""
    table, sets, sums = rest
    for row, node in enumerate(nodes):
        for holding, weight in enumerate(weights[node]):
            if weight:
                sums[row] += weight * table[others[row], sets[roots[node], holding]]


class _Walker:
    def __init__(
        self,
        state: PublicState,
        policies: Sequence[Policy | None],
        first_street: int,
        start: list[Held],
        sampling: Sampling | None,
        responders: Sequence[int],
        listener: Listener | None,
    ) -> None:
        self.rules, self.unseen, self.first_street = state.rules, state.unseen, first_street
        self.policies = [p if p is None else compact_policy(p, self.rules) for p in policies]
        self.start, self.responders, self.listener = start, responders, listener
        self.sampling = None if self.rules.solvable else sampling
        # Its own stream, so that walks with one seed draw the same rivers.
        self.thinning = (sampling.rng if sampling else np.random.default_rng(0)).spawn(1)[0]
        self.won, self.losses = np.zeros(2), Losses(state.hand)

    def street(self, tree: Tree, held: list[Held]) -> dict[int, Array]:
        """Each responder's values: [samples, nodes, sets]. It chooses by the first sample, and is
        scored by the last."""
        reach = [self._reach(tree, player, held[player]) for player in PLAYERS]
        split = self.sampling and self.sampling.split
        samples = [[own.choosing for own in held]] * bool(split) + [[own.scoring for own in held]]
        precision = np.float32 if self.sampling else float
        values = {
            player: np.zeros((len(samples), len(tree), len(held[player].sets)), precision)
            for player in self.responders
        }
        self._go_on(tree, held, reach, values)
        weights = [own * held[player].weights[tree.root] for player, own in enumerate(reach)]
        left = len(self.unseen) - 2 * self.start[0].sets.shape[1]
        chance = 1 / perm(left, 2 * (tree.street - self.first_street))
        for player, own in values.items():
            leaves = ExactLeaves(tree, player, held[player].sets, held[1 - player].cards, chance)
            response = np.empty_like(own[0])
            for number, factors in enumerate(samples):
                sampled = [np.asarray(weights[p] * factors[p], precision) for p in PLAYERS]
                leaves.fill(sampled, own[number])
                tree.backward(player, response, own[number], respond=not number)
            if self.policies[player] is not None:
                self._account(tree, player, held[player], weights, own[-1], response)
            if self.listener:
                self.listener(tree, player, held[player].sets, own[0])
        return values

    def _reach(self, tree: Tree, player: int, own: Held) -> Array:
        """[nodes, holdings]: the chance that the policy plays to each node from its root."""
        policy, weights = self.policies[player], own.weights
        strategy, reach = np.ones((2, len(tree) + 1, weights.shape[1]))  # and a row for action -1
        reach[: tree.roots] = weights > 0
        cards = np.broadcast_to(own.cards, (tree.roots, *own.cards.shape[1:]))
        for level in tree.levels:
            if level.start:
                tree.forward(player, strategy, reach, level)
            deciding = level.start + np.flatnonzero(tree.player[level] == player)
            if policy is None or not len(deciding):
                continue
            rows, columns = np.nonzero(reach[deciding])
            nodes = deciding[rows]
            odds = reach[nodes, columns] * weights[tree.root[nodes], columns] / own.rare
            if (rare := odds < 1).any():
                kept = self.thinning.random(len(odds)) < odds
                factors = kept[rare] / odds[rare].clip(1e-300)
                reach[nodes[rare], columns[rare]] *= factors
                rows, nodes, columns = rows[kept], nodes[kept], columns[kept]
            places = tree.decisions.searchsorted(deciding)[rows]
            holdings = cards[tree.root[nodes], columns]
            answers = ask_about(policy, tree.blanks, tree.masks, places, holdings, self.rules)
            strategy[tree.children[nodes], columns[:, None]] = answers
        return np.asarray(reach[:-1])

    def _account(
        self,
        tree: Tree,
        player: int,
        own: Held,
        weights: list[Array],
        values: Array,
        response: Array,
    ) -> None:
        """Add up what the player's policy wins on this street, and loses to the response."""
        sets = numbers_of(own.sets, self.unseen).searchsorted(numbers_of(own.cards, self.unseen))
        sets = np.broadcast_to(sets, own.weights.shape).copy()

        def summed(nodes: Array, table: Array, others: Array) -> Array:
            sums = np.zeros(len(nodes))
            _sum(nodes, others, tree.root, weights[player], table, sets, sums)
            return sums

        ends = np.flatnonzero(tree.kind == Kind.END)
        self.won[player] += summed(ends, values, ends).sum()
        moves = tree.roots + np.flatnonzero(tree.player[tree.parent[tree.roots :]] == player)
        nodes = tree.parent[moves]
        lost = summed(moves, values, nodes) - summed(moves, values, moves)
        met = weights[1 - player].sum(axis=1)[nodes]
        by_policy, by_response = weights[player].sum(axis=1)[moves], summed(nodes, response, moves)
        self.losses.add(tree, player, moves, lost, met * by_policy, met * by_response)

    def _go_on(
        self, tree: Tree, held: list[Held], reach: list[Array], values: dict[int, Array]
    ) -> None:
        """Fill in the values of the nodes after which cards are dealt."""
        nodes, upcards = np.flatnonzero(tree.kind == Kind.ONWARD), None
        if not len(nodes):
            return
        size = max(own.cards.shape[1] for own in held) * len(self.unseen)
        if tree.street + 1 != self.rules.deal.river:
            pairs, size = holdings_of(self.unseen, 2, ordered=True), 16 * len(self.unseen) ** 2
            rows, choices = np.nonzero(_apart(tree, pairs)[tree.root[nodes]])
            nodes, upcards = nodes[rows], pairs[choices]
        step = len(nodes) if self.sampling else max(MOST_VALUES // size, 1)
        for span in (slice(start, start + step) for start in range(0, len(nodes), step)):
            some = nodes[span]
            later, arrived = tree.onward(some, None if upcards is None else upcards[span]), []
            for player, own in enumerate(held):
                own = own._replace(weights=own.weights[tree.root[some]] * reach[player][some])
                if upcards is None:
                    own = self._rivers[player].dealt(own, later, player, self.sampling)
                own.weights[~_apart(later, own.cards)] = 0
                arrived.append(own)
            sources, starts = np.unique(some, return_index=True)
            for player, after in self.street(later, arrived).items():
                roots = after[:, : later.roots] * _apart(later, arrived[player].sets)
                roots = self._rivers[player].of_sets.gather(roots) if upcards is None else roots
                values[player][:, sources] += np.add.reduceat(roots, starts, axis=1)

    @cached_property
    def _rivers(self) -> list[Rivers]:
        return [
            Rivers(own, self.unseen, in_order=bool(policy and not policy.ignores_order))
            for own, policy in zip(self.start, self.policies, strict=True)
        ]


def _apart(tree: Tree, holdings: Array) -> Array:
    """[roots, holdings]: whether a holding has none of the root's upcards."""
    return np.asarray((tree.boards[:, :1] | tree.boards[:, 1:]) & as_sets(holdings) == 0)
