"""A weight for each holding of one seat."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np

from stud_env.cards import UNKNOWN, parse_cards
from stud_env.hand import Hand
from stud_env.native.records import Array
from stud_env.ranges.deals import deck_lasts, shares_of_the_pot
from stud_env.ranges.holdings import as_sets, names_of
from stud_env.ranges.river import River
from stud_env.ranges.showdown import Payoffs, meetings
from stud_env.rules import whole_number

DEALS_AT_ONCE = 100_000
BATCHES = 60  # of adjacent deals, which may be correlated; their means give equity its interval


@dataclass(frozen=True, eq=False)
class Range:
    """A weight for each set of down cards that a seat may hold. `PublicState.range` makes one.

    Only the proportions of the weights matter.
    """

    hand: Hand
    """As a spectator sees it."""
    seat: int
    holdings: Array
    weights: Array
    unseen: Array

    def __post_init__(self) -> None:
        weights, cards = np.asarray(self.weights, np.float64), np.asarray(self.holdings)
        whole_number("seat", self.seat, 0, self.hand.rules.num_players - 1)
        if cards.ndim != 2 or cards.shape[1] > 3 or ((cards < 0) | (cards >= UNKNOWN)).any():
            raise ValueError("a holding is up to three cards, each numbered from 0 to 51")
        if any((one == other).any() for one, other in combinations(cards.T, 2)):
            raise ValueError("a holding is of different cards")
        if (
            weights.shape != (len(self.holdings),)
            or not ((weights >= 0) & (weights < np.inf)).all()
        ):
            raise ValueError(f"a range needs {len(self.holdings)} weights, none of them negative")
        object.__setattr__(self, "weights", weights)

    @property
    def board(self) -> int:
        """The seat's upcards and any common card, as the engine's set."""
        cards = [*self.hand.upcards(self.seat), *filter(None, [self.hand.common_card])]
        return int(as_sets(np.array(parse_cards(cards))))

    @property
    def probabilities(self) -> Array:
        """[holdings]: the weights, scaled to sum to 1."""
        if not self.weights.any():
            raise ValueError(f"no holding is left in seat {self.seat}'s range")
        return np.asarray(self.weights / self.weights.sum())

    def weighted(self, weights: Array | Mapping[str, float]) -> Self:
        """The same holdings with other weights: one for each, or as in `{"AsKd": 1, "7h7d": 3}`."""
        if isinstance(weights, Mapping):
            given, sets, weights = weights, as_sets(self.holdings), np.zeros(len(self.holdings))
            for cards, weight in given.items():
                named = sets == as_sets(np.array(parse_cards(cards), np.intp))
                if not named.any():
                    raise ValueError(f"seat {self.seat} cannot hold {cards!r}")
                weights[named] = weight
        return replace(self, weights=weights)

    def without(self, cards: str | Iterable[str]) -> Self:
        """As it looks to someone who holds these cards."""
        return self.weighted(self.weights * ~np.isin(self.holdings, parse_cards(cards)).any(axis=1))

    def likeliest(self, most: int = 5) -> dict[str, float]:
        """Up to `most` holdings by name, with their probabilities, the likeliest first."""
        chances = self.probabilities
        rows = np.argsort(-chances, kind="stable")[:most]
        return {names_of(self.holdings[row]): float(chances[row]) for row in rows}

    def showdown(self, other: "Range") -> tuple[Array, Array]:
        """For each holding: its share of the pot against the other range, and the weight it meets.

        Exact, with card removal. It needs every upcard, and deals a river that is yet to come.
        """
        self._check_against([other])
        if not self._can_be_counted():
            raise ValueError(
                "a showdown needs every upcard, and a deck that lasts; `equity` samples the rest"
            )
        mine, theirs, weights, river = self.holdings, other.holdings, other.weights, None
        if self.hand.street < self.hand.rules.deal.river <= self.hand.rules.last_street:
            river, rivals = River(mine, self.unseen), River(theirs, self.unseen)
            mine, theirs = river.holdings, rivals.holdings
            weights = rivals.spread(weights) * River.chance(
                len(self.unseen), self.holdings.shape[1]
            )
        met, won = meetings(mine, theirs, weights), np.empty((1, len(mine)))
        boards, zero = np.array([[self.board, other.board]]), np.zeros(1, np.int64)
        variant = self.hand.rules.variant
        Payoffs(variant, boards, mine, theirs, zero, zero, zero + 1).fill(weights[None], won)
        won, met = (river.gather(won[0]), river.gather(met)) if river else (won[0], met)
        return np.divide(won, met, out=np.zeros(len(met)), where=met > 0), met

    def equity(self, *others: "Range", samples: int = 100_000, seed: int = 0) -> float:
        """This range's share of the pot if nobody folds, side pots aside.

        Exact against one range where `showdown` is, and otherwise the mean of `samples` deals.
        """
        return self.equity_and_ci95(*others, samples=samples, seed=seed)[0]

    def equity_and_ci95(
        self, *others: "Range", samples: int = 100_000, seed: int = 0
    ) -> tuple[float, float]:
        """`equity`, and half the width of its 95% interval, which is 0 where it is exact."""
        self._check_against(others)
        if len(others) == 1 and self._can_be_counted():
            shares, met = self.showdown(others[0])
            if not (weights := self.probabilities * met).any():
                raise ValueError("these ranges have no holdings that can meet")
            return float(np.average(shares, weights=weights)), 0.0
        samples, rng = whole_number("samples", samples, 1, 10**8), np.random.default_rng(seed)
        means, sizes = [], []
        for start in range(0, samples, DEALS_AT_ONCE):
            deals = min(DEALS_AT_ONCE, samples - start)
            shares = shares_of_the_pot(self.hand, [self, *others], deals, rng)
            for batch in np.array_split(shares, min(BATCHES, len(shares))):
                means.append(batch.mean())
                sizes.append(len(batch))
        mean = np.average(means, weights=sizes)
        variance = np.dot(sizes, (means - mean) ** 2) / max(len(means) - 1, 1)
        # What no deal has shown may still be expected three times in so many.
        return float(mean), float(np.hypot(2 * np.sqrt(variance / samples), 3 / samples))

    def _can_be_counted(self) -> bool:
        """Whether all cards are dealt, or all but rivers that come from the unseen cards."""
        hand, rules = self.hand, self.hand.rules
        to_the_river = hand.street == rules.deal.river - 1
        return hand.street == rules.last_street or (to_the_river and deck_lasts(hand))

    def _check_against(self, others: Sequence["Range"]) -> None:
        seats = {each.seat for each in (self, *others)}
        same = all(np.array_equal(each.unseen, self.unseen) for each in others)
        if not (others and same and len(seats) > len(others)):
            raise ValueError("give the ranges of other seats in the same public state")


def weight_of_meeting(mine: Range, theirs: Range, weights: Array | None = None) -> Array:
    """The sum, over holdings that do not clash, of the product of their weights.

    `weights`, as [holdings, ranges], stand in for my own.
    """
    met = meetings(mine.holdings, theirs.holdings, theirs.weights)
    return np.asarray(met @ (mine.weights if weights is None else weights))
