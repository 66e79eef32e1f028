"""Deep CFR (Brown, Lerer, Gross and Sandholm, 2019).

One network stands in for the table of regrets, and another, the agent, for the average strategy.
Both serve every seat, and both carry on from the last iteration where the paper starts afresh.

Stud's five streets make external sampling spend nearly all its time on the rivers of raising
wars. So the traverser explores one line, and values its other actions by playing each out once
(probing: Gibson and others, 2012). Many deals are walked together, a level at a time.

Average regrets shrink until the network's errors swamp them, and learning stalls. Two things put
that off: the latest regrets count extra, as in predictive CFR (Farina, Kroer and Sandholm, 2021),
and regret matching has some slack, so that a small error makes only a small change in play.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from stud_agents.algorithms import Algorithm
from stud_agents.features.features import Features
from stud_agents.neural.frozen import VALUE_SCALE
from stud_agents.neural.network_policy import NetworkPolicy
from stud_agents.neural.networks import Network, NetworkSettings, Trainer
from stud_agents.neural.regrets import match_regrets
from stud_agents.neural.reservoir import Reservoir, imitation_loss
from stud_agents.settings import Batches, Hands, Rows, Share, Weight, WorkerSettings
from stud_agents.table_mix import deal_mixed
from stud_env import NUM_ACTIONS, Array, Rules, Tables, sample

# How often each action is the one explored. It must not change during a run, or some iterations
# would count for more than others in a situation's regrets.
EXPLORE = np.array([0, 2, 2, 1, 1, 1, 1])


class DeepCFR(Algorithm):
    @dataclass(frozen=True)
    class Settings(WorkerSettings, NetworkSettings):
        divided = "traversals", "batch_size", "reservoir"

        traversals: Hands = 2048
        """Deals walked in each iteration."""
        reservoir: Rows = 2_000_000
        """The most decisions kept in each of the two memories."""
        regret_batches: Batches = 16
        """In each iteration."""
        strategy_batches: Batches = 6
        latest_share: Share = 0.3
        """Of each batch of regrets, the part that comes from the latest iteration."""
        slack: Weight = 0.04
        """Added to each regret before matching, in small bets."""

    def __init__(self, settings: Settings, rules: Rules) -> None:
        self.settings, self.rules = settings, rules
        self.features = Features(rules, settings.features)
        self.regret = Trainer(Network.of(self.features.size, settings, 0), settings)
        self.average = Trainer(Network.of(self.features.size, settings, 1), settings)
        self.regrets = Reservoir(settings.reservoir, self.features.size)
        self.strategies = Reservoir(settings.reservoir, self.features.size)
        self.latest = Reservoir(8 * settings.traversals, self.features.size)
        self.visited, self.actor = 0, self.regret.network.snapshot()

    def traverse(
        self,
        tables: Tables,
        traversers: Array,
        exploring: Array,
        rng: np.random.Generator,
        weight: float,
    ) -> Array:
        """Each table's value to its traverser. Where `exploring`, remember what is learned."""
        values = tables.rewards()[tables.every, traversers]
        nodes = tables.waiting()
        if not len(nodes):
            return values
        self.visited += len(nodes)
        actors, traversers, exploring = (
            tables.actors[nodes],
            traversers[nodes],
            exploring[nodes],
        )
        observations, masks = tables.observe(nodes)
        features, masks = self.features(observations, masks)
        strategy = match_regrets(self.actor.outputs(features)[0], masks, self.settings.slack)

        branching = exploring & (actors == traversers)
        odds = np.where(branching[:, None], masks * EXPLORE + 1e-9 * masks, strategy)
        # One roll for each step of the hand: the branches share luck, and so vary less.
        drawn = sample(odds / odds.sum(axis=1, keepdims=True), tables.roll(nodes))
        followed = np.eye(NUM_ACTIONS, dtype=np.bool_)[drawn]
        parents, actions = np.nonzero(np.where(branching[:, None], masks, followed))
        children = tables.copy(nodes[parents])
        children.act(children.every, actions)
        outcomes = np.zeros(strategy.shape)
        onward = exploring[parents] & followed[parents, actions]
        outcomes[parents, actions] = self.traverse(
            children, traversers[parents], onward, rng, weight
        )
        values[nodes] = (outcomes * np.where(branching[:, None], strategy, followed)).sum(axis=1)

        regrets, others = (outcomes - values[nodes, None]) * masks, exploring & ~branching
        learned = features[branching], masks[branching], regrets[branching]
        for memory in self.regrets, self.latest:
            memory.add(rng, *learned, weight)
        self.strategies.add(rng, features[others], masks[others], strategy[others], weight)
        return values

    def iterate(self, rng: np.random.Generator, progress: float) -> tuple[int, dict[str, float]]:
        settings, self.visited = self.settings, 0
        self.actor = self.regret.network.snapshot()
        self.latest.clear()
        tables = Tables(self.rules, settings.traversals, "compact")
        deal_mixed(tables, settings.short_stacks, rng)
        traversers = rng.integers(self.rules.num_players, size=len(tables))
        weight = progress + 1e-3  # as in Linear CFR
        self.traverse(tables, traversers, np.ones(len(tables), np.bool_), rng, weight)
        regret_loss = average_loss = torch.zeros(())

        network = self.regret.network
        self.regret.anneal(progress)
        fresh = round(settings.latest_share * settings.batch_size)
        for parts in zip(
            self.regrets.batches(
                rng, network, settings.regret_batches, settings.batch_size - fresh
            ),
            self.latest.batches(rng, network, settings.regret_batches, fresh),
            strict=False,
        ):
            features, masks, regrets, weights = map(torch.cat, zip(*parts, strict=True))
            errors = ((network(features)[0] - regrets) * masks).square().sum(dim=1)
            regret_loss = (weights * errors).mean() / VALUE_SCALE
            self.regret.descend(regret_loss)

        self.average.anneal(progress)
        for batch in self.strategies.batches(
            rng, network, settings.strategy_batches, settings.batch_size
        ):
            average_loss = imitation_loss(self.average.network, *batch)
            self.average.descend(average_loss)
        return self.visited, {
            "regret_loss": regret_loss.item(),
            "average_loss": average_loss.item(),
        }

    def policy(self) -> NetworkPolicy:
        return NetworkPolicy(self.features, self.average.network).snapshot()

    def shared_networks(self) -> list[Network]:
        return [self.regret.network, self.average.network]

    def state(self) -> dict[str, Any]:
        parts = "regret", "average", "regrets", "strategies"
        return {name: getattr(self, name).state() for name in parts}

    def restore(self, state: dict[str, Any]) -> None:
        for name, saved in state.items():
            getattr(self, name).restore(saved)
