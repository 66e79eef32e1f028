"""The recipe for the value networks: TD(λ) on all sorts of tables and players.

`python -m stud_agents.measure.luck.fitting VARIANT` writes that variant's shipped network.
"""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np

from stud_agents import storage
from stud_agents.catalog import YARDSTICK
from stud_agents.features.features import Version
from stud_agents.features.plain import inputs_of
from stud_agents.measure.luck.values import Positions, Values, positions_at, values_file
from stud_agents.neural.frozen import FrozenNetwork
from stud_agents.neural.network_policy import NetworkPolicy
from stud_agents.neural.networks import Network, Trainer
from stud_agents.neural.rollouts import Rollout, Turn, roll_out
from stud_agents.neural.self_play import SelfPlaySettings, deal_tables
from stud_agents.training.loop import Progress, learn
from stud_env import Array, Policy, Rules, Tables, ask, load_policy

# The share of seats that each player takes. It is never told to the network.
PLAYERS = {YARDSTICK: 0.68, "heuristic": 0.2, "call": 0.04, "raise": 0.04, "random": 0.04}


@dataclass(frozen=True)
class ValueSettings(SelfPlaySettings):
    decisions: int = 6_000_000
    width: int = 64
    learning_rate: float = 2e-3
    batch_size: int = 1024
    hands: int = 16_384
    threads: int = 1
    any_table: bool = True
    features: Version = 3
    trace: float = 0.6
    """The λ of the targets."""


class ValueLearner:
    def __init__(self, settings: ValueSettings, rules: Rules) -> None:
        self.settings, self.rules = settings, rules
        tables = Tables(rules, 1)
        tables.deal(0)
        inputs = positions_at(tables, tables.every, tables.actors).features.shape[1]
        self.trainer = Trainer(Network.of(inputs, settings), settings, shampoo=True)
        self.yardstick = cast(NetworkPolicy, load_policy(YARDSTICK, rules))

    def weights(self) -> list[Array]:
        return list(self.trainer.network.state().values())

    def iterate(self, rng: np.random.Generator, progress: float) -> tuple[int, dict[str, float]]:
        values = Values(FrozenNetwork(self.weights()))
        tables = deal_tables(self.settings, self.rules, rng)
        games = [self.examples(each, values, rng) for each in tables]
        features, scales, targets = map(np.concatenate, zip(*games, strict=True))
        self.trainer.anneal(progress)
        for inputs, scale, target in self.trainer.minibatches(rng, features, scales, targets):
            loss = (scale * self.trainer.network(inputs)[0][:, 0] - target).square().mean()
            self.trainer.descend(loss)
        return len(targets), {"value_loss": loss.item()}

    def examples(
        self, tables: Tables, values: Values, rng: np.random.Generator
    ) -> tuple[Array, Array, Array]:
        """Features, scales and targets, for one live seat at each decision of the hands."""
        shape = len(tables), tables.rules.num_players
        seating = rng.choice(len(PLAYERS), shape, p=[*PLAYERS.values()])
        # Past the stakes that it was trained for, the yardstick still plays well enough for this.
        features = inputs_of(tables.rules, self.yardstick.features.version)
        players: list[Policy] = [NetworkPolicy(features, self.yardstick.network)]
        players += [load_policy(name, tables.rules) for name in list(PLAYERS)[1:]]

        def behave(turn: Turn) -> tuple[Array, Array, dict[str, Array]]:
            probabilities = np.empty(turn.masks.shape)
            for number, player in enumerate(players):
                if (rows := seating[turn.tables, turn.seats] == number).any():
                    probabilities[rows] = ask(player, turn.observations[rows], turn.masks[rows])
            live = tables.live[turn.tables]
            anyone = (live * (1 + rng.random(live.shape))).argmax(axis=1)
            at = positions_at(tables, turn.tables, np.where(live.sum(1) > 2, anyone, turn.seats))
            so_far = tables.rewards(turn.tables)[np.arange(len(live)), at.seats]
            kept = at._asdict() | {"so_far": so_far, "all": values(tables.copy(turn.tables))}
            return probabilities, so_far, kept

        rollout = roll_out(tables, behave, rng)
        at = Positions(*(rollout.kept[name] for name in Positions._fields))
        returns = self.returns(rollout, tables.rewards())[np.arange(len(rollout)), at.seats]
        targets = returns - rollout.kept["so_far"] - at.shares
        return at.features, at.scales.astype(np.float32), targets.astype(np.float32)

    def returns(self, rollout: Rollout, results: Array) -> Array:
        """[decisions, seats]: every seat's λ-return."""
        returns, onward = np.empty_like(rollout.kept["all"]), results.copy()
        for step in reversed(rollout.steps):
            returns[step], now = onward[rollout.tables[step]], rollout.kept["all"][step]
            onward[rollout.tables[step]] = now + self.settings.trace * (returns[step] - now)
        return returns


def fit_values(rules: Rules, settings: ValueSettings, path: Path) -> None:
    learner = ValueLearner(settings, rules)
    learn(learner, settings, Progress())
    storage.save(path, storage.VALUES, {"weights": learner.weights()})


if __name__ == "__main__":
    game = Rules.named(variant=sys.argv[1])
    fit_values(game, ValueSettings(), values_file(game.variant))
