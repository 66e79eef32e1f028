"""Two agents as one: one for deep stacks, and one for hands in which a stack could run out."""

from copy import copy
from typing import Self

import numpy as np

from stud_env import Array, CompactPolicy, Layout, Rules
from stud_env.observation import in_chips
from stud_env.observation.fields import STACK_BYTES


class ByDepth(CompactPolicy):
    ignores_order = ignores_suits = memoryless = cheap = True

    def __init__(self, deep: CompactPolicy, short: CompactPolicy) -> None:
        self.rules, self.deep, self.short = deep.rules, deep, short

    def for_rules(self, rules: Rules) -> Self:
        super().for_rules(rules)
        policy = copy(self)
        policy.deep, policy.short = self.deep.for_rules(rules), self.short.for_rules(rules)
        policy.rules = rules
        return policy

    def play(self, compact: Array, masks: Array) -> Array:
        layout = Layout.of(self.rules, "compact")
        stacks = compact[:, layout.slices["starting_stacks"]].reshape(-1, 2, STACK_BYTES)
        short = (in_chips(stacks) < layout.scale).any(axis=1)
        if not short.any():
            return self.deep.play(compact, masks)
        answers = np.empty(masks.shape, np.float32)
        for policy, rows in (self.deep, ~short), (self.short, short):
            answers[rows] = policy.play(compact[rows], masks[rows])
        return answers
