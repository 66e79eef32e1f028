"""One run in several processes, on loopback."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import SIGKILL, with_signals
from learners import QUIET, SMALL, flags, weights
from processes import children, is_running, wait_until

from stud_agents import exploit, resume, storage, train
from stud_agents.training.recipes import Recipe
from stud_agents.training.runs import Run
from stud_agents.training.workers import Team, share_of, with_workers
from stud_env import THREADS, Rules

slow = pytest.mark.slow
STUD = [sys.executable, "-m", "stud_agents"]


def small(algorithm="deep-dcfr", **changes):
    return SMALL[algorithm] | QUIET | {"decisions": 30_000, "workers": 2} | changes


def crash(run, progress):
    if progress.iteration == 2:
        raise RuntimeError("power cut")


def interrupted(algorithm, out, **changes):
    settings = small(algorithm, checkpoint_seconds=0, **changes)
    with pytest.raises(RuntimeError, match="power cut"):
        train(algorithm, rules=Rules.mini(), out=out, watch=crash, **settings)
    return out


@pytest.fixture
def endless_run(tmp_path):
    if not Path("/proc/self/task").exists():
        pytest.skip("finding a process's children needs /proc")
    options = flags(**small(decisions=10**9, out=tmp_path / "run"))
    options[options.index("--bfloat16=False")] = "--no-bfloat16"
    with subprocess.Popen([*STUD, "train", "--mini", *options], stderr=-1, text=True) as leader:
        wait_until((tmp_path / "run" / "agent.safetensors").exists)
        yield leader, children(leader.pid)[0], tmp_path / "run"
        leader.kill()


@pytest.mark.parametrize(
    ("cores", "settings", "workers"),
    [
        (2, {}, 2),
        (1, {}, 1),
        (64, {"batch_size": 1024}, 4),
        (8, {"threads": 1}, 1),
        (8, {"decisions": 20_000}, 1),
        (1, {"workers": 3}, 3),
    ],
)
def test_by_default_there_is_a_worker_for_each_core_that_can_be_used(cores, settings, workers):
    before = THREADS.set(cores)
    recipe = with_workers(Recipe.of({"algorithm": "deep-dcfr"} | settings))
    THREADS.reset(before)
    assert recipe.settings.workers == workers


def test_workers_divide_the_hands_the_batches_and_the_threads():
    settings = {"hands": 1000, "batch_size": 600, "threads": 6, "workers": 3}
    share = share_of(Recipe.of({"algorithm": "deep-dcfr"} | settings)).settings
    assert (share.hands, share.batch_size, share.threads) == (334, 200, 2)


def test_a_table_is_not_shared_among_workers():
    with pytest.raises(ValueError, match="mccfr trains in one process"):
        with_workers(Recipe.of({"algorithm": "mccfr"}), 2)


@slow
@pytest.mark.parametrize("algorithm", ["deep-dcfr", "ppo", "nfsp", "deep-cfr"])
def test_workers_play_different_hands_and_end_with_the_same_networks(algorithm):
    team = Team(Recipe.of({"algorithm": algorithm, "rules": Rules.mini()} | small(algorithm)))
    with team.working():
        both = team.iterate(np.random.default_rng(0), 0)[0]
        first, second = team.states()
    alone = team.share.learner().iterate(np.random.default_rng(0), 0)[0]
    assert both == pytest.approx(2 * alone, rel=0.15)
    trainers = [name for name, part in first.items() if "optimiser" in str(part)[: 10**6]]
    assert len(trainers) >= 2
    for name in trainers:
        np.testing.assert_equal(first[name]["network"], second[name]["network"])
        with pytest.raises(AssertionError):
            np.testing.assert_equal(first[name]["optimiser"], second[name]["optimiser"])


@slow
@pytest.mark.parametrize("algorithm", ["deep-dcfr", "nfsp"])
def test_a_run_records_its_workers_and_resumes_exactly(algorithm, tmp_path):
    whole = train(algorithm, rules=Rules.mini(), out=tmp_path / "whole", **small(algorithm))
    resumed = resume(interrupted(algorithm, tmp_path / "broken"))
    assert resumed.recipe.settings.workers == 2
    assert np.array_equal(weights(resumed), weights(whole))


@slow
@pytest.mark.parametrize("workers", [1, 3])
def test_it_carries_on_with_another_number_and_loses_no_row(workers, tmp_path):
    def rows_kept(run):
        saved = storage.load(run.checkpoint_file, storage.CHECKPOINT)
        states = [saved["learner"], *saved["other_workers"]]
        return len(states), np.concatenate([s["reservoir"]["columns"][0] for s in states])

    folder = interrupted("nfsp", tmp_path, reservoir=100_000)
    _, before = rows_kept(Run(folder))
    run = resume(folder, workers=workers)
    count, after = rows_kept(run)
    assert count == run.recipe.settings.workers == workers
    assert set(map(bytes, before)) < set(map(bytes, after))


@pytest.mark.release
def test_two_workers_learn(tmp_path):
    run = train(rules=Rules.mini(), out=tmp_path, **small(decisions=600_000, batch_size=512))
    assert exploit(run).msb_per_hand < 150


@with_signals
@slow
def test_a_worker_that_dies_ends_the_run_in_one_line_with_a_good_checkpoint(endless_run):
    leader, follower, folder = endless_run
    os.kill(follower, SIGKILL)
    (line,) = [line for line in leader.stderr if not line.startswith("stud-env: compiling")]
    assert leader.wait() == 2
    assert "worker 1 was killed by SIGKILL; to carry on: stud train --resume" in line
    config = folder / "config.toml"
    config.write_text(config.read_text().replace(str(10**9), "20000"))
    assert resume(folder, workers=1).finished


@with_signals
@slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, SIGKILL])
def test_no_worker_outlives_the_leader(endless_run, number):
    leader, follower, folder = endless_run
    leader.send_signal(number)
    assert leader.wait() == (-number if number == SIGKILL else 128 + number)
    wait_until(lambda: not is_running(follower))
    saved = storage.load(folder / "checkpoint.safetensors", storage.CHECKPOINT)
    assert len(saved["other_workers"]) == 1


@slow
def test_the_same_command_under_torchrun_gives_the_same_agent(tmp_path):
    settings = small(bfloat16=True)
    ours = train(rules=Rules.mini(), out=tmp_path / "ours", **settings)
    options = flags(**{k: v for k, v in settings.items() if k not in ("bfloat16", "workers")})
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    command = [*torchrun, *STUD[1:], "train", "--mini", *options, f"--out={tmp_path / 'theirs'}"]
    subprocess.run(command, check=True, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"})
    theirs = Run(tmp_path / "theirs")
    assert theirs.recipe.settings.workers == 2
    assert np.array_equal(weights(theirs), weights(ours))
    again = [*torchrun, *STUD[1:], "train", f"--resume={theirs}"]  # with nothing left for workers
    subprocess.run(again, check=True, timeout=300, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"})
