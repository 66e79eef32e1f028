"""What a policy is, and how to get actions out of one."""

from typing import Protocol

import numpy as np

from stud_env.engine.state import NUM_ACTIONS
from stud_env.native.kernel import compiled, kernel
from stud_env.native.records import Array

TOLERANCE = 1e-2  # on the sum: bfloat16 rounds each probability by up to 0.4%
STRAY = 1e-3  # on what is negative, or given to masked-out actions


class Policy(Protocol):
    """Maps [n, values] observations and [n, 7] masks to [n, 7] action probabilities.

    It sees nothing else, so it cannot cheat. The observations are one-hot vectors. A policy may
    also have any of the attributes that `CompactPolicy` describes.
    """

    def __call__(self, observations: Array, masks: Array, /) -> Array: ...


@compiled
def normalise(answer: Array, mask: Array, out: Array) -> bool:
    """False unless the answer is a distribution over the legal actions, but for rounding."""
    legal = total = 0.0
    for action in range(NUM_ACTIONS):
        total += abs(answer[action])
        out[action] = max(answer[action], 0.0) * (mask[action] != 0)
        legal += out[action]
    for action in range(NUM_ACTIONS):
        out[action] /= legal
    return abs(legal - 1) < TOLERANCE and total - legal < STRAY


@kernel
def _first_faulty(answers: Array, masks: Array, out: Array) -> int:
    for row in range(len(masks)):
        if not normalise(answers[row], masks[row], out[row]):
            return row
    return -1


def check_masks(observations: Array, masks: Array) -> None:
    if np.shape(masks) != (len(observations), NUM_ACTIONS):
        raise ValueError(f"masks must have shape ({len(observations)}, 7), not {np.shape(masks)}")


def ask(policy: Policy, observations: Array, masks: Array) -> Array:
    """Call a policy, and check that its answer is a distribution over the legal actions.

    Args:
        policy: Any Policy.
        observations: [n, values]
        masks: [n, 7]

    Returns:
        [n, 7] probabilities.
    """
    check_masks(observations, masks)
    return checked(policy(observations, masks.copy()), masks)


def checked(answer: Array, masks: Array) -> Array:
    answer = np.ascontiguousarray(answer, np.float64)
    if answer.shape != masks.shape:
        raise ValueError(f"a policy must return shape {masks.shape}, not {answer.shape}")
    probabilities = np.empty_like(answer)
    row = _first_faulty(answer, masks, probabilities)
    if row >= 0:
        raise ValueError(
            f"a policy must return probabilities that sum to 1 over the legal actions; "
            f"for the mask {masks[row].tolist()} it returned {answer[row].round(4).tolist()}"
        )
    return probabilities


@compiled
def choose(probabilities: Array, roll: float) -> int:
    """The action that a uniform number picks. It never has probability 0."""
    chosen = 0
    for action in range(NUM_ACTIONS):
        if probabilities[action] > 0:
            chosen = action
            roll -= probabilities[action]
            if roll < 0:
                break
    return chosen


@kernel
def _sample(probabilities: Array, rolls: Array, actions: Array) -> None:
    for row in range(len(actions)):
        actions[row] = choose(probabilities[row], rolls[row])


def sample(probabilities: Array, rolls: Array) -> Array:
    """An action for each row of [n, 7] probabilities, given a uniform number for each."""
    if probabilities.shape != (len(rolls), NUM_ACTIONS):
        raise ValueError(f"expected shape ({len(rolls)}, 7), not {probabilities.shape}")
    actions = np.empty(len(rolls), np.int64)
    _sample(probabilities, rolls, actions)
    return actions
