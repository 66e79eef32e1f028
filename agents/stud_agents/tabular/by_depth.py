"""Two agents as one: one for deep stacks, and one for hands in which a stack could run out."""

import numpy as np

from stud_env import Array, Layout, Policy, Rules


class ByDepth:
    ignores_order = ignores_suits = True

    def __init__(self, rules: Rules, deep: Policy, short: Policy) -> None:
        self.rules, self.deep, self.short = rules, deep, short

    def __call__(self, observations: Array, masks: Array) -> Array:
        field = Layout.of(self.rules).split(observations := np.asarray(observations))
        # Scaled, 1 is more than a seat can put in.
        short = (field["stacks"] + field["committed"] < 0.999).any(axis=1)
        if not short.any():
            return self.deep(observations, masks)
        answers = np.empty(masks.shape, np.float32)
        for policy, rows in (self.deep, ~short), (self.short, short):
            answers[rows] = policy(observations[rows], masks[rows])
        return answers
