"""Features, returns, reservoirs and buckets."""

import numpy as np
import pytest

from stud_agents import buckets
from stud_agents.algorithms import mccfr
from stud_agents.buckets import board_class, hand_class, situations
from stud_agents.features import PEN, Features
from stud_agents.reservoir import Reservoir
from stud_agents.rollouts import LAST, roll_out
from stud_env import BatchEnv, Hand, Rules, load_policy
from stud_env.cards import parse_cards
from stud_env.engine.ranking import HIGH_CARD, PAIR, TWO_PAIR
from stud_env.engine.sets import card_set
from stud_env.tables import BY_CALLER, Tables


def uniformly(features, masks, tables, seats):
    return masks / masks.sum(axis=1, keepdims=True), np.arange(len(masks), dtype=np.float32)


@pytest.fixture(scope="module")
def rollout():
    tables = Tables(Rules(num_players=4), 50)
    seating = np.full((50, 4), BY_CALLER)
    return tables, roll_out(
        tables, Features(tables.rules), uniformly, np.random.default_rng(0), seating
    )


def test_every_decision_gets_its_own_seats_reward(rollout):
    tables, played = rollout
    for table in range(50):
        hand, rows = tables.hand(table), np.flatnonzero(played.tables == table)
        moves = [(move.seat, move.action) for move in hand.history]
        assert list(zip(played.seats[rows], played.actions[rows], strict=True)) == moves
        assert played.returns(1.0)[rows] == pytest.approx([hand.payoffs[s] / 4 for s, _ in moves])


def test_a_trace_of_zero_looks_to_the_same_seats_next_decision(rollout):
    _, played = rollout
    returns = played.returns(0.0)
    for row in range(len(played)):
        same = np.flatnonzero(
            (played.tables == played.tables[row]) & (played.seats == played.seats[row])
        )
        later = same[same > row]
        assert played.following[row] == (later[0] if len(later) else LAST)
        assert returns[row] == (played.values[later[0]] if len(later) else played.rewards[row])


def test_features_depend_on_the_observation_alone():
    rules = Rules(num_players=3)
    step = BatchEnv(rules, 300, seed=0).reset()
    together = Features(rules)(step.observation, step.action_mask)
    alone = Features(rules)(step.observation[200:201], step.action_mask[200:201])
    assert np.array_equal(alone[0], together[200])
    assert len(np.unique(together, axis=0)) == 300


def test_the_largest_games_features_fit_the_pen():
    assert Features(Rules(num_players=8, max_raises=6)).size <= PEN["row"].itemsize


def test_the_reservoir_is_bounded_and_uniform():
    reservoir, rng = Reservoir(2000, 1), np.random.default_rng(0)
    for batch in range(10):
        reservoir.add(rng, np.full((3000, 1), batch), np.ones((3000, 7)), np.ones((3000, 7)), 1)
    assert len(reservoir) == 2000
    assert np.bincount(reservoir.columns[0][:, 0]) == pytest.approx([200] * 10, abs=50)


def test_a_network_guide_gives_the_same_inputs_as_any_other():
    rules = Rules()
    network, batch = load_policy("ppo", rules), BatchEnv(rules, 64, seed=0)
    step = batch.step(batch.reset().action_mask.argmax(axis=1))
    shared, apart = (
        Features(rules, guide)(step.observation, step.action_mask)
        for guide in (network, lambda observations, masks: network(observations, masks))
    )
    assert np.array_equal(shared, apart)
    assert len(np.unique(shared[:, -7:], axis=0)) > 10


def as_set(cards):
    return sum(map(card_set, parse_cards(cards)))


@pytest.mark.parametrize(
    ("board", "expected"),
    [
        ("6c", 0),
        ("9c2d", 1),
        ("QcJc", 2),
        ("Kc2d", 3),
        ("Jc7d2h", 0),
        ("Qc7d2h", 1),
        ("Kc7c2c", buckets.CONNECTED),
        ("9c7d6h", buckets.CONNECTED),
        ("9c7d6hKs", 1),
        ("9c9d6c2c", buckets.PAIRED),
        ("9c9d6h6s", buckets.FRIGHTENING),
        ("Kc9c6c2c", buckets.FRIGHTENING),
    ],
)
def test_boards_are_classed_by_what_they_threaten(board, expected):
    assert board_class(as_set(board)) == expected


@pytest.mark.parametrize(
    ("hole", "board", "expected"),
    [
        ("Ac8c", "2c", buckets.FLUSH_DRAW),
        ("9d8c", "7c", buckets.STRAIGHT_DRAW),
        ("Ac8c", "2cJd", HIGH_CARD),
        ("Ac8d", "AhJd", PAIR),
        ("Kc8d", "2h2d", HIGH_CARD),
        ("KcKd", "2h2d", TWO_PAIR),
        ("Ac8c", "2cJc5c", TWO_PAIR),
        ("Ac8cKd", "2cJc5d7h", HIGH_CARD),
    ],
)
def test_hands_are_classed_by_what_the_hole_cards_add(hole, board, expected):
    assert hand_class(as_set(hole + board), as_set(board), len(hole + board) // 2) == expected


def test_a_table_made_with_other_buckets_is_refused(monkeypatch):
    learner = mccfr.Learner(mccfr.Settings(deals=1, capacity=10_000), Rules())
    state, content = learner.state(), learner.policy().content()
    monkeypatch.setattr(buckets, "ABSTRACTION", 7)
    with pytest.raises(ValueError, match="this release has version 7"):
        learner.restore(state)
    with pytest.raises(ValueError, match="this release has version 7"):
        buckets.TablePolicy.from_content(Rules(), content)


def every_situation(hand):
    if hand.done:
        return set()
    keys = set(situations(hand.observe(hand.actor)["observation"][None], hand.rules))
    for action in hand.legal_actions():
        child = hand.clone()
        child.act(action)
        keys |= every_situation(child)
    return keys


@pytest.mark.parametrize("rules", [Rules(max_raises=0), Rules.mini(), Rules(stacks=[14, 30])])
def test_mccfr_trains_the_situations_that_its_policy_reads_from_observations(rules):
    for seed in range(4):
        learner = mccfr.Learner(mccfr.Settings(deals=1, capacity=10_000), rules)
        learner.iterate(np.random.default_rng(seed), 0.5)
        trained = set(learner.entries["key"]) - {0}
        assert trained
        assert trained <= every_situation(Hand(rules, int(learner.tables.records["seed"][0])))
