"""What a policy is, and how to get actions out of one."""

from typing import Protocol, cast

import numpy as np

from stud_env.engine.state import NUM_ACTIONS
from stud_env.native.kernel import compiled, kernel
from stud_env.native.records import Array
from stud_env.rules import Rules

TOLERANCE = 1e-2  # on the sum: bfloat16 rounds each probability by up to 0.4%
STRAY = 1e-3  # on what is negative, or given to masked-out actions


class Policy(Protocol):
    """Maps [n, values] observations and [n, 7] masks to [n, 7] action probabilities.

    It is built for given `Rules` and sees nothing else, so it cannot cheat. If it keeps them as
    `rules`, it is never seated in another game: see `fitted`. It is measured faster if it says
    `ignores_order = True`, of its down cards, or `ignores_suits = True`, of their names.
    """

    def __call__(self, observations: Array, masks: Array, /) -> Array: ...


def rules_of_policy(policy: Policy) -> Rules | None:
    rules = getattr(policy, "rules", None)
    return rules if isinstance(rules, Rules) else None


def name_of_policy(policy: Policy) -> str:
    return str(getattr(policy, "__name__", type(policy).__name__))


def check_game(agent: str, differences: list[str]) -> None:
    if differences:
        raise ValueError(f"the agent {agent} was made for other rules: {'; '.join(differences)}")


def fitted(policy: Policy, rules: Rules) -> Policy:
    """The policy to seat at this table, or an error if it is of another game.

    One that can play other rules than its own says so with a method, `for_rules(rules)`.
    """
    own = rules_of_policy(policy)
    if own is None or own == rules:
        return policy
    if hasattr(policy, "for_rules"):
        return cast(Policy, policy.for_rules(rules))
    check_game(name_of_policy(policy), own.differences(rules))
    return policy


@kernel
def _first_faulty(probabilities: Array, masks: Array, out: Array) -> int:
    for row in range(len(masks)):
        legal = total = 0.0
        for action in range(NUM_ACTIONS):
            out[row, action] = max(probabilities[row, action], 0.0) * (masks[row, action] != 0)
            legal += out[row, action]
            total += abs(probabilities[row, action])
        if not (abs(legal - 1) < TOLERANCE and total - legal < STRAY):
            return row
        for action in range(NUM_ACTIONS):
            out[row, action] /= legal
    return -1


def check_masks(observations: Array, masks: Array) -> None:
    if np.shape(masks) != (len(observations), NUM_ACTIONS):
        raise ValueError(f"masks must have shape ({len(observations)}, 7), not {np.shape(masks)}")


def ask(policy: Policy, observations: Array, masks: Array) -> Array:
    """The policy's answer, checked to be a distribution over the legal actions."""
    check_masks(observations, masks)
    answer = np.ascontiguousarray(policy(observations, masks.copy()), np.float64)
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
