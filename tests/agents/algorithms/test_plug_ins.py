"""A user's algorithm gets all that ours get."""

import csv
import shutil
import sys
from collections import deque
from pathlib import Path

import numpy as np
import pytest
import torch

from stud_agents import evaluate, exploit, plot, resume, storage, sweep, train
from stud_agents.algorithms.states import packed, unpacked
from stud_agents.cli import main
from stud_agents.experiments.curves import curves_in
from stud_agents.training.recipes import Recipe
from stud_agents.training.runs import Run
from stud_env import Rules

EXAMPLE = Path(__file__).parents[3] / "examples" / "rnad.py"
SOURCE = """
from dataclasses import dataclass
from typing import Annotated

import stud_agents


class Mine(stud_agents.Algorithm):
    @dataclass(frozen=True)
    class Settings(stud_agents.Settings):
        stride: Annotated[int, stud_agents.Between(1, 1000)] = 100
        note: str = "As Typed"
        sizes: tuple[int, ...] = (1, 2)
        K: float | None = None

    def __init__(self, settings, rules):
        self.stride, self.liking = settings.stride, 1.0

    def iterate(self, rng, progress):
        self.liking += rng.random()
        return self.stride, {"liking": self.liking}

    def policy(self):
        liking = self.liking

        def play(observations, masks):
            weights = masks * [1, liking, 1, 1, 1, 1, 1]
            return weights / weights.sum(axis=1, keepdims=True)

        return play

    def state(self):
        return {"liking": self.liking}

    def restore(self, state):
        self.liking = state["liking"]


class Unfinished(stud_agents.Algorithm):
    def iterate(self, rng, progress): ...


class Undecorated(Mine):
    class Settings(stud_agents.Settings):
        stride: int = 100


class Clashing(Mine):
    @dataclass(frozen=True)
    class Settings(Mine.Settings):
        ante: int = 1


class Hoarding(Mine):
    def state(self):
        return {"kept": [object()]}
"""
BRIEF = {"decisions": 400, "reports": 2, "report_hands": 20}


@pytest.fixture(autouse=True)
def _module_in_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    Path("My_Module.py").write_text(SOURCE)
    yield
    for name in "My_Module", "rnad":
        sys.modules.pop(name, None)


def test_its_settings_are_flags_and_its_run_is_an_agent(capsys):
    flags = "--micro --stride 50 --decisions 400 --reports 2 --report-hands 20 --sizes 3 4 5"
    assert main(["train", "My_Module:Mine", *flags.split(), "--out", "run"]) == 0
    run = Run(Path("run"))
    settings = run.recipe.settings
    assert (settings.stride, settings.note, settings.sizes) == (50, "As Typed", (3, 4, 5))
    assert exploit(run).msb_per_hand == pytest.approx(run.report["curve"][-1]["exploitability"])
    assert list(run.folder.glob("events.*"))
    assert main(["eval", "run", "call", "--hands", "20"]) == 0
    with pytest.raises(ValueError, match="size = micro, not full"):
        evaluate([run, "call"], Rules())
    with pytest.raises(SystemExit):
        main(["train", "My_Module:Mine", "--stride", "0"])
    assert "stride must be a whole number from 1 to 1,000" in capsys.readouterr().err


def test_a_config_names_it_and_a_stopped_run_resumes_exactly():
    def stop(run, progress):
        raise InterruptedError

    Path("mine.toml").write_text('algorithm = "My_Module:Mine"\nK = 0.5\ncheckpoint_seconds = 0')
    whole = train(config="mine.toml", **BRIEF)
    with pytest.raises(InterruptedError):
        train(config="mine.toml", out="broken", watch=stop, **BRIEF)
    assert resume("broken").report["results"] == whole.report["results"]
    assert whole.recipe.settings.K == 0.5
    assert ":" not in str(whole)


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("Missing:Mine", "cannot load the algorithm Missing:Mine"),
        ("My_Module:Nothing", "cannot load the algorithm My_Module:Nothing"),
        ("My_Module:dataclass", "My_Module:dataclass is not a subclass"),
        ("My_Module:Unfinished", "lacks policy, restore, state"),
        ("My_Module:Undecorated", "needs @dataclass"),
        ("My_Module:Clashing", "a setting called ante"),
        ("My_Module:Hoarding", r"state\['kept'\]\[0\] is a object"),
        ("some/file.py:Mine", "write module:Class"),
    ],
)
def test_what_is_no_algorithm_is_refused_by_name(name, complaint):
    with pytest.raises(ValueError, match=complaint):
        train(name, **BRIEF)


@pytest.mark.parametrize(("module", "from_inside"), [("run.planted", False), ("planted", True)])
def test_no_code_is_imported_from_a_runs_folder(module, from_inside, monkeypatch, tmp_path):
    run = Run(train("My_Module:Mine", out="run", **BRIEF).folder.resolve())
    (run.folder / "planted.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n{SOURCE}")
    agent = storage.load(run.agent_file, storage.AGENT)
    storage.save(run.agent_file, storage.AGENT, agent | {"algorithm": f"{module}:Mine"})
    run.config_file.write_text(run.config_file.read_text().replace("My_Module", module))
    if from_inside:
        monkeypatch.chdir(run.folder)
        sys.path.insert(0, "")
    for command in ["eval", str(run), "call"], ["train", "--resume", str(run)], ["plot", str(run)]:
        assert main(command) == 2
    assert not (tmp_path / "ran").exists()


def test_ours_go_through_the_same_door():
    assert Recipe.of({"algorithm": "stud_agents.algorithms.ppo:PPO"}) == Recipe.of(
        {"algorithm": "ppo"}
    )


def test_a_state_comes_back_with_its_types(tmp_path):
    optimiser = torch.optim.Adam([weight := torch.ones(2, requires_grad=True)])
    weight.sum().backward()
    optimiser.step()
    plain = {b"\0": (1, {2}), (3, "a"): deque([None], 4), "__kind__": np.float32(0.5), 7: [np.inf]}
    state = {"plain": plain, "optimiser": optimiser.state_dict(), "half": weight.bfloat16()}
    storage.save(tmp_path / "state", storage.CHECKPOINT, packed(state))
    again = unpacked(storage.load(tmp_path / "state", storage.CHECKPOINT))
    assert again["plain"] == plain
    assert again["optimiser"]["param_groups"] == state["optimiser"]["param_groups"]
    torch.testing.assert_close(again["optimiser"]["state"], state["optimiser"]["state"])
    torch.testing.assert_close(again["half"], state["half"])


@pytest.mark.slow
def test_a_sweep_sets_it_beside_ours_and_among_stored_curves():
    config = """
    algorithms = ["My_Module:Mine", "mccfr"]
    seeds = [0, 1]
    settings = { reports = 2, report_hands = 20 }
    games = { micro.decisions = 400, full.decisions = 200 }
    "My_Module:Mine" = { stride = [50, 100] }
    mccfr = { capacity = 10_000, deals = 4 }
    """
    Path("mine.toml").write_text(config)
    rows = sweep("mine.toml", "first", games=["micro"])
    names = ["My_Module:Mine stride=50", "My_Module:Mine stride=100", "mccfr"]
    assert [row.name for row in rows] == [f"micro: {name}" for name in names]
    with open("first/curves.csv", newline="") as file:
        *_, last = csv.DictReader(file)
    curve = Run(Path("first", rows[-1].runs[-1])).report["curve"]
    assert float(last["exploitability"]) == curve[-1]["exploitability"]

    Path("mine.toml").write_text(f'baselines = "first/curves.csv"\n{config}')
    assert len(sweep("mine.toml", "second", algorithms=["My_Module:Mine"])) == 4
    assert [curve.name for curve in curves_in(["second"])].count("mccfr") == 2
    assert not list(Path("second").glob("mccfr*"))
    runs = [Path("first", run) for row in rows for run in row.runs]
    assert len({curve.name for curve in curves_in(runs)}) == 3
    plot(["second", *runs], "curves.png", "cpu_seconds")
    assert Path("curves.png").stat().st_size > 10_000


@pytest.mark.release
def test_the_example_learns():
    shutil.copy(EXAMPLE, ".")
    assert len(EXAMPLE.read_text().splitlines()) < 120
    run = train("rnad:RNaD", rules=Rules.micro(), decisions=500_000, reports=1, report_hands=20)
    assert exploit(run).msb_per_hand < 350  # from 865
