"""The mini game's whole tree, as the engine plays it, and exact best responses on it."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations
from typing import Protocol

import numpy as np

from stud_agents.tabular.walking import MAX_DEPTH, STATE_WORDS, as_words, copy_state
from stud_env import Array, Layout, Policy, Rules
from stud_env.cards import parse_cards
from stud_env.engine import play
from stud_env.engine.chance import scramble
from stud_env.engine.state import NOBODY, NUM_ACTIONS, payoff
from stud_env.native.kernel import kernel
from stud_env.native.records import Number, Rate, record_type
from stud_env.native.sets import first, only
from stud_env.observation.sight import game_of
from stud_env.observation.writing import write_observation
from stud_env.policies.protocol import ask

MAX_RAISES = 2  # beyond it the observations alone outgrow a gigabyte
BATCH = 16_384


class Node(Protocol):
    parent: Number
    action: Number  # that led here
    depth: Number
    actor: Number
    legal: Number
    infoset: Number
    payoff: Rate  # seat 0's, in small bets


NODE = record_type(Node)


@kernel
def _walk(tables: Array, words: Array, deals: Array, at: Array, *out: Array) -> int:
    """Count the nodes, depth first. Record those that fit, and the observations that are wanted."""
    nodes, wanted, observations, scratch, bits, states, path, untried = out
    table, size = tables[0], 0
    for deal in deals:
        play.clear_table(table)
        for index in range(6):
            table.cards[index // 3, table.first_slot + index % 3] = deal[index]
        play.start_hand(table, np.uint64(0))
        depth = action = 0
        while depth >= 0:
            if size < len(wanted):
                if wanted[size] >= 0:
                    write_observation(table, table.actor, False, at[0], observations[wanted[size]])
            elif size < len(nodes):
                node = nodes[size]
                node.parent, node.action, node.depth = path[depth - 1], action, depth
                node.actor, node.legal = table.actor, table.legal
                node.payoff = payoff(table, 0) / table.small_bet
                if table.actor != NOBODY:  # for now, a 64-bit hash of the observation
                    write_observation(table, table.actor, False, at[0], scratch)
                    digest = np.uint64(0)
                    for word in range(len(bits)):
                        digest += scramble(bits[word] ^ scramble(np.uint64(word + 1)))
                    node.infoset = np.int64(digest)
            path[depth], untried[depth] = size, table.legal
            copy_state(words, states[depth])
            size += 1
            while depth >= 0 and not untried[depth]:
                depth -= 1
            if depth >= 0:
                action = first(untried[depth])
                untried[depth] ^= only(action)
                copy_state(states[depth], words)
                play.act(table, action)
                depth += 1
    return size


@dataclass(frozen=True)
class Tree:
    """Every deal is equally likely. An information set is one distinct observation."""

    nodes: Array
    levels: list[Array]
    observations: Array
    masks: Array

    def strategy(self, policy: Policy) -> Array:
        """[information sets, actions]"""
        spans = (slice(start, start + BATCH) for start in range(0, len(self.masks), BATCH))
        return np.concatenate(
            [ask(policy, self.observations[s].copy(), self.masks[s]) for s in spans]
        )

    def winnings(self, strategy: Array, seat: int, response: Array | None = None) -> float:
        """Small bets a hand that `seat` wins from the strategy, by `response` or else at best."""
        parent, action, actor, infoset = (
            self.nodes[k] for k in ("parent", "action", "actor", "infoset")
        )
        reach = np.full(len(self.nodes), 1 / len(self.levels[0]))
        for level in self.levels[1:]:
            above = parent[level]
            chance = np.where(actor[above] == seat, 1, strategy[infoset[above], action[level]])
            reach[level] = reach[above] * chance
        value = np.where(actor == NOBODY, reach * self.nodes["payoff"] * (1 - 2 * seat), 0)
        for level in reversed(self.levels[1:]):
            above = parent[level]
            own = actor[above] == seat
            cells = infoset[above[own]] * NUM_ACTIONS + action[level[own]]
            if response is None:
                totals = np.bincount(cells, value[level[own]], self.masks.size)
                best = np.where(self.masks, totals.reshape(self.masks.shape), -np.inf).argmax(
                    axis=1
                )
                value[level[own]] *= best[infoset[above[own]]] == action[level[own]]
            else:
                value[level[own]] *= response.ravel()[cells]
            value += np.bincount(above, value[level], len(value))
        return float(value[self.levels[0]].sum())


@lru_cache(maxsize=1)
def mini_tree(rules: Rules) -> Tree:
    if not rules.mini_game or rules.max_raises > MAX_RAISES:
        raise ValueError(f"only the mini game, with at most {MAX_RAISES} raises, can be solved")
    deck = parse_cards([rank + suit for rank in rules.ranks for suit in rules.suits])
    return tree_of(rules, np.array(list(permutations(deck, 6)), np.int8))


def tree_of(rules: Rules, deals: Array) -> Tree:
    """The tree below some deals: each is seat 0's three cards, then seat 1's."""
    layout, table = Layout.of(rules), game_of(rules).copy()
    scratch = np.zeros(layout.size + layout.size % 2, np.float32)
    stacks = np.zeros((MAX_DEPTH, STATE_WORDS), np.int64), *np.zeros((2, MAX_DEPTH), np.int64)

    def walk(nodes: Array, wanted: Array, observations: Array) -> int:
        memory = nodes, wanted, observations, scratch, scratch.view(np.uint64), *stacks
        return _walk(table, as_words(table)[0], deals, layout.offsets, *memory)

    nothing = np.zeros(0, np.int64), np.zeros((0, layout.size), np.float32)
    nodes = np.zeros(walk(np.zeros(0, NODE), *nothing), NODE)
    walk(nodes, *nothing)
    decisions = np.flatnonzero(nodes["actor"] != NOBODY)
    _, firsts, infosets = np.unique(
        nodes["infoset"][decisions], return_index=True, return_inverse=True
    )
    nodes["infoset"][decisions] = infosets
    wanted = np.full(len(nodes), -1)
    wanted[decisions[firsts]] = np.arange(len(firsts))
    observations = np.empty((len(firsts), layout.size), np.float32)
    walk(nodes, wanted, observations)
    masks = (nodes["legal"][decisions[firsts], None] >> np.arange(NUM_ACTIONS) & 1).astype(np.int8)
    depths = nodes["depth"].copy()
    levels = [np.flatnonzero(depths == depth) for depth in range(depths.max() + 1)]
    return Tree(nodes, levels, observations, masks)


def exact_winnings(policy: Policy, rules: Rules, response: Policy | None = None) -> float:
    """What a best response, or the given one, wins from the policy: msb/hand over both seats."""
    tree = mini_tree(rules)
    strategy = tree.strategy(policy)
    reply = None if response is None else tree.strategy(response)
    return 1000 * (tree.winnings(strategy, 0, reply) + tree.winnings(strategy, 1, reply)) / 2
