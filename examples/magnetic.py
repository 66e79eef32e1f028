"""Magnetic mirror descent (Sokota and others, 2023) with a table, as a plug-in.

    stud sweep benchmark --algorithms magnetic:Magnetic --games micro

Each iteration plays some hands, and moves the policy towards the actions that did well, while a
magnet draws it back towards even play. The magnet fades, and the average policy is the agent.
"""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

import stud_agents
from stud_agents import Between, Turn, roll_out
from stud_env import NUM_ACTIONS, Array, Policy, Rules, Tables


class Magnetic(stud_agents.Algorithm):
    @dataclass(frozen=True)
    class Settings(stud_agents.Settings):
        hands: Annotated[int, Between(1, 100_000)] = 2000
        """Played in each iteration."""
        step: Annotated[float, Between(0, 10)] = 0.3
        magnet: Annotated[float, Between(0, 1)] = 0.15
        """Its pull at the start, in small bets a nat."""

    def __init__(self, settings: Settings, rules: Rules) -> None:
        super().__init__(settings, rules)
        self.tree = stud_agents.GameTree(rules)
        self.tables = Tables(rules, settings.hands)
        self.scores = np.zeros(self.tree.masks.shape)
        self.values = np.zeros(len(self.scores))
        self.average = 1e-9 * self.tree.masks

    def iterate(self, rng: np.random.Generator, progress: float) -> tuple[int, dict[str, float]]:
        def behave(turn: Turn) -> tuple[Array, Array, dict[str, Array]]:
            states = self.tree.index(turn.observations)
            odds = np.exp(self.scores[states]) * turn.masks
            return odds / odds.sum(axis=1, keepdims=True), self.values[states], {"states": states}

        self.tables.deal(rng)
        played = roll_out(self.tables, behave, rng)
        states, size = played.kept["states"], len(self.scores)
        advantages = played.returns(trace=0.5) - played.values

        # Each action's mean advantage, which counts as 0 where the action was not tried.
        cells = states * NUM_ACTIONS + played.actions
        gains = np.bincount(cells, advantages, size * NUM_ACTIONS)
        gains /= np.bincount(cells, minlength=size * NUM_ACTIONS) + 1
        visits = np.bincount(states, minlength=size)
        step = self.settings.step * (visits > 0)[:, None]
        pull = self.settings.magnet * (1 - 0.7 * progress)
        self.scores = (self.scores + step * gains.reshape(size, -1)) / (1 + step * pull)
        self.values += np.bincount(states, advantages, size) / (visits + 5)
        np.add.at(self.average, states, (progress + 0.01) ** 2 * played.probabilities)
        return len(played), {"value_error": float(np.mean(advantages**2))}

    def policy(self) -> Policy:
        return self.tree.policy(self.average / self.average.sum(axis=1, keepdims=True))

    def state(self) -> dict[str, Any]:
        return {"scores": self.scores, "values": self.values, "average": self.average}

    def restore(self, state: dict[str, Any]) -> None:
        self.scores, self.values, self.average = state["scores"], state["values"], state["average"]
