"""An agent with a network for each seat."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from stud_agents.neural.network_policy import NetworkPolicy
from stud_env import Array, CompactPolicy, Layout, Rules


class BySeat(CompactPolicy):
    kind = "seats"
    memoryless = cheap = True

    def __init__(self, policies: Sequence[NetworkPolicy]) -> None:
        self.rules, self.policies = policies[0].rules, policies

    def play(self, compact: Array, masks: Array) -> Array:
        seats = compact[:, Layout.of(self.rules, "compact").slices["seat"].start]
        answers = np.empty(masks.shape, np.float32)
        for seat, policy in enumerate(self.policies):
            rows = seats == seat
            answers[rows] = policy.play(compact[rows], masks[rows])
        return answers

    def for_rules(self, rules: Rules) -> Self:
        super().for_rules(rules)
        policy = type(self)([each.for_rules(rules) for each in self.policies])
        vars(policy).update(vars(self) | vars(policy))  # so it keeps its name
        return policy

    def content(self) -> dict[str, Any]:
        return {"seats": [policy.content() for policy in self.policies]}

    @classmethod
    def from_content(cls, rules: Rules, content: dict[str, Any]) -> Self:
        return cls([NetworkPolicy.from_content(rules, each) for each in content["seats"]])
