import pickle
import warnings

import pytest
from helpers import ACES, KINGS, TENS, actions, pick, same

import stud_env
from stud_env import Action, IllegalActionError
from stud_env.irregularities import ExposedHoleCard

CARDS = {"cards": [ACES, KINGS, TENS]}


def three(make=stud_env.env, options=None, **arguments):
    env = make(num_players=3, **arguments)
    env.reset(seed=0, options=CARDS | (options or {}))
    return env


def finish(env):
    """Each agent's reward, as the usual loop collects it."""
    returns = dict.fromkeys(env.possible_agents, 0.0)
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, info = env.last()
        assert observation in env.observation_space(agent)
        assert (observation["action_mask"].any(), truncated) == (True, False)
        assert info.keys() == {"illegal_action"}
        returns[agent] += reward
        env.step(None if terminated else pick(*observation.values()))
    return list(returns.values())


def test_all_seats_end_together_and_are_paid_in_small_bets():
    env = three()
    for action in actions("bring fold complete"):
        assert not any(env.terminations.values())
        assert not any(env.rewards.values())
        env.step(action)
    env.step(Action.FOLD)
    assert all(env.terminations.values())
    assert finish(env) == [-3 / 4, -1 / 4, 4 / 4]
    with pytest.raises(RuntimeError, match="call reset"):
        env.step(None)


def test_only_the_agent_to_act_has_a_mask():
    env = three()
    masks = [env.observe(agent)["action_mask"].tolist() for agent in env.agents]
    assert masks == [[0, 0, 1, 1, 0, 0, 0], [0] * 7, [0] * 7]


@pytest.mark.parametrize("action", [Action.CHECK_CALL, Action.FOLD])
@pytest.mark.parametrize("make", [stud_env.env, stud_env.raw_env])
def test_a_hand_with_no_decision_gets_one_step(make, action):
    env = three(make, stacks=1)
    observation, reward, terminated, *_ = env.last()
    assert observation["action_mask"].tolist() == [0, 1, 0, 0, 0, 0, 0]
    assert (reward, terminated) == (0, False)
    env.step(action)
    assert env.infos["player_0"] == {"illegal_action": 0}
    assert finish(env) == [2 / 4, -1 / 4, -1 / 4]


def test_the_raw_environment_refuses_a_masked_out_action():
    env = three(stud_env.raw_env)
    before = pickle.dumps(env.hand), env.agent_selection
    with pytest.raises(IllegalActionError, match="FOLD is not legal for seat 0"):
        env.step(Action.FOLD)
    assert (pickle.dumps(env.hand), env.agent_selection) == before


def test_a_masked_out_action_forfeits_warns_once_and_is_flagged():
    env = three()
    with warnings.catch_warnings(record=True, action="always") as caught:
        env.step(Action.FOLD)
        env.step(Action.BIG_BET)
    assert ["forfeits the hand" in str(warning.message) for warning in caught] == [True]
    assert [info["illegal_action"] for info in env.infos.values()] == [1, 1, 0]
    assert finish(env) == [-3 / 4, -1 / 4, 4 / 4]
    env.reset()
    assert not any(info["illegal_action"] for info in env.infos.values())


@pytest.mark.parametrize("action", [7, -1, 2.0, None, [2]])
def test_a_value_outside_the_action_space_always_raises(action):
    with pytest.raises(IllegalActionError, match="one integer from 0 to 6"):
        three().step(action)


def test_reset_options_hold_for_one_hand():
    env = three(options={"stacks": [5, 6, 7], "irregularities": [ExposedHoleCard(1)]})
    assert (env.hand.stacks, env.hand.upcards(1)) == ((4, 5, 6), ("Kh",))
    assert "Seat 1 is dealt Kh face up by mistake." in map(str, env.announcements)
    assert finish(env) == [chips / 4 for chips in env.hand.payoffs]
    fresh = stud_env.env(num_players=3)
    for each in (env, fresh):
        each.reset(seed=5)
    assert same(env.state(), fresh.state())
    assert env.state() in env.state_space
    assert finish(env) == finish(fresh)


def test_misuse_names_its_cause():
    with pytest.raises(ValueError, match="unknown option 'players'"):
        stud_env.env(players=3)
    with pytest.raises(ValueError, match="unknown render_mode"):
        stud_env.env(render_mode="text")
    with pytest.raises(ValueError, match="render_seat"):
        stud_env.env(render_seat=2)
    with pytest.raises(RuntimeError, match="call reset"):
        stud_env.env().step(2)
    with pytest.raises(ValueError, match="unknown reset option 'stack'; did you mean 'stacks'"):
        three(options={"stack": 5})
