"""`stud compile` leaves nothing to compile."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
COMMANDS = [
    "train --decisions 30000 --report-hands 200 --workers 2",
    "train ppo --players 4 --variant hilo --decisions 5000 --report-hands 200",
    "eval solver yardstick --hands 100",
    "eval blueprint heuristic call --variant razz --hands 3000",
    "exploit blueprint --decisions 5000 --hands 1000",
    "exploit call --mini",
    "play --hands 3 --seed 1",
]


def stud(command, folder, cache):
    return subprocess.run(
        [sys.executable, "-m", "stud_agents", *command.split()],
        cwd=folder,
        env=os.environ | {"NUMBA_CACHE_DIR": str(cache)},
        input="h c b " * 50,
        capture_output=True,
        encoding="utf-8",
    )


@pytest.mark.release
def test_every_kernel_is_compiled_and_the_commands_need_no_more(tmp_path):
    cache = tmp_path / "cache"
    assert str(cache) in stud("compile", tmp_path, cache).stdout
    files = set(cache.rglob("*.nbc"))
    for source in [*ROOT.glob("stud_env/**/*.py"), *ROOT.glob("agents/**/*.py")]:
        for name in re.findall(r"^@(?:kernel|Direct)\ndef (\w+)", source.read_text("utf-8"), re.M):
            where = f"{source.parent.name}_*/{name}-*"
            assert any(file.match(where) for file in files), f"{source}: {name}"
    for command in COMMANDS:
        done = stud(command, tmp_path, cache)
        assert done.returncode == 0, done.stderr
        assert set(cache.rglob("*.nbc")) == files, command


def test_a_cache_that_cannot_be_written_is_refused_at_once(tmp_path):
    (tmp_path / "file").touch()
    done = stud("compile", tmp_path, tmp_path / "file")
    assert done.returncode == 2
    assert "set NUMBA_CACHE_DIR" in done.stderr
