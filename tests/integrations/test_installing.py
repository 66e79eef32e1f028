"""The package as users install it, run from outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    wheels, site = tmp_path_factory.mktemp("wheels"), tmp_path_factory.mktemp("site")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", wheels, ROOT], check=True)
    install = ["install", "--no-deps", "--no-compile", "--target", site]
    subprocess.run([*pip, *install, *wheels.glob("*.whl")], check=True)
    return site


def python(site, cwd, *arguments, **variables):
    environment = os.environ | {"PYTHONPATH": str(site)} | variables
    done = subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.release
def test_the_wheel_trains_from_its_own_recipes_and_plays_its_own_agents(site, tmp_path):
    where = python(
        site, tmp_path, "-c", "import stud_agents.training.recipes as r; print(r.RECIPES)"
    )
    assert Path(where.stdout.strip()) == site / "stud_agents" / "configs"
    short = ["--decisions", "2000", "--hands", "256", "--report-hands", "100", "--no-bfloat16"]
    trained = python(
        site, tmp_path, site / "bin" / "stud", "train", "ppo", "--config", "ppo", *short
    )
    assert "heuristic" in trained.stdout
    match = "eval", "ppo", "call", "--hands", "4000", "--json"
    won = json.loads(python(site, tmp_path, site / "bin" / "stud", *match).stdout)["results"][0]
    assert won["agent"] == "ppo"
    assert won["msb_per_hand"] - won["ci95"] > 500  # an untrained network wins nothing


def test_an_install_that_cannot_be_written_to_compiles_once_and_says_so(site, tmp_path):
    sealed = shutil.copytree(
        site, tmp_path / "sealed", ignore=shutil.ignore_patterns("__pycache__")
    )
    for package in sealed.rglob("__init__.py"):
        (package.parent / "__pycache__").touch()  # a file in its place stops even root
    script = "import stud_env; print(stud_env.__file__, stud_env.Hand(seed=0).pot)"
    first, second = (
        python(sealed, tmp_path, "-c", script, XDG_CACHE_HOME=str(tmp_path / "cache"))
        for _ in range(2)
    )
    assert first.stdout == second.stdout == f"{sealed}/stud_env/__init__.py 2\n"
    assert "compiling" in first.stderr
    assert "compiling" not in second.stderr
