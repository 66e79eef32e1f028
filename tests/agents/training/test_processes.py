"""Runs and sweeps among other processes: users' scripts, pools, `torchrun`, and failures."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import SIGKILL
from learners import QUIET, SMALL
from processes import children, is_running, wait_until

from stud_agents import storage, train
from stud_agents.training import group, workers
from stud_agents.training.loop import WorkerLost
from stud_agents.training.runs import Run, runs_in
from stud_env import Rules

pytestmark = pytest.mark.slow

SETTINGS = SMALL["deep-dcfr"] | QUIET | {"decisions": 10_000}
PLUG_IN = """
import multiprocessing, time
import stud_agents, stud_env


class Slow(stud_agents.Algorithm):
    def iterate(self, rng, progress):
        time.sleep(0.05)
        return 1, {}

    def policy(self):
        return stud_env.load_policy("call")

    def state(self):
        return {}

    def restore(self, state):
        pass


class Pooled(Slow):
    def iterate(self, rng, progress):
        with multiprocessing.get_context("fork").Pool(2) as pool:
            pool.apply_async(time.sleep, [1000])
            time.sleep(0.2 * (progress > 0.5))
        return 1, {}
"""
SWEEP = """
algorithms = ["mine:Slow"]
seeds = [0, 1, 2]
settings = { decisions = 3, reports = 0, report_hands = 4, checkpoint_seconds = 1000 }
rules = { micro_game = true }
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(PLUG_IN)
    Path("sweep.toml").write_text(SWEEP)


def run_script(source, *launcher):
    Path("script.py").write_text(source)
    done = subprocess.run(
        [sys.executable, *launcher, "script.py"],
        capture_output=True,
        text=True,
        timeout=400,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize("module", ["mine", "__main__"])
def test_a_sweep_in_processes_needs_no_main_guard(module):
    sweep = f"stud_agents.sweep('sweep.toml', 'out', algorithms=['{module}:Slow'], jobs=2)"
    assert run_script(f"{PLUG_IN}\nprint(len({sweep}[0].runs))").stdout == "3\n"


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="finding children needs /proc")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, SIGKILL])
def test_however_a_sweep_ends_its_processes_save_their_runs_and_end(number):
    command = "-m stud_agents sweep sweep.toml --out out --jobs 2 --decisions 1000000"
    with subprocess.Popen([sys.executable, *command.split()]) as sweep:
        wait_until(lambda: len(list(Path("out").glob("*/report.json"))) == 2)
        others, report = children(sweep.pid), next(Path("out").glob("*/events*"))
        size = report.stat().st_size
        wait_until(lambda: report.stat().st_size > size + 200)
        sweep.send_signal(number)
        assert sweep.wait() == (-number if number == SIGKILL else 128 + number)
    wait_until(lambda: not any(map(is_running, others)))
    saved = [storage.peek(run.checkpoint_file, "progress") for run in runs_in(Path("out"))]
    assert len(saved) == 2
    assert max(each["iteration"] for each in saved) > 1


@pytest.mark.skipif(not hasattr(os, "fork"), reason="only a forked process inherits handlers")
def test_a_plug_in_can_end_a_pool_of_its_own():
    settings = "decisions=10, reports=0, report_hands=4, rules=stud_env.Rules.micro()"
    source = f"print(stud_agents.train('mine:Pooled', {settings}).finished)"
    assert run_script(f"import stud_agents, stud_env\n{source}").stdout == "True\n"


def test_a_path_in_sys_path_does_not_stop_the_workers(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, Path("elsewhere")])
    assert train(rules=Rules.micro(), **SETTINGS | {"workers": 2}).finished


def test_workers_that_cannot_start_say_why_and_are_done_without_if_we_chose_them(
    monkeypatch, capsys
):
    def no_loopback(*_):
        raise RuntimeError("Unable to find address for: lo")

    monkeypatch.setattr(group.dist.ProcessGroupGloo, "create_device", no_loopback)
    with pytest.raises(WorkerLost, match="Unable to find address for: lo"):
        train(rules=Rules.micro(), **SETTINGS | {"workers": 2})
    monkeypatch.setattr(workers, "LEAST_DECISIONS", 1)
    run = train(rules=Rules.micro(), **SETTINGS | {"threads": 2, "batch_size": 512})
    assert (run.finished, Run(run.folder).recipe.settings.workers) == (True, 1)
    assert "one worker, since worker 0 lost touch with another: Unable" in capsys.readouterr().err


def test_a_worker_loads_scipy_before_it_watches_its_input():
    imports = group.FOLLOWER.partition(";")[0]
    assert (
        run_script(f"import sys\n{imports}\nprint('scipy.linalg' in sys.modules)").stdout
        == "True\n"
    )


TWICE = f"""
import os
from stud_agents import train
from stud_env import Rules

def watch(run, progress):
    print(run.recipe.settings.seed, progress.iteration, flush=True)
    attempt = int(os.environ["TORCHELASTIC_RESTART_COUNT"])
    if (run.recipe.settings.seed, progress.iteration) == (attempt, 2):
        raise RuntimeError("power cut")

for seed, out in enumerate(["runs/first", None]):
    train(rules=Rules.micro(), seed=seed, out=out, watch=watch, checkpoint_seconds=0, **{SETTINGS})
"""


@pytest.mark.release
def test_torchrun_restarts_a_script_of_two_runs_where_it_was():
    torchrun = "-m torch.distributed.run --nproc-per-node=2 --max-restarts=2 --rdzv-backend=c10d"
    torchrun += " --rdzv-endpoint=127.0.0.1:0 --local-addr=127.0.0.1"
    iterations = run_script(TWICE, *torchrun.split()).stdout.splitlines()
    assert {"0 3", "1 3"} < set(iterations)
    assert len(set(iterations)) == len(iterations)
    assert [run.finished for run in runs_in(Path("runs"))] == [True, True]
