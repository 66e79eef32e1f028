import os
import subprocess
import sys

import pytest

PLAY = """
import sys, gymnasium, stud_env
env = gymnasium.make("SevenCardStud-v0", render_mode="ansi")
env.reset(seed=0), env.render(), stud_env.env().reset()
print(*{"torch", "stud_agents", "pygame", "matplotlib"} & set(sys.modules))
"""

# The kernel reaches its constant through two imports, neither of which Numba's own cache follows.
PROBE = {
    "__init__.py": "",
    "constant.py": "ANSWER = 1\n",
    "callee.py": """
from stud_env.native.kernel import compiled
from stud_env_probe.constant import ANSWER

@compiled
def answer():
    return ANSWER
""",
    "caller.py": """
from stud_env.native.kernel import kernel
from stud_env_probe import callee

@kernel
def ask():
    return callee.answer()
""",
}
ASK = "from stud_env_probe.caller import ask; print(ask(), bool(ask.stats.cache_hits))"


def output_of(code, folder, **environment):
    command = [sys.executable, "-B", "-c", code]
    result = subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def test_playing_imports_no_learning_or_drawing_library(tmp_path):
    assert output_of(PLAY, tmp_path) == ""


@pytest.fixture
def package(tmp_path):
    (package := tmp_path / "stud_env_probe").mkdir()
    for name, source in PROBE.items():
        (package / name).write_text(source)
    return package


@pytest.mark.slow
def test_a_truncated_file_in_the_cache_is_compiled_again(package, tmp_path):
    output_of(ASK, tmp_path)
    (file,) = package.rglob("*.nbc")
    file.write_bytes(file.read_bytes()[:20])
    assert [output_of(ASK, tmp_path) for _ in range(2)] == ["1 False", "1 True"]


@pytest.mark.slow
def test_a_cache_that_cannot_be_written_costs_only_time(package, tmp_path):
    pytest.importorskip("resource")
    full_disk = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (1000, 1000)); "
    assert output_of(full_disk + ASK, tmp_path) == "1 False"
    assert [output_of(ASK, tmp_path) for _ in range(2)] == ["1 False", "1 True"]


@pytest.mark.slow
def test_a_cache_that_cannot_be_written_is_still_read(package, tmp_path):
    output_of(ASK, tmp_path)
    read_only = """
import os, sys
def refuse(event, arguments):  # since permissions do not stop root
    if event == "os.mkdir" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
        raise PermissionError
sys.addaudithook(refuse)
"""
    assert output_of(read_only + ASK, tmp_path) == "1 True"


def test_a_function_is_compiled_once_for_integers_of_any_width(tmp_path):
    (tmp_path / "stud_env_widths.py").write_text("""
import numpy as np
from stud_env.native.kernel import compiled, kernel

@compiled
def less(number: int, by: int = 1) -> int:
    return number - by

@kernel
def ask(small):
    return less(small[0]), less(small[0], small[1]), less(5), less(np.int16(7), by=True)
""")
    code = "import numpy as np, stud_env_widths as w; from stud_env.native.callees import _compile;"
    code += "print(w.ask(np.array([0, 3], np.uint8)), _compile.cache_info().misses)"
    assert output_of(code, tmp_path) == "(-1, -3, 4, 6) 1"


def test_the_threads_heed_the_cores_that_may_be_used(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)
    code = "import stud_env; print(stud_env.THREADS.get())"
    assert output_of(code, tmp_path, LOKY_MAX_CPU_COUNT="1") == "1"  # which stands for a quota


def test_the_kernel_cache_is_used_and_never_stale(package, tmp_path):
    assert output_of(ASK, tmp_path, NUMBA_BOUNDSCHECK="0") == "1 False"
    assert output_of(ASK, tmp_path, NUMBA_BOUNDSCHECK="0") == "1 True"
    assert output_of(ASK, tmp_path, NUMBA_BOUNDSCHECK="1") == "1 False"
    (package / "constant.py").write_text("ANSWER = 2\n")
    assert output_of(ASK, tmp_path, NUMBA_BOUNDSCHECK="0") == "2 False"


def test_the_notice_of_compiling_is_given_once(tmp_path):
    code = (
        "import sys; sys.stderr = sys.stdout; import stud_env.policies.protocol as p, numpy as n;"
    )
    code += "p.sample(n.ones((1, 7), '{}'), n.zeros(1))"
    printed = [output_of(code.format(t), tmp_path, NUMBA_CACHE_DIR=str(tmp_path)) for t in "fd"]
    assert [text.count("compiling") for text in printed] == [1, 0]


JITCLASS = """
import stud_env, numba
from numba.experimental import jitclass

@jitclass
class Counter:
    count: int
    def __init__(self):
        self.count = 3

print(Counter().count)
"""


def test_others_numba_code_is_left_alone(tmp_path):
    assert output_of(JITCLASS, tmp_path) == "3"


def test_a_hand_is_the_same_without_the_compiler(tmp_path):
    code = """
import stud_env
hand = stud_env.Hand(stud_env.Rules(3, "hilo"), seed=0)
while not hand.done:
    seen = hand.observe(hand.actor)["observation"]
    hand.act(hand.legal_actions()[-1])
print(hand.payoffs, hand.cards(0), seen.sum(), stud_env.equity(seen[None], hand.rules))
"""
    assert output_of(code, tmp_path, NUMBA_DISABLE_JIT="1") == output_of(code, tmp_path)
