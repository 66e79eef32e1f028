"""The public tree between two seats, and the two passes over it that all search is made of.

The two seats are *players* 0 and 1. Tables over a tree have a row for each node, and a column for
each of one player's holdings, or classes of them:

- strategy: the chance that the player takes the action that leads to the node.
- reach: the holding's weight at the root, times the player's chances along the way.
- values: what the holding wins from the node on, in small bets, summed over the rival's reach.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Protocol

import numpy as np

from stud_env import NUM_ACTIONS, Array
from stud_env.native.kernel import compiled, kernel
from stud_env.ranges import Payoffs, PublicTables

PLAYERS = 0, 1


class Kind(IntEnum):
    DECISION = 0
    END = 1
    """A fold or a showdown."""
    ONWARD = 2
    """The street is over, and another follows."""


class Tree:
    """One street's betting between two seats, from many public states, found by walking the engine.

    Nodes are numbered a level at a time, so the roots come first and parents before children.
    """

    def __init__(self, roots: PublicTables, street: int, seats: Sequence[int]) -> None:
        self.rules, self.street, self.seats, self.roots = roots.rules, street, [*seats], len(roots)
        self.boards = roots.boards[:, self.seats]
        self._tables: list[PublicTables] = []
        self.levels: list[slice] = []
        columns = []
        tables, root, nowhere = roots, roots.every, np.full(len(roots), -1)
        parent = action = nowhere
        while len(tables):
            start, kind = self.levels[-1].stop if self.levels else 0, self._kinds(tables)
            self._tables.append(tables)
            self.levels.append(slice(start, start + len(tables)))
            deciding = np.flatnonzero(kind == Kind.DECISION)
            blanks, masks = tables.observe(deciding, observation="compact")
            player = np.where(kind == Kind.DECISION, tables.actors == seats[1], -1)
            columns.append((kind, root, parent, action, player, blanks, masks, *tables.stakes()))
            rows, action = np.nonzero(masks)
            parent, root = start + deciding[rows], root[deciding[rows]]
            tables = tables.copy(deciding[rows])
            tables.act(tables.every, action)

        self.kind, self.root, self.parent, self.action, self.player, *rest = map(
            np.concatenate, zip(*columns, strict=True)
        )
        self.decisions = np.flatnonzero(self.kind == Kind.DECISION)
        self.blanks, self.masks, sure, self.pots = rest
        """For each decision: the actor's observation, without its down cards, and its mask."""
        self.sure = sure.T[self.seats]
        """[players, nodes]: at an end, the net result but for a share of the node's pot."""
        self.first_child = self.parent.searchsorted(np.arange(len(self) + 1))
        self.children = np.full((len(self), NUM_ACTIONS), -1)
        later = np.arange(self.roots, len(self))
        self.children[self.parent[later], self.action[later]] = later

    def __len__(self) -> int:
        return len(self.kind)

    def _kinds(self, tables: PublicTables) -> Array:
        betting = (tables.actors >= 0) & (tables.streets == self.street)
        goes_on = tables.contested & (self.street < self.rules.last_street)
        return np.where(betting, Kind.DECISION, np.where(goes_on, Kind.ONWARD, Kind.END))

    def onward(self, nodes: Array, upcards: Array | None = None) -> "Tree":
        """The next street, with a root for each of the nodes, and any [nodes, seats] upcards."""
        # The engine deals as the last action is taken, so that action is taken again.
        closed = self.parent[nodes] >= 0
        sources = np.where(closed, self.parent[nodes], nodes)
        tables = PublicTables(self.rules, len(nodes))
        for level, states in zip(self.levels, self._tables, strict=True):
            (here,) = np.nonzero((level.start <= sources) & (sources < level.stop))
            tables.assign(here, states.copy(sources[here] - level.start))
        if upcards is not None:
            tables.turn_up(self.street + 1, upcards)
        tables.act(np.flatnonzero(closed), self.action[nodes][closed])
        return Tree(tables, self.street + 1, self.seats)

    def forward(self, player: int, strategy: Array, reach: Array, level: slice) -> None:
        """Fill in the player's reach at one level, from that of the level before."""
        forward(self.parent, self.player, player, strategy, reach, level.start, level.stop)

    def backward(self, player: int, strategy: Array, values: Array, respond: bool = False) -> None:
        """Fill in the player's values at decisions, from those at the leaves.

        It plays by `strategy`, which `respond` overwrites with a best response.
        """
        backward(self.first_child, self.player, player, strategy, values, respond)


@kernel
def forward(
    parents: Array, players: Array, player: int, strategy: Array, reach: Array, start: int, end: int
) -> None:
    for node in range(start, end):
        before, share, after = reach[parents[node]], strategy[node], reach[node]
        acts = players[parents[node]] == player
        for each in range(len(after)):
            after[each] = before[each] * share[each] if acts else before[each]


@kernel
def backward(
    first_child: Array, players: Array, player: int, strategy: Array, values: Array, respond: bool
) -> None:
    for node in range(len(players) - 1, -1, -1):
        children, value = range(first_child[node], first_child[node + 1]), values[node]
        acts = players[node] == player
        if acts and respond:
            choose_best(children, strategy, values, value)
        for each in range(len(value) if len(children) else 0):
            value[each] = 0
        for child in children:
            outcome, share = values[child], strategy[child]
            for each in range(len(value)):
                value[each] += outcome[each] * share[each] if acts else outcome[each]


@compiled
def choose_best(children: range, strategy: Array, values: Array, best: Array) -> None:
    """Each holding takes the first of its best actions. `best` is scratch."""
    best[:] = -np.inf
    for child in children:
        outcome = values[child]
        for each in range(len(best)):
            best[each] = max(best[each], outcome[each])
    for child in children:
        outcome, share = values[child], strategy[child]
        for each in range(len(best)):
            share[each] = outcome[each] == best[each]
            best[each] = np.inf if share[each] else best[each]


class Leaves(Protocol):
    """How one player's values are found where a tree stops.

    A value network would be one of these, that also fills in the onward nodes of the last tree.
    """

    def fill(self, reach: Sequence[Array], values: Array) -> None:
        """Set the leaves' rows of `values`, given each player's reach."""


class ExactLeaves:
    """Folds and showdowns between single holdings, with every clash of cards left out.

    `own` is [holdings, cards]. `rival` is the same, or has a list for each root. Values are
    multiplied by `chance`, that of the cards dealt since the ranges were given.
    """

    def __init__(self, tree: Tree, player: int, own: Array, rival: Array, chance: float) -> None:
        self._rival, boards = 1 - player, tree.boards[:, [player, 1 - player]]
        endings = np.where(tree.kind == Kind.END, tree.root, -1)
        stakes = chance * tree.sure[player], chance * tree.pots
        self._payoffs = Payoffs(tree.rules.variant, boards, own, rival, endings, *stakes)

    def fill(self, reach: Sequence[Array], values: Array) -> None:
        self._payoffs.fill(reach[self._rival], values)
