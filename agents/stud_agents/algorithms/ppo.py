"""Self-play PPO with a magnet and a pool of past opponents.

Plain self-play circles around an equilibrium without settling. Two things damp that: an entropy
bonus that fades, and a KL pull towards the magnet, a slow average of the network's own weights.
The magnet is also the agent that is saved.

Entropy alone lets a costly action die out, such as a bluff-raise on the river. The agent then
learns to fold to river raises, and never finds that the bluff now pays. A log barrier stops that.
"""

from copy import deepcopy
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import torch

from stud_agents.algorithms import Algorithm
from stud_agents.neural.features import Features
from stud_agents.neural.networks import VALUE_SCALE, NetworkPolicy, NetworkSettings, Trainer
from stud_agents.neural.rollouts import Rollout, roll_out
from stud_agents.settings import Batches, Hands, Range, Share, Weight
from stud_env import BY_CALLER, Array, Policy, Rules, Tables, load_policy

SPARRING = ("random", "call", "raise")  # not the heuristic, which is kept for testing
WATCHED = "value_loss", "entropy", "magnet_kl", "approx_kl", "clip_fraction"


class PPO(Algorithm):
    """Given a `target`, it plays only against that, starting from the target's own play."""

    @dataclass(frozen=True)
    class Settings(NetworkSettings):
        hands: Hands = 4096
        """Hands played in each iteration."""
        epochs: Batches = 1
        clip: Share = 0.2
        trace: Share = 0.8
        """The λ of generalised advantage estimation."""
        entropy: Weight = 0.2
        """The entropy bonus at the start, in small bets a nat."""
        final_entropy: Weight = 0.02
        barrier: Weight = 0.1
        """A log barrier's weight, relative to the entropy bonus. It keeps every action in use."""
        magnet: Weight = 0.2
        """The weight of the KL divergence from the magnet, in small bets a nat."""
        magnet_share: Share = 0.1
        """How far the magnet moves towards the network in each iteration."""
        pool_size: Annotated[int, Range(1, 1000)] = 16
        """Past opponents kept, evenly spaced over the run."""
        pool_share: Share = 0.1
        """Tables where the learner meets a past self."""
        sparring_share: Share = 0.2
        """Tables where it meets random, call or raise: self-play alone never sees their lines."""

        def __post_init__(self) -> None:
            super().__post_init__()
            if (total := self.pool_share + self.sparring_share) > 1 + 1e-9:
                raise ValueError(f"pool_share and sparring_share sum to {total:g}, which is past 1")

    def __init__(self, settings: Settings, rules: Rules, target: Policy | None = None) -> None:
        self.settings, self.rules, self.target = settings, rules, target
        self.tables = Tables(rules, settings.hands)
        self.features = Features(rules, guide=target)
        self.trainer = Trainer(self.features, settings)
        self.network = self.trainer.network
        self.magnet, self.past_self = deepcopy(self.network), deepcopy(self.network)
        self.pool: list[dict[str, Array]] = []

    def iterate(self, rng: np.random.Generator, progress: float) -> tuple[int, dict[str, float]]:
        if len(self.pool) <= progress * self.settings.pool_size:
            self.pool.append(self.network.state())
        rollout = roll_out(self.tables, self.features, self.behave, rng, *self.seat(rng))
        metrics = self.update(rollout, rng, progress)
        self.magnet.follow(self.network, self.settings.magnet_share)
        return len(rollout), metrics

    def seat(self, rng: np.random.Generator) -> tuple[Array, list[Policy]]:
        """The learner takes every seat of a self-play table, and one seat of any other."""
        settings, tables = self.settings, self.tables
        if self.target is not None:
            opponents, players = [self.target], np.zeros(len(tables), np.int64)
        else:
            self.past_self.restore(self.pool[rng.integers(len(self.pool))])
            opponents = [NetworkPolicy(self.features, self.past_self)]
            opponents += [load_policy(name, self.rules) for name in SPARRING]
            shares = [settings.pool_share] + [settings.sparring_share / len(SPARRING)] * len(
                SPARRING
            )
            players = np.searchsorted(np.cumsum(shares), rng.random(len(tables)), side="right")
            players[players == len(opponents)] = BY_CALLER
        seating = np.repeat(players[:, None], self.rules.num_players, axis=1)
        seating[tables.every, rng.integers(self.rules.num_players, size=len(tables))] = BY_CALLER
        return seating, opponents

    @torch.no_grad()
    def behave(self, features: Array, masks: Array, *_: Array) -> tuple[Array, Array]:
        network = self.network
        log_policy, values = network.log_policy(network.tensor(features), network.tensor(masks))
        return log_policy.exp().cpu().numpy(), values.cpu().numpy()

    def update(
        self, rollout: Rollout, rng: np.random.Generator, progress: float
    ) -> dict[str, float]:
        settings = self.settings
        entropy_weight = (
            settings.final_entropy
            + (settings.entropy - settings.final_entropy) * (1 - progress) ** 2
        )
        returns = rollout.returns(settings.trace).astype(np.float32)
        # Advantages stay in small bets, so that the regularisers' weights mean the same all run.
        columns = (
            rollout.features,
            rollout.masks,
            rollout.actions,
            rollout.probabilities[np.arange(len(rollout)), rollout.actions],
            returns - rollout.values,
            returns,
        )
        self.trainer.anneal(progress)
        watched = []
        for _ in range(settings.epochs):
            for features, masks, actions, old, advantages, targets in self.trainer.minibatches(
                rng, *columns
            ):
                log_policy, values = self.network.log_policy(features, masks)
                policy = log_policy.exp()
                ratio = policy.gather(1, actions[:, None])[:, 0] / old
                clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
                gain = torch.minimum(ratio * advantages, clipped * advantages).mean()
                entropy = -(policy * log_policy).sum(dim=1).mean()
                variety = entropy + settings.barrier * (log_policy * masks).sum(dim=1).mean()
                with torch.no_grad():
                    anchor = (
                        self.magnet.log_policy(features, masks)[0]
                        if settings.magnet
                        else log_policy
                    )
                drift = (policy * (log_policy - anchor)).sum(dim=1).mean()
                value_loss = (values - targets).square().mean() / VALUE_SCALE
                self.trainer.descend(
                    value_loss - gain - entropy_weight * variety + settings.magnet * drift
                )
                moved = (ratio - 1 - ratio.log()).mean(), (ratio != clipped).float().mean()
                watched.append(torch.stack([value_loss, entropy, drift, *moved]).detach())
        if not watched:
            return {}
        metrics = dict(zip(WATCHED, torch.stack(watched).mean(dim=0).tolist(), strict=True))
        unexplained = np.var(returns - rollout.values) / (np.var(returns) + 1e-12)
        return metrics | {"explained_variance": float(1 - unexplained)}

    def policy(self) -> NetworkPolicy:
        return NetworkPolicy(self.features, self.magnet)

    def state(self) -> dict[str, Any]:
        return {"trainer": self.trainer.state(), "magnet": self.magnet.state(), "pool": self.pool}

    def restore(self, state: dict[str, Any]) -> None:
        self.trainer.restore(state["trainer"])
        self.magnet.restore(state["magnet"])
        self.pool = state["pool"]
