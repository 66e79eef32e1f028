"""Training against fixed agents, and from a stored network."""

import shutil
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from learners import QUIET, TINY, flags, weights

from stud_agents import evaluate, exploit, resume, sweep, train
from stud_agents.cli import main
from stud_agents.measure.exploitability.exact import winnings
from stud_agents.training.runs import Run
from stud_env import Pool, Rules, ask, load_policy

pytestmark = pytest.mark.slow

MINI = Rules.mini()
AGENT = """
from stud_env import load_policy

play = load_policy(open("plays.txt").read())


def agent(observations, masks):
    return play(observations, masks)
"""


def stop(run, progress):
    if progress.iteration == 2:
        raise InterruptedError


def stopped(folder, algorithm="ppo", **options):
    with pytest.raises(InterruptedError):
        train(algorithm, out=folder, watch=stop, **TINY | options)
    return folder


@pytest.mark.release
def test_ppo_finds_most_of_the_best_response_in_a_million_decisions(tmp_path):
    run = train("ppo", rules=MINI, opponent="heuristic", out=tmp_path, decisions=10**6, **QUIET)
    won = winnings(load_policy(run, MINI), load_policy("heuristic", MINI), MINI)
    assert won > 0.85 * exploit("heuristic", MINI).msb_per_hand


@pytest.mark.parametrize("algorithm", ["ppo", "plain-ppo", "mmd"])
def test_it_learns_its_opponents_fault_at_a_full_table(algorithm, tmp_path):
    def folds(observations, masks):
        return np.eye(7)[masks.argmax(axis=1)]

    settings = {"decisions": 30_000, "hands": 512, "batch_size": 256, "report_hands": 2000}
    run = train(algorithm, rules=Rules(4), opponent=folds, out=tmp_path, **TINY | settings)
    antes, report = 3 * 250, run.report
    assert report["results"][0]["opponent"] == "opponent"
    assert report["curve"][-1]["against_opponent"] > 0.85 * antes


def test_a_pools_members_are_drawn_by_their_weights(tmp_path):
    asked = {"call": 0, "other": 0}

    def counted(name):
        def play(observations, masks):
            asked[name] += len(masks)
            return load_policy("call")(observations, masks)

        return play

    def watch(run, progress):
        shares.append(asked["call"] / sum(asked.values()))
        asked.update(call=0, other=0)

    shares, pool = [], Pool(map(counted, asked), [3, 1])
    options = TINY | {"hands": 1024, "decisions": 10_000, "reports": 0}
    train("mmd", opponent=pool, out=tmp_path, watch=watch, **options)
    assert np.mean(shares[1:]) == pytest.approx(0.75, abs=0.04)


@pytest.mark.parametrize("algorithm", ["deep-dcfr", "nfsp", "deep-cfr", "mccfr", "plain-nfsp"])
@pytest.mark.parametrize(
    ("flag", "cause"), [("--opponent", "train against"), ("--start-from", "start from")]
)
def test_other_algorithms_refuse(algorithm, flag, cause, tmp_path, capsys):
    assert main(["train", algorithm, flag, "ppo", "--out", str(tmp_path / "run")]) == 2
    assert f"{algorithm} cannot {cause}" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("algorithm", "options", "cause"),
    [
        ("ppo", {"start_from": "heuristic"}, "not a single network"),
        ("ppo", {"start_from": "solver"}, "not a single network"),
        ("ppo", {"start_from": "ppo,yardstick"}, "not a single network"),
        ("mmd", {"start_from": "ppo"}, "reads our features"),
        ("ppo", {"start_from": "ppo", "width": 7}, "its width is .*, not 7"),
        ("ppo", {"start_from": "ppo", "rules": MINI}, "other rules"),
        ("ppo", {"opponent": "ppo", "rules": MINI}, "other rules"),
        ("ppo", {"opponent": "nobody"}, "unknown agent"),
        ("ppo", {"opponent": 3}, "an agent is a name"),
    ],
)
def test_it_says_why_an_agent_will_not_do(algorithm, options, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        train(algorithm, out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("name", "workers"), [("blueprint", 2), ("yardstick", 1), ("nfsp", 1)])
def test_it_begins_as_a_shipped_agent_plays(name, workers, tmp_path):
    options = {"decisions": 1, "hands": 64, "learning_rate": 1e-9, "workers": workers}
    run = train("ppo", start_from=name, out=tmp_path, **QUIET | options)
    won = evaluate([run, name], hands=400, estimator="duplicate").results[0]
    assert won.msb_per_hand == pytest.approx(0, abs=20)


def test_a_run_brings_its_game_and_its_shape(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = train("mmd", rules=MINI, out="first", observation="one_hot", **TINY)
    options = flags(decisions=1, learning_rate=1e-9, **QUIET)
    arguments = ["--start-from", "first", "--opponent", "first", "call", "--out", "second"]
    assert main(["train", "plain-ppo", *arguments, *options]) == 0
    second = Run(Path("second"))
    assert second.recipe.rules == MINI
    assert np.allclose(weights(second), weights(first), atol=1e-6)
    config = tomllib.loads(second.config_file.read_text())
    assert config["opponent"] == [str(tmp_path / "first"), "call"]


@pytest.mark.parametrize(("algorithm", "more"), [("mmd", {}), ("ppo", {"workers": 2})])
def test_it_resumes_exactly_from_anywhere_without_its_start(algorithm, more, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(train(algorithm, rules=MINI, out="rival", **TINY), "first")
    options = {
        "opponent": Pool(["rival", "call", "raise"], [1, 1, 5]),
        "start_from": "first",
    } | more
    unbroken = weights(train(algorithm, out="unbroken", **TINY | options))
    stopped("broken", algorithm, **options)
    shutil.rmtree("first")
    monkeypatch.chdir("rival")
    assert np.array_equal(weights(resume(tmp_path / "broken")), unbroken)


def test_a_run_is_refused_once_its_opponent_has_trained_on(tmp_path):
    rival = train("ppo", rules=MINI, out=tmp_path / "rival", **TINY)
    run = Run(stopped(tmp_path / "run", opponent=rival))
    rival.config_file.write_text(rival.config_file.read_text().replace("= 3000", "= 4000"))
    resume(rival)
    with pytest.raises(ValueError, match=r"opponent .* has changed"):
        resume(run)
    lines = run.config_file.read_text().splitlines()
    run.config_file.write_text("\n".join(x for x in lines if not x.startswith("opponent_digest")))
    assert resume(run).finished


@pytest.mark.parametrize("edit", ["code", "data"])
def test_a_users_opponent_is_known_by_its_code_and_its_play(edit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("my_rival.py").write_text(AGENT)
    Path("plays.txt").write_text("call")
    stopped("run", opponent="my_rival:agent")
    if edit == "code":
        Path("my_rival.py").write_text(AGENT + "RARE = 1")
    else:
        Path("plays.txt").write_text("raise")
    del sys.modules["my_rival"]
    with pytest.raises(ValueError, match="has changed"):
        resume("run")
    del sys.modules["my_rival"]


def test_an_opponent_that_was_an_object_is_given_again(tmp_path):
    response = exploit("call", MINI).response
    unbroken = train("ppo", opponent=response, out=tmp_path / "unbroken", **TINY)
    run = stopped(tmp_path / "broken", opponent=response)
    with pytest.raises(ValueError, match="pass its opponent again"):
        resume(run)
    with pytest.raises(ValueError, match="has changed"):
        resume(run, opponent=lambda *seen: ask(load_policy("raise"), *seen))
    assert np.array_equal(weights(resume(run, opponent=response)), weights(unbroken))


def test_a_sweep_can_vary_the_opponent(tmp_path):
    settings = "\n".join(f"{name} = {value}" for name, value in TINY.items())
    config = f'algorithms = ["mmd"]\n[settings]\nopponent = ["call", "call,raise"]\n{settings}'
    (tmp_path / "sweep.toml").write_text(config)
    rows = sweep(tmp_path / "sweep.toml", out=tmp_path / "out")
    assert len(rows) == 2
    assert "against_opponent" in (tmp_path / "out" / "curves.csv").read_text()
