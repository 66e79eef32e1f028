"""An agent with one network for heads-up hands, and another for larger tables."""

from typing import Self

from stud_agents.neural.network_policy import NetworkPolicy
from stud_env import Array, Layout, Rules
from stud_env.observation.fields import STACK_BYTES


class ByTableSize(NetworkPolicy):
    """Goes by the seats that were dealt in, so that it plays a tournament's last two heads-up.

    `network` is the one for a hand with every seat taken. Both read the same features.
    """

    def __init__(self, heads_up: NetworkPolicy, full: NetworkPolicy) -> None:
        coverage = full.coverage and full.coverage._replace(fewest_seats=2)
        own = heads_up if full.rules.num_players == 2 else full
        super().__init__(own.features, own.network, coverage)
        self.heads_up, self.full = heads_up.network, full.network

    def for_rules(self, rules: Rules) -> Self:
        policy = super().for_rules(rules)
        policy.network = self.heads_up if rules.num_players == 2 else self.full
        return policy

    def play(self, compact: Array, masks: Array) -> Array:
        features, choices = self.features(compact, masks)
        answers = self.network.probabilities(features, choices)
        if self.network is self.full:
            stacks = compact[:, Layout.of(self.rules, "compact").slices["starting_stacks"]]
            dealt = stacks.reshape(-1, self.rules.num_players, STACK_BYTES).any(axis=2)
            if (two := dealt.sum(axis=1) == 2).any():
                answers[two] = self.heads_up.probabilities(features[two], choices[two])
        return answers
