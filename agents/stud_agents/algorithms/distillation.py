"""Teaching a finished network to play the last two streets of two-handed pots as the solver would.

Self-play gets the right frequencies on average, but misses them on each board by about a tenth,
and a response that knows the board feeds on that. A solved spot shows them exactly.

A network cannot copy the solver exactly, and imitation counts a costly error as it does a harmless
one. Alone, it loses as much as it gains. So the network is also charged what its play would cost.
"""

from typing import Any

import numpy as np

from stud_agents.algorithms.lessons import Lessons
from stud_agents.features.features import Features
from stud_agents.neural.networks import Network, Trainer
from stud_agents.neural.reservoir import imitation_loss
from stud_agents.neural.rollouts import Turn, roll_out
from stud_agents.neural.self_play import SelfPlaySettings, deal_tables
from stud_agents.search.sampling import strayed
from stud_env import Array, Rules, Tables

LESSONS_KEPT = 3_000_000
RATE = 0.12  # of the run's learning rate, half way through: at first the lessons are too few
LESSON_SHARE = 0.75  # rows of the solver's, for each of the original's
LESSON_WEIGHT = 0.3  # of their mean loss, beside that of the original's rows
COST_WEIGHT = 30  # of a cost of the whole pot, beside the cross-entropy


class Distillation:
    """A copy of a network, which imitates both the solver's lessons and the original's play."""

    def __init__(self, settings: SelfPlaySettings, rules: Rules, inputs: int) -> None:
        self.settings, self.rules, self.begun = settings, rules, False
        self.pupil = Trainer(Network.of(inputs, settings), settings, shampoo=True)
        self.lessons = Lessons(LESSONS_KEPT, inputs, settings, rules)

    def iterate(
        self, original: Network, spots: int, rng: np.random.Generator, progress: float
    ) -> tuple[int, dict[str, float]]:
        settings, network = self.settings, self.pupil.network
        if not self.begun:
            network.follow(original, 1)
            self.begun = True
        self.lessons.take(original, spots, rng)
        games = [self.play(original, each, rng) for each in deal_tables(settings, self.rules, rng)]
        played = [np.concatenate(column) for column in zip(*games, strict=True)]
        self.pupil.set_rate(RATE * (1 - 0.98 * abs(2 * progress - 1)))
        rows = round(LESSON_SHARE * settings.batch_size) + 1
        for own in self.pupil.minibatches(rng, *played):
            taught = self.lessons.loss(network, rows, rng, COST_WEIGHT)
            loss = imitation_loss(network, *own) + LESSON_WEIGHT * taught
            self.pupil.descend(loss)
        return len(played[0]), {"distillation_loss": loss.item()}

    def play(self, original: Network, tables: Tables, rng: np.random.Generator) -> list[Array]:
        """The features, masks and probabilities of the original's decisions in some hands."""
        features, frozen = Features(tables.rules, self.settings.features), original.snapshot()
        # Its play in rare lines is to be kept too, so a few seats stray all through the hand.
        straying = rng.choice([0.1, 0.7], (len(tables), tables.rules.num_players), p=[0.85, 0.15])

        def behave(turn: Turn) -> tuple[Array, Array, dict[str, Array]]:
            inputs, masks = features(turn.observations, turn.masks)
            policy = frozen.probabilities(inputs, masks)
            played = strayed(policy, masks, straying[turn.tables, turn.seats, None])
            return played, policy[:, 0], {"inputs": inputs, "masks": masks, "policy": policy}

        return list(roll_out(tables, behave, rng).kept.values())

    def state(self) -> dict[str, Any]:
        return {"begun": self.begun, "pupil": self.pupil.state(), "lessons": self.lessons.state()}

    def restore(self, state: dict[str, Any]) -> None:
        self.begun = state["begun"]
        self.pupil.restore(state["pupil"])
        self.lessons.restore(state["lessons"])
