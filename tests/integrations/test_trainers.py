"""Runs the examples as a user would, against the real libraries, and checks that they learn."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

import pytest
from torchrl.envs import PettingZooWrapper, check_env_specs

import stud_env

ROOT = Path(__file__).parents[2]
SAVED_MODEL = "examples.maskable_ppo:saved"
CLEAR_GAIN = 50  # msb/hand against yardstick, beyond both intervals


class Score(NamedTuple):
    low: int
    high: int


def python(folder: Path, *arguments: str) -> str:
    """What Python prints, given `folder` to work in and as a home, where RLlib keeps logs."""
    settings = {"HOME": str(folder), "PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"}
    run = subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=os.environ | settings,
        capture_output=True,
        encoding="utf-8",
    )
    assert run.returncode == 0, run.stderr
    assert "outside the action mask" not in run.stderr
    return run.stdout


def run_example(folder: Path, name: str, *options: str, hands: int = 20_000) -> dict[str, Score]:
    """Its scores, over so many `hands`. In a short run, those take longer than the training."""
    source, copy = (ROOT / "examples" / f"{name}.py").read_text("utf-8"), folder / f"{name}.py"
    copy.write_text(source.replace("hands=20_000", f"hands={hands}"), "utf-8")
    printed = python(folder, str(copy), *options)
    print(printed)
    lines = re.findall(r"^(\w+): ([+-]\d+) ± (\d+) .* (\w+)$", printed.replace(",", ""), re.M)
    return {
        label if opponent == "yardstick" else opponent: Score(
            int(mean) - int(ci), int(mean) + int(ci)
        )
        for label, mean, ci, opponent in lines
    }


def assert_learned(scores: dict[str, Score]) -> None:
    assert scores["trained"].low > scores["untrained"].high + CLEAR_GAIN


def stud(folder: Path, *arguments: str) -> Any:
    return json.loads(python(folder, "-m", "stud_agents", *arguments, "--json"))


@pytest.fixture(scope="module")
def model_folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("maskable_ppo")


@pytest.fixture(scope="module")
def maskable_ppo(model_folder: Path) -> dict[str, Score]:
    return run_example(model_folder, "maskable_ppo", "--decisions", "20000", hands=3000)


def test_maskable_ppo_learns(maskable_ppo: dict[str, Score]) -> None:
    assert_learned(maskable_ppo)


@pytest.mark.release
def test_maskable_ppo_beats_the_heuristic(tmp_path: Path) -> None:
    scores = run_example(tmp_path, "maskable_ppo")
    assert_learned(scores)
    assert scores["heuristic"].low > 0


@pytest.mark.release
def test_maskable_ppo_learns_in_subprocesses(tmp_path: Path) -> None:
    assert_learned(run_example(tmp_path, "maskable_ppo", "--subprocesses", "--decisions", "20000"))


def test_stud_eval_scores_the_saved_model_as_trained(
    maskable_ppo: dict[str, Score], model_folder: Path
) -> None:
    match = stud(model_folder, "eval", SAVED_MODEL, "yardstick", "--hands", "3000", "--seed", "0")
    low, high = maskable_ppo["trained"]
    assert match["results"][0]["msb_per_hand"] == pytest.approx((low + high) / 2, abs=1)


@pytest.mark.release
@pytest.mark.usefixtures("maskable_ppo")
def test_stud_exploit_attacks_the_saved_model(model_folder: Path) -> None:
    found = stud(model_folder, "exploit", SAVED_MODEL, "--decisions", "20000", "--hands", "4000")
    print(found)
    assert found["agent"] == SAVED_MODEL
    assert found["decisions"] >= 20_000
    assert found["msb_per_hand"] > found["ci95"]


@pytest.mark.parametrize(
    "short",
    ["tianshou_dqn --decisions 1280", "torchrl_ppo --decisions 500", "rllib_ppo --iterations 1"],
)
def test_a_little_training_changes_the_examples_score(short: str, tmp_path: Path) -> None:
    scores = run_example(tmp_path, *short.split(), hands=400)
    assert scores["trained"] != scores["untrained"]


@pytest.mark.release
@pytest.mark.parametrize("name", ["tianshou_dqn", "torchrl_ppo", "rllib_ppo"])
def test_example_learns(name: str, tmp_path: Path) -> None:
    assert_learned(run_example(tmp_path, name))


@pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested using")
@pytest.mark.parametrize("num_players", [2, 6, 8])
def test_torchrl_accepts_the_specs(num_players: int) -> None:
    env = PettingZooWrapper(stud_env.env(num_players=num_players), use_mask=True, seed=0)
    check_env_specs(env)
    steps = env.rollout(200, break_when_any_done=False)
    seats = [steps["next", agent] for agent in env.possible_agents]
    assert steps["next", "done"].any()
    assert not sum(seat["reward"] for seat in seats).any()
    assert not any(seat["info", "illegal_action"].any() for seat in seats)
