"""Exact figures in the solvable games, from a walk of the whole tree."""

from collections.abc import Callable, Sequence
from itertools import permutations
from math import perm
from typing import NamedTuple

import numpy as np

from stud_agents.solver.lines import Ledger
from stud_agents.solver.walk import Walk
from stud_env import Array, Policy, PublicState, Rules
from stud_env.ranges import holdings_of


class Exact(NamedTuple):
    won: Array
    """[seats]: what each seat's policy wins, in msb/hand."""
    lost: Array
    """[seats, streets]: what a best response gains over that policy's play of each street."""
    ledger: Ledger
    """The same by line, for both seats together."""


def walk_the_game(
    policies: Sequence[Policy],
    rules: Rules,
    on_progress: Callable[[float], None] = lambda done: None,
) -> Exact:
    if not rules.solvable:
        raise ValueError("only the micro, mini and midi games are small enough to walk")
    doors = _doors(rules, all(getattr(policy, "ignores_suits", False) for policy in policies))
    won, lost, ledger = np.zeros(2), np.zeros((2, 8)), Ledger()
    for done, (upcards, scale) in enumerate(doors.items(), 1):
        state = PublicState(rules, upcards)
        holdings = holdings_of(state.unseen, rules.hole_cards)
        walk = Walk(state, policies, [holdings] * 2, [np.ones((len(holdings), 1))] * 2)
        won += scale * walk.won[:, 0]
        lost += scale * walk.ledger.lost[..., 0]
        ledger.include(walk.ledger.rows(scale))
        on_progress(done / len(doors))
    return Exact(won, lost, ledger)


def _doors(rules: Rules, symmetric: bool) -> dict[tuple[str, ...], float]:
    """Each pair of door cards, with the weight of a deal behind it, in thousandths.

    A pair may stand for its twin with the two suits swapped, unless suits decide the bring-in.
    """
    deck = [rank + suit for rank in rules.ranks for suit in rules.suits]
    scale, doors = 1000 / perm(len(deck), 2 + 2 * rules.hole_cards), {}
    for pair in permutations(deck, 2):
        has_twin = symmetric and pair[0][0] != pair[1][0]
        if not has_twin or pair[0][1] == rules.suits[0]:
            doors[tuple(pair)] = scale * (1 + has_twin)
    return doors


def exploitability(policy: Policy, rules: Rules) -> float:
    """What a best response wins from the policy: msb/hand, averaged over the two seats."""
    return float(walk_the_game([policy] * 2, rules).lost.sum() / 2)


def winnings(policy: Policy, rival: Policy, rules: Rules, best_from: int = 8) -> float:
    """What the policy wins from its rival, if from `best_from` on it is a best response."""
    total = 0.0
    for seat, seating in enumerate([(policy, rival), (rival, policy)]):
        exact = walk_the_game(seating, rules)
        total += exact.won[seat] + exact.lost[seat, best_from:].sum()
    return total / 2
