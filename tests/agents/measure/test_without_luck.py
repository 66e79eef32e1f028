import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from pettingzoo.test import api_test

import stud_env
from stud_agents import as_policy, evaluate, with_features, without_luck
from stud_env import Action, Rules, compact_policy, sample, with_box

GAME = "stud_env:SevenCardStud-v0"


def passive(mask):
    return np.where(mask[..., Action.CHECK_CALL], Action.CHECK_CALL, Action.BRING_IN)


def one_hand(env, seed, choose=lambda seen: passive(seen["action_mask"])):
    (seen, info), over, rewards = env.reset(seed=seed), False, []
    assert info.get("real_reward", 0) == 0
    while not over:
        seen, reward, over, _, info = env.step(choose(seen))
        rewards.append(reward)
    assert not any(rewards[:-1])  # which would tell of hidden cards
    return reward, info.get("real_reward")


def many_hands(player, rules, hands, opponent="heuristic", **options):
    """[2, hands]: each table's first reward, and its real one."""
    options |= {"rules": rules, "opponent": opponent, "observation": "compact"}
    env = without_luck(gymnasium.make_vec(GAME, hands, **options))
    policy, rng = compact_policy(player, rules), np.random.default_rng(0)
    (seen, _), results, waiting = env.reset(seed=5), np.zeros((2, hands)), np.ones(hands, bool)
    while waiting.any():
        due, actions = seen["action_mask"].any(axis=1) & waiting, np.zeros(hands, int)
        actions[:] = seen["action_mask"].argmax(axis=1)
        odds = policy(seen["observation"][due], seen["action_mask"][due])
        actions[due] = sample(np.asarray(odds, float), rng.random(due.sum()))
        seen, rewards, over, truncated, info = env.step(actions)
        ended = (over | truncated) & waiting
        results[:, ended], waiting[ended] = (rewards[ended], info["real_reward"][ended]), False
    return results


def test_the_real_reward_is_kept_and_a_seed_gives_the_same_reward_again():
    plain, env = gymnasium.make(GAME), without_luck(gymnasium.make(GAME))
    for seed in range(10):
        reward, real = one_hand(env, seed)
        assert real == one_hand(plain, seed)[0] != reward
        assert one_hand(env, seed) == (reward, real)


@pytest.mark.parametrize("player", ["call", "heuristic"])
def test_most_of_the_spread_is_gone(player):
    rewards, real = many_hands(player, Rules(), 500)
    assert rewards.std() < 0.4 * real.std()


@pytest.mark.parametrize("player", ["call", "raise", "random"])
def test_the_mean_is_that_of_a_long_match(player):
    rewards, _ = many_hands(player, Rules.mini(), 3000)
    true = evaluate([player, "heuristic"], Rules.mini(), hands=200_000).results[0]
    error = np.hypot(1000 * rewards.std() / 3000**0.5, true.ci95 / 2)
    assert abs(1000 * rewards.mean() - true.msb_per_hand) < 3.5 * error < 150


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "options"),
    [
        (Rules(stacks=[6, 200]), {"seat": 0}),
        (Rules(3, "hilo"), {}),
        (Rules(8, "razz", stacks=20), {"opponent": "call"}),
        (Rules(exposed_card_rate=0.1, off_table_rate=0.05, absence_rate=0.1), {}),
        (Rules(), {"max_episode_steps": 2}),
    ],
    ids=["short stack", "three seats", "a short deck", "irregularities", "truncated"],
)
def test_what_is_taken_out_has_a_mean_of_zero(rules, options):
    luck = np.subtract(*many_hands("call", rules, 1500, **options))
    assert 0 < abs(luck.mean()) < 3.5 * luck.std() / len(luck) ** 0.5


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_the_vector_environment_gives_what_the_single_one_does(mode):
    vector = without_luck(gymnasium.make_vec(GAME, 3, num_players=3, autoreset_mode=mode))
    (seen, _), found = vector.reset(seed=4), []
    while len(found) < 6:
        seen, rewards, over, _, _ = vector.step(passive(seen["action_mask"]))
        found += [rewards[0]] * int(over[0])
        assert not rewards[~over].any()
    single = without_luck(gymnasium.make(GAME, num_players=3))
    expected = [one_hand(single, seed)[0] for seed in (4, *[None] * 5)]
    assert found == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("observation", ["one_hot", "text"])
def test_pettingzoo_gives_what_gymnasium_does_against_a_certain_opponent(observation):
    env = without_luck(stud_env.env(num_players=3, observation=observation))
    single = without_luck(gymnasium.make(GAME, num_players=3, opponent="call", seat=1))
    for seed in range(3):
        env.reset(seed=seed)
        ends = {}
        for agent in env.agent_iter():
            seen, reward, over, _, info = env.last()
            ends[agent] = reward, info["real_reward"]
            env.step(None if over else passive(seen["action_mask"]))
        assert ends["player_1"] == pytest.approx(one_hand(single, seed), abs=1e-4)
        assert np.sum([*ends.values()], axis=0) == pytest.approx([0, 0], abs=1e-4)


@pytest.mark.filterwarnings("ignore:an action outside")
def test_replies_count_as_the_actions_that_they_mean():
    spoken = without_luck(gymnasium.make(GAME, observation="text"))
    plain = without_luck(gymnasium.make(GAME))

    def stumbling(seen):
        if "could not be read" not in seen["observation"]:
            return "Hmm."
        return "check or call" if seen["action_mask"][Action.CHECK_CALL] else "bring in"

    for seed in range(3):
        assert one_hand(spoken, seed, stumbling) == one_hand(plain, seed)
        forfeit = one_hand(plain, seed, lambda seen: Action.DECLARE_ALL_IN)
        assert one_hand(spoken, seed, lambda seen: "Hmm.") == forfeit


def test_the_opponent_is_asked_nothing_more():
    asked = []

    def opponent(observations, masks):
        asked.append(len(masks))
        return masks / masks.sum(axis=1, keepdims=True)

    one_hand(gymnasium.make(GAME, opponent=opponent), 1)
    plainly = len(asked)
    one_hand(without_luck(gymnasium.make(GAME, opponent=opponent)), 1)
    assert len(asked) == 2 * plainly > 0


@pytest.mark.filterwarnings("ignore")
def test_it_passes_the_checkers_and_goes_with_other_wrappers():
    check_env(without_luck(gymnasium.make(GAME)), skip_render_check=True)
    api_test(without_luck(stud_env.env()), 50)
    env = with_box(without_luck(with_features(gymnasium.make(GAME))))
    assert env.reset(seed=0)[1].keys() >= {"action_mask", "real_reward"}
    env = without_luck(gymnasium.make(GAME))
    assert one_hand(copy.deepcopy(env), 2) == one_hand(env.spec.make(), 2) == one_hand(env, 2)
    several = gymnasium.make_vec(GAME, 2, "sync", wrappers=[without_luck])
    assert several.reset(seed=0)[1]["real_reward"].shape == (2,)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (stud_env.match_env, "one hand"),
        (lambda: gymnasium.make("stud_env:StudMatch-v0"), "one hand"),
        (lambda: gymnasium.make_vec("stud_env:StudMatch-v0", 2), "one hand"),
        (lambda: gymnasium.make("CartPole-v1"), "stud environment"),
        (lambda: gymnasium.make_vec(GAME, 2, "sync"), "wrap each"),
        (lambda: without_luck(stud_env.env()), "already"),
    ],
)
def test_what_it_cannot_follow_is_refused(make, cause):
    env = make()
    with pytest.raises(ValueError, match=cause):
        without_luck(env)


def test_staged_cards_are_refused_and_stacks_are_not():
    env = without_luck(gymnasium.make(GAME))
    with pytest.raises(ValueError, match="staged cards"):
        env.reset(options={"cards": ["AsAdAc", ""]})
    assert env.reset(options={"stacks": [9, 30]})[1]["real_reward"] == 0


def test_a_network_that_was_trained_through_it_becomes_a_policy():
    for env in gymnasium.make(GAME), gymnasium.make_vec(GAME, 2), stud_env.env():
        policy = as_policy(lambda seen: seen[:, :7], with_box(without_luck(env)))
        assert evaluate([policy, "call"], hands=4, estimator="duplicate").hands == 4
