"""Opponents that need no training."""

from collections.abc import Callable

import numpy as np

from stud_env.native.records import Array
from stud_env.policies.heuristic import CERTAIN, Heuristic
from stud_env.policies.protocol import Policy
from stud_env.rules import Action, Rules

PASSIVE = (Action.CHECK_CALL, Action.BRING_IN)
AGGRESSIVE = (Action.BIG_BET, Action.SMALL_BET, Action.COMPLETE, *PASSIVE)


def first_legal(masks: Array, preferences: tuple[Action, ...]) -> Array:
    """Certainty of the first legal action among the preferences."""
    order = np.array(preferences)
    return np.asarray(CERTAIN.take(order[masks.take(order, axis=1).argmax(axis=1)], axis=0))


def play_at_random(observations: Array, masks: Array) -> Array:
    return np.asarray(masks / masks.sum(axis=1, keepdims=True), np.float32)


def always_call(observations: Array, masks: Array) -> Array:
    return first_legal(masks, PASSIVE)


def always_raise(observations: Array, masks: Array) -> Array:
    return first_legal(masks, AGGRESSIVE)


SCRIPTED: dict[str, Callable[[Rules], Policy]] = {
    "random": lambda rules: play_at_random,
    "call": lambda rules: always_call,
    "raise": lambda rules: always_raise,
    "heuristic": Heuristic,
}
