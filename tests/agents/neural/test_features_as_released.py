"""A version of the features never changes: stored agents, `blueprint` among them, read it."""

import numpy as np
import pytest

from stud_agents import Features
from stud_env import BatchEnv, Rules

pytestmark = pytest.mark.slow

# From commit 91c175a: for each version, `weighted_sum`.
SUMS = {
    ("high", 2): [10960, -17463, -38614],
    ("high", 8): [18442, 15375, -103771],
    ("razz", 2): [-16208, -4996, 35492],
    ("razz", 8): [375, 43909, 11802],
    ("hilo", 2): [11768, 31504, -1172],
    ("hilo", 8): [5724, 68127, -17099],
}


def weighted_sum(rules, version):
    """Of every byte over 3,840 decisions, each with a weight of its own from -1 to 1."""
    features, batch = Features(rules, version), BatchEnv(rules, 64, seed=0, observation="compact")
    step, rows = batch.reset(), []
    for number in range(60):
        masks = step.action_mask
        rows.append(features(step.observation, masks).features)
        turn = (np.arange(64) * 7 + number) % 11
        actions = np.where(masks[:, 1] & (turn > 2), 1, 6 - masks[:, ::-1].argmax(axis=1))
        step = batch.step(np.where(masks[:, 0] & (turn == 0), 0, actions))
    return float(np.cos(np.arange(np.size(rows))) @ np.ravel(rows))


@pytest.mark.parametrize(("variant", "seats"), SUMS)
def test_each_version_is_as_it_was(variant, seats):
    rules = Rules(seats, variant, stacks=[200, 30, 75, 200, 12, 200, 200, 50][:seats])
    sums = [weighted_sum(rules, version) for version in (1, 2, 3)]
    assert sums == pytest.approx(SUMS[variant, seats], abs=4)  # a processor may round a few apart
