"""Deep CFR (Brown, Lerer, Gross and Sandholm, 2019), with external sampling.

One network stands in for the table of regrets, and another, the agent, for the average strategy.
Both serve every seat, and both carry on from the last iteration where the paper starts afresh.
Many deals are walked together, a level at a time, so that the networks see large batches.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from stud_agents.features import Features, worth_choosing
from stud_agents.networks import MASKED, VALUE_SCALE, NetworkPolicy, NetworkSettings, Trainer
from stud_agents.reservoir import Reservoir, imitation_loss
from stud_agents.settings import fresh_seeds
from stud_agents.walking import copy_tables
from stud_env import Rules
from stud_env.engine.state import NOBODY, NUM_ACTIONS, Array
from stud_env.policies.protocol import sample
from stud_env.tables import Tables

MAX_TABLES = 32_768  # in one level of the walk; wider levels are walked in parts


@dataclass(frozen=True)
class Settings(NetworkSettings):
    traversals: int = 512
    """Deals walked in each iteration."""
    reservoir: int = 2_000_000
    """The most decisions kept in each of the two memories."""
    regret_batches: int = 24
    """In each iteration."""
    strategy_batches: int = 8


class Learner:
    def __init__(self, settings: Settings, rules: Rules) -> None:
        self.settings, self.rules = settings, rules
        self.features = Features(rules)
        self.regret = Trainer(self.features, settings, 0)
        self.average = Trainer(self.features, settings, 1)
        self.regrets = Reservoir(settings.reservoir, self.features.size)
        self.strategies = Reservoir(settings.reservoir, self.features.size)

    @torch.no_grad()
    def strategy(self, features: Array, masks: Array) -> Array:
        """Regret matching; where no regret is positive, the action regretted least."""
        network = self.regret.network
        regrets = np.where(masks, network(network.tensor(features))[0].cpu().numpy(), MASKED)
        positive = np.maximum(regrets, 0)
        best = regrets == regrets.max(axis=1, keepdims=True)
        weights = np.where(positive.any(axis=1, keepdims=True), positive, best)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)

    def traverse(
        self, tables: Tables, traversers: Array, rng: np.random.Generator, weight: float
    ) -> Array:
        """Each table's value to its traverser, who tries every action while the others sample."""
        values = tables.rewards()[tables.every, traversers]
        actors = tables.records["actor"]
        waiting = np.flatnonzero(actors != NOBODY)
        for start in range(0, len(waiting), MAX_TABLES):
            nodes = waiting[start : start + MAX_TABLES]
            observations, masks = tables.observe(nodes, actors[nodes])
            features = self.features(observations, masks)
            masks = worth_choosing(observations, masks, self.rules)
            strategy = self.strategy(features, masks)
            own = actors[nodes] == traversers[nodes]
            sampled = np.eye(NUM_ACTIONS, dtype=np.bool_)[sample(strategy, rng.random(len(nodes)))]
            parents, actions = np.nonzero(np.where(own[:, None], masks, sampled))

            children = copy_tables(tables, nodes[parents])
            children.act(children.every, np.ascontiguousarray(actions))
            outcomes = np.zeros(strategy.shape)
            outcomes[parents, actions] = self.traverse(
                children, traversers[nodes[parents]], rng, weight
            )
            values[nodes] = (outcomes * np.where(own[:, None], strategy, sampled)).sum(axis=1)

            regrets = (outcomes - values[nodes, None]) * masks
            self.regrets.add(rng, features[own], masks[own], regrets[own], weight)
            self.strategies.add(rng, features[~own], masks[~own], strategy[~own], weight)
        return values

    def iterate(self, rng: np.random.Generator, progress: float) -> tuple[int, dict[str, float]]:
        settings, seen = self.settings, self.regrets.seen + self.strategies.seen
        tables = Tables(self.rules, settings.traversals)
        tables.deal(fresh_seeds(rng, len(tables)))
        traversers = rng.integers(self.rules.num_players, size=len(tables))
        self.traverse(tables, traversers, rng, weight=progress + 1e-3)  # as in Linear CFR
        regret_loss = average_loss = torch.zeros(())

        network = self.regret.network
        self.regret.anneal(progress)
        for features, masks, regrets, weights in self.regrets.batches(
            rng, network, settings.regret_batches, settings.batch_size
        ):
            errors = ((network(features)[0] - regrets) * masks).square().sum(dim=1)
            regret_loss = (weights * errors).mean() / VALUE_SCALE
            self.regret.descend(regret_loss)

        self.average.anneal(progress)
        for batch in self.strategies.batches(
            rng, network, settings.strategy_batches, settings.batch_size
        ):
            average_loss = imitation_loss(self.average.network, *batch)
            self.average.descend(average_loss)
        decisions = self.regrets.seen + self.strategies.seen - seen
        return decisions, {"regret_loss": regret_loss.item(), "average_loss": average_loss.item()}

    def policy(self) -> NetworkPolicy:
        return NetworkPolicy(self.features, self.average.network)

    def state(self) -> dict[str, Any]:
        parts = "regret", "average", "regrets", "strategies"
        return {name: getattr(self, name).state() for name in parts}

    def restore(self, state: dict[str, Any]) -> None:
        for name, saved in state.items():
            getattr(self, name).restore(saved)
