"""The holdings that a walk follows for one player, and how the river adds to them.

The full game's river holdings are too many to ask a network about. So they can be sampled, twice:
a response chooses against one sample and is scored against the other, and is never overstated.
"""

from typing import NamedTuple, Self

import numpy as np

from stud_agents.search.tree import Tree
from stud_env import Array, Range, Rules
from stud_env.ranges import River, numbers_of, strengths

# A holding with less than a certain share of its range is asked about only now and then, and counts
# for more when it is. In a sampled river that is RARE times the mean, and elsewhere NEGLIGIBLE.
RARE, NEGLIGIBLE = 0.005, 1e-8
SCORING_SHARE = 0.25  # of the draws: its noise averages out over spots, unlike the chooser's


class Sampling(NamedTuple):
    """How many river holdings to draw for each player after each line."""

    draws: int
    rng: np.random.Generator
    split: bool = True
    """Into one sample to choose by and one to score by. Without that a response is overstated a
    little, but what the policies themselves win is far steadier."""


class Held(NamedTuple):
    """What one player may hold at the roots of a street."""

    sets: Array
    """[sets, cards]: each set of down cards once, in the usual order. The response has these."""
    cards: Array
    """[1 or roots, holdings, cards]: those that the policy is asked about."""
    weights: Array
    """[roots, holdings]"""
    rare: float
    """The weight below which a holding is not always asked about."""
    choosing: Array | float = 1.0
    """[holdings]: what the weights are multiplied by in the sample that a response chooses by."""
    scoring: Array | float = 1.0
    """Likewise, in the one that scores it."""

    @classmethod
    def of(cls, own: Range) -> Self:
        _, firsts = np.unique(numbers_of(own.holdings, own.unseen), return_index=True)
        rare = NEGLIGIBLE * own.weights.sum()
        return cls(own.holdings[firsts], own.holdings[None], own.weights[None], rare)


class Rivers:
    """Deals one player's river. `in_order` keeps it apart from the hole cards, for the policy."""

    def __init__(self, start: Held, unseen: Array, in_order: bool) -> None:
        self.of_sets = River(start.sets, unseen)
        self.of_cards = River(start.cards[0], unseen, in_order)

    def dealt(self, before: Held, tree: Tree, player: int, sampling: Sampling | None) -> Held:
        """`before` has its weights at the roots of the river's `tree`."""
        river, weights = self.of_cards, self.of_cards.spread(before.weights)
        rare = before.rare * river.becomes.shape[1]
        if sampling is None or len(river.holdings) <= sampling.draws:
            return Held(self.of_sets.holdings, river.holdings[None], weights, rare)
        draws = sampling.draws
        scored = max(round(SCORING_SHARE * draws), 1) if sampling.split else draws
        order = _by_strength(tree.rules, tree.boards[0, player], river.holdings)
        totals = weights.sum(axis=1, keepdims=True)
        starts = (sampling.rng.random((tree.roots, 1)) for _ in range(2))
        marks = np.hstack([(np.arange(n) + next(starts)) / n for n in (draws - scored, scored)])
        places = list(map(np.searchsorted, weights[:, order].cumsum(axis=1), marks * totals))
        scores = np.arange(draws) >= draws - scored
        return Held(
            self.of_sets.holdings,
            river.holdings[order.take(places, mode="clip")],
            totals.repeat(draws, axis=1) / draws,
            rare * RARE / NEGLIGIBLE / draws,
            choosing=~scores * draws / max(draws - scored, 1),
            scoring=scores * draws / scored,
        )


def thinned(own: Range, draws: int, rng: np.random.Generator) -> Range:
    """A range on the river that has only so many holdings, and on average the same weights."""
    order = _by_strength(own.hand.rules, own.board, own.holdings)
    marks = (np.arange(draws) + rng.random()) / draws
    drawn = order.take(own.probabilities[order].cumsum().searchsorted(marks), mode="clip")
    return own.weighted(np.bincount(drawn, minlength=len(order)))


def _by_strength(rules: Rules, board: int, holdings: Array) -> Array:
    """Evenly spaced draws, in this order, are far steadier than free ones."""
    (high,), (low,) = strengths(rules.variant, np.array([board]), holdings)
    return np.lexsort((low, high, low >> 17))
