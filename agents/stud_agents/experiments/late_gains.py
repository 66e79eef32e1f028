"""A rough model of what exact late play gains, so that the early streets can steer towards it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from stud_agents.measure.spots import blueprint_of, gains
from stud_env import Array, Layout, Policy, PublicState, Rules, equity
from stud_env.ranges import weight_of_meeting

EDGES = np.array([0.2, 0.4, 0.6, 0.8])  # of equity, between the classes of holding
CLASSES = len(EDGES) + 1
UNUSUAL = 0.2  # the weight of holdings that the agent would not bring, but a response might


def _classes(observations: Array, rules: Rules) -> Array:
    return np.searchsorted(EDGES, equity(observations, rules, samples=50))


def gains_by_class(state: PublicState, agent: Policy, rng: np.random.Generator) -> Array:
    """For each seat and class of holding: the class, the pot, its share of holdings, its gain."""
    ranges = [state.range(seat, blueprint_of(agent), in_order=True) for seat in (0, 1)]
    columns = []
    for seat, own in enumerate(ranges):
        classes = _classes(state.observations(seat, own.holdings)[0], state.rules)
        weights = own.weights + UNUSUAL * own.weights.mean()
        columns.append(weights[:, None] * (classes[:, None] == np.arange(CLASSES)))
    gained = gains(state, agent, ranges, columns, rng)[0][:, 1:]
    met = np.array([weight_of_meeting(ranges[s], ranges[1 - s], columns[s]) for s in (0, 1)])
    seats, classes = np.nonzero(met > 1e-9 * met.max())
    pot = np.full(len(seats), state.hand.pot / state.rules.small_bet)
    shares = met / met.sum(axis=1, keepdims=True)
    each = gained[seats, classes] / met[seats, classes]
    return np.column_stack([classes, pot, shares[seats, classes], each])


@dataclass(frozen=True)
class LateGains:
    """A level for each class of holding, and a slope in the pot's logarithm."""

    coefficients: Array

    @classmethod
    def fit(cls, rows: Sequence[Array]) -> Self:
        classes, pots, shares, gained = np.vstack([np.empty((0, 4)), *rows]).T
        terms = cls._terms(classes, pots)
        weighted = terms.T * shares
        return cls(
            np.linalg.solve(weighted @ terms + 0.1 * np.eye(terms.shape[1]), weighted @ gained)
        )

    def expected(self, observations: Array, rules: Rules) -> Array:
        pots = Layout.of(rules).pots(observations)
        return np.asarray(self._terms(_classes(observations, rules), pots) @ self.coefficients)

    @staticmethod
    def _terms(classes: Array, pots: Array) -> Array:
        each = classes[:, None] == np.arange(CLASSES)
        return np.column_stack([np.ones(len(pots)), np.log(pots / 4), each])
