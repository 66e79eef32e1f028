"""The agent that solves the last streets, and solving one spot."""

import pickle

import numpy as np
import pytest
from helpers import VARIANTS, call_down, lopsided

from stud_agents import Solver, evaluate, solve
from stud_agents.measure.exploitability.exact import walk_the_game
from stud_agents.search import agent as solving, cfr
from stud_agents.search.held import Sampling
from stud_agents.search.sampling import sample_subgames
from stud_agents.search.teaching import lessons
from stud_agents.search.walk import walk
from stud_env import (
    Action,
    Hand,
    PublicState,
    Rules,
    Tables,
    ask,
    compact_policy,
    decode,
    equity,
    load_policy,
    play_out,
)
from stud_env.cards import parse_cards
from stud_env.ranges import numbers_of, weight_of_meeting


def late_decisions(rules, hands=3):
    hands = [call_down(Hand(rules, seed), 6 + seed % 2) for seed in range(hands)]
    seen = [hand.observe(hand.actor) for hand in hands]
    return [np.stack([each[key] for each in seen]) for key in seen[0]]


@pytest.mark.slow
def test_it_plays_its_blueprint_through_fifth_street():
    hand = call_down(Hand(Rules(), 0), 5)
    seen = PublicState.of(hand).observations(hand.actor)
    solver = load_policy("solver+heuristic")
    assert np.array_equal(solver(*seen), load_policy("heuristic")(*seen))
    assert solver.solved == 0


@pytest.mark.slow
def test_one_solve_serves_every_holding_and_both_streets():
    solver = load_policy("solver")
    for street in 6, 7:
        hand = call_down(Hand(Rules(), 0), street)
        hand.act(Action.BIG_BET)  # which only some holdings can call
        answers = ask(solver, *PublicState.of(hand).observations(hand.actor))
    assert (len(answers), solver.solved) == (13_244, 1)
    assert answers.std(axis=0).max() > 0.1


@pytest.mark.slow
def test_its_answers_depend_on_neither_the_cache_nor_the_order(monkeypatch):
    observations, masks = late_decisions(Rules())
    together = load_policy("solver")(observations, masks)
    monkeypatch.setattr(solving, "CACHE_SIZE", 1)
    forgetful = pickle.loads(pickle.dumps(load_policy("solver")))
    for row in 2, 0, 1, 2:
        assert np.array_equal(forgetful(observations[[row]], masks[[row]])[0], together[row])
    assert (forgetful.solved, len(forgetful._cache)) == (4, 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules",
    [
        Rules(variant="razz", stacks=[30, 200]),
        Rules.card_room(variant="hilo", exposed_card_rate=0.1),
    ],
    ids=str,
)
def test_it_copes_with_lines_that_its_blueprint_never_takes(rules):
    tables, solver = Tables(rules, 8), Solver("call", rules)
    tables.deal(0)
    play_out(tables, [solver, load_policy("raise")], np.tile([0, 1], (8, 1)))
    assert solver.solved
    assert not len(tables.waiting())


@pytest.mark.slow
@pytest.mark.parametrize("safety", ["trusting", "widened", "estimated", "blueprint"])
def test_it_mends_the_last_street_of_a_poor_blueprint(safety):
    rules = Rules.micro()
    before, after = (
        walk_the_game([policy] * 2, rules).lost.sum()
        for policy in (lopsided, Solver(lopsided, rules, safety=safety))
    )
    assert after < 0.8 * before


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS)
def test_a_solved_spot_is_near_equilibrium(variant):
    state = PublicState.of(call_down(Hand(Rules(variant=variant, stacks=27), 2), 6))
    solution = solve(state, [state.range(seat, "ppo") for seat in (0, 1)])
    strategy, values = solution.strategy(), solution.values()
    assert strategy.sum(axis=1) == pytest.approx(np.ones(946), abs=1e-5)
    regret = np.nanmax(values, axis=1) - np.nansum(strategy * values, axis=1)
    assert regret @ state.range(state.hand.actor, "ppo").probabilities < 0.01
    assert solution.values([Action.BIG_BET])[:, Action.FOLD] == pytest.approx(
        np.full(946, -0.75), abs=1e-4
    )
    assert 0 < solution.exploitability <= 0.001 * state.hand.pot / 4


@pytest.mark.slow
def test_it_is_refused_where_it_cannot_play():
    with pytest.raises(ValueError, match="every upcard dealt"):
        solve(state := PublicState.of(Hand()), [state.range(0), state.range(1)])
    state, ranges = blockers()
    with pytest.raises(ValueError, match="no holdings that can meet"):
        solve(state, [ranges[0].weighted({"Ac8cKh": 1}), ranges[1].weighted({"AcQdTs": 1})])
    with pytest.raises(ValueError, match=r"ranges of seats \[0, 1\]"):
        solve(state, [ranges[0]] * 2)


@pytest.mark.slow
def test_scoring_it_by_spots_agrees_with_plain_play():
    rules, agents = Rules(max_raises=0), ["solver+call", "call"]
    by_spots = evaluate(agents, rules, hands=10_000)
    plain = evaluate(agents, rules, hands=1200, plain=True).results[0]
    won = by_spots.results[0]
    assert by_spots.spots == 20
    assert (
        abs(won.msb_per_hand - plain.msb_per_hand)
        < np.hypot(won.ci95, plain.ci95)
        < won.msb_per_hand
    )


@pytest.mark.release
def test_an_opponent_who_raises_every_street_is_not_taken_to_have_a_great_hand():
    rules, rng = Rules(), np.random.default_rng(0)
    seating, won = [load_policy(name, rules) for name in ("raise", "blueprint")], np.zeros(2)
    states = sample_subgames(rules, [seating], 400, 24, rng).states
    states = [state for state in states if state.hand.pot > 12 * rules.small_bet]
    for state in states:
        ranges = [state.range(0), state.range(1, "blueprint")]
        for number, options in enumerate([{"safety": "widened"}, {}]):
            solver = Solver("blueprint", rules, **options)
            found = walk(state, [None, solver], ranges, Sampling(400, rng), responders=[0])
            won[number] += found.values[0][0].sum() / weight_of_meeting(*ranges) / len(states)
    assert won[1] < won[0] - 0.5  # small bets, to a best response with any cards


def blockers():
    """Seat 0 has a flush or nothing. Seat 1's ace of clubs rules the flush out."""
    state = PublicState(
        Rules(), ["2c7c9hJc", "9sQs3d4d"], [Action.BRING_IN, *[Action.CHECK_CALL] * 7]
    )
    held = {"Ac8cKh": 1, "5h6hKd": 1}, {"AcQdTs": 1, "AhQdTs": 1}
    return state, [state.range(seat).weighted(own) for seat, own in enumerate(held)]


def test_a_holding_that_blocks_all_that_beats_it_never_folds():
    state, ranges = blockers()
    solution, line = solve(state, ranges), [Action.CHECK_CALL, Action.BIG_BET]
    row = numbers_of(np.array(parse_cards("AcQdTs")), state.unseen)
    assert solution.values(line)[row, :2] == pytest.approx([-0.75, 2.75], abs=1e-4)
    assert solution.strategy(line)[row, Action.FOLD] < 0.01
    assert solution.exploitability <= 0.001 * state.hand.pot / 4


@pytest.mark.slow
def test_a_solution_that_falls_short_says_how_far_it_got(monkeypatch):
    monkeypatch.setattr(cfr, "MOST_ITERATIONS", 20)
    state, ranges = blockers()
    with pytest.warns(UserWarning, match="solving stopped at .* of the pot"):
        solution = solve(state, ranges, tolerance=1e-6)
    lost = walk(state, [solution] * 2, ranges).losses.by_street.sum()
    assert solution.exploitability == pytest.approx(lost / 2 / weight_of_meeting(*ranges), abs=1e-5)


def won_from(policy, upcards):
    """What a best response wins in one subgame of mini: with `heuristic`'s ranges, and with any."""
    state = PublicState(Rules.mini(), upcards, [Action.BRING_IN, Action.CHECK_CALL])
    ranges = [state.range(seat, "heuristic") for seat in (0, 1)]
    values, usual, anything = walk(state, [policy] * 2, ranges).values, 0, 0
    for player, (own, rival) in enumerate([ranges, ranges[::-1]]):
        usual += values[player][0] @ own.weights / weight_of_meeting(own, rival)
        met = own.showdown(rival)[1]
        anything += np.mean(values[player][0] / np.where(met, met, 1))
    return usual, anything


@pytest.mark.slow
def test_the_gadget_guards_against_other_holdings_without_paying_for_it():
    trusting, widened, estimated = (
        won_from(Solver("heuristic", Rules.mini(), **options), ["QhQs", "AhJs"])
        for options in ({"safety": "trusting"}, {"safety": "widened"}, {})
    )
    assert estimated[1] < 1.01 * widened[1] < 0.4 * trusting[1]
    assert estimated[0] < 0.1 * widened[0]


@pytest.mark.slow
def test_the_gadget_can_take_its_payoffs_from_the_blueprint():
    widened, by_blueprint = (
        won_from(Solver("heuristic", Rules.mini(), safety=safety), ["JhQs", "KhAs"])[1]
        for safety in ("widened", "blueprint")
    )
    assert by_blueprint < 0.8 * widened


@pytest.mark.slow
@pytest.mark.parametrize("rules", [Rules(max_raises=1), Rules(4, max_raises=1)], ids=str)
def test_the_teachers_targets_are_the_solvers_play_of_the_same_holdings(rules):
    learner = compact_policy("heuristic", rules)
    ((compact, masks, plays, costs),) = lessons(learner, rules, 1, np.random.default_rng(3))
    assert {decode(row, rules).street for row in compact} == {6, 7}
    assert plays.sum(axis=1) == pytest.approx(np.ones(300), abs=1e-5)
    assert np.array_equal(plays > 0, masks)
    assert np.abs(plays - Solver(learner, rules)(compact, masks)).mean() < 0.005
    # Facing a bet, the targets keep strong hands and fold weak ones.
    shares, facing = equity(compact, rules, 2000), masks[:, Action.FOLD] > 0
    assert plays[facing & (shares > 0.95), Action.FOLD].mean() < 0.02
    assert plays[facing & (shares < 0.1), Action.FOLD].mean() > 0.7
    # Folding a hand that will win costs the pot, and the solver's own play costs next to nothing.
    assert np.median(costs[facing & (shares > 0.95), Action.FOLD]) > 0.9
    assert not np.where(masks, costs, np.inf).min(axis=1).any()
    assert np.vecdot(plays, costs).mean() < 0.02
