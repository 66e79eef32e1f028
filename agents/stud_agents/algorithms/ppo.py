"""Self-play PPO with a critic that sees every card, a magnet, and a pool of past opponents.

The critic values each action from the network's last layer and the hidden cards. So every action
gets a gradient at every decision, and the luck of later cards and choices is mostly out of it.

Plain self-play circles around an equilibrium without settling. Two things damp that: an entropy
bonus that fades, and a KL pull towards the magnet, a slow average of the network's own weights.
The magnet is also the agent that is saved.

Entropy alone lets a costly action die out, such as a bluff-raise on the river. The agent then
learns to fold to river raises, and never finds that the bluff now pays. A log barrier stops that.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor

from stud_agents.algorithms import Algorithm
from stud_agents.algorithms.lessons import Lessons
from stud_agents.features.features import Features
from stud_agents.neural.frozen import VALUE_SCALE, FrozenNetwork
from stud_agents.neural.network_policy import NetworkPolicy
from stud_agents.neural.networks import MASKED, Critic, Network, Trainer
from stud_agents.neural.rollouts import Rollout, Turn, seat_against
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
from stud_agents.settings import Batches, Between, Rate, Share, Weight
from stud_env import BY_CALLER, Array, Policy, Rules, Tables, load_policy

WATCHED = "value_loss", "entropy", "magnet_kl", "approx_kl", "clip_fraction"
LESSONS_KEPT = 800_000
RAREST = 0.05  # an action's TD error is weighted as if it were at least this likely

Played = tuple[Rollout, Seen]


class Decisions(NamedTuple):
    """What an update learns from, as arrays and then as tensors."""

    features: Any
    hidden: Any
    masks: Any
    stakes: Any
    """How much more the regularisers weigh, for the size of the pot."""
    actions: Any
    probabilities: Any
    advantages: Any
    returns: Any
    td_errors: Any


class PPO(Algorithm):
    # A fixed opponent will not punish a habit, so little is spent on keeping the play mixed.
    against_an_opponent: ClassVar[dict[str, Any]] = {
        "optimiser": "shampoo",
        "entropy": 0.03,
        "final_entropy": 0.002,
        "magnet": 0.0,
        "magnet_share": 0.3,
        "short_stacks": 0,
    }
    fine_tuning: ClassVar[dict[str, Any]] = {
        "optimiser": "adam",
        "learning_rate": 5e-4,
        "entropy": 0.04,
    }

    @dataclass(frozen=True)
    class Settings(SelfPlaySettings):
        divided = "hands", "batch_size", "taught_spots"

        decisions: Annotated[int, Between(1, 10**15)] = 3_500_000
        """How long to train, in the learner's decisions."""
        learning_rate: Rate = 3e-3
        optimiser: Literal["adam", "shampoo"] | None = None
        """Adam, unless it is given."""
        epochs: Batches = 1
        clip: Share = 0.2
        trace: Share = 0.5
        """The λ of the critic's targets."""
        entropy: Weight = 0.2
        """The entropy bonus at the start, in small bets a nat."""
        final_entropy: Weight = 0.04
        barrier: Weight = 0.1
        """A log barrier's weight, relative to the entropy bonus. It keeps every action in use."""
        magnet: Weight = 0.1
        """The weight of the KL divergence from the magnet, in small bets a nat."""
        magnet_share: Share = 0.1
        """How far the magnet moves towards the network in each iteration."""
        pot_power: Share = 0.7
        """Those three weights grow as this power of the pot, since the noise does."""
        pool_size: Annotated[int, Between(1, 1000)] = 16
        """Past opponents kept, evenly spaced over the run."""
        pool_share: Share = 0.05
        """Tables where the learner meets a past self."""
        sparring_share: Share = 0.1
        """Tables where it meets random, call or raise: self-play alone never sees their lines."""
        taught_spots: Annotated[int, Between(0, 1000)] = 0
        """Two-handed late spots that the solver works out in each iteration, to be imitated."""
        teacher: Weight = 0.5
        """The weight of that imitation."""

        def __post_init__(self) -> None:
            super().__post_init__()
            if (total := self.pool_share + self.sparring_share) > 1 + 1e-9:
                raise ValueError(f"pool_share and sparring_share sum to {total:g}, which is past 1")

    def __init__(self, settings: Settings, rules: Rules) -> None:
        super().__init__(settings, rules)
        self.coverage = coverage_of(settings, rules)
        self.features = Features(rules, settings.features)
        self.network = Network.of(self.features.size, settings)
        self.critic = Critic.over(self.features.hidden_size, settings)
        shampoo = settings.optimiser == "shampoo"
        self.trainer = Trainer(self.network, settings, shampoo)
        self.critic_trainer = Trainer(self.critic, settings, shampoo)
        self.magnet = deepcopy(self.network)
        self.pool: list[dict[str, Array]] = []
        capacity = LESSONS_KEPT if settings.taught_spots else 0
        self.lessons = Lessons(capacity, self.features.size, settings, rules)

    @classmethod
    def shape_of(cls, agent: Policy) -> dict[str, Any]:
        if "features" not in (shape := NetworkPolicy.within(agent).shape):
            raise ValueError("its network reads the plain observation, so train it with mmd")
        return shape

    def start_from(self, agent: Policy) -> None:
        for network in self.network, self.magnet:
            network.restore(NetworkPolicy.within(agent).network.state())

    def iterate(self, rng: np.random.Generator, progress: float) -> tuple[int, dict[str, float]]:
        rollouts = self.play(rng, progress)
        if spots := self.settings.taught_spots:
            weight = progress + 0.01  # later lessons' ranges are nearer to the final agent's
            self.lessons.take(self.magnet, spots, rng, weight)
        metrics = self.update(rollouts, rng, progress)
        self.magnet.follow(self.network, self.settings.magnet_share)
        return sum(len(rollout) for rollout, _ in rollouts), metrics

    def play(self, rng: np.random.Generator, progress: float) -> list[Played]:
        settings = self.settings
        if len(self.pool) <= progress * settings.pool_size:
            self.pool.append(self.network.state())
        past_self = FrozenNetwork(list(self.pool[rng.integers(len(self.pool))].values()))
        actor, critic, rollouts = self.network.snapshot(), self.critic, []
        for tables in deal_tables(settings, self.rules, rng):
            features = Features(tables.rules, settings.features)
            seats = self.seat(tables, features, past_self, rng)
            rollouts.append(
                play_for_critic(tables, features, actor, critic, self.behave, rng, *seats)
            )
        return rollouts

    def seat(
        self, tables: Tables, features: Features, past_self: FrozenNetwork, rng: np.random.Generator
    ) -> tuple[Array, Sequence[Policy]]:
        """The learner takes every seat of a self-play table, and one seat of any other."""
        if self.opponent:
            return seat_against(self.opponent, tables, rng)
        settings, seats = self.settings, tables.rules.num_players
        opponents: list[Policy] = [NetworkPolicy(features, past_self)]
        opponents += [load_policy(name, tables.rules) for name in SPARRING]
        shares = [settings.pool_share] + [settings.sparring_share / len(SPARRING)] * len(SPARRING)
        players = np.searchsorted(np.cumsum(shares), rng.random(len(tables)), side="right")
        players[players == len(opponents)] = BY_CALLER
        seating = np.repeat(players[:, None], seats, axis=1)
        seating[tables.every, rng.integers(seats, size=len(tables))] = BY_CALLER
        return seating, opponents

    def judge(self, features: Tensor, hidden: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """The policy's log-probabilities, and the critic's value of each action."""
        summary = self.network.summary(features)
        scores = self.network.read_out(summary)[0]
        log_policy = scores.masked_fill(~masks, MASKED).log_softmax(dim=1)
        return log_policy, self.critic.values(summary, hidden)

    def behave(self, turn: Turn, features: Array, masks: Array, scores: Array) -> Array:
        return np.asarray(softmax(np.where(masks, scores, MASKED), axis=1))

    def decisions(self, played: Played) -> Decisions:
        rollout, (features, hidden, masks, _, worth, pots, _) = played
        chances, settings = rollout.probabilities, self.settings
        corrected = correct_critic(rollout, chances, worth, settings.trace, RAREST)
        seen = features, hidden, masks, pot_scales(pots, settings.pot_power)
        return Decisions(*seen, rollout.actions, chances, *corrected)

    def update(
        self, rollouts: list[Played], rng: np.random.Generator, progress: float
    ) -> dict[str, float]:
        settings, watched = self.settings, []
        played = Decisions(*map(np.concatenate, zip(*map(self.decisions, rollouts), strict=True)))
        fading = (settings.entropy - settings.final_entropy) * (1 - progress) ** 2
        for trainer in self.trainer, self.critic_trainer:
            trainer.anneal(progress)
        for _ in range(settings.epochs):
            for columns in self.trainer.minibatches(rng, *played):
                loss, figures = self.loss(Decisions(*columns), settings.final_entropy + fading)
                taught = self.lessons.loss(self.network, len(columns[0]) // 4 + 1, rng)
                self.trainer.descend(loss + settings.teacher * taught, self.critic_trainer)
                watched.append(figures)
        if not watched:
            return {}
        metrics = dict(zip(WATCHED, torch.stack(watched).mean(dim=0).tolist(), strict=True))
        explained = explained_variance(played.returns, played.td_errors)
        return metrics | {"explained_variance": explained}

    def loss(self, batch: Decisions, entropy_weight: float) -> tuple[Tensor, Tensor]:
        """The loss, and what is WATCHED. Advantages stay in small bets, as the weights are."""
        settings, old = self.settings, batch.probabilities
        log_policy, worth = self.judge(batch.features, batch.hidden, batch.masks)
        policy = log_policy.exp()
        with torch.no_grad():
            drift = torch.zeros_like(policy)
            if settings.magnet:
                drift = log_policy - self.magnet.log_policy(batch.features, batch.masks)[0]
            bonus = entropy_weight * (settings.barrier / (policy + 1e-4) - log_policy)
            gains = batch.advantages + batch.stakes[:, None] * (bonus - settings.magnet * drift)
            # A score moves by the root of its probability, so that a rare action can come back.
            steps = (policy + 1e-4).sqrt() * batch.masks
            gains -= (steps * gains).sum(dim=1, keepdim=True) / steps.sum(dim=1, keepdim=True)
            gains *= steps / (policy + 1e-9)
        # PPO's clipped ratio, times the old probability, for every action at once.
        clipped = policy.clamp(old * (1 - settings.clip), old * (1 + settings.clip))
        gain = torch.minimum(policy * gains, clipped * gains).sum(dim=1).mean()
        value_loss = (worth.gather(1, batch.actions[:, None])[:, 0] - batch.returns).square().mean()
        with torch.no_grad():
            moved, cut = old * ((old + 1e-30).log() - log_policy), old * (policy != clipped)
            rest = torch.stack([-policy * log_policy, policy * drift, moved, cut]).sum(2).mean(1)
        return value_loss / VALUE_SCALE - gain, torch.cat([value_loss.detach()[None], rest])

    def policy(self) -> NetworkPolicy:
        return NetworkPolicy(self.features, self.magnet, self.coverage).snapshot()

    def shared_networks(self) -> list[Network]:
        return [self.network, self.critic, self.magnet]

    def state(self) -> dict[str, Any]:
        networks = {"trainer": self.trainer.state(), "critic": self.critic_trainer.state()}
        kept = {"magnet": self.magnet.state(), "pool": self.pool, "lessons": self.lessons.state()}
        return networks | kept

    def restore(self, state: dict[str, Any]) -> None:
        self.trainer.restore(state["trainer"])
        self.critic_trainer.restore(state["critic"])
        self.lessons.restore(state["lessons"])
        self.magnet.restore(state["magnet"])
        self.pool = state["pool"]
