"""What two policies win from a public state on, and what a best response gains over each.

One walk serves the small games from their deal, and the full game from sixth street. Going forward
it asks the policies about their holdings. Going backward it finds a best response's value for every
set of down cards. What a policy loses at a decision is that value less the value of its own mix of
actions there, and those losses add up to all that the response gains over it.

The full game's river holdings are too many to ask a network about. So they can be sampled, twice:
the response chooses against one sample and is scored against the other, and is never overstated.
"""

from collections.abc import Sequence
from functools import cached_property
from math import perm
from typing import NamedTuple

import numpy as np

from stud_agents.search.leaks import Losses
from stud_agents.search.tree import PLAYERS, ExactLeaves, Kind, Tree
from stud_env import Array, Policy, PublicState, Range, compact_policy
from stud_env.native.kernel import kernel
from stud_env.ranges import (
    PublicTables,
    River,
    as_sets,
    ask_about,
    holdings_of,
    numbers_of,
    strengths,
)

# A holding's weights: for the response to choose by, and to be scored by; its share of all that is
# accounted for; and from OWN on, its weight in each range that is.
CHOOSE, SCORE, SHARE, OWN = range(4)
SCORING_SHARE = 0.25  # of a sample: its noise averages out over subgames, unlike the chooser's
MOST_VALUES = 2**17  # roots times holdings at a time
# A holding with less than a certain share is asked about only now and then, and counts for more
# when it is. In a sampled river that is RARE times the mean share, and elsewhere NEGLIGIBLE.
RARE, NEGLIGIBLE = 0.005, 1e-8


class Held(NamedTuple):
    """What one player may hold at the roots of a street."""

    sets: Array
    """[sets, cards]: each set of down cards once, in the usual order. The response has these."""
    cards: Array
    """[1 or roots, holdings, cards]: those that the policy is asked about."""
    weights: Array
    """[roots, holdings, weights]"""


@kernel
def _sum(
    nodes: Array, others: Array, roots: Array, reach: Array, table: Array, *rest: Array
) -> None:
    """For each node and range: the sum over holdings of weight, reach, and another node's entry."""
    sets, weights, sums = rest
    for row, node in enumerate(nodes):
        for holding in range(reach.shape[1]):
            if reach[node, holding]:
                entry = reach[node, holding] * table[others[row], sets[roots[node], holding]]
                for column in range(sums.shape[1]):
                    sums[row, column] += entry * weights[roots[node], holding, OWN + column]


class Walk:
    """Each of two seats is played by its policy, and in turn by a best response to the other's.

    `policies` and `ranges` have one entry for each player. A policy of None is not asked, so that
    only a best response is found for that player. `samples` is how many river holdings to draw for
    each player after each line, or None for all. `others[player]` is [holdings, ranges]: more
    weights with which the player may have come here, for which results are wanted too. With
    `one_sample`, the response chooses against the sample that scores it. That overstates it a
    little, but takes half the time and makes `won` far steadier.

    Results are in small bets, times the weight with which the two ranges meet.
    """

    def __init__(
        self,
        state: PublicState,
        policies: Sequence[Policy | None],
        ranges: Sequence[Range],
        samples: int | None = None,
        rng: np.random.Generator | None = None,
        others: Sequence[Array] | None = None,
        one_sample: bool = False,
    ) -> None:
        self.rules, self.unseen, self.one_sample = state.rules, state.unseen, one_sample
        self.policies = [p if p is None else compact_policy(p, self.rules) for p in policies]
        self.samples, self.rng, self._start = samples, rng or np.random.default_rng(0), []
        self._thinning = self.rng.spawn(1)[0]  # so that walks with one seed draw the same rivers
        self._responders = [player for player in PLAYERS if policies[1 - player] is not None]
        for player, own in enumerate(ranges):
            weights = np.column_stack([own.weights, *([] if others is None else [others[player]])])
            _, firsts = np.unique(numbers_of(own.holdings, self.unseen), return_index=True)
            weights = np.column_stack([own.weights, own.weights, _mixture(weights), weights])
            self._start.append(Held(own.holdings[firsts], own.holdings[None], weights[None]))
        self.losses = Losses(weights.shape[1] - OWN)
        self.won = np.zeros((2, weights.shape[1] - OWN))
        """[players, ranges]: what the policy wins."""
        hand, seats = state.hand, [own.seat for own in ranges]
        # An all-in hand is dealt to its end, but only so far are its upcards known.
        street = 2 + sum(c != "??" for c in hand.upcards(seats[0])) if hand.done else hand.street
        self.tree = Tree(PublicTables.of([state]), street, seats)
        self.values = {p: v[-1] for p, v in self._street(self.tree, self._start).items()}
        """For each player, [nodes of `tree`, sets of down cards]: what the response wins."""

    def _street(self, tree: Tree, held: list[Held]) -> dict[int, Array]:
        """Each responder's values: [choosing and scoring samples, or 1; nodes; sets]."""
        reach = [self._reach(tree, player, held[player]) for player in PLAYERS]
        samples = (CHOOSE, SCORE) if self.samples and not self.one_sample else (SCORE,)
        precision = np.float32 if self.samples else float
        values = {
            player: np.zeros((len(samples), len(tree), len(held[player].sets)), precision)
            for player in self._responders
        }
        self._go_on(tree, held, reach, values)

        def weighted(player: int, column: int) -> Array:
            return np.asarray(reach[player] * held[player].weights[tree.root, :, column], precision)

        left = len(self.unseen) - 2 * self._start[0].sets.shape[1]
        chance = 1 / perm(left, 2 * (tree.street - self.tree.street))
        for player, own in values.items():
            leaves = ExactLeaves(tree, player, held[player].sets, held[1 - player].cards, chance)
            response = np.empty_like(own[0])
            for number, sample in enumerate(own):
                leaves.fill([weighted(each, samples[number]) for each in PLAYERS], sample)
                tree.backward(player, response, sample, respond=not number)
            if self.policies[player] is not None:
                rival = weighted(1 - player, OWN)
                self._account(tree, player, held[player], reach[player], rival, own[-1], response)
        return values

    def _reach(self, tree: Tree, player: int, own: Held) -> Array:
        """[nodes, holdings]: the chance that the policy plays to each node from its root."""
        policy, shares = self.policies[player], own.weights[..., SHARE]
        strategy, reach = np.ones((2, len(tree) + 1, shares.shape[1]))  # and a row for action -1
        reach[: tree.roots] = shares > 0
        cards = np.broadcast_to(own.cards, (tree.roots, *own.cards.shape[1:]))
        sampled = self.samples and tree is not self.tree
        least = RARE / shares.shape[1] if sampled else NEGLIGIBLE
        for level in tree.levels:
            if level.start:
                tree.forward(player, strategy, reach, level)
            deciding = level.start + np.flatnonzero(tree.player[level] == player)
            if policy is None or not len(deciding):
                continue
            rows, columns = np.nonzero(reach[deciding])
            nodes = deciding[rows]
            odds = reach[nodes, columns] * shares[tree.root[nodes], columns] / least
            if (rare := odds < 1).any():
                kept = self._thinning.random(len(odds)) < odds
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
        reach: Array,
        rival: Array,
        values: Array,
        response: Array,
    ) -> None:
        """Add up what the player's policy wins on this street, and loses to the response."""
        sets = numbers_of(own.sets, self.unseen).searchsorted(numbers_of(own.cards, self.unseen))
        sets = np.broadcast_to(sets, own.weights.shape[:2]).copy()

        def summed(nodes: Array, table: Array, others: Array) -> Array:
            sums = np.zeros((len(nodes), self.won.shape[1]))
            _sum(nodes, others, tree.root, reach, table, sets, own.weights, sums)
            return sums

        ends = np.flatnonzero(tree.kind == Kind.END)
        self.won[player] += summed(ends, values, ends).sum(axis=0)
        moves = tree.roots + np.flatnonzero(tree.player[tree.parent[tree.roots :]] == player)
        nodes = tree.parent[moves]
        lost = summed(moves, values, nodes) - summed(moves, values, moves)
        played = summed(moves, np.ones_like(values[:1]), 0 * moves), summed(nodes, response, moves)
        met = rival.sum(axis=1)[nodes]
        self.losses.add(tree, player, moves, lost, *(each[:, 0] * met for each in played))

    def _go_on(
        self, tree: Tree, held: list[Held], reach: list[Array], values: dict[int, Array]
    ) -> None:
        """Fill in the values of the nodes after which cards are dealt."""
        nodes, upcards = np.flatnonzero(tree.kind == Kind.ONWARD), None
        if not len(nodes):
            return
        size = held[0].cards.shape[1] * len(self.unseen)
        if tree.street + 1 != self.rules.deal.river:
            pairs, size = holdings_of(self.unseen, 2, ordered=True), 16 * len(self.unseen) ** 2
            rows, choices = np.nonzero(_apart(tree, pairs)[tree.root[nodes]])
            nodes, upcards = nodes[rows], pairs[choices]
        step = len(nodes) if self.samples else max(MOST_VALUES // size, 1)
        for span in (slice(start, start + step) for start in range(0, len(nodes), step)):
            some = nodes[span]
            later, arrived = tree.onward(some, None if upcards is None else upcards[span]), []
            for player, own in enumerate(held):
                weights = own.weights[tree.root[some]] * reach[player][some, :, None]
                dealt = self._river(later, player, weights) if upcards is None else None
                arrived.append(dealt or own._replace(weights=weights))
                arrived[-1].weights[~_apart(later, arrived[-1].cards)] = 0
            sources, starts = np.unique(some, return_index=True)
            for player, after in self._street(later, arrived).items():
                roots = after[:, : later.roots] * _apart(later, arrived[player].sets)
                roots = roots if upcards is not None else self._rivers[player][0].gather(roots)
                values[player][:, sources] += np.add.reduceat(roots, starts, axis=1)

    @cached_property
    def _rivers(self) -> list[tuple[River, River]]:
        """For each player: the response's, and its policy's."""
        return [
            (
                River(own.sets, self.unseen),
                River(own.cards[0], self.unseen, bool(policy and not policy.ignores_order)),
            )
            for own, policy in zip(self._start, self.policies, strict=True)
        ]

    def _river(self, tree: Tree, player: int, weights: Array) -> Held:
        response, river = self._rivers[player]
        weights[..., SHARE] /= river.becomes.shape[1]
        weights = river.spread(weights.swapaxes(1, 2)).swapaxes(1, 2)
        if self.samples is None:
            return Held(response.holdings, river.holdings[None], weights.copy())
        # Evenly spaced draws, in order of strength, are far steadier than free ones.
        (high,), (low,) = strengths(self.rules.variant, tree.boards[:1, player], river.holdings)
        order = np.lexsort((low, high, low >> 17))
        odds = np.maximum(_mixture(weights[..., OWN:]), 1e-300)
        odds /= odds.sum(axis=1, keepdims=True)
        scoring = self.samples if self.one_sample else max(round(SCORING_SHARE * self.samples), 1)
        sizes = self.samples - scoring, scoring
        marks = np.hstack([(np.arange(n) + self.rng.random((tree.roots, 1))) / n for n in sizes])
        places = list(map(np.searchsorted, odds[:, order].cumsum(axis=1), marks))
        drawn, every = order.take(places, mode="clip"), np.arange(tree.roots)[:, None]
        weights = weights[every, drawn] / odds[every, drawn][..., None]
        scores = np.arange(self.samples) >= sizes[0]
        weights[..., CHOOSE] *= ~scores / max(sizes[0], 1)
        weights[..., SCORE] *= scores / sizes[1]
        weights[..., SHARE:] /= self.samples
        return Held(response.holdings, river.holdings[drawn], weights)


def _mixture(ranges: Array) -> Array:
    """[..., holdings, ranges] to [..., holdings]: the mean of the ranges' probabilities."""
    return np.asarray((ranges / ranges.sum(axis=-2, keepdims=True).clip(1e-300)).mean(axis=-1))


def _apart(tree: Tree, holdings: Array) -> Array:
    """[roots, holdings]: whether a holding has none of the root's upcards."""
    return np.asarray((tree.boards[:, :1] | tree.boards[:, 1:]) & as_sets(holdings) == 0)
