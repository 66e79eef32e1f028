"""A learner's memory of how the solver plays the late spots that the learner comes to."""

import numpy as np
from torch import Tensor

from stud_agents.features.features import Features
from stud_agents.neural.network_policy import NetworkPolicy
from stud_agents.neural.networks import Network
from stud_agents.neural.reservoir import Reservoir, imitation_loss
from stud_agents.neural.self_play import SelfPlaySettings, coverage_of
from stud_agents.search.teaching import lessons
from stud_env import Rules


class Lessons(Reservoir):
    def __init__(
        self, capacity: int, inputs: int, settings: SelfPlaySettings, rules: Rules
    ) -> None:
        if capacity and rules.untidy:
            raise ValueError("taught_spots needs tables without irregularities")
        super().__init__(capacity, inputs)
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
        for observations, masks, plays in lessons(pupil, rules, spots, rng):
            features, choices = pupil.features(observations, masks)
            self.add(rng, features, choices, plays * choices, weight)

    def loss(self, network: Network, rows: int, rng: np.random.Generator) -> Tensor | int:
        """Of imitating so many of them; 0 while there are none."""
        return sum(imitation_loss(network, *each) for each in self.batches(rng, network, 1, rows))
