"""Our games, under OpenSpiel's own tests and algorithms."""

import pickle
import random

import numpy as np
import pyspiel
import pytest
from helpers import lopsided
from open_spiel.python.algorithms import exploitability, ismcts, mcts
from open_spiel.python.algorithms.generate_playthrough import playthrough
from open_spiel.python.observation import make_observation
from open_spiel.python.policy import UniformRandomPolicy

from stud_agents import evaluate, exploit
from stud_env import Hand, Rules
from stud_env.envs import GAMES
from stud_env.meter import METER
from stud_env.openspiel import from_openspiel, to_openspiel

slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "parameters"),
    [(name, {}) for _, name, _ in GAMES]
    + [("seven_card_stud", {"num_players": 8}), ("stud_hi_lo", {"num_players": 3, "stacks": 9})]
    + [("razz", {"stacks": 1})],
)
def test_random_play_passes_openspiels_checks(name, parameters):
    game = pyspiel.load_game(name, parameters)
    pyspiel.random_sim_test(game, num_sims=5, serialize=True, verbose=False)
    assert pickle.loads(pickle.dumps(game)).rules == game.rules


@pytest.mark.parametrize("name", [name for _, name, _ in GAMES] + ["razz(players=3,stacks=3)"])
def test_openspiel_writes_a_playthrough(name):
    text = playthrough(name, None, seed=0)
    assert "IsTerminal() = True" in text
    assert "PublicObservationString()" in text


def test_the_seats_are_given_by_either_name():
    for name in "players", "num_players":
        game = pyspiel.load_game(f"razz({name}=5)")
        assert game.num_players() == game.get_parameters()["players"] == 5
        assert pyspiel.load_game(str(game)).rules == game.rules
    with pytest.raises(ValueError, match="players is 3, but num_players is 4"):
        pyspiel.load_game("razz(players=3,num_players=4)")


def observer(game, public, private):
    kind = pyspiel.IIGObservationType(public, False, getattr(pyspiel.PrivateInfoType, private))
    return make_observation(game, kind)


def test_an_observation_has_a_public_and_a_private_part():
    game = pyspiel.load_game("seven_card_stud")
    state = game.state_of(Hand(game.rules, 0, cards=["Ac Ad 2c", "Kc Kd 9h"]))
    assert observer(game, True, "NONE").string_from(state, 0) == "?? ?? 2c | ?? ?? 9h : "
    assert observer(game, False, "SINGLE_PLAYER").string_from(state, 1) == "seat 1 holds Kc Kd"
    assert observer(game, True, "ALL_PLAYERS") is None


def test_nothing_is_shown_down_until_the_last_card_is_dealt():
    game = pyspiel.load_game("seven_card_stud", {"stacks": 1})
    state, public = game.new_initial_state(), observer(game, True, "NONE")
    while not state.is_terminal():
        assert "2c" not in public.string_from(state, 0)  # the first card, which is face down
        state.apply_action(state.legal_actions()[0])
    assert "2c" in public.string_from(state, 0)


@pytest.mark.parametrize("reshuffle", [True, False])
def test_a_short_deck_is_dealt_as_the_engine_deals_it(reshuffle):
    game = pyspiel.load_game("seven_card_stud", {"num_players": 8, "reshuffle_muck": reshuffle})
    repeats = commons = 0
    for seed in range(12):
        hand, folds = Hand(game.rules, seed), seed % 3
        while not hand.done:
            legal = hand.legal_actions()
            folding = bool(folds and hand.street == 6 and legal[0] == 0)
            folds -= folding
            hand.act(0 if folding else legal[-1] if not any(hand.bets) else 1)
        state = game.state_of(hand)
        assert state.returns() == [chips / 4 for chips in hand.payoffs]
        cards = [card for seat in range(8) for card in hand.cards(seat)]
        repeats, commons = (
            repeats + (len(set(cards)) < len(cards)),
            commons + bool(hand.common_card),
        )
    assert commons
    assert bool(repeats) == reshuffle


def test_resampling_changes_only_what_the_seat_cannot_see():
    state, rng = pyspiel.load_game("razz", {"num_players": 3}).new_initial_state(), random.Random(0)
    while len(state.history()) < 20:
        state.apply_action(rng.choice([a for a in state.legal_actions() if a]))
    while state.is_chance_node():
        state.apply_action(rng.choice(state.legal_actions()))
    other = state.resample_from_infostate(1, rng.random)
    assert other.information_state_string(1) == state.information_state_string(1)
    assert other.information_state_tensor(1) == state.information_state_tensor(1)
    assert other.information_state_string(0) != state.information_state_string(0)


@pytest.mark.release
def test_its_exploitability_in_the_micro_game_is_ours():
    game = pyspiel.load_game("micro_stud")
    theirs = exploitability.exploitability(game, to_openspiel(lopsided, game))
    assert 1000 * theirs == pytest.approx(exploit(lopsided, Rules.micro()).msb_per_hand)


@pytest.mark.release
def test_its_cfr_converges_in_the_micro_game():
    game = pyspiel.load_game("micro_stud")
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(10):
        solver.evaluate_and_update_policy()
    assert (
        exploit(from_openspiel(solver.average_policy(), game)).msb_per_hand < 865 / 4
    )  # as it began


def test_its_policy_plays_in_our_evaluation_and_only_in_its_own_game():
    uniform = from_openspiel(UniformRandomPolicy(pyspiel.load_game("razz")))
    uniform.memoryless = True
    theirs, ours = (evaluate([a, "call"], uniform.rules, hands=40) for a in (uniform, "random"))
    assert theirs.results[0].msb_per_hand == pytest.approx(ours.results[0].msb_per_hand)
    with pytest.raises(ValueError, match="plays heads-up razz"):
        evaluate([uniform, "call"], Rules(), hands=40)


@pytest.mark.parametrize("search", [ismcts.ISMCTSBot, mcts.MCTSBot])
def test_its_tree_search_plays_the_full_game(search):
    game, rng = pyspiel.load_game("seven_card_stud"), np.random.RandomState(0)
    bot = search(
        game,
        evaluator=mcts.RandomRolloutEvaluator(1, rng),
        uct_c=4,
        max_simulations=10,
        random_state=rng,
    )
    state = game.new_initial_state()
    while not state.is_terminal():
        state.apply_action(
            rng.choice(state.legal_actions()) if state.is_chance_node() else bot.step(state)
        )
    assert state.returns()[0] == -state.returns()[1]
    assert len(state.history()) > 7


@pytest.mark.parametrize("name", ["micro_stud", "seven_card_stud"])
def test_the_meter_counts_each_action_once(name):
    game, rng, before, played = (
        pyspiel.load_game(name),
        np.random.default_rng(0),
        METER.decisions,
        0,
    )
    for _ in range(10):
        state = game.new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node():
                state.resample_from_infostate(0, rng.random)
                played += 1
            state.apply_action(rng.choice(state.legal_actions()))
    assert METER.decisions - before == played
