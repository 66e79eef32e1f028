"""The policy that a table of strategies makes."""

from copy import copy
from typing import Any, Self, get_args

import numpy as np

from stud_agents.tabular.buckets import Abstraction
from stud_agents.tabular.situations import situate
from stud_env import Action, Array, CompactPolicy, Rules
from stud_env.policies import PASSIVE, first_legal


def check_abstraction(
    content: dict[str, Any], known: tuple[int, ...] = get_args(Abstraction)
) -> None:
    if (version := content["abstraction"]) not in known:
        raise ValueError(
            f"the table was made with version {version} of mccfr's buckets, "
            f"and this needs version {' or '.join(map(str, known))}"
        )


class TablePolicy(CompactPolicy):
    """Looks each situation up among sorted keys. In one that it never met, it checks or calls."""

    kind, ignores_suits = "table", True
    memoryless = cheap = True

    def __init__(self, rules: Rules, abstraction: Abstraction, keys: Array, weights: Array) -> None:
        self.rules, self.abstraction, self.keys, self.weights = rules, abstraction, keys, weights
        self.ignores_order = not rules.solvable

    def for_rules(self, rules: Rules) -> Self:
        super().for_rules(rules)
        policy = copy(self)
        policy.rules = rules
        return policy

    def play(self, compact: Array, masks: Array) -> Array:
        _, _, keys, choices = situate(compact, masks, self.rules, self.abstraction)
        rows = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        weights = np.zeros(masks.shape)
        weights[:, : Action.DECLARE_ALL_IN] = (
            self.weights[rows] * (self.keys[rows] == keys)[:, None]
        )
        weights *= choices
        otherwise = first_legal(choices, (*PASSIVE, Action.FOLD))
        weights = np.where(weights.any(axis=1, keepdims=True), weights, otherwise)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)

    def content(self) -> dict[str, Any]:
        return {"abstraction": self.abstraction, "keys": self.keys, "weights": self.weights}

    @classmethod
    def from_content(cls, rules: Rules, content: dict[str, Any]) -> Self:
        check_abstraction(content)
        return cls(rules, content["abstraction"], content["keys"], content["weights"])
