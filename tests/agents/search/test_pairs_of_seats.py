"""The walk and `solve` between any two seats, against every deal played out on the engine."""

from itertools import product

import numpy as np
import pytest
from helpers import lopsided, thin_out

from stud_agents import solve
from stud_agents.search.walk import walk
from stud_env import Action, Hand, PublicState, Range, Rules, play_out
from stud_env.cards import parse_cards
from stud_env.engine.customs import Custom
from stud_env.ranges import dealt_from, names_of, weight_of_meeting
from stud_env.staging import Room

pytestmark = pytest.mark.slow


def two_left(seats, variant, pair, street, room=None, **options):
    """The others fold on third to fifth street. Chips are large, so that odd ones hardly count."""
    stakes = {"ante": 1000, "bring_in": 2000, "small_bet": 4000, "big_bet": 8000}
    rules = Rules(seats, variant, max_raises=1, **{"stacks": 200_000} | stakes | options)
    folds = {seat: 3 + seat % 3 for seat in range(seats) if seat not in pair}
    for seed in range(100):
        hand = thin_out(Hand(rules, seed, room=room), folds, street)
        if sum(hand.live) == 2 and not hand.done:
            return PublicState.of(hand)
    raise AssertionError("no such hand")


def narrow(state, seat, size, rng):
    """A few holdings from a few cards, so that they block each other."""
    few = np.flatnonzero(np.isin(state.holdings(seat), state.unseen[-9:]).all(axis=1))
    weights = np.zeros(len(state.holdings(seat)))
    weights[rng.choice(few, size, replace=False)] = rng.random(size) + 0.1
    return state.range(seat).weighted(weights)


def river_deals(state, ranges):
    """Each hand that the two ranges can make, with its weight."""
    for rows in product(*(np.flatnonzero(own.weights) for own in ranges)):
        held = {own.seat: own.holdings[row] for own, row in zip(ranges, rows, strict=True)}
        if len(set(np.concatenate([*held.values()]))) == 6:
            cards = [("??", "??", *state.hand.upcards(s)) for s in range(state.rules.num_players)]
            for seat, (a, b, river) in held.items():
                cards[seat] = names_of([a, b]), *state.hand.upcards(seat), names_of([river])
            hand = Hand(state.rules, 0, cards=list(map("".join, cards)), room=Room())
            for _, action in state.decisions:
                hand.act(action)
            yield hand, ranges[0].weights[rows[0]] * ranges[1].weights[rows[1]]


def by_brute_force(deals, seat, policy, respond):
    """What the seat wins, summed over the weighted deals, by the policy or by a best response."""
    first = deals[0][0]
    if first.done:
        return sum(hand.payoffs[seat] * weight for hand, weight in deals) / first.rules.small_bet
    held = {hand.cards(seat) for hand, _ in deals}
    if len(held) > 1:
        groups = ([deal for deal in deals if deal[0].cards(seat) == own] for own in held)
        return sum(by_brute_force(group, seat, policy, respond) for group in groups)
    chooses, results = respond and first.actor == seat, []
    seen = [hand.observe(hand.actor) for hand, _ in deals]
    plays = policy(*(np.stack([each[key] for each in seen]) for key in seen[0]))
    for action in first.legal_actions():
        after = [(h.clone(), w if chooses else w * p[action]) for (h, w), p in zip(deals, plays)]  # noqa: B905
        for hand, _ in after:
            hand.act(action)
        results.append(by_brute_force(after, seat, policy, respond))
    return max(results) if chooses else sum(results)


TABLES = [
    (2, "razz", (0, 1), {}),
    (3, "high", (2, 0), {}),
    (4, "hilo", (1, 3), {"room": Room(customs=[Custom.ODD_CHIPS_TO_FIRST])}),
    (5, "razz", (3, 4), {"stacks": [200_000, 200_000, 200_000, 33_000, 200_000]}),
    (6, "hilo", (0, 5), {}),
    (7, "high", (2, 4), {}),
    (8, "hilo", (6, 7), {}),
]


@pytest.mark.parametrize(("seats", "variant", "pair", "options"), TABLES)
def test_a_river_is_walked_and_solved_as_the_engine_plays_it(seats, variant, pair, options):
    state, rng = two_left(seats, variant, pair, 7, **options), np.random.default_rng(seats)
    ranges = [narrow(state, seat, 6, rng) for seat in pair]
    deals, met = list(river_deals(state, ranges)), weight_of_meeting(*ranges)
    found, solution, gained = walk(state, [lopsided] * 2, ranges), solve(state, ranges), 0
    for player, seat in enumerate(pair):
        played, best = (by_brute_force(deals, seat, lopsided, respond) for respond in (False, True))
        assert found.won[player] / met == pytest.approx(played / met, abs=1e-3)
        assert found.losses.by_street[player].sum() / met == pytest.approx(
            (best - played) / met, abs=1e-3
        )
        played, best = (by_brute_force(deals, seat, solution, respond) for respond in (False, True))
        gained += (best - played) / met / 2
    assert solution.exploitability == pytest.approx(gained, abs=3e-4)
    assert solution.exploitability <= 0.001 * state.hand.pot / state.rules.small_bet


@pytest.mark.parametrize(("seats", "variant", "pair", "options"), TABLES[1::2])
def test_sixth_street_is_walked_and_solved_as_it_is_played_out(seats, variant, pair, options):
    state, rng = two_left(seats, variant, pair, 6, **options), np.random.default_rng(seats)
    ranges = [narrow(state, seat, 4, rng) for seat in pair]
    solution, tables = solve(state, ranges), dealt_from(state, ranges, 5000, rng)
    found, met = walk(state, [solution] * 2, ranges), weight_of_meeting(*ranges)
    assert found.losses.by_street.sum() / met / 2 == pytest.approx(
        solution.exploitability, abs=1e-4
    )
    play_out(tables, [solution], np.zeros((5000, seats), int))
    for player, won in enumerate(tables.rewards()[:, pair].T):
        assert found.won[player] / met == pytest.approx(won.mean(), abs=4 * won.std() / 5000**0.5)
    own, rival = ranges[:: 1 if state.hand.actor == pair[0] else -1]
    values = np.nansum(solution.strategy() * solution.values(), axis=1)
    expected = found.won[pair.index(own.seat)] / met
    assert np.average(values, weights=own.weights * own.showdown(rival)[1]) == pytest.approx(
        expected, abs=1e-4
    )


def test_a_side_pot_with_one_claimant_is_not_at_stake():
    rules = Rules(3, stacks=[200, 3, 200])
    actions = [Action.COMPLETE, Action.CHECK_CALL, Action.CHECK_CALL, *[Action.CHECK_CALL] * 4]
    boards = ["2c3c8dJh", "9sQs3d4d", "5h6s9cTc"]
    state = PublicState(rules, boards, [*actions, Action.BIG_BET, Action.FOLD])
    held = (np.array([parse_cards(cards)]) for cards in ("2sKh", "9h9d"))
    ranges = [
        Range(state.hand, s, own, [1], state.unseen) for s, own in zip((2, 1), held, strict=True)
    ]
    found = walk(state, [lopsided] * 2, ranges)
    # Seat 1's trips have won the 9 chips that all three put in. The other 4 go to seat 2.
    assert found.won == pytest.approx(np.array([-1, 6]) / 4)
