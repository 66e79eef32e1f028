"""Drawing a holding for each of several seats at once.

A deal's chance is in proportion to the product of its holdings' weights, or 0 if it holds a card
twice. Dealing one seat after another from what is left would be biased, so each seat is drawn alone
and deals that clash are rejected. In a crowded pot nearly all do. There each deal that was accepted
starts a Metropolis chain of card swaps, which keeps the distribution, and the chains give the rest.
"""

from collections.abc import Sequence

import numpy as np

from stud_env.engine.chance import Seed, uniform
from stud_env.native.kernel import compiled, kernel
from stud_env.native.records import Array
from stud_env.native.sets import count, first, lowest
from stud_env.policies.equity import deal_from
from stud_env.ranges.holdings import as_sets

MOST_TRIES, TRIES_AT_ONCE = 2**20, 2**16
ALL_SWAPS, FEWEST_SWAPS, MOST_SWAPS = 4_000_000, 100, 1000  # in all, and between two deals
BURN_IN = 1_000_000  # swaps, for a chain that has no accepted deal to start from
OUTSIDE = 1e-120  # the weight of a holding outside its range, so that such a chain can find its way


@compiled
def index_of(cards: int) -> int:
    """A number below 64**3 for a set of up to three cards."""
    index = 0
    while cards:
        index, cards = 64 * index + first(cards), cards & cards - 1
    return index


@kernel
def _tabulate(sets: Array, weights: Array, table: Array) -> None:
    for row, cards in enumerate(sets):
        table[index_of(cards)] += weights[row]


@kernel
def _swap(start: Array, weights: Array, deck: int, swaps: int, seed: Seed, deals: Array) -> None:
    """Fill `deals` from one chain. `start` has a set of cards for each seat, and is moved along."""
    for deal in deals:
        for _ in range(swaps):
            seed, pair = deal_from(seed, deck, 2)
            odds = 1.0
            for seat, cards in enumerate(start):
                if count(cards & pair) == 1:
                    odds *= weights[seat, index_of(cards ^ pair)] + OUTSIDE
                    odds /= weights[seat, index_of(cards)] + OUTSIDE
            for seat in range(len(start) if uniform(seed, 0, 0) < odds else 0):
                start[seat] ^= pair * (count(start[seat] & pair) == 1)
        for seat, cards in enumerate(start):
            deal[seat] = cards


def draw_holdings(
    holdings: Sequence[Array], chances: Sequence[Array], samples: int, rng: np.random.Generator
) -> list[Array]:
    """For each seat, [samples, cards]: its holding in each deal. Deals of one chain are adjacent.

    `holdings[seat]` is [holdings, cards], and `chances[seat]` their probabilities.
    """
    sets, accepted = [as_sets(each) for each in holdings], np.zeros((0, len(holdings)), np.int64)
    tries = min(2 * samples + 1000, TRIES_AT_ONCE)
    for _ in range(MOST_TRIES // tries):
        if len(accepted) < samples:
            accepted = np.vstack([accepted, _without_clashes(sets, chances, tries, rng)])[:samples]
    deals = accepted if len(accepted) == samples else _chains(accepted, sets, chances, samples, rng)
    return [own[_rows(sets[n], chances[n], deals[:, n], rng)] for n, own in enumerate(holdings)]


def _without_clashes(
    sets: Sequence[Array], chances: Sequence[Array], tries: int, rng: np.random.Generator
) -> Array:
    deals, used = np.zeros((tries, 0), np.int64), np.zeros(tries, np.int64)
    for own, chance in zip(sets, chances, strict=True):
        drawn = rng.permutation(own.repeat(rng.multinomial(len(used), chance)))
        (apart,) = np.nonzero(used & drawn == 0)
        deals, used = np.column_stack([deals[apart], drawn[apart]]), (used | drawn)[apart]
    return deals


def _chains(
    starts: Array,
    sets: Sequence[Array],
    chances: Sequence[Array],
    samples: int,
    rng: np.random.Generator,
) -> Array:
    weights, deck = np.zeros((len(sets), 64**3)), 0
    for own, chance, table in zip(sets, chances, weights, strict=True):
        _tabulate(own, chance, table)
        deck |= int(np.bitwise_or.reduce(own[chance > 0]))

    def run(start: Array, swaps: int, deals: Array) -> None:
        _swap(start, weights, deck, swaps, rng.integers(2**64, dtype=np.uint64), deals)

    if not len(starts):
        starts = np.zeros((1, len(sets)), np.int64)
        for seat, own in enumerate(sets):
            starts[0, seat] = lowest(deck & ~int(starts.sum()), count(own[0]))
        run(starts[0], BURN_IN, starts)
        if not all(p[own == c].any() for own, p, c in zip(sets, chances, starts[0], strict=True)):
            raise ValueError("found no holdings of these ranges that can meet: they share cards")
    deals = np.empty((samples, len(sets)), np.int64)
    for start, some in zip(starts, np.array_split(deals, len(starts)), strict=True):
        run(start, min(max(ALL_SWAPS // samples, FEWEST_SWAPS), MOST_SWAPS), some)
    return deals


def _rows(sets: Array, chances: Array, dealt: Array, rng: np.random.Generator) -> Array:
    """A row for each set that was dealt. A range may list three cards in up to six orders."""
    order = sets.argsort(kind="stable")
    starts, stops = (sets[order].searchsorted(dealt, side)[:, None] for side in ("left", "right"))
    places = starts + np.arange((stops - starts).max())
    odds = chances[order.take(places, mode="clip")] * (places < stops)
    return np.asarray(
        order[starts[:, 0] + (odds / rng.exponential(size=odds.shape)).argmax(axis=1)]
    )
