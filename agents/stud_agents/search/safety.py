"""How far a solution trusts that the opponent came with its blueprint's range.

- trusting: entirely.
- widened: a little of each range is spread over all its holdings.
- estimated: by the gadget, in which opting out pays what a first solution gives the holding.
  That solution widens a range the more, the more seldom the blueprint bets as the seat has.
- blueprint: by the gadget, in which it pays what the holding could win from the blueprint.

The gadget is after the re-solving gadget of Burch, Johanson and Bowling (2014), with Brown and
Sandholm's (2017) estimated payoffs. There the opponent may opt out with all of its holdings, which
proves that a solution is no more exploitable than the blueprint. Here half of its weight is the
blueprint's range and has to play, holdings are merged into classes, and the iterations are few. So
no form has that proof.
"""

from functools import cache
from math import factorial
from typing import Literal

import numpy as np

from stud_agents.search.cfr import CFR
from stud_agents.search.held import Sampling
from stud_agents.search.subgame import Subgame
from stud_agents.search.tree import PLAYERS
from stud_agents.search.walk import walk
from stud_env import Array, CompactPolicy
from stud_env.ranges import meetings

Safety = Literal["trusting", "widened", "estimated", "blueprint"]

WIDENING, MOST_WIDENING = 0.05, 0.5
ANY_CARDS = 0.001  # the assumed chance that a seat takes its line whatever it holds
FORCED_IN = 0.5  # the share of the opponent's weight that may not opt out
GADGET_ITERATIONS = 100
BLUEPRINT_SAMPLES = 400


def strategies(subgame: Subgame, blueprint: CompactPolicy, safety: Safety) -> list[list[Array]]:
    """[player][street]: the strategy, over classes, that each player is to play by."""
    if safety in ("trusting", "widened"):
        return subgame.solved_by_classes(WIDENING * (safety == "widened")).play_average()
    if safety == "estimated":
        payoffs = _best_against_a_first_solution(subgame)
    else:
        payoffs = _best_against(blueprint, subgame)
    return [gadget(subgame, p, payoffs[1 - p]).play_average()[p] for p in PLAYERS]


def _best_against_a_first_solution(subgame: Subgame) -> list[Array]:
    """A blueprint that raises every street has a great hand. An opponent who does may have any."""
    solved, payoffs = cache(subgame.solved_by_classes), []
    for player, own in enumerate(subgame.ranges):
        # A holding's weight sums over the orders of its cards.
        by_blueprint = own.weights.mean() / factorial(subgame.state.rules.hole_cards)
        widenings = [WIDENING] * 2
        widenings[player] = np.clip(ANY_CARDS / (ANY_CARDS + by_blueprint), WIDENING, MOST_WIDENING)
        payoffs.append(subgame.best_values(solved(tuple(widenings)), player))
    return payoffs


def _best_against(blueprint: CompactPolicy, subgame: Subgame) -> list[Array]:
    ranges, sampling = subgame.ranges, Sampling(BLUEPRINT_SAMPLES, np.random.default_rng(0))
    best, payoffs = walk(subgame.state, [blueprint] * 2, ranges, sampling).values, []
    for player, own in enumerate(subgame.classes):
        rival, classes = ranges[1 - player], own.of_holdings[0]
        met = meetings(ranges[player].holdings, rival.holdings, rival.weights)
        payoffs.append(
            np.bincount(classes, best[player][0]) / np.bincount(classes, met).clip(1e-30)
        )
    return payoffs


def gadget(subgame: Subgame, player: int, payoffs: Array) -> CFR:
    """Solve for one player, against a rival who may bring any class or opt out for its payoff."""
    rival, other = 1 - player, subgame.classes[1 - player]
    cfr = subgame.over_classes([own.weights for own in subgame.classes])
    opting_out, free = payoffs * other.met(cfr.ranges[player]), (1 - FORCED_IN) * other.widened(0.5)
    regrets, entering = np.zeros((2, len(free))), np.full(len(free), 0.5)
    for _ in range(GADGET_ITERATIONS):
        cfr.ranges[rival] = FORCED_IN * other.weights + free * entering
        gain = cfr.iterate()[rival] - opting_out
        regrets = (regrets + np.array([gain * (1 - entering), -gain * entering])).clip(min=0)
        entering = (regrets[0] + 1e-20) / (regrets.sum(axis=0) + 2e-20)
    return cfr
