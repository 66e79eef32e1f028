"""Searching, scoring and exploiting with more than two seats."""

from itertools import permutations
from unittest.mock import Mock

import numpy as np
import pyspiel
import pytest
from helpers import for_a_release, lopsided
from open_spiel.python.algorithms import exploitability

from stud_agents import Solver, evaluate, exploit, solve
from stud_agents.advice.typed_spot import typed_spot
from stud_agents.measure.exploitability.tree_response import gains_by_seat, tree_of
from stud_agents.search.scope import two_began_search_street
from stud_env import Action, Hand, PublicState, Rules, Tables, compact_policy, load_policy
from stud_env.openspiel import to_openspiel
from stud_env.staging import Room

pytestmark = pytest.mark.slow

THIRD = "bring-in, complete, fold, call, fold"
TWO_LEFT = f"2c vs [Ah Ad] Ks 9d 4c Jh vs 7s vs Qd 8s 8c 3h: {THIRD} / bet call / bet call / bet"


def seen_by_actor(hand):
    return [part[None] for part in hand.observe(hand.actor, "compact").values()]


def test_it_solves_a_two_handed_pot_with_the_dead_cards_and_money():
    rules = Rules(4)
    hand = typed_spot(TWO_LEFT, rules)
    solver, state = Solver("call", rules, safety="trusting"), PublicState.of(hand)
    holdings = state.holdings(1)
    answers = solver(*state.observations(1, holdings, "compact"))
    assert solver.solved == 1
    assert not np.isin(holdings, [0, 4 * 5 + 3]).any()  # 2c and 7s
    root = PublicState(
        rules, [hand.upcards(s) for s in range(4)], [a for _, a in state.decisions][:-1]
    )
    ranges = [root.range(seat) for seat in (1, 3)]
    values = solve(root, ranges, tolerance=0.005).values([Action.BIG_BET])
    lost = np.nanmax(values, axis=1) - np.nansum(answers * values, axis=1)
    blueprint = load_policy("call", rules)(*state.observations(1, holdings))
    lost_by_blueprint = np.nanmax(values, axis=1) - np.nansum(blueprint * values, axis=1)
    weights = ranges[0].probabilities
    assert weights @ lost < min(0.06, weights @ lost_by_blueprint / 2)


def test_with_three_hands_on_sixth_the_blueprint_plays_on():
    rules = Rules(3)
    spot = "2c 5d 6h Tc vs [Ah Ad] Ks 9d 4c Jh vs Qd 8s 8c 3h: bring-in call call"
    hand = typed_spot(f"{spot} / check check check / check check check / bet fold", rules)
    solver = load_policy("solver", rules)
    assert np.allclose(solver(*seen_by_actor(hand)), solver.blueprint(*seen_by_actor(hand)))
    assert solver.solved == 0


def test_it_solves_beside_empty_seats():
    rules = Rules(5)
    hand = Hand(rules, 0, room=Room(empty_seats=[0, 2, 3]))
    while hand.street < 6:
        hand.act(Action.CHECK_CALL if hand.history else Action.BRING_IN)
    solver = load_policy("solver", rules)
    solver(*seen_by_actor(hand))
    assert solver.solved == 1


def test_it_plays_whole_hands_at_a_full_table():
    solver = load_policy("solver", Rules(8, "hilo"))
    evaluate([solver, "blueprint"], hands=160)
    assert solver.solved > 3


@pytest.mark.release
def test_scoring_over_spots_agrees_with_playing_every_hand():
    rules = Rules(3)

    def slow_raiser(observations, masks):
        late = two_began_search_street(observations, rules)[:, None]
        return np.where(late, raiser(observations, masks), heuristic(observations, masks))

    raiser, heuristic = (compact_policy(name, rules) for name in ("raise", "heuristic"))
    vars(slow_raiser).update(blueprint=heuristic, observation="compact", ignores_order=True)
    by_spots, plain = (
        evaluate([slow_raiser, "heuristic"], rules, hands=hands, plain=plain)
        for hands, plain in ((30_000, False), (120_000, True))
    )
    assert by_spots.spots == 60
    ours, theirs = by_spots.results[0], plain.results[0]
    assert abs(theirs.msb_per_hand) > ours.ci95
    assert abs(ours.msb_per_hand - theirs.msb_per_hand) < np.hypot(ours.ci95, theirs.ci95)
    assert by_spots.results[1].msb_per_hand == pytest.approx(-ours.msb_per_hand / 2)


@pytest.mark.parametrize(("agent", "seats"), [("call", 8), *for_a_release(("heuristic", 6))])
def test_a_response_gains_early_and_late_at_a_full_table(agent, seats):
    found = exploit(agent, Rules(seats), decisions=0, hands=40_000 if seats == 6 else 100)
    assert found.msb_per_hand > found.parts["from_sixth"].msb_per_hand > 0
    assert "improves on a copy of the agent" in found.bound


def test_with_irregularities_and_no_training_the_response_is_the_likeliest_play():
    rules = Rules(3, absence_rate=0.001)
    heuristic = compact_policy("heuristic", rules)

    def noisy(observations, masks):
        return 0.6 * heuristic(observations, masks) + 0.4 * masks / masks.sum(axis=1, keepdims=True)

    found = exploit(noisy, rules, decisions=0, hands=9000)
    assert found.msb_per_hand > 300
    tables = Tables(rules, 200)
    tables.deal(0)
    seen = tables.observe(tables.waiting())
    assert np.array_equal(found.response(*seen), heuristic(*seen))


def test_three_handed_micro_is_exact_and_agrees_with_openspiels_nash_conv():
    game = pyspiel.load_game("micro_stud_3")
    assert game.rules == Rules.micro(num_players=3)
    assert (len(game.rules.deck), len(Rules.micro().deck)) == (8, 6)
    tree = tree_of(game.rules)
    assert np.allclose(tree.payoffs.sum(axis=1), 0)
    found = exploit(lopsided, game.rules)
    assert found.exact
    assert found.msb_per_hand > found.parts["river"].msb_per_hand > 0

    # OpenSpiel walks the game from some door cards, as all 336 would take it most of an hour.
    for doors in ("Qh", "As", "Qs"), ("Kh", "Js", "Ah"):
        root = game.new_initial_state()
        for card in doors:
            root.apply_action(
                next(a for a in root.legal_actions() if root.action_to_string(a) == card)
            )
        rest = Mock(wraps=game, new_initial_state=root.clone)
        theirs = exploitability.nash_conv(rest, to_openspiel(lopsided, game), False)
        deals = [hands[::2] == doors for hands in permutations(game.rules.deck, 6)]
        ours = gains_by_seat(lopsided, game.rules, chances=np.divide(deals, sum(deals)))
        assert ours[0][0] == pytest.approx(1000 * theirs.player_improvements)
