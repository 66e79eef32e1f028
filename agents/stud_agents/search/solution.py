"""Solving one subgame from two ranges, holding by holding, to read what comes out."""

import warnings
from collections.abc import Sequence

import numpy as np

from stud_agents.search.cfr import AVERAGE, CFR, REACH, REGRET, STRATEGY, VALUES
from stud_agents.search.strategy import Strategy, alike_in_public
from stud_agents.search.subgame import TOLERANCE, Decision, Subgame
from stud_agents.search.tree import PLAYERS
from stud_env import NUM_ACTIONS, Array, CompactPolicy, PublicState, Range
from stud_env.ranges import meetings, numbers_of, observations_with

CHECK_EVERY = 5  # iterations, which are slow beside those over classes
UNDERFLOW = 1e-30  # a weight below which sums in float32 lose their digits
FIRST_TURN = 6  # late enough not to discount the classes' regrets away, and early for the average


class Solution(CompactPolicy):
    """Both seats' play for the rest of the hand. It is a Policy for the decisions in it.

    A `line` is the actions from the solved state to a decision. What is read there has a row for
    each holding that the actor may then have, in the order of `PublicState.holdings`. A holding
    outside its range plays a best response.
    """

    ignores_order = memoryless = cheap = True
    exploitability: float
    """What a best response gains in the real game, in small bets, as the mean of the two seats."""

    def __init__(self, subgame: Subgame, tolerance: float) -> None:
        self.rules, self._unseen = subgame.state.rules, subgame.state.unseen
        first, second = subgame.ranges
        met = first.probabilities @ meetings(first.holdings, second.holdings, second.probabilities)
        if not met:
            raise ValueError("these ranges have no holdings that can meet")
        solving, held = subgame.over_holdings([own.weights > 0 for own in subgame.ranges])
        columns = [[numbers_of(cards, self._unseen) for cards in own] for own in held]
        _start_from_classes(solving, subgame, columns)
        self.exploitability = float(solving.run(tolerance * subgame.pot * met, CHECK_EVERY) / met)

        cfr, self._held = subgame.over_holdings([slice(None)] * 2)
        _complete(cfr, solving, columns)
        every = [[np.arange(len(cards)) for cards in own] for own in self._held]
        self._strategy = Strategy(subgame, cfr.play_average(), every)
        for player in PLAYERS:
            cfr.values(player)
        self._lines = {
            at.line: (
                at,
                cfr.tables[at.player][at.street][VALUES, at.children] / subgame.chances[at.street],
                cfr.tables[1 - at.player][at.street][REACH, at.node].copy(),
            )
            for at in subgame.decisions()
        }

    def play(self, compact: Array, masks: Array) -> Array:
        """[n, 7] action probabilities, for compact observations of the solved spot."""
        answers = np.zeros(masks.shape)
        for rows in alike_in_public(compact, self.rules):
            if (found := self._strategy.play(compact[rows])) is None:
                raise ValueError("a solution answers only for the spot that it solved")
            answers[rows] = found
        return answers

    def strategy(self, line: Sequence[int] = ()) -> Array:
        """[holdings, actions]: the chance of each action."""
        at, _, _ = self._find(line)
        holdings = self._held[at.player][at.street]
        rows = np.zeros(len(holdings), np.intp)
        compact = observations_with(at.blank[None], rows, holdings, self.rules)
        return np.asarray(self._strategy.play(compact))

    def values(self, line: Sequence[int] = ()) -> Array:
        """[holdings, actions]: the hand's net result after each action, in small bets.

        It is NaN for an action that is not legal, and where the other seat never plays this line
        with any cards that the holding leaves it.
        """
        at, sums, reach = self._find(line)
        own, rival = (self._held[player][at.street] for player in (at.player, 1 - at.player))
        met = meetings(own, rival, reach)
        values = np.full((len(met), NUM_ACTIONS), np.nan)
        values[:, at.actions] = (sums / np.where(met > UNDERFLOW, met, np.nan)).T
        return values

    def _find(self, line: Sequence[int]) -> tuple[Decision, Array, Array]:
        if (found := self._lines.get(tuple(line))) is None:
            raise ValueError(f"the line {list(line)} is not legal, or the hand is over after it")
        return found


def _start_from_classes(cfr: CFR, subgame: Subgame, holdings: list[list[Array]]) -> None:
    """Each holding begins with its class's regrets, which saves most of the iterations."""
    rough = subgame.solved_by_classes()
    cfr.turn = FIRST_TURN
    for player, own in enumerate(subgame.classes):
        for street, tables in enumerate(cfr.tables[player]):
            scale = subgame.chances[street] * len(subgame.state.unseen) ** street
            classes = own.of_holdings[street][holdings[player][street]]
            tables[REGRET] = rough.tables[player][street][REGRET][:, classes] * scale


def _complete(cfr: CFR, solved: CFR, holdings: list[list[Array]]) -> None:
    """Give `cfr` the solved holdings' average strategy, and a best response for the others."""

    def copy_solved() -> None:
        for player in PLAYERS:
            for street, tables in enumerate(cfr.tables[player]):
                average = solved.tables[player][street][AVERAGE]
                tables[AVERAGE][:, holdings[player][street]] = average

    copy_solved()
    cfr.play_average()
    for player in PLAYERS:
        cfr.values(player, respond=True)
        for tables in cfr.tables[player]:
            tables[AVERAGE] = tables[STRATEGY]
    copy_solved()


def solve(state: PublicState, ranges: Sequence[Range], tolerance: float = TOLERANCE) -> Solution:
    """Find an equilibrium for the rest of a hand with two seats left, once every upcard is dealt.

    Args:
        state: The upcards and the betting so far.
        ranges: Those two seats', from `state.range`.
        tolerance: It stops once the solution's `exploitability` is at most this share of the pot,
            and warns if it gives up before that.
    """
    if not 0 <= tolerance < np.inf:
        raise ValueError(f"tolerance is a share of the pot, such as {TOLERANCE}, not {tolerance}")
    subgame = Subgame(state, ranges)
    solution = Solution(subgame, tolerance)
    if (reached := solution.exploitability / subgame.pot) > tolerance:
        message = f"solving stopped at {reached:.2g} of the pot from equilibrium, not {tolerance:g}"
        warnings.warn(message, stacklevel=2)
    return solution
