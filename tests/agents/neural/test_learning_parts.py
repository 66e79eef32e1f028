"""Features, returns and reservoirs."""

import numpy as np
import pytest

from stud_agents.features.features import Features
from stud_agents.features.plain import PlainInputs
from stud_agents.features.writer import FEATURE_WRITER
from stud_agents.neural.networks import Network, NetworkSettings, Trainer
from stud_agents.neural.regrets import match_regrets
from stud_agents.neural.reservoir import Reservoir
from stud_agents.neural.rollouts import LAST, roll_out
from stud_env import BatchEnv, Hand, Rules, Tables, load_policy
from stud_env.staging import Room


def uniformly(turn):
    masks = turn.masks
    return masks / masks.sum(axis=1, keepdims=True), np.arange(len(masks), dtype=np.float32), {}


@pytest.fixture(scope="module")
def rollout():
    tables = Tables(Rules(num_players=4), 50)
    tables.deal(0)
    return tables, roll_out(tables, uniformly, np.random.default_rng(0))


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


def test_heads_up_returns_can_be_backed_up_through_both_seats():
    tables = Tables(Rules(), 50)
    tables.deal(0)
    played = roll_out(tables, uniformly, np.random.default_rng(0))
    returns = played.returns(0.0, zero_sum=True)
    for table in range(50):
        rows = np.flatnonzero(played.tables == table)
        signs = np.where(played.seats[rows[1:]] == played.seats[rows[:-1]], 1, -1)
        assert list(returns[rows]) == [*signs * played.values[rows[1:]], played.rewards[rows[-1]]]
    assert played.returns(1.0, zero_sum=True) == pytest.approx(played.rewards, abs=1e-3)


def test_reaches_multiply_the_earlier_decisions_of_a_seat_and_of_its_rivals(rollout):
    _, played = rollout
    factors = np.random.default_rng(0).uniform(0.5, 1.5, len(played))
    for row, reaches in enumerate(zip(*played.reaches(factors), strict=True)):
        earlier = np.flatnonzero(played.tables[:row] == played.tables[row])
        own = played.seats[earlier] == played.seats[row]
        expected = factors[earlier[own]].prod(), factors[earlier[~own]].prod()
        assert reaches == pytest.approx(expected, rel=1e-5)


def test_regrets_are_matched_among_the_legal_actions():
    regrets = np.array([[9, 1, 0, 3, -2, 0, 0], [9, -2, 0, -1, -3, 0, 0]], np.float32)
    masks = np.array([[0, 1, 0, 1, 1, 0, 0]] * 2, bool)
    expected = [[0, 0.25, 0, 0.75, 0, 0, 0], [0, 0, 0, 1, 0, 0, 0]]
    assert match_regrets(regrets, masks).tolist() == expected


def test_slack_keeps_a_nearly_best_action_in_play_and_ties_are_shared():
    regrets = np.array([[0, 0.2, 0, 0, -0.2, 0, 0], [0, -1, 0, 0, -1, 0, 0]], np.float32)
    masks = np.array([[0, 1, 0, 0, 1, 0, 0]] * 2, bool)
    assert match_regrets(regrets, masks, 0.3)[:, 1] == pytest.approx([5 / 6, 0.5])


def test_shampoo_fits_overlapping_inputs_sooner_than_adam():
    rng = np.random.default_rng(0)
    values = rng.random(60_000)
    ramps = (255 * ((32 * values[:, None] - np.arange(32) + 4) / 8).clip(0, 1)).astype(np.uint8)
    wanted, errors = np.sin(20 * values).astype(np.float32), []
    for shampoo in False, True:
        settings = NetworkSettings(batch_size=256, learning_rate=4e-3)
        trainer = Trainer(Network([32, 64]), settings, shampoo)
        for features, targets in trainer.minibatches(rng, ramps, wanted):
            trainer.descend(loss := (trainer.network(features)[0][:, 0] - targets).square().mean())
        errors.append(loss.item())
    assert errors[1] < errors[0] / 3


def test_a_snapshot_gives_the_networks_outputs():
    stored = load_policy("yardstick").network
    network = Network(stored.sizes)
    network.restore(stored.state())
    features = np.random.default_rng(0).integers(256, size=(40, network.sizes[0]), dtype=np.uint8)
    for fast, slow in zip(
        network.snapshot().outputs(features), network.outputs(features), strict=True
    ):
        assert fast == pytest.approx(slow, abs=1e-3)


def test_features_depend_on_the_observation_alone():
    rules = Rules(num_players=3)
    step = BatchEnv(rules, 300, seed=0).reset()
    together = Features(rules)(step.observation, step.action_mask).features
    alone = Features(rules)(step.observation[200:201], step.action_mask[200:201]).features
    assert np.array_equal(alone[0], together[200])
    assert len(np.unique(together, axis=0)) == 300


def test_a_few_rows_get_the_answers_that_many_do():
    step, policy = BatchEnv(Rules(), 100, seed=0).reset(), load_policy("ppo")
    seen = step.observation, step.action_mask
    assert policy(*(part[:3] for part in seen)) == pytest.approx(policy(*seen)[:3], abs=1e-5)


def test_empty_seats_change_no_feature():
    cards, spread = ["AsKd2c5h6h", "7h7d9s8s2d", "QcJcTc3d3h"], [1, 2, 5]
    room = Room(empty_seats=set(range(7)) - set(spread))
    apart = [cards[spread.index(seat)] if seat in spread else "" for seat in range(7)]
    hands = Hand(Rules(3), cards=cards), Hand(Rules(7), cards=apart, room=room)
    for _ in range(7):
        seen = [[part[None] for part in hand.observe(hand.actor).values()] for hand in hands]
        close, far = (Features(h.rules)(*s).features[0] for h, s in zip(hands, seen, strict=True))
        assert (
            np.count_nonzero(np.abs(close - far.astype(int)) > 1) <= 12
        )  # equity's samples differ
        for hand in hands:
            hand.act(hand.legal_actions()[1])


def test_in_version_3_they_change_none_at_all():
    cards, spread = ["AsKd2c5h6h", "7h7d9s8s2d"], [1, 4]
    apart = [cards[spread.index(seat)] if seat in spread else "" for seat in range(5)]
    hands = (
        Hand(Rules(), cards=cards),
        Hand(Rules(5), cards=apart, room=Room(empty_seats=[0, 2, 3])),
    )
    for _ in range(5):
        seen = [[part[None] for part in hand.observe(hand.actor).values()] for hand in hands]
        close, far = (Features(h.rules, 3)(*s).features for h, s in zip(hands, seen, strict=True))
        assert np.array_equal(close, far)
        for hand in hands:
            hand.act(hand.legal_actions()[1])


def test_the_largest_games_features_fit_the_writer():
    assert Features(Rules(num_players=8, max_raises=6), 1).size <= FEATURE_WRITER["row"].itemsize


def test_the_reservoir_is_bounded_and_uniform():
    reservoir, rng = Reservoir(2000, 1), np.random.default_rng(0)
    for batch in range(10):
        reservoir.add(rng, np.full((3000, 1), batch), np.ones((3000, 7)), np.ones((3000, 7)), 1)
    assert len(reservoir) == 2000
    assert np.bincount(reservoir.columns[0][:, 0]) == pytest.approx([200] * 10, abs=50)


def test_with_recency_its_old_rows_fade_exponentially():
    reservoir, rng = Reservoir(4000, 1, recency=0.25), np.random.default_rng(0)
    for batch in range(20):  # each of which replaces about two fifths of it, at the end
        reservoir.add(rng, np.full((8000, 1), batch), np.ones((8000, 7)), np.ones((8000, 7)), 1)
    expected = 4000 * (1 - np.exp(-0.5)) * np.exp(-0.5 * np.arange(4))
    assert np.bincount(reservoir.columns[0][:, 0])[:-5:-1] == pytest.approx(expected, rel=0.15)


@pytest.mark.parametrize("form", ["counts", "one_hot"])
@pytest.mark.slow
def test_the_plain_baselines_see_the_observation_and_nothing_more(form):
    batch = BatchEnv(Rules(3), 100, seed=0, observation=form)
    step = batch.reset()
    for _ in range(15):
        step = batch.step(6 - step.action_mask[:, ::-1].argmax(axis=1))
    inputs, masks = PlainInputs(batch.rules, form)(step.observation, step.action_mask)
    assert inputs / 255 == pytest.approx(step.observation.clip(max=1), abs=1 / 255)
    assert np.array_equal(masks, step.action_mask)
