"""Taking the luck out of a match: no bias, and less spread."""

from itertools import permutations

import numpy as np
import pytest
from helpers import lopsided

from stud_agents import evaluate
from stud_agents.measure.exploitability.exact import walk_the_game
from stud_agents.measure.luck.aivat import luck_in_play, luck_of_the_cards
from stud_agents.measure.luck.fitting import ValueLearner, ValueSettings
from stud_agents.measure.luck.values import Values, positions_at, shipped_values
from stud_agents.neural.frozen import FrozenNetwork
from stud_agents.training.loop import Progress, learn
from stud_env import ActionBatch, Hand, Rules, Tables, ask, load_policy, play_out, sample

pytestmark = pytest.mark.slow


def random_values(rules):
    tables, rng = Tables(rules, 1), np.random.default_rng(0)
    tables.deal(0)
    inputs = positions_at(tables, tables.every, tables.actors).features.shape[1]
    shapes = (16, inputs), 16, (8, 16), 8
    return Values(FrozenNetwork([rng.normal(size=shape).astype(np.float32) for shape in shapes]))


def expectations(rules, policy, values, told, deals=None):
    """Over every deal and every line: the result, the estimate, and the mean square of the luck."""
    each = rules.hole_cards + rules.last_street - 2
    deals = deals or list(permutations(rules.deck, 2 * each))
    tables = Tables(rules, len(deals))
    for index, cards in enumerate(deals):
        tables.place(index, Hand(rules, 0, cards=[cards[:each], cards[each:]]))
    chance, luck, totals = np.full(len(deals), 1 / len(deals)), np.zeros(len(deals)), np.zeros(3)
    while len(waiting := tables.waiting()):
        probabilities = ask(policy, *tables.observe(waiting))
        rows, actions = np.nonzero(probabilities)
        tables, chance = (
            tables.copy(waiting[rows]),
            chance[waiting[rows]] * probabilities[rows, actions],
        )
        known = probabilities[rows] if told else np.eye(7)[actions]
        move = ActionBatch(tables.every, known, actions)
        luck = luck[waiting[rows]] + luck_in_play(tables, [move], values)[:, 0]
        won, ended = tables.rewards()[:, 0], chance * (tables.actors < 0)
        totals += ended @ np.column_stack([won, won - luck, luck**2])
    return totals


@pytest.mark.parametrize(("game", "told"), [("micro", True), ("micro", False), ("mini", True)])
def test_the_exact_expectation_is_the_true_value_even_with_random_values(game, told):
    rules = getattr(Rules, game)(max_raises=int(game == "micro"))
    won, estimate, spread = expectations(rules, lopsided, random_values(rules), told)
    assert 1000 * won == pytest.approx(walk_the_game([lopsided] * 2, rules).won[0], abs=1e-3)
    assert estimate == pytest.approx(won, abs=1e-6)
    assert spread > 1


def test_with_raises_too_it_is_unbiased_after_each_first_deal_of_mini():
    rules, rng = Rules.mini(), np.random.default_rng(0)
    for _ in range(10):
        a, b, c, d, *rest = rng.permutation(rules.deck).tolist()
        deals = [(a, b, mine, c, d, theirs) for mine, theirs in permutations(rest, 2)]
        won, estimate, spread = expectations(rules, lopsided, random_values(rules), True, deals)
        assert estimate == pytest.approx(won, abs=1e-5)
        assert spread > 1


@pytest.mark.parametrize(
    "rules",
    [Rules(8, stacks=40), Rules(3, "hilo", stacks=25, exposed_card_rate=0.2, absence_rate=0.1)],
    ids=str,
)
def test_short_decks_all_ins_and_irregularities_add_no_bias(rules):
    tables, moves, values = Tables(rules, 1500), [], shipped_values(rules)
    tables.deal(0)
    play_out(tables, [load_policy("raise")], np.zeros((1500, rules.num_players), int), moves=moves)
    won = tables.rewards()
    tables.deal(0)
    luck = values(tables) + luck_in_play(tables, moves, values)
    assert np.array_equal(tables.rewards(), won)
    assert np.allclose(luck.sum(axis=1), 0)
    assert (np.abs(luck.mean(axis=0)) < 3.3 * luck.std(axis=0) / 1500**0.5).all()
    assert (won - luck).std() < 0.6 * won.std()


def test_other_deals_keep_what_was_dealt_and_give_each_seat_every_other_card():
    tables = Tables(Rules(3), 1)
    tables.deal(5)
    others, sources = tables.with_other_cards_to_come()
    assert sources.tolist() == [0] * 43
    assert others.records[0].tobytes() == tables.records[0].tobytes()
    play_out(others, [load_policy("call")], np.zeros((43, 3), int))
    for seat in range(3):
        hands = [others.hand(index).cards(seat) for index in range(43)]
        assert {cards[:3] for cards in hands} == {tables.hand(0).cards(seat)}
        assert all(len({cards[slot] for cards in hands}) == 43 for slot in range(3, 7))


def test_a_thousand_hands_score_a_player_who_gives_only_its_actions():
    agent, rng = load_policy("deep-cfr"), np.random.default_rng(0)

    def secretive(observations, masks):
        return np.eye(7)[sample(ask(agent, observations, masks), rng.random(len(masks)))]

    fresh = evaluate([secretive, "yardstick"], hands=1000)
    assert fresh.results[0].ci95 < 110 < fresh.raw[0].ci95 / 2
    secretive.memoryless = True
    short = evaluate([secretive, "yardstick"], hands=1000)
    long = evaluate(["deep-cfr", "yardstick"], hands=40_000)
    assert (short.estimator, long.estimator) == ("aivat", "duplicate")
    assert short.results[0].ci95 < 90 < short.raw[0].ci95
    longer = evaluate([secretive, "yardstick"], hands=8000, estimator="aivat")  # to show a bias
    difference = longer.results[0] + long.results[0] * -1
    assert abs(difference.msb_per_hand) < difference.ci95
    assert long.raw == long.results


def test_a_long_match_has_its_luck_taken_out_only_for_a_player_that_may_be_slow():
    def estimator(player, hands):
        return evaluate([player, "random"], Rules.micro(), hands=hands).estimator

    assert estimator("raise", 2002) == "duplicate"
    assert [estimator(lopsided, hands) for hands in (2002, 20_002)] == ["aivat", "raw"]


def test_the_cards_luck_is_what_a_strong_hand_brings():
    dealt = Hand(cards=["AsAdAc2d5h9cJs", "KsKd2c3d7h8cQs"])
    hand = dealt.clone()
    while not hand.done:
        hand.act(hand.legal_actions()[-1] if hand.street == 3 else 1)
    luck = luck_of_the_cards([(dealt, [move.action for move in hand.history])])
    assert luck[0] == pytest.approx(-luck[1])
    assert luck[0] > hand.payoffs[0] / 2


def test_the_recipe_learns_values_that_beat_equity_alone():
    settings, rules = ValueSettings(decisions=200_000, hands=2048, batch_size=256), Rules()
    learner = ValueLearner(settings, rules)
    learn(learner, settings, Progress())
    tables = Tables(rules, 4000)
    tables.deal(0)
    play_out(tables, [load_policy("yardstick")], np.zeros((4000, 2), int), until=7)
    guesses = [Values(network)(tables) for network in (FrozenNetwork(learner.weights()), None)]
    play_out(tables, [load_policy("yardstick")], np.zeros((4000, 2), int))
    learned, plain = ((tables.rewards() - guess).var() for guess in guesses)
    assert learned < 0.9 * plain
