"""A subgame's holdings, merged into classes that are few enough to solve for in milliseconds.

Final hands are classed by how much of the opposing range they beat. Holdings that still await a
river are merged where their chances of each class are the same. Card removal is only averaged, from
the cards that each class holds, so single blockers are lost. In a small game nothing is merged.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stud_agents.search.tree import Kind, Tree
from stud_env import Array, Range
from stud_env.native.kernel import compiled, kernel
from stud_env.ranges import River, strengths

FEW = 100  # final holdings, up to which each is a class of its own
CLASSES = 64
HIGH_CLASSES, LOW_CLASSES = 20, 7  # in hi-lo, where a class is one of each


class Classes(NamedTuple):
    """One player's classes of holding: those now, and the final ones once every card is dealt."""

    of_holdings: tuple[Array, Array]
    """The class of each set of down cards: now, and final."""
    weights: Array
    """Of each class now, in the range."""
    becomes: Array
    """[classes now, final classes]: the chance of each."""
    payoffs: tuple[Array, Array]
    """[2, rival's classes, own], now and final: the chance that their cards do not clash, and that
    times the own class's share of the pot less a half."""

    def widened(self, share: float) -> Array:
        """The weights, with a share of them spread evenly over the holdings."""
        counts = np.bincount(self.of_holdings[0])
        return np.asarray((1 - share) * self.weights + share * counts / counts.sum())

    def met(self, rival: Array, street: int = 0) -> Array:
        """The weight of the rival's classes that each class can meet: now, or (1) on the river."""
        return np.asarray(rival @ self.payoffs[street][0])

    def spread(self, weights: Array) -> Array:
        return np.asarray(weights @ self.becomes)

    def gather(self, values: Array) -> Array:
        return np.asarray(values @ self.becomes.T)


@compiled
def add_product(vector: Array, matrix: Array, scale: np.float32, out: Array) -> None:
    """`out` += scale × vector × matrix. Four rows at a time spare most of the stores."""
    rows, columns = matrix.shape
    for row in range(0, rows - 3 if scale else 0, 4):
        a, b, c, d = vector[row], vector[row + 1], vector[row + 2], vector[row + 3]
        w, x, y, z = matrix[row], matrix[row + 1], matrix[row + 2], matrix[row + 3]
        for column in range(columns if a or b or c or d else 0):
            out[column] += scale * (a * w[column] + b * x[column] + c * y[column] + d * z[column])
    for row in range(rows - rows % 4, rows):
        a, w = scale * vector[row], matrix[row]
        for column in range(columns):
            out[column] += a * w[column]


@kernel
def _fill(ends: Array, stakes: Array, payoffs: Array, reach: Array, values: Array) -> None:
    for node in ends:
        values[node] = 0
        for part in range(2):
            add_product(reach[node], payoffs[part], stakes[part, node], values[node])


class ClassLeaves:
    """Folds and showdowns between classes, from one street's `Classes.payoffs`."""

    def __init__(self, tree: Tree, player: int, payoffs: Array) -> None:
        self._ends, self._payoffs = np.flatnonzero(tree.kind == Kind.END), payoffs
        self._stakes = np.array([tree.sure[player] + tree.pots / 2, tree.pots], np.float32)
        self._rival = 1 - player

    def fill(self, reach: Sequence[Array], values: Array) -> None:
        _fill(self._ends, self._stakes, self._payoffs, reach[self._rival], values)


class _Final(NamedTuple):
    """A seat's final holdings, grouped by what they are worth."""

    weights: Array
    group: Array
    high: Array
    low: Array

    @property
    def mass(self) -> Array:
        return np.bincount(self.group, self.weights)


def classes_of(ranges: Sequence[Range], river_to_come: bool) -> list[Classes]:
    """Each range lists every set of down cards, in the usual order."""
    final, rules = ranges[0].holdings, ranges[0].hand.rules
    rows = np.arange(len(final))[:, None]  # [holdings now, rivers]: the final holdings
    if river_to_come:
        river = River(final, ranges[0].unseen)
        final, rows = river.holdings, river.becomes
    finals = [_final(own, final, rows) for own in ranges]
    labels = [_label(own, other, rules.variant) for own, other in (finals, finals[::-1])]
    # [classes, groups] and [classes, cards]: what each class is made of.
    mixes = [
        _mix(label, own.group[:, None], own.weights)
        for label, own in zip(labels, finals, strict=True)
    ]
    cards = [_mix(label, final, own.weights, 52) for label, own in zip(labels, finals, strict=True)]
    meets = (1 - cards[0] @ cards[1].T).clip(min=0)
    wins = meets * (mixes[0] @ _shares(finals[0], finals[1], rules.variant) @ mixes[1].T - 0.5)
    now, becomes = zip(*(_merged(label[rows]) for label in labels), strict=True)
    classes = []
    for player, matrices in enumerate([(meets.T, wins.T), (meets, -wins)]):
        last = np.array(matrices, np.float32, order="C")
        payoffs = becomes[1 - player] @ last @ becomes[player].T, last
        of_holdings = now[player].astype(np.int16), labels[player].astype(np.int16)
        weights = np.bincount(now[player], ranges[player].probabilities)
        classes.append(Classes(of_holdings, weights, becomes[player], payoffs))
    return classes


def _final(own: Range, final: Array, rows: Array) -> _Final:
    high, low = (
        worth[0] for worth in strengths(own.hand.rules.variant, np.array([own.board]), final)
    )
    worths, group = np.unique(high << 32 | low, return_inverse=True)
    # Holdings outside the range count a little too, since an opponent may turn up with them.
    widened = own.probabilities + 0.2 / len(own.weights)
    weights = np.bincount(rows.ravel(), widened.repeat(rows.shape[1]))
    return _Final(weights / weights.sum(), group, worths >> 32, worths & 0xFFFFFFFF)


def _beaten(worths: Array, others: Array, mass: Array) -> Array:
    """The share of the mass that is worth less than each, with ties counted half."""
    order = others.argsort()
    totals = np.append(0, mass[order].cumsum()) / max(mass.sum(), 1e-300)
    return np.asarray(
        sum(totals[others[order].searchsorted(worths, side)] for side in ("left", "right")) / 2
    )


def _label(own: _Final, other: _Final, variant: str) -> Array:
    if len(own.group) <= FEW:
        return np.arange(len(own.group))

    def tier(share: Array, tiers: int) -> Array:
        """Finer towards the top, where raises are decided."""
        return np.asarray(tiers * (0.7 * share - 0.3 * np.log(1.001 - share) / 6.91), np.intp)

    tiers = tier(
        _beaten(own.high, other.high, other.mass), HIGH_CLASSES if variant == "hilo" else CLASSES
    )
    if variant == "hilo":
        lows = _beaten(own.low, other.low, other.mass * (other.low > 0))
        tiers = tiers * (LOW_CLASSES + 2) + np.where(own.low, 1 + tier(lows, LOW_CLASSES), 0)
    return np.asarray(np.unique(tiers, return_inverse=True)[1][own.group])


def _mix(labels: Array, items: Array, weights: Array, width: int | None = None) -> Array:
    """[labels, items]: how many of each item a holding with each label has, on average."""
    height, width = labels.max() + 1, width or items.max() + 1
    cells = (labels[:, None] * width + items).ravel()
    totals = np.bincount(cells, weights.repeat(items.shape[1]), height * width)
    return np.asarray(
        totals.reshape(height, width) / np.bincount(labels, weights)[:, None], np.float32
    )


def _shares(own: _Final, other: _Final, variant: str) -> Array:
    """[own groups, other groups]: the share of the pot."""

    def compared(mine: Array, theirs: Array) -> Array:
        return np.asarray((mine[:, None] > theirs) + np.float32(0.5) * (mine[:, None] == theirs))

    high = compared(own.high, other.high)
    if variant != "hilo":
        return high
    no_low = (own.low == 0)[:, None] & (other.low == 0)
    return np.asarray((high + np.where(no_low, high, compared(own.low, other.low))) / 2)


def _merged(finals: Array) -> tuple[Array, Array]:
    """From [holdings, rivers] final classes: each holding's class now, and `Classes.becomes`."""
    chances = _mix(np.arange(len(finals)), finals, np.ones(len(finals))) / finals.shape[1]
    hashes = np.random.default_rng(0).integers(2**56, size=chances.shape[1])[finals].sum(axis=1)
    _, firsts, now = np.unique(hashes, return_index=True, return_inverse=True)
    return now, chances[firsts]
