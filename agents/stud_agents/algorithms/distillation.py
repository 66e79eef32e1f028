"""Teaching a finished heads-up network to play the last two streets as the solver would.

Self-play gets the right frequencies on average, but misses them on each board by about a tenth,
and a response that knows the board feeds on that. A solved spot shows them exactly.
"""

from typing import Any

import numpy as np

from stud_agents.features.features import Features
from stud_agents.neural.network_policy import NetworkPolicy
from stud_agents.neural.networks import Network, Trainer
from stud_agents.neural.reservoir import Reservoir, imitation_loss
from stud_agents.neural.rollouts import Turn, roll_out
from stud_agents.neural.self_play import SelfPlaySettings, coverage_of, deal_tables
from stud_agents.search.teaching import lessons
from stud_env import Array, Rules, Tables

LESSONS_KEPT = 3_000_000
RATE = 0.25  # of the run's learning rate
LESSON_SHARE = 0.75  # rows of the solver's, for each of the original's


def take_lessons(
    kept: Reservoir,
    network: Network,
    settings: SelfPlaySettings,
    rules: Rules,
    spots: int,
    weight: float,
    rng: np.random.Generator,
) -> None:
    """Solve some heads-up spots that the network comes to, and keep how the solver plays them."""
    if coverage := coverage_of(settings, rules):
        rules = coverage.game(rules, 2, rng.random() < 0.6, rng)
    pupil = NetworkPolicy(Features(rules, settings.features), network).snapshot()
    for observations, masks, plays in lessons(pupil, rules, spots, rng):
        features, choices = pupil.features(observations, masks)
        kept.add(rng, features, choices, plays * choices, weight)


def check_teachable(settings: SelfPlaySettings, rules: Rules) -> None:
    heads_up = (settings.fewest_seats if settings.any_table else rules.num_players) == 2
    if rules.untidy or not heads_up:
        raise ValueError("taught_spots needs heads-up tables, without irregularities")


class Distillation:
    """A copy of a network, which imitates both the solver's lessons and the original's play."""

    def __init__(self, settings: SelfPlaySettings, rules: Rules, inputs: int) -> None:
        check_teachable(settings, rules)
        self.settings, self.rules, self.begun = settings, rules, False
        self.pupil = Trainer(Network.of(inputs, settings), settings, shampoo=True)
        self.lessons = Reservoir(LESSONS_KEPT, inputs)

    def iterate(
        self, original: Network, spots: int, rng: np.random.Generator, progress: float
    ) -> tuple[int, dict[str, float]]:
        settings, network = self.settings, self.pupil.network
        if not self.begun:
            network.follow(original, 1)
            self.begun = True
        take_lessons(self.lessons, original, settings, self.rules, spots, 1, rng)
        games = [self.play(original, each, rng) for each in deal_tables(settings, self.rules, rng)]
        played = [np.concatenate(column) for column in zip(*games, strict=True)]
        self.pupil.set_rate(RATE * (1 - 0.98 * progress))
        for own in self.pupil.minibatches(rng, *played):
            loss = imitation_loss(network, *own)
            rows = round(LESSON_SHARE * settings.batch_size) + 1
            for taught in self.lessons.batches(rng, network, 1, rows):
                loss = loss + LESSON_SHARE * imitation_loss(network, *taught)
            self.pupil.descend(loss)
        return len(played[0]), {"distillation_loss": loss.item()}

    def play(self, original: Network, tables: Tables, rng: np.random.Generator) -> list[Array]:
        """The features, masks and probabilities of the original's decisions in some hands."""
        features, frozen = Features(tables.rules, self.settings.features), original.snapshot()

        def behave(turn: Turn) -> tuple[Array, Array, dict[str, Array]]:
            inputs, masks = features(turn.observations, turn.masks)
            policy = frozen.probabilities(inputs, masks)
            # It strays a little, so that its play off the usual lines is kept too.
            played = 0.9 * policy + 0.1 * masks / masks.sum(axis=1, keepdims=True)
            return played, policy[:, 0], {"inputs": inputs, "masks": masks, "policy": policy}

        return list(roll_out(tables, behave, rng).kept.values())

    def state(self) -> dict[str, Any]:
        return {"begun": self.begun, "pupil": self.pupil.state(), "lessons": self.lessons.state()}

    def restore(self, state: dict[str, Any]) -> None:
        self.begun = state["begun"]
        self.pupil.restore(state["pupil"])
        self.lessons.restore(state["lessons"])
