"""Doing to a batch of observations what an environment's wrappers do, or refusing to."""

from collections.abc import Callable
from copy import copy, deepcopy
from functools import partial
from inspect import getattr_static
from itertools import product
from operator import itemgetter
from types import SimpleNamespace
from typing import Any

import gymnasium
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AsyncVectorEnv, VectorObservationWrapper
from gymnasium.vector.utils import batch_space, concatenate, create_empty_array, iterate
from gymnasium.wrappers import NormalizeObservation, vector

from stud_env import BatchEnv, Layout
from stud_env.envs.wrappers import View

Step = Callable[[Any], Any]  # from a batch of observations to another

# Through these a wrapper could change what a network sees, or what its action does.
METHODS = "reset", "step", "observe", "last", "step_async", "step_wait"
# Each library's classes whose METHODS change neither, or do only what `_steps_of` does.
KNOWN = {
    "gymnasium": "Wrapper ObservationWrapper RewardWrapper OrderEnforcing PassiveEnvChecker "
    "TimeLimit Autoreset RecordEpisodeStatistics NormalizeReward RecordVideo RenderCollection "
    "HumanRendering VectorWrapper VectorObservationWrapper VectorRewardWrapper "
    "NormalizeObservation DictInfoToList SyncVectorEnv AsyncVectorEnv NumpyToTorch "
    "ArrayConversion VectorizeTransformObservation",
    "stud_agents": "SingleWithoutLuck VectorWithoutLuck AECWithoutLuck",
    "pettingzoo": "AECEnv BaseWrapper OrderEnforcingWrapper AssertOutOfBoundsWrapper "
    "TerminateIllegalWrapper CaptureStdoutWrapper",
    "stable_baselines3": "VecEnv VecEnvWrapper DummyVecEnv Monitor VecMonitor VecNormalize "
    "VecCheckNan VecVideoRecorder",
}
# All that a wrapper may read of its environment. Anything else may be of the hand in play there.
CONSTANTS = "rules", "layout", "observation_space", "action_space", "single_observation_space"
ONE_HAND = "as_policy takes a one-hand stud environment, whose observations are arrays"


def follow(env: Any) -> tuple[Layout, list[Step]]:
    """The innermost environment's layout, and the steps from its observations to `env`'s."""
    layers = [env]
    while (inner := _inside(layers[-1])) is not None:
        layers.append(inner)
    layout = getattr(layers[-1], "layout", None)
    if not isinstance(layout, Layout) or vars(layers[-1]).get("_dialogue"):
        raise ValueError(ONE_HAND)
    for layer in layers:
        _check_known(layer)
    batch, steps = BatchEnv(layout.rules, 8, 0, observation=layout.observation).reset(), []
    seen: Any = {"observation": batch.observation, "action_mask": batch.action_mask}
    for inner, wrapper in zip(layers[:0:-1], layers[-2::-1], strict=True):
        for step in _steps_of(wrapper, inner):
            seen = _tried(step, seen, wrapper, inner)
            steps.append(step)
    if isinstance(layers[-1], BatchEnv):  # whose observations come without their masks
        steps.append(itemgetter("observation"))
    return layout, steps


def _inside(env: Any) -> Any:
    """What a wrapper wraps, or the first of a vector of environments."""
    if isinstance(env, AsyncVectorEnv):
        return _as_in_its_process(env)
    held = vars(env)
    return held["envs"][0] if "envs" in held else held.get("env", held.get("venv"))


def _as_in_its_process(envs: AsyncVectorEnv) -> Any:
    """The first environment, made again here, with what its normaliser has learned there."""
    normalisers, layer = [], (first := envs.env_fns[0]())
    while layer is not None:
        normalisers += [layer] * isinstance(layer, NormalizeObservation)
        layer = _inside(layer)
    if normalisers[1:]:
        raise ValueError("as_policy cannot follow two normalisers in an async environment")
    for normaliser in normalisers:
        normaliser.obs_rms = envs.get_attr("obs_rms")[0]
    return first


def _refusal(wrapper: Any, cause: str) -> ValueError:
    return ValueError(
        f"as_policy cannot follow {type(wrapper).__name__}, which {cause}: give the environment "
        "without it if it changes neither observations nor actions, or write the Policy yourself"
    )


def _check_known(layer: Any) -> None:
    for name in METHODS:
        if (method := getattr_static(layer, name, None)) is not None:
            library = str(getattr(method, "__module__", "")).partition(".")[0]
            owner = getattr(method, "__qualname__", "").partition(".")[0]
            if library != "stud_env" and owner not in KNOWN.get(library, "").split():
                raise _refusal(layer, f"has its own {name}(), so may not map each row by itself")


def _steps_of(wrapper: Any, inner: Any) -> list[Step]:
    if isinstance(view := vars(wrapper).get("view"), View):
        return [view]
    if isinstance(wrapper, NormalizeObservation | vector.NormalizeObservation):
        wrapper = copy(wrapper)
        wrapper.update_running_mean = False  # scoring must not change what it has learned
    if isinstance(wrapper, vector.VectorizeTransformObservation):
        _check_known(wrapper.wrapper)
        return [partial(_row_by_row, wrapper.wrapper, inner.single_observation_space)]
    if isinstance(wrapper, VectorObservationWrapper):
        return [wrapper.observations]
    if isinstance(wrapper, gymnasium.ObservationWrapper):
        return [partial(_row_by_row, wrapper, inner.observation_space)]
    if hasattr(type(wrapper), "normalize_obs"):  # Stable-Baselines3's VecNormalize
        return [wrapper.normalize_obs]
    return []


def _tried(step: Step, seen: Any, wrapper: Any, inner: Any) -> Any:
    """What a step makes of a batch, if a copy of it, cut off from the game, always makes that."""
    if isinstance(step, View) or hasattr(type(wrapper), "normalize_obs"):
        return step(seen)
    constant = SimpleNamespace()
    for name, source in product(CONSTANTS, (inner.unwrapped, inner)):
        vars(constant).update({name: getattr(source, name)} if hasattr(source, name) else {})
    constant.unwrapped = constant
    twin = deepcopy(step, {id(inner): constant})
    try:
        first, *later = (deepcopy(twin(deepcopy(seen))) for _ in range(3))
    except AttributeError as error:
        raise _refusal(wrapper, f"reads its environment's {error.name}") from error
    if not all(data_equivalence(first, again, exact=True) for again in later):
        raise _refusal(wrapper, "is random or has a memory, so does not map each row by itself")
    return first


def _row_by_row(wrapper: Any, space: Any, batch: Any) -> Any:
    rows = [wrapper.observation(row) for row in iterate(batch_space(space), batch)]
    out: Any = create_empty_array(wrapper.observation_space, len(rows))
    return concatenate(wrapper.observation_space, rows, out)
