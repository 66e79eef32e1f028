"""Somebody else's network, with the wrappers that it was trained through, as a Policy."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, Literal, get_args

import numpy as np
import torch
from scipy.special import softmax
from torch import nn
from torch.nn.modules.module import register_module_forward_pre_hook
from torch.utils._pytree import tree_map

from stud_agents.neural.following import Step, follow
from stud_env import NUM_ACTIONS, Array, CompactPolicy, Layout
from stud_env.policies.traits import name_of_policy
from stud_env.rules import refuse_unknown

Outputs = Literal["logits", "values", "probabilities"]


def as_policy(
    network: Callable[[Any], Any], env: Any, outputs: Outputs = "logits"
) -> CompactPolicy:
    """Make a Policy of a network, which is then shown what it was shown in training.

    Args:
        network: From a batch of `env`'s observations to a number for each of the 7 actions. A torch
            module is given tensors on its device, and any other function NumPy arrays. If it
            returns a tuple, the first part is used. Torch modules play in evaluation mode.
        env: The one-hand environment, of any interface, inside all its wrappers. They may be ours,
            or any Gymnasium wrapper that maps each observation by itself.
        outputs: `logits` and `probabilities` are played by, over the legal actions. Of `values`, as
            DQN learns, the best legal action is taken.

    Returns:
        A Policy for `env`'s game, for `evaluate`, `exploit` or an environment's `opponent`.

    Raises:
        ValueError: A wrapper may change the observations or actions in some other way.
    """
    refuse_unknown("outputs", [outputs], get_args(Outputs))
    return TrainedThrough(network, *follow(env), outputs)


class TrainedThrough(CompactPolicy):
    def __init__(
        self, network: Callable[[Any], Any], layout: Layout, steps: list[Step], outputs: Outputs
    ) -> None:
        self.network, self.layout, self.steps, self.outputs = network, layout, steps, outputs
        self.rules, self.__name__ = layout.rules, name_of_policy(network)
        self.ignores_suits = layout.observation == "counts"
        self.memoryless = getattr(network, "memoryless", True)
        self.cheap = getattr(network, "cheap", isinstance(network, nn.Module))

    @torch.no_grad()
    def play(self, compact: Array, masks: Array) -> Array:
        vectors = self.layout.convert(compact.copy())
        seen: Any = {"observation": vectors, "action_mask": masks.copy()}
        for step in self.steps:
            seen = step(seen)
        if isinstance(self.network, nn.Module):
            seen = tree_map(partial(_as_input, self.network), seen)
        with _evaluation_mode(self.network):
            answer = self.network(seen)
        scores = torch.as_tensor(answer[0] if isinstance(answer, tuple) else answer)
        if scores.shape != masks.shape:
            raise ValueError(
                f"the network must return shape {masks.shape}, not {tuple(scores.shape)}"
            )
        return _probabilities(scores.double().cpu().numpy(), masks, self.outputs)


def _as_input(network: nn.Module, array: Array) -> torch.Tensor:
    """Numbers take the type of the network's weights, and compact bytes that of any embedding."""
    weights = next((p for p in network.parameters() if p.is_floating_point()), torch.empty(0))
    tensor = torch.as_tensor(array, device=weights.device)
    if tensor.dtype == torch.uint8:
        embeds = any(isinstance(m, nn.Embedding | nn.EmbeddingBag) for m in network.modules())
        return tensor.to(torch.int64 if embeds else weights.dtype)
    return tensor.to(weights.dtype) if tensor.is_floating_point() else tensor


@contextmanager
def _evaluation_mode(network: Callable[[Any], Any]) -> Iterator[None]:
    """No dropout, and no statistics kept, in a module or in any that a function calls."""
    thread = threading.current_thread()

    def switch(module: object, *_: Any) -> None:
        if isinstance(module, nn.Module) and threading.current_thread() is thread:
            for part in filter(lambda part: part.training, module.modules()):
                undo.callback(setattr, part, "training", True)
                part.training = False

    with ExitStack() as undo:
        switch(getattr(network, "__self__", network))
        if not isinstance(network, nn.Module):
            undo.enter_context(register_module_forward_pre_hook(switch))
        yield


def _probabilities(scores: Array, masks: Array, outputs: Outputs) -> Array:
    scores = np.where(masks, scores, 0 if outputs == "probabilities" else -np.inf)
    if not np.isfinite(scores.max(axis=1)).all():
        raise ValueError(f"the network's {outputs} for the legal actions are NaN or infinite")
    if outputs == "probabilities":
        if (scores < 0).any():
            raise ValueError('the network gave a negative probability: are its outputs "logits"?')
        odds = (scores + 1e-30) * masks
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))
    best = np.eye(NUM_ACTIONS)[scores.argmax(axis=1)]
    return np.asarray(best if outputs == "values" else softmax(scores, axis=1))
