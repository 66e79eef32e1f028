"""What Gymnasium's and PettingZoo's users expect of any environment."""

import gymnasium
import numpy as np
import pettingzoo
import pytest
from helpers import same

import stud_env

ID = "SevenCardStud-v0"
FACES = {
    "AEC": stud_env.env,
    "single": lambda: gymnasium.make(ID, opponent="call"),
    "vector": lambda: gymnasium.make_vec(ID, 2, opponent="call"),
}


def deal(env, seed=None):
    env.reset(seed=seed)
    hand = env.unwrapped.hand
    return (hand(0) if callable(hand) else hand).seed


def passively(observation):
    return observation["action_mask"][..., 1:].argmax(axis=-1) + 1


@pytest.mark.parametrize("face", FACES)
@pytest.mark.parametrize("seed_first", [None, 5])
def test_an_assigned_generator_decides_unseeded_resets(face, seed_first):
    def deals(generator_seed, first):
        env = FACES[face]()
        env.reset(seed=first)
        env.np_random = np.random.default_rng(generator_seed)
        return [deal(env) for _ in range(3)]

    assert deals(1, seed_first) == deals(1, 6) != deals(2, seed_first)
    assert len(set(deals(1, seed_first))) == 3


@pytest.mark.parametrize("face", FACES)
def test_a_seed_of_any_size_starts_a_run(face):
    one, other = FACES[face](), FACES[face]()
    assert [deal(one, 2**100), deal(one)] == [deal(other, 2**100), deal(other)]
    assert len({deal(one, seed) for seed in (0, 2**64, 2**100)}) == 3


def test_the_vector_environment_takes_a_seed_for_each_table():
    ours, theirs = (gymnasium.make_vec(ID, 3, mode) for mode in (None, "sync"))
    for seeds in [7, 2**70, 3], [None, 1, None], None:
        assert same(ours.reset(seed=seeds)[0], theirs.reset(seed=seeds)[0])
    with pytest.raises(ValueError, match="lists 2 seeds for 3 tables"):
        ours.reset(seed=[1, 2])


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_max_episode_steps_truncates_as_in_gymnasiums_own(mode):
    game = {"max_episode_steps": 3, "opponent": "random"}
    ours = gymnasium.make_vec(ID, 8, autoreset_mode=mode, **game)
    theirs = gymnasium.make_vec(ID, 8, "sync", {"autoreset_mode": mode}, **game)
    observation, truncations = ours.reset(seed=[*range(8)])[0], 0
    theirs.reset(seed=[*range(8)])
    for _ in range(20):
        outcome, expected = (envs.step(passively(observation))[:4] for envs in (ours, theirs))
        assert same(outcome, expected)
        observation, truncations = outcome[0], truncations + outcome[3].sum()
    assert truncations > 8


def test_max_cycles_truncates_every_seat():
    env = pettingzoo.make("aec", "stud/razz-v0", max_cycles=2)
    env.reset(seed=0)
    endings = []
    for _ in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        endings.append((reward, terminated, truncated))
        env.step(None if truncated else passively(observation))
    assert endings == [(0, False, False)] * 4 + [(0, False, True)] * 2


def test_each_environment_has_its_own_metadata():
    envs = [stud_env.env(), stud_env.env(variant="razz"), gymnasium.make("StudHiLo-v0").unwrapped]
    envs += [gymnasium.make_vec("MiniStud-v0"), gymnasium.make("StudHiLo-v0").unwrapped]
    names = ["seven_card_stud_v0", "razz_v0", "stud_hi_lo_v0", "mini_stud_v0", "stud_hi_lo_v0"]
    assert [env.metadata["name"] for env in envs] == names
    assert len({id(env.metadata["render_modes"]) for env in envs}) == len(envs)
