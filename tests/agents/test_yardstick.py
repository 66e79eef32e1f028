"""`yardstick` never changes: published scores are given against it."""

import hashlib

import pytest
from helpers import sample_of_play

from stud_agents.catalog import WEIGHTS
from stud_env import Rules

# From `ppo` at commit dfba083.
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
    sums = sample_of_play("yardstick", Rules(seats, variant))
    assert sums == pytest.approx(PLAY[variant, seats], abs=0.002)


def test_its_files_are_as_they_were():
    files = sorted(WEIGHTS.glob("yardstick*"))
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    assert digest[:16] == "0afa0f1af81223f7"
