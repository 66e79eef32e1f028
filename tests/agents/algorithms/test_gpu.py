"""The torch learners on a real GPU. Without one, test_devices.py simulates it."""

import numpy as np
import pytest
import torch
from learners import QUIET, SMALL, weights

from stud_agents import exploit, resume, train
from stud_env import Rules

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU"),
]
ON_GPU = {"device": "cuda", "bfloat16": True}
TORCH_LEARNERS = [name for name in SMALL if name != "mccfr"]


def train_micro(algorithm, folder, watch=None, **changes):
    settings = SMALL[algorithm] | QUIET | ON_GPU | {"checkpoint_seconds": 0} | changes
    return train(algorithm, rules=Rules.micro(), out=folder, watch=watch, **settings)


@pytest.mark.parametrize("algorithm", TORCH_LEARNERS)
def test_it_learns(algorithm, tmp_path):
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    run = train_micro(algorithm, tmp_path, decisions=600_000, checkpoint_seconds=600)
    assert torch.cuda.max_memory_allocated() > before
    assert exploit(run).msb_per_hand < 0.6 * exploit("random", rules=Rules.micro()).msb_per_hand


@pytest.mark.parametrize(
    ("algorithm", "workers"),
    [*((name, {}) for name in TORCH_LEARNERS), ("deep-dcfr", {"workers": 2})],
)
def test_it_resumes_exactly(algorithm, workers, tmp_path):
    def stop(run, progress):
        if progress.iteration == 2:
            raise InterruptedError

    unbroken = train_micro(algorithm, tmp_path / "unbroken", decisions=20_000, **workers)
    with pytest.raises(InterruptedError):
        train_micro(algorithm, tmp_path / "broken", stop, decisions=20_000, **workers)
    assert np.array_equal(weights(resume(tmp_path / "broken")), weights(unbroken))


@pytest.mark.parametrize("algorithm", ["deep-dcfr", "ppo"])
def test_it_resumes_exactly_while_the_solver_teaches_it(algorithm, tmp_path):
    def stop(run, progress):
        if progress.decisions > 15_000:
            raise InterruptedError

    def train_mini(name, watch=None, spots=2):
        settings = SMALL[algorithm] | QUIET | ON_GPU | {"checkpoint_seconds": 0, "hands": 256}
        settings |= {"decisions": 20_000, "taught_spots": spots}
        settings |= {"taught_share": 0.7} if algorithm == "deep-dcfr" else {}
        return train(algorithm, rules=Rules.mini(), out=tmp_path / name, watch=watch, **settings)

    unbroken = weights(train_mini("unbroken"))
    with pytest.raises(InterruptedError):
        train_mini("broken", stop)
    assert np.array_equal(weights(resume(tmp_path / "broken")), unbroken)
    assert not np.array_equal(weights(train_mini("untaught", spots=0)), unbroken)
