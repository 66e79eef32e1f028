"""The features as an environment's observation."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

import stud_env
from stud_agents import Features, with_features

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_the_checkers_pass():
    check_env(with_features(gymnasium.make("Razz-v0", num_players=3)), skip_render_check=True)
    api_test(with_features(stud_env.env(num_players=4)), num_cycles=200)


def test_the_vector_form_restates_every_observation():
    plain, wrapped = (
        gymnasium.make_vec("StudHiLo-v0", 50, autoreset_mode="SameStep") for _ in "ab"
    )
    wrapped, features = with_features(wrapped), Features(plain.rules)
    actions = plain.reset(seed=0)[0]["action_mask"].argmax(axis=1)
    wrapped.reset(seed=0)
    raw, (seen, *_, info) = plain.step(actions)[0], wrapped.step(actions)
    assert seen in wrapped.observation_space
    assert np.allclose(255 * seen["observation"], features(*raw.values()).features)
    assert info["final_obs"][info["_final_obs"]][0] in wrapped.single_observation_space
