"""`yardstick` never changes: published scores are given against it."""

import hashlib

import numpy as np
import pytest

from stud_agents.catalog import WEIGHTS
from stud_env import BatchEnv, Rules, load_policy

# From `ppo` at commit dfba083: sums over 1,920 decisions of the chances of four actions.
PLAY = {
    ("high", 2): [-0.596, 0.505, -0.175, 1.077],
    ("high", 6): [-26.634, 24.535, 0.18, 1.287],
    ("razz", 2): [-1.663, 7.74, -2.722, -2.544],
    ("razz", 6): [-36.294, 27.717, 4.743, 3.202],
    ("hilo", 2): [-17.092, 15.856, 4.338, -2.291],
    ("hilo", 6): [-5.666, 4.584, 0.132, 0.317],
}


@pytest.mark.parametrize(("variant", "seats"), PLAY)
def test_it_plays_as_it_always_has(variant, seats):
    rules = Rules(seats, variant)
    policy, batch = load_policy("yardstick", rules), BatchEnv(rules, 64, seed=0)
    step, answers = batch.reset(), []
    for number in range(30):
        masks = step.action_mask
        answers.append(policy(step.observation, masks))
        calls = masks[:, 1] & (np.arange(64) * 7 + number) % 3 > 0
        step = batch.step(np.where(calls, 1, 6 - masks[:, ::-1].argmax(axis=1)))
    sums = np.cos(np.arange(64 * 30)) @ np.concatenate(answers)
    assert sums[[0, 1, 4, 5]] == pytest.approx(PLAY[variant, seats], abs=0.002)


def test_its_files_are_as_they_were():
    files = sorted(WEIGHTS.glob("yardstick*"))
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    assert digest[:16] == "0afa0f1af81223f7"
