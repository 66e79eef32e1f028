"""The solver as a teacher: how it would play the late decisions that a learner comes to."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stud_agents.search import safety
from stud_agents.search.cfr import CFR, REACH, VALUES
from stud_agents.search.sampling import Straying, live_seats, sample_subgames
from stud_agents.search.scope import can_be_solved
from stud_agents.search.subgame import Decision, Subgame, range_or_any
from stud_agents.search.tree import PLAYERS
from stud_env import NUM_ACTIONS, Array, CompactPolicy, Rules
from stud_env.ranges import holdings_of, observations_with

ROWS_A_SUBGAME = 300
STRAYING = 0.6  # of one seat's decisions, in half of the hands from which spots are drawn
POT_POWER = 1.0  # a spot's chance goes as this power of its pot, as does the cost of an error
OFF_PATH = 0.01  # the weight of a line that the rival's solution avoids, but an exploiter might not


class Lesson(NamedTuple):
    """Some decisions from one solved spot."""

    compact: Array
    masks: Array
    plays: Array
    """[rows, actions]: the solver's probabilities."""
    costs: Array
    """[rows, actions]: how much less each wins than the best, as a share of the spot's pot."""


def lessons(
    learner: CompactPolicy, rules: Rules, subgames: int, rng: np.random.Generator
) -> Iterator[Lesson]:
    """One from each of some two-handed spots in the learner's play."""
    others = [learner] * (rules.num_players - 1)
    seatings = [[learner, *others], [Straying(learner, rules, STRAYING), *others]]
    sample = sample_subgames(rules, seatings, 32 * subgames, subgames, rng, pot_power=POT_POWER)
    for state in (state for state in sample.states if can_be_solved(state.hand)):
        subgame = Subgame(state, [range_or_any(state, s, learner) for s in live_seats(state)])
        yield _lesson(subgame, safety.strategies(subgame, learner, "estimated"), rng)


def _lesson(subgame: Subgame, strategies: list[list[Array]], rng: np.random.Generator) -> Lesson:
    cfr, decisions, state = subgame.playing(strategies), list(subgame.decisions()), subgame.state
    for player in PLAYERS:
        cfr.values(player)  # which fills in those of every node
    odds = [
        cfr.tables[at.player][at.street][REACH, at.node].astype(np.float64)
        * np.sqrt(cfr.tables[1 - at.player][at.street][REACH, at.node].sum() + OFF_PATH)
        for at in decisions
    ]
    totals, rows = np.array([own.sum() for own in odds]), []
    counts = rng.multinomial(ROWS_A_SUBGAME, totals / totals.sum())
    for number in np.flatnonzero(counts):
        at, count = decisions[number], counts[number]
        classes = subgame.classes[at.player].of_holdings[at.street]
        chances = (odds[number] / np.bincount(classes))[classes] / totals[number]
        drawn = rng.choice(len(classes), count, p=chances)
        held = holdings_of(state.unseen, state.rules.hole_cards + at.street)[drawn]
        masks = np.zeros((count, NUM_ACTIONS), np.int8)
        plays, costs = np.zeros((2, *masks.shape))
        masks[:, at.actions] = 1
        plays[:, at.actions] = strategies[at.player][at.street][at.children][:, classes[drawn]].T
        costs[:, at.actions] = _costs(subgame, cfr, at)[:, classes[drawn]].T
        compact = observations_with(at.blank[None], 0 * drawn, held, state.rules)
        rows.append((compact, masks, plays, costs))
    return Lesson(*map(np.concatenate, zip(*rows, strict=True)))


def _costs(subgame: Subgame, cfr: CFR, at: Decision) -> Array:
    """[legal actions, classes], against the holdings with which the rival comes to the decision."""
    rival = cfr.tables[1 - at.player][at.street][REACH, at.node].astype(np.float64)
    met = subgame.classes[at.player].met(rival, at.street)
    values = cfr.tables[at.player][at.street][VALUES, at.children] / met.clip(min=1e-30)
    return np.asarray((values.max(axis=0) - values) / subgame.pot)
