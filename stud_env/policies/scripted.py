"""Opponents that need no training."""

from collections.abc import Callable

import numpy as np

from stud_env.native.records import Array
from stud_env.policies.heuristic import Heuristic
from stud_env.policies.protocol import Policy
from stud_env.rules import Action, Rules

CERTAIN = np.eye(len(Action), dtype=np.float32)
BITS = 1 << np.arange(len(Action))
MASKS = np.arange(2 ** len(Action))[:, None] & BITS > 0
EVEN = (MASKS / np.maximum(MASKS.sum(axis=1, keepdims=True), 1)).astype(np.float32)
PASSIVE = (Action.CHECK_CALL, Action.BRING_IN)
AGGRESSIVE = (Action.BIG_BET, Action.SMALL_BET, Action.COMPLETE, *PASSIVE)


def first_legal(masks: Array, preferences: tuple[Action, ...]) -> Array:
    """Certainty of the first legal action among the preferences."""
    order = np.array(preferences)
    return np.asarray(CERTAIN.take(order[masks.take(order, axis=1).argmax(axis=1)], axis=0))


class Blind:
    """Plays its first legal preference, or with none, at random. It fits any game."""

    observation, ignores_order, ignores_suits = "compact", True, True
    memoryless = cheap = True

    def __init__(self, name: str, preferences: tuple[Action, ...] = ()) -> None:
        self.__name__, self.preferences = name, preferences

    def __call__(self, observations: Array, masks: Array) -> Array:
        if self.preferences:
            return first_legal(masks, self.preferences)
        return np.asarray(EVEN.take(masks.astype(np.bool_) @ BITS, axis=0))


SCRIPTED: dict[str, Callable[[Rules], Policy]] = {
    "random": lambda rules: Blind("random"),
    "call": lambda rules: Blind("call", PASSIVE),
    "raise": lambda rules: Blind("raise", AGGRESSIVE),
    "heuristic": Heuristic,
}
