import warnings
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers
from helpers import ACES, KINGS, TENS, pick, picking_policy, same

import stud_env
from stud_env import Action, BatchEnv, Hand, IllegalActionError, Pool, Rules

ID = "SevenCardStud-v0"
ONLY_CHECK_CALL = [0, 1, 0, 0, 0, 0, 0]
MODES = [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP]


def make(**arguments):
    return gymnasium.make(ID, **arguments).unwrapped


def choose(observation):
    return pick(observation["observation"], observation["action_mask"])


def test_the_learner_is_paid_in_small_bets_once_the_others_finish():
    env = make(num_players=3, seat=1, opponent="raise")
    observation, info = env.reset(options={"cards": [ACES, KINGS, TENS]})
    assert info == {"illegal_action": 0, "seat": 1}
    assert same(observation, env.hand.observe(1))
    assert same(env.action_masks(), observation["action_mask"])
    observation, *outcome = env.step(Action.FOLD)
    assert outcome == [-1 / 4, True, False, info]
    assert (env.hand.street, observation["action_mask"].tolist()) == (7, ONLY_CHECK_CALL)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(Action.CHECK_CALL)


def test_stacks_given_at_reset_reach_the_reward_and_the_hand():
    env = make(seat=0, opponent="call")
    env.reset(options={"cards": [ACES, KINGS], "stacks": [5, 9]})
    assert env.step(Action.COMPLETE)[1] == 5 / 4
    assert (env.hand.payoffs, env.hand.rules.stacks) == ((5, -5), (5, 9))
    env.reset()
    assert env.hand.rules == Rules()


@pytest.mark.parametrize("action", [Action.CHECK_CALL, Action.BIG_BET])
def test_a_learner_with_no_decision_gets_one_step(action):
    env = make(num_players=3, seat=0, opponent="call", stacks=[1, 200, 200])
    observation, info = env.reset(options={"cards": [ACES, KINGS, TENS]})
    assert observation["action_mask"].tolist() == ONLY_CHECK_CALL
    assert env.step(action)[1:] == (2 / 4, True, False, info)


def test_a_masked_out_action_costs_what_a_fold_does_and_warns_once():
    env = make(seat=1, opponent="call")
    with warnings.catch_warnings(record=True, action="always") as caught:
        for action, flag in [(Action.FOLD, 0), (Action.BIG_BET, 1), (Action.BRING_IN, 1)]:
            env.reset(options={"cards": [ACES, KINGS]})
            assert env.step(action)[1:] == (
                -1 / 4,
                True,
                False,
                {"illegal_action": flag, "seat": 1},
            )
    assert len(caught) == 1


def test_a_card_staged_twice_raises_when_it_is_dealt_twice():
    env = make(num_players=7, seat=0, opponent="call", stacks=[1] + [200] * 6)
    with pytest.raises(ValueError, match="2c is given twice"):
        env.reset(options={"cards": ["2c", "???????????? 2c"]})


def test_the_learners_seat_is_random_unless_fixed():
    seats = gymnasium.make_vec(ID, 900, num_players=3, opponent="call").reset(seed=0)[1]["seat"]
    assert Counter(seats.tolist()) == pytest.approx({0: 300, 1: 300, 2: 300}, abs=50)


def test_a_list_of_opponents_sits_clockwise_from_the_learner():
    env = make(num_players=3, seat=2, opponent=["raise", "call"])
    env.reset(options={"cards": [ACES, KINGS, TENS]})
    assert [move.action for move in env.hand.history] == [Action.COMPLETE, Action.CHECK_CALL]


def test_a_pool_is_drawn_from_by_weight():
    envs = gymnasium.make_vec(ID, 1000, seat=0, opponent=Pool(["raise", "call"], weights=[3, 1]))
    envs.reset(seed=0)
    openings = [hand.history[0].action for hand in map(envs.hand, range(1000)) if hand.history]
    assert openings.count(Action.COMPLETE) / len(openings) == pytest.approx(0.75, abs=0.06)


@pytest.mark.parametrize("agents_and_weights", [([], None), (["call"], [1, 2]), (["call"], [-1])])
def test_a_pool_needs_agents_and_sound_weights(agents_and_weights):
    with pytest.raises(ValueError, match="a Pool needs"):
        Pool(*agents_and_weights)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"opponent": ["call", "call"]}, "opponent lists 2 agents for 1 other seats"),
        ({"seat": 2}, "seat must be a whole number from 0 to 1"),
        ({"oponent": "call"}, "unknown option 'oponent'"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, cause):
    for build in (gymnasium.make, gymnasium.make_vec):
        with pytest.raises(ValueError, match=cause):
            build(ID, **arguments)


def test_a_refused_action_changes_nothing():
    env, envs = make(), gymnasium.make_vec(ID, 2)
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step([1, 1])
    env.reset(seed=0)
    envs.reset(seed=0)
    before = env.hand.history, envs.hand(0).history
    for step, action in [
        (env.step, 7),
        (env.step, [1]),
        (envs.step, [0, 7]),
        (envs.step, [0.0, 0]),
    ]:
        with pytest.raises(IllegalActionError):
            step(action)
    with pytest.raises(ValueError, match=r"shape \(2,\)"):
        envs.step([0])
    with pytest.raises(ValueError, match="no reset options"):
        envs.reset(options={"stacks": 5})
    assert (env.hand.history, envs.hand(0).history) == before


@pytest.mark.parametrize(
    "rules",
    [
        Rules(),
        Rules.mini(),
        Rules(3, "razz", stacks=[1, 3, 20], absence_rate=0.2),
        Rules.card_room(num_players=8, variant="hilo", exposed_card_rate=0.1, stacks=30),
    ],
)
def test_the_same_seed_gives_the_same_hands_through_every_face(rules):
    """Everyone plays the same function of the observation, so whole hands must agree."""
    seed, count = 11, 8
    batch, expected = BatchEnv(rules, 3, seed), []
    step = batch.reset()
    while len(expected) < count:
        hand = Hand(rules, batch.hand(0).seed)
        while not hand.done:
            hand.act(choose(hand.observe(hand.actor)))
        while not (step := batch.step(pick(*step[:2]))).done[0]:
            pass
        assert same(step.rewards[0] * 4, hand.payoffs)
        expected.append(hand.announcements)

    aec, single = stud_env.env(rules), make(rules=rules, opponent=picking_policy)
    vector = gymnasium.make_vec(ID, 3, rules=rules, opponent=picking_policy)
    for index, announcements in enumerate(expected):
        aec.reset(seed=None if index else seed)
        while not aec.last()[2]:
            aec.step(choose(aec.last()[0]))
        observation, over = single.reset(seed=None if index else seed)[0], False
        while not over:
            observation, reward, over, *_ = single.step(choose(observation))
        if index == 0:
            observations = vector.reset(seed=seed)[0]
        ended = [False]
        while not ended[0]:
            observations, rewards, ended, *_ = vector.step(choose(observations))
        for hand in (aec.hand, single.hand, vector.hand(0)):
            assert hand.announcements == announcements
        assert reward == rewards[0] == aec.rewards[f"player_{single.seat}"]


@pytest.mark.filterwarnings("ignore:an action outside the action mask")
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("stacks", [200, [1, 3, 20]])
def test_the_vector_environment_behaves_as_gymnasiums_own(mode, stacks):
    game = {"num_players": 3, "stacks": stacks, "opponent": "random"}
    ours = gymnasium.make_vec(ID, 3, autoreset_mode=mode, **game)
    theirs = gymnasium.make_vec(ID, 3, "sync", {"autoreset_mode": mode}, **game)
    first = ours.reset(seed=0)
    assert same(first, theirs.reset(seed=[ours.hand(table).seed for table in range(3)]))
    rng, ended = np.random.default_rng(0), 0
    observation = first[0]
    for _ in range(100):
        actions = np.where(rng.random(3) < 0.1, rng.integers(7, size=3), choose(observation))
        (*outcome, info), (*expected, their_info) = ours.step(actions), theirs.step(actions)
        observation, over = outcome[0], outcome[2]
        assert same(outcome, expected)
        assert same(ours.action_masks(), observation["action_mask"])
        assert info.keys() == their_info.keys()
        assert same(info["seat"], their_info["seat"])
        if "final_obs" in info:
            assert same(list(info["final_obs"]), list(their_info["final_obs"]))
            for key in ("seat", "illegal_action"):
                assert same(info["final_info"][key][over], their_info["final_info"][key][over])
        else:
            assert same(info, their_info)
        ended += over.sum()
    assert ended > 20


@pytest.mark.parametrize("build", [gymnasium.make, gymnasium.make_vec])
def test_nothing_carries_over_a_reset_in_mid_hand(build):
    env = build(ID, rules=Rules.card_room(num_players=3), opponent="call")
    first = env.reset(seed=0)
    assert not np.any(env.step(first[0]["action_mask"][..., 1:].argmax(axis=-1) + 1)[2])
    assert same(env.reset(seed=0), first)


def test_gymnasiums_vector_wrappers_work():
    plain = gymnasium.make_vec(ID, 4, opponent="call")
    envs = wrappers.RecordEpisodeStatistics(gymnasium.make_vec(ID, 4, opponent="call"))
    envs = wrappers.NormalizeObservation(wrappers.FlattenObservation(envs))
    envs = wrappers.DictInfoToList(wrappers.NormalizeReward(wrappers.ClipReward(envs, -5, 5)))
    observation, returns = plain.reset(seed=0)[0], []
    envs.reset(seed=0)
    for _ in range(30):
        actions = choose(observation)
        observation, rewards, over, *_ = plain.step(actions)
        flat, *_, infos = envs.step(actions)
        assert flat.shape == (4, 624 + 7)
        returns += [(info["episode"]["r"], rewards[i]) for i, info in enumerate(infos) if over[i]]
    assert len(returns) > 8
    assert all(recorded == paid for recorded, paid in returns)
