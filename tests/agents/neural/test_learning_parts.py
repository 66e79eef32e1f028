"""Features, returns and reservoirs."""

import numpy as np
import pytest

from stud_agents.neural.features import PEN, Features
from stud_agents.neural.reservoir import Reservoir
from stud_agents.neural.rollouts import LAST, roll_out
from stud_env import BY_CALLER, BatchEnv, Rules, Tables, load_policy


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
