"""The whole tree of a small game as arrays, found by walking the engine."""

from itertools import count, pairwise, permutations

import numpy as np

from stud_env import Agent, Array, Hand, Layout, Rules, Tables, ask, compact_policy
from stud_env.meter import METER

CHANCE = -1
DEALS_AT_A_TIME = 512


class GameTree:
    """Chance comes first: each root is one whole deal, and all are equally likely.

    Nodes are numbered a level at a time, so parents come before their children.

    >>> tree = GameTree(Rules.micro())
    >>> tree.deals, len(tree.observations)
    (360, 3780)
    """

    def __init__(self, rules: Rules) -> None:
        if rules.deal.size not in ("micro", "mini"):
            raise ValueError("only the micro and mini games have a tree small enough to list")
        self.rules = rules
        METER.trees += 1
        deck = rules.deck
        each = rules.hole_cards + rules.last_street - 2
        deals = list(permutations(deck, rules.num_players * each))
        self.deals = len(deals)
        self._scatter = np.random.default_rng(0).integers(
            2**64, size=Tables(rules, 1).layout.size, dtype=np.uint64
        )
        levels: list[list[tuple[Array, ...]]] = []
        seen: list[tuple[Array, ...]] = []
        for start in range(0, len(deals), DEALS_AT_A_TIME):
            some = deals[start : start + DEALS_AT_A_TIME]
            tables = Tables(rules, len(some))
            for index, cards in enumerate(some):
                hands = [cards[first : first + each] for first in range(0, len(cards), each)]
                tables.place(index, Hand(rules, 0, cards=hands))
            self._walk(tables, levels, seen)

        columns = (part for level in levels for part in level)
        parents, actions, actors, keys, payoffs = map(np.concatenate, zip(*columns, strict=True))
        sizes = [sum(len(part[0]) for part in level) for level in levels]
        starts = np.cumsum([0, *sizes])
        self.levels = [slice(*span) for span in pairwise(starts.tolist())]
        self.parent = parents + np.repeat([0, *starts[:-2]], sizes)
        """[nodes]; CHANCE, which is -1, at a root."""
        self.action = actions
        """[nodes]: what led here from the parent."""
        self.actor = actors
        """[nodes]; -1 where the hand is over."""
        self.payoffs = np.where(actors[:, None] < 0, payoffs, 0)
        """[nodes, seats]: what each seat wins, in small bets, where the hand is over."""
        self.payoff = self.payoffs[:, 0]
        """[nodes]: the same for seat 0."""
        known, observations, masks = map(np.concatenate, zip(*seen, strict=True))
        self._keys, rows = np.unique(known, return_index=True)
        self.observations, self.masks = observations[rows], masks[rows]
        """A row for each information state."""
        self.streets = 3 + Layout.of(rules).split(self.observations)["street"].argmax(axis=1)
        """[information states]"""
        self.information_state = np.where(actors < 0, -1, self._keys.searchsorted(keys))
        """[nodes]: the actor's."""

    def _walk(
        self, tables: Tables, levels: list[list[tuple[Array, ...]]], seen: list[tuple[Array, ...]]
    ) -> None:
        parents = actions = np.full(len(tables), CHANCE)
        for depth in count():
            if depth == len(levels):
                levels.append([])
            waiting, keys = tables.waiting(), np.zeros(len(tables), np.uint64)
            observations, masks = tables.observe(waiting)
            keys[waiting] = self._key(observations)
            distinct, rows = np.unique(keys[waiting], return_index=True)
            seen.append((distinct, observations[rows], masks[rows]))
            before = sum(len(part[0]) for part in levels[depth])
            levels[depth].append((parents, actions, tables.actors, keys, tables.rewards()))
            if not len(waiting):
                return
            rows, actions = np.nonzero(masks)
            tables, parents = tables.copy(waiting[rows]), before + waiting[rows]
            tables.act(tables.every, actions)

    def _key(self, observations: Array) -> Array:
        """It orders the information states, and so users' stored tables: it must not change."""
        bits = np.ascontiguousarray(observations, np.float32).view(np.uint32)
        return np.asarray((bits ^ bits >> 23) @ self._scatter)

    def index(self, observations: Array) -> Array:
        """The information state of each observation."""
        METER.trees += 1
        if np.shape(observations)[1:] == self.observations.shape[1:]:
            keys = self._key(observations)
            rows = self._keys.searchsorted(keys).clip(max=len(self._keys) - 1)
            if np.array_equal(self._keys[rows], keys):
                return np.asarray(rows)
        raise ValueError(f"these are not the observations of a seat to act in {self.rules}")

    def table(self, agent: Agent) -> Array:
        """[information states, actions]: the agent's probabilities."""
        return ask(compact_policy(agent, self.rules), self.observations, self.masks)

    def policy(self, table: Array) -> "TreePolicy":
        """The Policy that plays by such a table."""
        if np.shape(table) != self.masks.shape:
            raise ValueError(f"a table has shape {self.masks.shape}, not {np.shape(table)}")
        return TreePolicy(self, np.array(table))


class TreePolicy:
    memoryless = cheap = True

    def __init__(self, tree: GameTree, table: Array) -> None:
        self.tree, self.table, self.rules = tree, table, tree.rules

    def __call__(self, observations: Array, masks: Array) -> Array:
        return np.asarray(self.table[self.tree.index(observations)])
