"""Suits' names make no difference, and altered observations are not believed."""

import random

import numpy as np
import pytest
from helpers import call_down

from stud_agents.catalog import SHIPPED
from stud_agents.features.features import Features
from stud_env import BatchEnv, Hand, Layout, Rules, decode, equity, load_policy

GAMES = [Rules(), Rules(variant="hilo"), Rules(8, "razz"), Rules.mini()]


def readers(rules):
    yield lambda observations, masks: equity(observations, rules)
    yield lambda observations, masks: Features(rules)(observations, masks).features
    yield lambda observations, masks: Features(rules, 3)(observations, masks).features
    for name in ["heuristic", *(SHIPPED if rules == Rules() else ())]:
        yield load_policy(name, rules)


def positions(rules):
    rng = random.Random(0)
    hands = [call_down(Hand(rules, s), rng.randint(3, rules.last_street)) for s in range(150)]
    seen = [hand.observe(hand.actor) for hand in hands]
    return [np.stack([each[key] for each in seen]) for key in ("observation", "action_mask")]


@pytest.mark.parametrize("rules", GAMES, ids=str)
def test_renaming_the_suits_changes_nothing(rules):
    observations, masks = positions(rules)
    renamed = observations.copy()
    field, suits = Layout.of(rules).split(renamed), len(rules.ranks) + np.arange(len(rules.suits))
    for cards in field["cards"], field["common_card"]:
        cards[..., suits] = cards[..., np.roll(suits, 1)]
    assert not np.array_equal(renamed, observations)
    for read in readers(rules):
        assert np.array_equal(read(renamed, masks), read(observations, masks))


def with_nan(observations):
    return np.where(np.arange(observations.shape[1]) == 618, np.nan, observations)


@pytest.mark.parametrize(
    "alter",
    [
        with_nan,
        np.zeros_like,
        np.ones_like,
        lambda seen: (seen - seen.mean(axis=0)) / (seen.std(axis=0) + 1e-8),
        lambda seen: seen / 2,
        lambda seen: 2 * seen - 1,
        lambda seen: np.roll(seen, 7, axis=1),
    ],
)
def test_altered_observations_are_refused(alter):
    step = BatchEnv(Rules(), 200, seed=0).reset()
    altered = np.concatenate([step.observation[:-1], alter(step.observation)[-1:]])
    for read in [*readers(Rules()), lambda observations, masks: decode(observations[-1], Rules())]:
        with pytest.raises(ValueError, match="have been altered"):
            read(altered, step.action_mask)
