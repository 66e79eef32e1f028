import random

import numpy as np
import pytest
from helpers import ACES, KINGS, SMALL_GAMES, VARIANTS, call_down, deal, play, random_rules

from stud_env import Action, Rules, Tables, load_policy, play_out
from stud_env.policies.protocol import ask, sample

NAMES = ["random", "call", "raise", "heuristic"]


def answer(name, hand):
    seen = hand.observe(hand.actor)
    policy = load_policy(name, hand.rules)
    probabilities = policy(seen["observation"][None], seen["action_mask"][None])[0]
    return {Action(a): pytest.approx(p) for a, p in enumerate(probabilities) if p}


def played(rules, names, hands):
    tables = Tables(rules, hands)
    tables.deal(0)
    seating = np.tile(np.arange(rules.num_players) % len(names), (hands, 1))
    play_out(tables, [load_policy(name, rules) for name in names], seating)
    return tables


def test_random_call_and_raise_do_as_they_are_named():
    hand = deal(ACES, "????QcQd")
    assert answer("call", hand) == {Action.BRING_IN: 1}
    assert answer("raise", hand) == {Action.COMPLETE: 1}
    play(call_down(hand, 4), "small")
    assert answer("random", hand) == dict.fromkeys(hand.legal_actions(), 1 / 4)
    assert answer("call", hand) == {Action.CHECK_CALL: 1}
    assert answer("raise", hand) == {Action.BIG_BET: 1}
    assert answer("raise", play(hand, "big big big")) == {Action.CHECK_CALL: 1}


def test_the_heuristic_bets_the_best_hand_and_folds_a_hopeless_one_only_to_a_bet():
    assert answer("heuristic", deal("2d 2h 2c", KINGS)) == {Action.COMPLETE: 1}
    hand = call_down(deal("2d 3h 5c 7d 9h Js Qc", "???? Ac Ad Ah Kc", fold_without_bet=True), 7)
    assert answer("heuristic", play(hand.clone(), "check")) == {Action.CHECK_CALL: 1}
    assert answer("heuristic", play(hand, "big")) == {Action.FOLD: 1}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("rival", ["random", "call", "raise"])
def test_the_heuristic_beats_the_other_scripts(variant, rival):
    won = played(Rules(variant=variant), ["heuristic", rival], 600).rewards()[:, 0]
    assert won.mean() > 2 * won.std() / np.sqrt(len(won))


@pytest.mark.parametrize("variant", [*VARIANTS, *SMALL_GAMES])
@pytest.mark.parametrize("seats", [4, 8])
def test_scripts_play_legally_at_any_table(variant, seats):
    rules = random_rules(random.Random(seats), variant, seats, untidy=True)
    tables = played(rules, NAMES[::-1], 40)  # a faulty answer would raise
    assert all(tables.hand(table).done for table in range(40))


@pytest.mark.parametrize(
    "faulty",
    [
        [[1, 0, 0, 0, 0, 0, 0]],
        [[0, 0.5, 0.4, 0, 0, 0, 0]],
        [[0, 1.5, -0.5, 0, 0, 0, 0]],
        [[0, np.nan, 1, 0, 0, 0, 0]],
        [1],
    ],
)
def test_a_policy_must_answer_with_a_distribution_over_the_legal_actions(faulty):
    masks = np.array([[0, 1, 1, 0, 0, 0, 0]], np.int8)
    with pytest.raises(ValueError, match="a policy must return"):
        ask(lambda observations, masks: faulty, np.zeros((1, 624), np.float32), masks)


def test_sampling_follows_the_probabilities_and_never_picks_a_zero():
    rolls = np.array([0, 0.24, 0.25, np.nextafter(1, 0)])
    assert sample(np.tile([0, 0.25, 0, 0.7499, 0, 0, 0], (4, 1)), rolls).tolist() == [1, 1, 3, 3]


def test_probabilities_may_be_rounded_to_bfloat16():
    masks = np.array([[1, 1, 0, 1, 0, 0, 0]], np.int8)
    rounded = masks * 0.333984375  # a third, to eight bits
    answer = ask(lambda observations, masks: rounded, np.zeros((1, 624), np.float32), masks)
    assert answer == pytest.approx(masks / 3)
