"""The solver as a teacher: how it would play the late decisions that a learner comes to."""

from collections.abc import Iterator

import numpy as np

from stud_agents.search import safety
from stud_agents.search.cfr import REACH
from stud_agents.search.sampling import Straying, live_seats, sample_subgames
from stud_agents.search.scope import can_be_solved
from stud_agents.search.subgame import Subgame, range_or_any
from stud_env import NUM_ACTIONS, Array, CompactPolicy, Rules
from stud_env.ranges import holdings_of, observations_with

ROWS_A_SUBGAME = 300
STRAYING = 0.6  # of one seat's decisions, in half of the hands from which spots are drawn
POT_POWER = 1.0  # a spot's chance goes as this power of its pot, as does the cost of an error
OFF_PATH = 0.01  # the weight of a line that the rival's solution avoids, but an exploiter might not


def lessons(
    learner: CompactPolicy, rules: Rules, subgames: int, rng: np.random.Generator
) -> Iterator[tuple[Array, Array, Array]]:
    """For each subgame: some compact observations, their masks, and the solver's probabilities."""
    others = [learner] * (rules.num_players - 1)
    seatings = [[learner, *others], [Straying(learner, rules, STRAYING), *others]]
    sample = sample_subgames(rules, seatings, 32 * subgames, subgames, rng, pot_power=POT_POWER)
    for state in (state for state in sample.states if can_be_solved(state.hand)):
        subgame = Subgame(state, [range_or_any(state, s, learner) for s in live_seats(state)])
        strategies = safety.strategies(subgame, learner, "estimated")
        tables, decisions = subgame.playing(strategies).tables, list(subgame.decisions())
        odds = [
            tables[at.player][at.street][REACH, at.node].astype(np.float64)
            * np.sqrt(tables[1 - at.player][at.street][REACH, at.node].sum() + OFF_PATH)
            for at in decisions
        ]
        totals, rows = np.array([own.sum() for own in odds]), []
        counts = rng.multinomial(ROWS_A_SUBGAME, totals / totals.sum())
        for number in np.flatnonzero(counts):
            at, count = decisions[number], counts[number]
            classes = subgame.classes[at.player].of_holdings[at.street]
            chances = (odds[number] / np.bincount(classes))[classes] / totals[number]
            drawn = rng.choice(len(classes), count, p=chances)
            held = holdings_of(state.unseen, rules.hole_cards + at.street)[drawn]
            masks, plays = np.zeros((count, NUM_ACTIONS), np.int8), np.zeros((count, NUM_ACTIONS))
            strategy = strategies[at.player][at.street][at.children]
            masks[:, at.actions], plays[:, at.actions] = 1, strategy[:, classes[drawn]].T
            rows.append((observations_with(at.blank[None], 0 * drawn, held, rules), masks, plays))
        compact, masks, plays = map(np.concatenate, zip(*rows, strict=True))
        yield compact, masks, plays
