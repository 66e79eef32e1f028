"""Regret matching on a network's outputs."""

import numpy as np

from stud_env import NUM_ACTIONS, Array
from stud_env.native.kernel import kernel


@kernel
def _match(regrets: Array, masks: Array, slack: float, strategies: Array) -> None:
    for row in range(len(masks)):
        regret, mask, strategy, most = regrets[row], masks[row], strategies[row], -np.inf
        for action in range(NUM_ACTIONS):
            most = max(most, regret[action] if mask[action] else -np.inf)
        total = 0.0
        for action in range(NUM_ACTIONS):
            positive = max(regret[action] + slack, 0.0)
            weight = positive if most + slack > 0 else 1.0 * (regret[action] == most)
            strategy[action] = weight * mask[action]
            total += strategy[action]
        for action in range(NUM_ACTIONS):
            strategy[action] /= total


def match_regrets(regrets: Array, masks: Array, slack: float = 0.0) -> Array:
    """Play in proportion to positive regret; where there is none, the action regretted least.

    `slack` is added to each regret, so that a network's small errors change play only a little.
    """
    strategies = np.empty(masks.shape, np.float32)
    _match(np.ascontiguousarray(regrets), masks, slack, strategies)
    return strategies
