"""A learner's memory of how the solver plays the late spots that the learner comes to."""

from typing import Any

import numpy as np
from torch import Tensor

from stud_agents.features.features import Features
from stud_agents.neural.network_policy import NetworkPolicy
from stud_agents.neural.networks import Network
from stud_agents.neural.reservoir import Reservoir
from stud_agents.neural.self_play import SelfPlaySettings, coverage_of
from stud_agents.search.teaching import lessons
from stud_env import NUM_ACTIONS, Rules


class Lessons(Reservoir):
    """Its targets are the solver's probabilities, and a last column has each action's cost."""

    def __init__(
        self, capacity: int, inputs: int, settings: SelfPlaySettings, rules: Rules
    ) -> None:
        if capacity and rules.untidy:
            raise ValueError("taught_spots needs tables without irregularities")
        super().__init__(capacity, inputs)
        self.columns.append(np.zeros((capacity, NUM_ACTIONS), np.float16))
        self.settings, self.rules = settings, rules

    def take(
        self, network: Network, spots: int, rng: np.random.Generator, weight: float = 1
    ) -> None:
        """Solve some two-handed spots from the network's own play, and keep rows of each."""
        rules = self.rules
        if coverage := coverage_of(self.settings, rules):
            fewest, most = coverage.fewest_seats, coverage.most_seats
            seats = 2 if fewest == 2 else int(rng.integers(fewest, most + 1))
            rules = coverage.game(rules, seats, rng.random() < 0.6, rng)
        pupil = NetworkPolicy(Features(rules, self.settings.features), network).snapshot()
        for compact, masks, plays, costs in lessons(pupil, rules, spots, rng):
            features, choices = pupil.features(compact, masks)
            weights = np.full(len(compact), weight)
            self._offer(rng, features, choices, plays * choices, weights, costs.clip(max=1))

    def loss(
        self, network: Network, rows: int, rng: np.random.Generator, cost_weight: float = 0
    ) -> Tensor | int:
        """Of imitating so many of them, plus a multiple of what the network's play there costs.

        It is 0 while there are none.
        """
        for features, masks, plays, weights, costs in self.batches(rng, network, 1, rows):
            log_policy, _ = network.log_policy(features, masks)
            each = cost_weight * log_policy.exp() * costs - plays * log_policy
            return (weights * each.sum(dim=1)).mean()
        return 0

    def restore(self, state: dict[str, Any]) -> None:
        """Version 0.3.0 stored no costs, so its lessons are only imitated."""
        features, masks, plays, weights, *costs = state["columns"]
        columns = features, masks, plays, weights, *(costs or [np.zeros_like(plays)])
        super().restore(state | {"columns": columns})
