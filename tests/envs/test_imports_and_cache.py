import os
import subprocess
import sys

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
from stud_env.engine.kernel import compiled
from stud_env_probe.constant import ANSWER

@compiled
def answer():
    return ANSWER
""",
    "caller.py": """
from stud_env.engine.kernel import kernel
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


def test_the_kernel_cache_is_used_and_never_stale(tmp_path):
    package = tmp_path / "stud_env_probe"
    package.mkdir()
    for name, source in PROBE.items():
        (package / name).write_text(source)
    assert output_of(ASK, tmp_path, NUMBA_BOUNDSCHECK="0") == "1 False"
    assert output_of(ASK, tmp_path, NUMBA_BOUNDSCHECK="0") == "1 True"
    assert output_of(ASK, tmp_path, NUMBA_BOUNDSCHECK="1") == "1 False"
    (package / "constant.py").write_text("ANSWER = 2\n")
    assert output_of(ASK, tmp_path, NUMBA_BOUNDSCHECK="0") == "2 False"
