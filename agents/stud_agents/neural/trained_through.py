"""Somebody else's network, with the wrappers that it was trained through, as a Policy."""

from collections.abc import Callable
from copy import copy
from functools import partial
from operator import itemgetter
from typing import Any, Literal, get_args

import gymnasium
import numpy as np
import torch
from gymnasium.vector import VectorObservationWrapper, VectorWrapper
from gymnasium.vector.utils import concatenate, create_empty_array, iterate
from gymnasium.wrappers import NormalizeObservation, vector
from scipy.special import softmax
from torch.utils._pytree import tree_map

from stud_env import NUM_ACTIONS, Array, BatchEnv, CompactPolicy, Layout, to_one_hot
from stud_env.envs.wrappers import View
from stud_env.rules import refuse_unknown

Outputs = Literal["logits", "values", "probabilities"]
Step = Callable[[Any], Any]  # from a batch of observations to another


def as_policy(
    network: Callable[[Any], Any], env: Any, outputs: Outputs = "logits"
) -> CompactPolicy:
    """Make a Policy of a network, which is then shown what it was shown in training.

    Args:
        network: From a batch of `env`'s observations to a number for each of the 7 actions. A torch
            module is given tensors on its device, and any other function NumPy arrays. If it
            returns a tuple, the first part is used.
        env: The one-hand environment, of any interface, inside all its wrappers. They may be ours,
            or any Gymnasium wrapper that maps each observation by itself.
        outputs: `logits` and `probabilities` are played by, over the legal actions. Of `values`, as
            DQN learns, the best legal action is taken.

    Returns:
        A Policy for `env`'s game, for `evaluate`, `exploit` or an environment's `opponent`.
    """
    refuse_unknown("outputs", [outputs], get_args(Outputs))
    steps: list[Step] = []
    while (inner := _inside(env)) is not None:
        steps[:0], env = _steps_of(env, inner), inner
    if isinstance(env, BatchEnv):  # whose observations come without their masks
        steps.append(itemgetter("observation"))
    layout = getattr(env, "layout", None)
    if not isinstance(layout, Layout):
        raise ValueError(
            "as_policy takes a one-hand stud environment, whose observations are arrays"
        )
    return TrainedThrough(network, layout, steps, outputs)


def _inside(env: Any) -> Any:
    """What a wrapper wraps, or the first of a vector of environments."""
    held = vars(env)
    return held["envs"][0] if "envs" in held else held.get("env", held.get("venv"))


def _steps_of(wrapper: Any, inner: Any) -> list[Step]:
    if isinstance(view := vars(wrapper).get("view"), View):
        return [view]
    if isinstance(wrapper, NormalizeObservation | vector.NormalizeObservation):
        wrapper = copy(wrapper)
        wrapper.update_running_mean = False  # scoring must not change what it has learned
    if isinstance(wrapper, vector.VectorizeTransformObservation):
        return [partial(_row_by_row, wrapper.wrapper, inner.single_observation_space)]
    if isinstance(wrapper, VectorObservationWrapper):
        return [wrapper.observations]
    if isinstance(wrapper, gymnasium.ObservationWrapper):
        return [partial(_row_by_row, wrapper, inner.observation_space)]
    if hasattr(type(wrapper), "normalize_obs"):  # Stable-Baselines3's VecNormalize
        return [wrapper.normalize_obs]
    maps = isinstance(wrapper, gymnasium.Wrapper | VectorWrapper) or "venv" in vars(wrapper)
    if maps and wrapper.observation_space != inner.observation_space:
        raise ValueError(f"{type(wrapper).__name__} does not map each observation by itself")
    return []


def _row_by_row(wrapper: Any, space: Any, batch: Any) -> Any:
    rows = [
        wrapper.observation(row)
        for row in iterate(gymnasium.vector.utils.batch_space(space), batch)
    ]
    out: Any = create_empty_array(wrapper.observation_space, len(rows))
    return concatenate(wrapper.observation_space, rows, out)


class TrainedThrough(CompactPolicy):
    def __init__(
        self, network: Callable[[Any], Any], layout: Layout, steps: list[Step], outputs: Outputs
    ) -> None:
        self.network, self.layout, self.steps, self.outputs = network, layout, steps, outputs
        self.rules, self.__name__ = (
            layout.rules,
            getattr(network, "__name__", type(network).__name__),
        )

    @torch.no_grad()
    def play(self, compact: Array, masks: Array) -> Array:
        vectors = (
            compact if self.layout.observation == "compact" else to_one_hot(compact, self.rules)
        )
        seen: Any = {"observation": vectors, "action_mask": masks}
        for step in self.steps:
            seen = step(seen)
        if isinstance(self.network, torch.nn.Module):
            device = next(self.network.parameters(), torch.empty(0)).device
            seen = tree_map(partial(torch.as_tensor, device=device), seen)
        answer = self.network(seen)
        scores = torch.as_tensor(answer[0] if isinstance(answer, tuple) else answer)
        if scores.shape != masks.shape:
            raise ValueError(
                f"the network must return shape {masks.shape}, not {tuple(scores.shape)}"
            )
        return _probabilities(scores.double().cpu().numpy(), masks, self.outputs)


def _probabilities(scores: Array, masks: Array, outputs: Outputs) -> Array:
    if outputs == "probabilities":
        odds = (scores + 1e-30) * masks
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))
    scores = np.where(masks, scores, -np.inf)
    best = np.eye(NUM_ACTIONS)[scores.argmax(axis=1)]
    return np.asarray(best if outputs == "values" else softmax(scores, axis=1))
