"""Sweeps and round robins on a real Ray cluster, on loopback and with usage reporting off."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import ray

from stud_agents import round_robin, sweep, train

SWEEP = """
algorithms = ["ppo", "mccfr"]
seeds = [0, 1]
[settings]
reports = 2
report_hands = 200
[ppo]
decisions = 20000
hands = 256
[mccfr]
decisions = 200000
deals = 64
capacity = 200000
"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("{}")  # or Ray asks which cloud it is in
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        cluster = ray.init(
            "local", num_cpus=2, include_dashboard=False, _node_ip_address="127.0.0.1"
        )
        try:
            assert cluster.address_info["gcs_address"].startswith("127.0.0.1:")
            yield cluster.address_info["gcs_address"]
        finally:
            ray.shutdown()


def busy_workers():
    for child in psutil.Process().children(recursive=True):
        try:
            if "ray::_work_with" in " ".join(child.cmdline()):
                yield child
        except psutil.Error:
            continue


@pytest.mark.release
def test_a_sweep_survives_a_killed_worker_equals_the_local_one_and_restarts(address, tmp_path):
    config, out = tmp_path / "sweep.toml", tmp_path / "cluster"
    config.write_text(SWEEP)
    sweep(config, tmp_path / "local")
    command = [
        sys.executable,
        "-m",
        "stud_agents",
        "sweep",
        config,
        "--out",
        out,
        "--ray-address",
        address,
    ]
    with subprocess.Popen(command) as driver:
        while (worker := next(busy_workers(), None)) is None:
            assert driver.poll() is None
            time.sleep(0.02)
        worker.kill()
    assert driver.returncode == 0
    local = json.loads((tmp_path / "local" / "sweep.json").read_text())
    assert json.loads((out / "sweep.json").read_text()) == local

    lost, *kept = sorted(out.glob("*/report.json"))
    lost.unlink()
    written = [path.stat().st_mtime_ns for path in kept]
    sweep(config, out, ray_address=address)
    assert [path.stat().st_mtime_ns for path in kept] == written
    assert json.loads((out / "sweep.json").read_text()) == local


def test_a_round_robin_equals_the_local_one_without_sharing_files(address, tmp_path, monkeypatch):
    monkeypatch.chdir(
        tmp_path
    )  # the workers were started elsewhere, so "run" means nothing to them
    train("ppo", out="run", decisions=5000, hands=256, reports=0, report_hands=20)
    agents = ["run", "heuristic", "raise"]
    assert round_robin(agents, hands=2000, ray_address=address) == round_robin(agents, hands=2000)


def test_a_plug_in_from_the_current_folder_reaches_the_workers(address, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(Path(__file__).parents[2] / "examples" / "rnad.py", "mine.py")
    config = """
    algorithms = ["mine:RNaD"]
    settings = { decisions = 20_000, reports = 1, report_hands = 20 }
    rules.micro_game = true
    """
    Path("sweep.toml").write_text(config)
    assert sweep("sweep.toml", "there", ray_address=address) == sweep("sweep.toml", "here")
