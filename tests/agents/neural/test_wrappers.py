"""Features and plain boxes as observations, and a network trained through them as a Policy."""

import runpy
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import wrappers
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test
from pettingzoo.utils import BaseWrapper

import stud_env
from stud_agents import Features, as_policy, with_features
from stud_env import BatchEnv, Rules, with_box

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def boxed_features(env):
    return with_box(with_features(env))


@pytest.mark.parametrize("wrap", [with_features, with_box, boxed_features])
def test_the_checkers_pass(wrap):
    check_env(wrap(gymnasium.make("Razz-v0", num_players=3)), skip_render_check=True)
    api_test(wrap(stud_env.env(num_players=4)), num_cycles=200)


def test_the_vector_form_restates_every_observation():
    plain, wrapped = (
        gymnasium.make_vec("StudHiLo-v0", 50, autoreset_mode="SameStep") for _ in "ab"
    )
    wrapped, features = boxed_features(wrapped), Features(plain.rules)
    actions = plain.reset(seed=0)[0]["action_mask"].argmax(axis=1)
    wrapped.reset(seed=0)
    raw, (seen, *_, info) = plain.step(actions)[0], wrapped.step(actions)
    assert seen in wrapped.observation_space
    assert np.allclose(255 * seen, features(*raw.values()).features)
    assert np.array_equal(info["action_mask"], raw["action_mask"])
    assert info["final_obs"][info["_final_obs"]][0] in wrapped.single_observation_space


def test_each_agents_info_has_its_own_mask():
    env = with_box(stud_env.env(num_players=3))
    env.reset(seed=0)
    assert [a for a, info in env.infos.items() if info["action_mask"].any()] == [
        env.agent_selection
    ]
    assert env.last()[4]["action_mask"].tolist() == [0, 0, 1, 1, 0, 0, 0]


def single(**options):
    return gymnasium.make("Razz-v0", num_players=3, **options)


def many(**options):
    return gymnasium.make_vec("Razz-v0", 1, num_players=3, **options)


def normalised(env, wrapper):
    env = wrapper(env)
    for seed in range(20):
        env.reset(seed=seed)
    env.update_running_mean = False
    return env


@pytest.mark.parametrize(
    "make",
    [
        lambda: with_box(single(observation="compact")),
        lambda: wrappers.RecordEpisodeStatistics(boxed_features(single())),
        lambda: wrappers.FlattenObservation(with_features(single())),
        lambda: normalised(boxed_features(single()), wrappers.NormalizeObservation),
        lambda: boxed_features(many()),
        lambda: wrappers.vector.FlattenObservation(many()),
        lambda: normalised(with_box(many()), wrappers.vector.NormalizeObservation),
        lambda: gymnasium.vector.SyncVectorEnv([lambda: boxed_features(single())]),
    ],
)
def test_a_network_is_shown_what_it_saw_in_training(make):
    env, shown = make(), []
    seen, raw = env.reset(seed=3)[0], single().reset(seed=3)[0]
    policy = as_policy(lambda batch: shown.append(batch) or np.zeros((3, 7)), env)
    answer = policy(*(np.tile(raw[key], (3, 1)) for key in ("observation", "action_mask")))
    assert np.allclose(shown[0], np.tile(seen, (3, 1)))
    assert np.allclose(answer, raw["action_mask"] / raw["action_mask"].sum())
    assert policy.rules == Rules(3, "razz")


def test_a_torch_module_plays_by_its_logits_or_its_best_value():
    envs = with_features(BatchEnv(Rules(), 5, seed=0))
    step, raw = envs.reset(), BatchEnv(Rules(), 5, seed=0).reset()
    network = torch.nn.Linear(step.observation.shape[1], 7)
    logits = network(torch.from_numpy(step.observation)).masked_fill(
        torch.from_numpy(step.action_mask) == 0, -1e9
    )
    assert np.allclose(as_policy(network, envs)(*raw[:2]), logits.softmax(1).detach(), atol=1e-6)
    assert (as_policy(network, envs, "values")(*raw[:2])[range(5), logits.argmax(1)] == 1).all()
    table = as_policy(network, boxed_features(stud_env.env()))
    assert np.allclose(table(*raw[:2]), as_policy(network, envs)(*raw[:2]))


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: with_features(with_box(single())), "with_box goes outside"),
        (lambda: with_features(single(observation="text")), "own observations"),
        (lambda: as_policy(len, wrappers.FrameStackObservation(single(), 2)), "by itself"),
        (lambda: as_policy(len, gymnasium.make("StudMatch-v0")), "one-hand"),
    ],
)
def test_what_cannot_work_is_refused(attempt, cause):
    with pytest.raises(ValueError, match=cause):
        attempt()


@pytest.mark.release
def test_the_self_play_example_learns():
    example = runpy.run_path(str(Path(__file__).parents[3] / "examples" / "self_play_ppo.py"))
    won = example["main"](example["Args"](total_timesteps=1_500_000))
    assert won.msb_per_hand > -450  # from about -830


class Doubling(BaseWrapper):
    def observe(self, agent):
        seen = super().observe(agent)
        return seen | {"observation": 2 * seen["observation"]}


class Reversing(gymnasium.Wrapper):
    def step(self, action):
        return self.env.step(6 - action)


class Smoothing(gymnasium.ObservationWrapper):
    mean = 0

    def observation(self, seen):
        self.mean = (self.mean + seen) / 2
        return self.mean


class Peeking(gymnasium.ObservationWrapper):
    def observation(self, seen):
        return seen * self.unwrapped.seat


@pytest.mark.parametrize(
    ("make", "wrapper"),
    [
        (lambda: Doubling(stud_env.env()), "Doubling"),
        (lambda: Reversing(single()), "Reversing"),
        (lambda: gymnasium.vector.SyncVectorEnv([lambda: Reversing(single())]), "Reversing"),
        (lambda: wrappers.DelayObservation(single(), 1), "DelayObservation"),
        (lambda: wrappers.TransformAction(single(), lambda a: 6 - a, None), "TransformAction"),
        (lambda: wrappers.vector.TransformAction(many(), lambda a: 6 - a), "TransformAction"),
        (lambda: wrappers.StickyAction(single(), 0.5), "StickyAction"),
        (lambda: Smoothing(with_box(single())), "Smoothing"),
        (lambda: Peeking(with_box(single())), "Peeking"),
        (
            lambda: wrappers.TransformObservation(with_box(single()), np.random.permutation, None),
            "TransformObservation",
        ),
    ],
)
def test_a_wrapper_that_cannot_be_followed_is_refused_by_name(make, wrapper):
    with pytest.raises(ValueError, match=f"cannot follow {wrapper}"):
        as_policy(len, make())


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_an_async_vector_is_followed_with_what_its_normaliser_has_learned():
    envs = gymnasium.vector.AsyncVectorEnv(
        [lambda: wrappers.NormalizeObservation(with_box(single(opponent="call")))]
    )
    for seed in range(20):
        envs.reset(seed=seed)
    envs.set_attr("update_running_mean", False)
    seen, raw, shown = envs.reset(seed=3)[0], single(opponent="call").reset(seed=3)[0], []
    policy = as_policy(lambda batch: shown.append(batch) or np.zeros((1, 7)), envs)
    envs.close()
    policy(raw["observation"][None], raw["action_mask"][None])
    assert np.allclose(shown[0], seen)


@pytest.mark.parametrize("through_a_function", [False, True])
def test_a_module_plays_in_evaluation_mode_and_is_left_as_it_was(through_a_function):
    envs, nn = BatchEnv(Rules(), 5, seed=0), torch.nn
    seen = envs.reset()[:2]
    module = nn.Sequential(nn.Linear(624, 7), nn.BatchNorm1d(7), nn.Dropout(0.5), nn.Dropout())
    module[3].eval()
    network = (lambda batch: module(torch.as_tensor(batch))) if through_a_function else module
    answer = as_policy(network, envs)(*seen)
    assert [part.training for part in module] == [True, True, True, False]
    assert module[1].num_batches_tracked == 0
    logits = module.eval()(torch.as_tensor(seen[0])).masked_fill(torch.tensor(seen[1]) == 0, -1e9)
    assert np.allclose(answer, logits.softmax(1).detach(), atol=1e-6)


def test_compact_observations_suit_a_float_network_or_an_embedding():
    envs, nn = BatchEnv(Rules(), 5, seed=0, observation="compact"), torch.nn
    seen = envs.reset()[:2]
    embedding = nn.Sequential(nn.Embedding(256, 1), nn.Flatten(), nn.Linear(108, 7))
    for network, dtype in (nn.Linear(108, 7), torch.float32), (embedding, torch.int64):
        values = network(torch.tensor(seen[0], dtype=dtype)).detach().numpy()
        best = np.where(seen[1], values, -np.inf).argmax(axis=1)
        assert np.array_equal(as_policy(network, envs, "values")(*seen).argmax(axis=1), best)


@pytest.mark.slow
def test_a_network_that_was_trained_on_counts_is_shown_counts():
    envs, network = BatchEnv(Rules(), 50, seed=0, observation="counts"), torch.nn.Linear(374, 7)
    counts, masks = envs.reset()[:2]
    values = network(torch.tensor(counts)).detach().numpy()
    policy, best = (
        as_policy(network, envs, "values"),
        np.where(masks, values, -np.inf).argmax(axis=1),
    )
    for seen in counts, BatchEnv(Rules(), 50, seed=0).reset().observation:
        assert np.array_equal(policy(seen, masks).argmax(axis=1), best)


@pytest.mark.parametrize("outputs", ["logits", "values", "probabilities"])
def test_a_network_that_gives_nan_gets_no_score(outputs):
    envs = BatchEnv(Rules(), 5, seed=0)
    scores = np.where(np.arange(7) == 3, np.nan, np.ones((5, 7)))
    with pytest.raises(ValueError, match="NaN"):
        as_policy(lambda batch: scores, envs, outputs)(*envs.reset()[:2])
