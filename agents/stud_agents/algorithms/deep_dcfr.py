"""Deep discounted CFR with a critic, after VR-DeepDCFR+ (arXiv 2511.08174).

One network holds each action's cumulative regret, and play follows its positive part. Each
iteration plays fresh hands, and fits that network to its own discounted output plus the advantages
that those hands show. So no memory of old regrets is needed: that is the bootstrapping.

The advantages come from a critic that sees every card, which takes most of the luck out of them.
As in any CFR, the current strategy circles an equilibrium and only its average settles. A second
network imitates each iteration's strategy for a few steps, and so holds a recent average. The
agent is the average of that network's weights over the run.

Unlike the paper, one network serves every seat, the critic shares its layers, advantages are
measured against the size of the pot, importance weights are bounded, regret matching has some
slack, and no strategies are stored.
"""

from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, NamedTuple

import numpy as np
import torch

from stud_agents.algorithms import Algorithm
from stud_agents.algorithms.distillation import Distillation
from stud_agents.features.features import Features, Version
from stud_agents.neural.network_policy import NetworkPolicy
from stud_agents.neural.networks import Critic, Network, Trainer
from stud_agents.neural.regrets import match_regrets
from stud_agents.neural.reservoir import imitation_loss
from stud_agents.neural.rollouts import Rollout, Turn
from stud_agents.neural.self_play import (
    SPARRING,
    Seen,
    SelfPlaySettings,
    correct_critic,
    coverage_of,
    deal_tables,
    explained_variance,
    play_for_critic,
    pot_scales,
)
from stud_agents.settings import Between, Hands, Rate, Share, Weight
from stud_env import BY_CALLER, Action, Array, Policy, Rules, load_policy

STORED = "regret", "critic", "imitator", "average", "taught"


class Decisions(NamedTuple):
    """What the regrets and the critic are fitted to, as arrays and then as tensors."""

    features: Any
    hidden: Any
    weights: Any
    """[rows, actions]: of each regret's error, and 0 for an action that is no choice."""
    regrets: Any
    taken: Any
    """[rows, actions]: 1 for the action taken, unless its value needs no learning."""
    returns: Any


class Strategies(NamedTuple):
    """What the average is fitted to."""

    masks: Array
    policy: Array
    reach: Array
    """How much likelier the seat's own strategy makes a decision than its exploring did."""


class DeepDCFR(Algorithm):
    @dataclass(frozen=True)
    class Settings(SelfPlaySettings):
        divided = "hands", "batch_size", "taught_spots"

        decisions: Annotated[int, Between(1, 10**15)] = 12_000_000
        """How long to train, in decisions played."""
        batch_size: Annotated[int, Between(1, 2**20)] = 1536
        learning_rate: Rate = 2.5e-3
        features: Version = 3
        """The inputs' version."""
        hands: Hands = 4096
        exploration: Share = 0.25
        """The share of random play: at both seats heads-up, and otherwise at one."""
        trace: Share = 0.7
        """The λ of the critic's targets."""
        slack: Weight = 0.3
        """Added to each regret before matching, so that small errors change play only a little."""
        discount: Annotated[float, Between(0, 8)] = 2.0
        """In iteration t + 1, old regrets keep the share t^discount / (t^discount + 1)."""
        recency: Annotated[float, Between(0, 100)] = 3.0
        """Iteration t counts by about t^recency in the average strategy."""
        pot_power: Share = 0.7
        """Advantages are divided by this power of the pot, since their noise grows with it."""
        least_weight: Share = 0.3
        """Of a decision that the rivals reached only by exploring."""
        rarest: Share = 0.25
        """An action's result corrects the critic as if the action were at least this likely."""
        average_share: Weight = 0.2
        """Rows of the strategy that are imitated, for each decision played."""
        final_rate: Share = 0.25
        """The share of the learning rate that the regrets and the critic end the run with."""
        sparring_share: Share = 0.015
        """Tables where most others are random, call or raise. Heads-up, in the full game only."""
        temperature: Annotated[float, Between(0.01, 100)] = 1.0
        """Of the finished agent. Below 1 it mixes less, which wins more at a full table."""
        taught_spots: Annotated[int, Between(0, 10_000)] = 0
        """If any, the run ends by imitating the solver, in so many spots an iteration."""
        taught_share: Annotated[float, Between(0.001, 0.9)] = 0.1
        """The share of the decisions that go to that."""

    def __init__(self, settings: Settings, rules: Rules) -> None:
        super().__init__(settings, rules)
        self.coverage = coverage_of(settings, rules)
        self.features = Features(rules, settings.features)
        trainer = partial(Trainer, settings=settings, shampoo=True)
        self.regret = trainer(Network.of(self.features.size, settings, 0))
        self.critic = trainer(Critic.over(self.features.hidden_size, settings))
        self.imitator = trainer(Network.of(self.features.size, settings, 1))
        self.average = deepcopy(self.imitator.network)
        self.iteration = 0
        self.taught = (
            Distillation(settings, rules, self.features.size) if settings.taught_spots else None
        )

    def iterate(self, rng: np.random.Generator, progress: float) -> tuple[int, dict[str, float]]:
        if self.taught is None:
            return self.play_and_fit(rng, progress)
        spots, share = self.settings.taught_spots, self.settings.taught_share
        if progress < 1 - share:
            self.taught.begun = False  # a run whose budget is raised goes back to self-play
            return self.play_and_fit(rng, progress / (1 - share))
        return self.taught.iterate(self.untaught(), spots, rng, 1 - (1 - progress) / share)

    def play_and_fit(
        self, rng: np.random.Generator, progress: float
    ) -> tuple[int, dict[str, float]]:
        self.iteration += 1
        actor, games = self.regret.network.snapshot(), []
        for tables in deal_tables(self.settings, self.rules, rng):
            seats = tables.rules.num_players
            explorers = rng.integers(seats, size=(len(tables), 1)) == np.arange(seats)
            features = Features(tables.rules, self.settings.features)
            behave = partial(self.behave, explorers | (seats == 2))
            spars = self.settings.sparring_share and (seats > 2 or not self.rules.solvable)
            others = self.sparring(explorers, tables.rules, rng) if spars else ()
            rollout, seen = play_for_critic(
                tables, features, actor, self.critic.network, behave, rng, *others
            )
            games.append(self.targets(rollout, seen, zero_sum=seats == 2))
        decisions, strategies, figures = zip(*games, strict=True)
        played = Decisions(*map(joined, zip(*decisions, strict=True)))
        used = Strategies(*map(joined, zip(*strategies, strict=True)))
        metrics = {name: float(np.mean([each[name] for each in figures])) for name in figures[0]}
        metrics |= self.fit_regrets(played, rng, progress)
        return len(used.reach), metrics | self.fit_average(played.features, used, rng, progress)

    def sparring(
        self, explorers: Array, rules: Rules, rng: np.random.Generator
    ) -> tuple[Array, list[Policy]]:
        """A seating, and its opponents. Self-play alone learns to fold to constant raising."""
        tables = len(explorers), 1
        scripted = (rng.random(tables) < self.settings.sparring_share) & ~explorers
        scripted &= rng.random(explorers.shape) < 0.85
        kinds = rng.choice(len(SPARRING), tables, p=(0.25, 0.15, 0.6))
        return np.where(scripted, kinds, BY_CALLER), [load_policy(n, rules) for n in SPARRING]

    def behave(self, explorers: Array, turn: Turn, _: Array, masks: Array, regrets: Array) -> Array:
        policy = match_regrets(regrets, masks, self.settings.slack)
        uniform = match_regrets(np.zeros_like(regrets), masks)
        noise = np.float32(self.settings.exploration) * explorers[turn.tables, turn.seats, None]
        return np.asarray(policy + noise * (uniform - policy))

    def targets(
        self, rollout: Rollout, seen: Seen, zero_sum: bool
    ) -> tuple[Decisions, Strategies, dict[str, float]]:
        """What to learn from one game's hands, and figures that show how learning goes."""
        settings, scales = self.settings, pot_scales(seen.pots, self.settings.pot_power)[:, None]
        policy = match_regrets(seen.scores, seen.masks, settings.slack)
        ratios = rollout.taken(policy) / rollout.taken(rollout.probabilities)
        own_reach, rivals_reach = rollout.reaches(ratios)

        # The critic values the chips from here on, so a fold is worth exactly 0.
        learned = np.arange(policy.shape[1]) != Action.FOLD
        worth, traces = seen.worth * scales * learned, settings.trace * ratios.clip(max=1)
        advantages, returns, td_errors = correct_critic(
            rollout, policy, worth, traces, settings.rarest, zero_sum, seen.so_far
        )
        regrets = self.carried_over(seen.scores) + advantages / scales
        taken = np.eye(len(learned), dtype=np.float32).take(rollout.actions, axis=0)
        weights = seen.masks * rivals_reach.clip(min=settings.least_weight)[:, None]
        figures = {
            "explained_variance": explained_variance(returns, td_errors),
            "entropy": -np.vecdot(policy, np.log(policy + 1e-9)).mean(),
            "mean_regret": np.vecdot(policy, seen.scores).mean(),
        }
        columns = weights, regrets, taken * learned, returns[:, None] / scales
        decisions = Decisions(seen.features, seen.hidden, *columns)
        return decisions, Strategies(seen.masks, policy, own_reach), figures

    def carried_over(self, regrets: Array) -> Array:
        """What the earlier iterations leave of their regrets."""
        weight = (self.iteration - 1) ** self.settings.discount
        return np.asarray(np.float32(weight / (weight + 1)) * regrets.clip(min=0))

    def fit_regrets(
        self, played: Decisions, rng: np.random.Generator, progress: float
    ) -> dict[str, float]:
        """One pass, in which the learning rate falls so that the noise of the batches dies away."""
        network, rows = self.regret.network, len(played.returns)
        losses, done, share = [], 0, 1 - (1 - self.settings.final_rate) * progress
        for columns in self.regret.minibatches(rng, *played):
            batch = Decisions(*columns)
            for trainer in self.regret, self.critic:
                trainer.set_rate(share * (1 - 0.95 * done / rows))
            summary = network.summary(batch.features)
            regrets = network.read_out(summary)[0]
            worth = self.critic.network.values(summary, batch.hidden)
            errors = torch.stack([regrets - batch.regrets, worth - batch.returns])
            both = (torch.stack([batch.weights, batch.taken]) * errors.square()).sum(dim=(1, 2))
            self.regret.descend(both.sum(), self.critic)
            losses.append(both.detach())
            done += len(batch.returns)
        means = (torch.stack(losses).sum(dim=0) / rows).tolist()
        return dict(zip(("regret_loss", "value_loss"), means, strict=True))

    def fit_average(
        self, features: Array, used: Strategies, rng: np.random.Generator, progress: float
    ) -> dict[str, float]:
        """Rows are drawn in proportion to the seat's own reach, as CFR's average weighs them."""
        settings, totals = self.settings, used.reach.cumsum(dtype=np.float64)
        batches = max(round(settings.average_share * len(totals) / settings.batch_size), 1)
        count = batches * settings.batch_size
        rows = totals.searchsorted((np.arange(count) + rng.random()) / count * totals[-1])
        self.imitator.anneal(progress)
        columns = (column.take(rows, axis=0) for column in (features, used.masks, used.policy))
        for batch in self.imitator.minibatches(rng, *columns):
            loss = imitation_loss(self.imitator.network, *batch)
            self.imitator.descend(loss)
        share = (settings.recency + 1) / (settings.recency + self.iteration)
        self.average.follow(self.imitator.network, share)
        return {"average_loss": loss.item()}

    def untaught(self) -> Network:
        return self.average.at_temperature(self.settings.temperature)

    def policy(self) -> NetworkPolicy:
        taught = self.taught
        network = taught.pupil.network if taught and taught.begun else self.untaught()
        return NetworkPolicy(self.features, network.freeze(), self.coverage)

    def shared_networks(self) -> list[Network]:
        networks = [self.regret.network, self.critic.network, self.imitator.network, self.average]
        return [*networks, self.taught.pupil.network] if self.taught else networks

    def state(self) -> dict[str, Any]:
        parts = {name: part.state() for name in STORED if (part := getattr(self, name))}
        return parts | {"iteration": self.iteration}

    def restore(self, state: dict[str, Any]) -> None:
        self.iteration = state["iteration"]
        for name in state.keys() & STORED:
            getattr(self, name).restore(state[name])


def joined(parts: tuple[Array, ...]) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
