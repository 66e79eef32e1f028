"""What searching adds to a match, found in spots: where two hands begin sixth street."""

from collections.abc import Sequence

import numpy as np

from stud_agents.measure.duplicate import Seatings
from stud_agents.measure.figures import Figure
from stud_agents.search.held import Sampling
from stud_agents.search.sampling import live_seats, sample_subgames
from stud_agents.search.walk import walk
from stud_env import CompactPolicy, Rules
from stud_env.ranges import weight_of_meeting

RIVER_SAMPLES = 320  # of a seat's holdings, after each line
POT_POWER = 1.5  # by which spots are drawn
HANDS_A_SPOT = 20  # that are played to find the spots


def searching_adds(
    policies: Sequence[CompactPolicy],
    seatings: Seatings,
    rules: Rules,
    spots: int,
    seed: Sequence[int],
) -> list[Figure]:
    """What the policies add to each figure of the seatings, beyond their blueprints' results."""
    rng, seats = np.random.default_rng(seed), rules.num_players
    (line_ups, weights), fast = seatings, [each.blueprint for each in policies]
    hands = max(HANDS_A_SPOT * spots * seats // 2, 5000)
    seated = [[fast[agent] for agent in line_up] for line_up in line_ups]
    searches = np.array([each.blueprint is not each for each in policies])[line_ups]
    states, drawn, reached, counts = sample_subgames(
        rules, seated, hands, spots, rng, searches, POT_POWER
    )
    added = np.zeros((len(states), weights.shape[-1]))
    for state, rotation, shares in zip(states, drawn, added, strict=True):
        two, luck, line_up = live_seats(state), rng.integers(2**63), line_ups[rotation]
        ranges = [state.range(seat, fast[line_up[seat]], in_order=True) for seat in two]
        searched, played = (
            walk(
                state, pair, ranges, Sampling(RIVER_SAMPLES, np.random.default_rng(luck), False)
            ).won
            for pair in ([each[agent] for agent in line_up[two]] for each in (policies, fast))
        )
        first, second = (searched - played) / weight_of_meeting(ranges[0], ranges[1])
        gained = (first - second) / 2  # two samples of one figure
        shares[:] = len(line_ups) * np.array([gained, -gained]) @ weights[rotation, two]
    return [Figure.of_spots(own * counts, counts, reached.mean(), hands) for own in added.T]
