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
MICRO = Rules.micro()
ON_GPU = {"device": "cuda", "bfloat16": True}
TORCH_LEARNERS = [name for name in SMALL if name != "mccfr"]


def train_on_gpu(algorithm, folder, watch=None, rules=MICRO, **changes):
    settings = SMALL[algorithm] | QUIET | ON_GPU | {"checkpoint_seconds": 0} | changes
    return train(algorithm, rules=rules, out=folder, watch=watch, **settings)


@pytest.mark.parametrize("algorithm", TORCH_LEARNERS)
def test_it_learns(algorithm, tmp_path):
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    run = train_on_gpu(algorithm, tmp_path, decisions=600_000, checkpoint_seconds=600)
    assert torch.cuda.max_memory_allocated() > before
    assert exploit(run).msb_per_hand < 0.6 * exploit("random", rules=MICRO).msb_per_hand


@pytest.mark.parametrize(
    ("algorithm", "workers"),
    [*((name, {}) for name in TORCH_LEARNERS), ("deep-dcfr", {"workers": 2})],
)
def test_it_resumes_exactly(algorithm, workers, tmp_path):
    def stop(run, progress):
        if progress.iteration == 2:
            raise InterruptedError

    unbroken = train_on_gpu(algorithm, tmp_path / "unbroken", decisions=20_000, **workers)
    with pytest.raises(InterruptedError):
        train_on_gpu(algorithm, tmp_path / "broken", stop, decisions=20_000, **workers)
    assert np.array_equal(weights(resume(tmp_path / "broken")), weights(unbroken))


@pytest.mark.parametrize("algorithm", ["deep-dcfr", "ppo"])
def test_it_resumes_exactly_while_the_solver_teaches_it(algorithm, tmp_path):
    def stop(run, progress):
        if progress.decisions > 15_000:
            raise InterruptedError

    taught = {"rules": Rules.mini(), "decisions": 20_000, "hands": 256, "taught_spots": 2}
    taught |= {"taught_share": 0.7} if algorithm == "deep-dcfr" else {}
    unbroken = weights(train_on_gpu(algorithm, tmp_path / "unbroken", **taught))
    with pytest.raises(InterruptedError):
        train_on_gpu(algorithm, tmp_path / "broken", stop, **taught)
    assert np.array_equal(weights(resume(tmp_path / "broken")), unbroken)
    untaught = train_on_gpu(algorithm, tmp_path / "untaught", **taught | {"taught_spots": 0})
    assert not np.array_equal(weights(untaught), unbroken)
