"""Public states and ranges, against hands that are simply dealt and played."""

import random
from itertools import permutations

import numpy as np
import pytest
from helpers import VARIANTS, call_down, lopsided, random_action

from stud_env import Action, Hand, PublicState, Rules, load_policy
from stud_env.cards import parse_cards
from stud_env.irregularities import ExposedRiver
from stud_env.ranges import names_of


def part_played(rules, seed, street):
    """A hand in which nobody folds, stopped part of the way through a street."""
    rng, hand = random.Random(seed), Hand(rules, seed)
    while not hand.done and hand.street < street:
        hand.act(random_action(rng, hand, folding=0))
    if not hand.done:
        hand.act(random_action(rng, hand, folding=0))
    return hand


def with_holding(hand, seat, holding, others=None):
    """The cards to stage so that the seat holds this, and the upcards are the same."""
    cards = []
    for each in range(hand.rules.num_players):
        down = iter(names_of([card]) for card in (holding if each == seat else others or ()))
        cards.append([next(down, "??") if c == "??" else c for c in hand.cards_seen(each)])
    return cards


def chance_of_the_line(hand, seat, holding, policy):
    again, chance = Hand(hand.rules, 0, cards=with_holding(hand, seat, holding)), 1.0
    for move in hand.history:
        if move.seat == seat:
            chance *= policy(*(part[None] for part in again.observe(seat).values()))[0, move.action]
        again.act(move.action)
    return chance


def test_sixth_street_has_946_holdings_and_the_river_13_244():
    sizes = [PublicState.of(call_down(Hand(seed=0), s)).holdings(1).shape for s in (6, 7)]
    assert sizes == [(946, 2), (13_244, 3)]


@pytest.mark.parametrize(
    "rules", [Rules(), Rules(4, "razz", stacks=[9, 40, 200, 200]), Rules.midi()], ids=str
)
def test_a_holding_gets_the_observation_that_its_owner_has(rules):
    for seed in range(10):
        hand = part_played(rules, seed, 3 + seed % (rules.last_street - 2))
        for seat in range(rules.num_players if not hand.done else 0):
            seen = hand.observe(seat)
            state = PublicState.from_observation(seen["observation"], rules)
            own = [card for card in hand.cards(seat) if card not in hand.upcards(seat)]
            observations, masks = state.observations(seat, [parse_cards(own)])
            assert np.array_equal(observations[0], seen["observation"])
            assert np.array_equal(masks[0], seen["action_mask"])


def test_a_public_state_knows_no_down_card():
    hand = part_played(Rules(), 3, 7)
    states = PublicState.of(hand), PublicState.of(hand.resample(0, 1).resample(1, 2))
    assert states[0].hand.table.tobytes() == states[1].hand.table.tobytes()


@pytest.mark.parametrize("rules", [Rules.micro(), Rules.mini(), Rules.midi(), Rules()], ids=str)
def test_a_range_is_the_chance_of_playing_the_line_in_any_order(rules):
    hand = part_played(rules, 4, rules.last_street)
    for seat in 0, 1:
        found = PublicState.of(hand).range(seat, lopsided)
        for row in range(0, len(found.weights), len(found.weights) // 4 + 1):
            orders = permutations(found.holdings[row])
            expected = sum(chance_of_the_line(hand, seat, order, lopsided) for order in orders)
            assert found.weights[row] == pytest.approx(expected, rel=1e-4)


def test_a_policy_that_ignores_order_gets_the_same_range():
    state, policy = PublicState.of(call_down(Hand(seed=1), 5)), load_policy("heuristic")
    quick, slow = state.range(0, policy), state.range(0, lambda *seen: policy(*seen))
    assert quick.weights.any()
    assert np.array_equal(quick.weights, slow.weights)


def share_won(hand, mine, theirs):
    rules = Rules(variant=hand.rules.variant, ante=4, bring_in=4, small_bet=8)  # no odd chips
    return (
        call_down(Hand(rules, 0, cards=with_holding(hand, 0, mine, list(theirs)))).payoffs[0] + 8
    ) / 16


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_showdown_against_a_range_is_what_the_engine_pays(variant):
    hand = call_down(Hand(Rules(variant=variant), cards=["????2h5h7cKh", "????2s5d8s6c"]), 7)
    state, rng = PublicState.of(hand), np.random.default_rng(0)
    # Few cards, so that clashes and ties are common.
    few = np.isin(state.holdings(0), parse_cards("AhAs3h3c4d4s7dKs")).all(axis=1)
    theirs = state.range(1).weighted(few * rng.random(len(few)))
    shares, met = state.range(0).showdown(theirs)
    for row in np.flatnonzero(few)[::4]:
        mine = theirs.holdings[row]
        rivals = np.flatnonzero(few & ~np.isin(theirs.holdings, mine).any(axis=1))
        won = [share_won(hand, mine, theirs.holdings[rival]) for rival in rivals]
        assert met[row] == pytest.approx(theirs.weights[rivals].sum())
        assert shares[row] == pytest.approx(np.average(won, weights=theirs.weights[rivals]))


@pytest.mark.parametrize("street", [4, 6])
@pytest.mark.parametrize("variant", VARIANTS)
def test_equity_deals_the_cards_to_come(variant, street):
    boards = ["2h5h7cKh"[: 2 * street - 4], "2s5d8s6c"[: 2 * street - 4]]
    rules = Rules(variant=variant, ante=4, bring_in=4, small_bet=8)
    state = PublicState.of(
        call_down(Hand(rules, cards=[f"????{board}" for board in boards]), street)
    )
    mine, theirs = (
        state.range(0).weighted({"Ah3h": 1}),
        state.range(1).weighted({"4d4s": 1, "Ah7d": 9}),
    )
    cards = [f"Ah3h{boards[0]}", f"4d4s{boards[1]}"]  # the ace cannot be in both hands
    won = [call_down(Hand(rules, seed, cards=cards)).payoffs[0] / 16 + 0.5 for seed in range(1500)]
    assert mine.equity(theirs) == pytest.approx(np.mean(won), abs=0.035)
    assert mine.equity(theirs) + theirs.equity(mine) == pytest.approx(1, abs=0.02)


def test_a_range_can_be_read_and_narrowed():
    state = PublicState(Rules(), ["2c", "9s"], [Action.COMPLETE])
    known = state.range(0).weighted({"AsAd": 3, "KsKd": 1})
    assert known.likeliest(2) == {"AdAs": 0.75, "KdKs": 0.25}
    assert known.without("As").likeliest(1) == {"KdKs": 1}


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda state: state.range(0).weighted({"9sAs": 1}), "cannot hold '9sAs'"),
        (lambda state: state.range(0).weighted([1, 2]), "needs 1225 weights"),
        (lambda state: state.range(2), "seat must be"),
        (lambda state: state.observations(0, [[0, 1]]), "none of which is showing"),
        (lambda state: state.range(0).showdown(state.range(1)), "needs every upcard"),
        (lambda state: state.range(0).equity(state.range(0)), "ranges of other seats"),
        (
            lambda state: PublicState.of(call_down(Hand(irregularities=[ExposedRiver(0)]), 7)),
            "irregularity",
        ),
    ],
)
def test_misuse_names_its_cause(misuse, cause):
    with pytest.raises(ValueError, match=cause):
        misuse(PublicState(Rules(), ["2c", "9s"]))
