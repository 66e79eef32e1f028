"""The benchmark's harness: what a run is charged, how it is labelled, and its tables."""

import sys
from dataclasses import replace
from math import isnan
from pathlib import Path

import pytest

from stud_agents import exploit, sweep, train
from stud_agents.cli import main
from stud_agents.experiments import protocol
from stud_agents.experiments.curves import Curve, Origin, read_curves, write_curves
from stud_agents.experiments.results_table import chance_to_beat, heading, results_tables
from stud_agents.training.provenance import commit
from stud_agents.training.recipes import Recipe
from stud_env import Rules, __version__, load_policy

pytestmark = pytest.mark.slow

SOURCE = """
import functools
import stud_agents
from stud_env import BatchEnv, Hand, Rules, load_policy


class Modest(stud_agents.Algorithm):
    track = "plain"

    def iterate(self, rng, progress):
        batch = BatchEnv(self.rules, 50, seed=0)
        batch.step(batch.reset().action_mask.argmax(axis=1))
        for _ in range(50):
            hand = Hand(self.rules)
            hand.act(hand.legal_actions()[0])
        return 1, {}

    def policy(self):
        return load_policy("raise")

    def state(self):
        return {}

    def restore(self, state):
        pass


class HeadStart(Modest):
    def __init__(self, settings, rules):
        super().__init__(settings, rules)
        for _ in range(7):
            self.iterate(None, 0)


class Idle(Modest):
    def iterate(self, rng, progress):
        return 100, {}


class Reader(Idle):
    def __init__(self, settings, rules):
        super().__init__(settings, rules)
        stud_agents.GameTree(rules)


@functools.cache
def played_once(learner):
    return [Modest.iterate(Modest(None, Rules.micro()), None, 0) for _ in range(7)]


class CachedStart(Modest):
    def iterate(self, rng, progress):
        played_once(type(self))
        return super().iterate(rng, progress)


class KeptTree(Idle):
    trees = {}

    def __init__(self, settings, rules):
        super().__init__(settings, rules)
        if rules not in self.trees:
            self.trees[rules] = stud_agents.GameTree(rules)


class Pooled(Modest):
    def iterate(self, rng, progress):
        super().iterate(rng, progress)
        return 500, {}  # most of them in processes of its own
"""
CONFIG = """
protocol = 1
algorithms = ["entrants:Modest"]
seeds = [0, 1, 2, 3, 4]
baselines = "stored.csv"
[settings]
decisions = 10_000_000
metered = true
report_hands = 20
[games]
micro = { reports = 1 }
"""
MICRO = str(Rules.micro())


@pytest.fixture(autouse=True)
def entrants(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("entrants.py").write_text(SOURCE)
    yield
    sys.modules.pop("entrants", None)


def curve(name, seed, *scores, origin=None, each=10**7):
    points = [
        {"decisions": each * n, "seconds": n, "cpu_seconds": n, "exploitability": score}
        for n, score in enumerate(scores, 1)
    ]
    return Curve(
        MICRO, name, seed, points, {"algorithm": name}, origin or Origin("open", False, 1, "123e45")
    )


def iterations(name):
    seen, settings = [], {"decisions": 1000, "reports": 0, "report_hands": 20, "metered": True}
    run = train(
        f"entrants:{name}", rules=Rules.micro(), watch=lambda *_: seen.append(1), **settings
    )
    return len(seen), run.report["uses_model"]


def test_a_run_is_charged_what_the_engine_played_or_what_it_reports_if_that_is_more():
    assert iterations("Modest") == (10, False)
    assert iterations("HeadStart") == (3, False)
    assert iterations("Reader") == (10, True)
    assert iterations("Pooled") == (2, False)


def test_work_that_a_plug_in_keeps_is_charged_to_every_run():
    assert [iterations("CachedStart") for _ in range(2)] == [(3, False)] * 2
    Path("mine.toml").write_text(CONFIG.replace('baselines = "stored.csv"', ""))
    sweep("mine.toml", "out", algorithms=["entrants:KeptTree"], seeds=[0, 1], decisions=200)
    assert [c.origin.uses_model for c in read_curves(Path("out/curves.csv"))] == [True, True]


def test_so_is_work_that_it_does_as_it_is_imported():
    Path("entrants.py").write_text(SOURCE + "played_once(None)")
    assert iterations("Modest") == (3, False)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_quick_look_says_so_and_meets_only_baselines_of_its_protocol(jobs, capsys):
    Path("mine.toml").write_text(CONFIG)
    stored = [curve("ppo", 0, 5, 1, each=500), curve("ppo", 1, 9000, 1, each=500)]
    stored.append(curve("nfsp", 0, 7, origin=Origin()))
    write_curves(Path("stored.csv"), stored)
    assert read_curves(Path("stored.csv"))[1:] == stored[:2]
    assert main(f"sweep mine.toml --seeds 3 4 --decisions 500 --jobs {jobs}".split()) == 0
    title, _, _, _, headings, _, *rows = capsys.readouterr().out.splitlines()
    assert "NOT the benchmark" in title
    assert "P(entrants:Modest is better)" in headings
    cells = [[cell.strip() for cell in row.split("|")[1:-1]] for row in rows]
    assert [(*row[:4], row[-1]) for row in cells] == [
        ("entrants:Modest", "plain", "2", "0.0005 M", "-"),
        ("ppo", "open", "2", "0.0005 M", "0.50"),
    ]
    ours = [c.origin for c in read_curves(Path("runs/mine-v1/curves.csv")) if c.name != "ppo"]
    assert ours == [Origin("plain", False, 0, commit(), __version__)] * 2
    assert "\\begin{tabular}" in Path("runs/mine-v1/results.tex").read_text("utf-8")
    Path("old.toml").write_text(CONFIG.replace("protocol = 1", ""))
    sweep("old.toml", seeds=[0], decisions=100)
    assert {c.name for c in read_curves(Path("runs/old/curves.csv"))} == {"entrants:Modest", "nfsp"}


def test_only_the_whole_protocol_is_called_the_benchmark():
    config = {"algorithm": "mmd", "decisions": 10**7, "metered": True, "rules": Rules.mini()}
    assert protocol.follows_protocol(Recipe.of(config), 10**7 + 5000, False)
    assert not protocol.follows_protocol(Recipe.of(config), 2 * 10**7, False)
    other_stakes = replace(Rules.mini(), ante=2)
    for change in {"metered": False}, {"seed": 5}, {"decisions": 10**6}, {"rules": other_stakes}:
        assert not protocol.follows_protocol(Recipe.of(config | change), 10**7, False)
    cells = [curve("mmd", s, 1)._replace(game=str(r)) for r in protocol.RULES for s in range(5)]
    assert heading(cells) == "The stud-env benchmark, version 1"
    assert "NOT" in heading(cells[1:])


def test_two_algorithms_are_compared_at_the_smaller_budget():
    long = [curve("a", 0, 50, 10)]
    assert [chance_to_beat(long, [curve("b", 0, s, each=15 * 10**6)], 800) for s in (29, 31)] == [
        0,
        1,
    ]
    assert isnan(chance_to_beat(long, [curve("b", 0, 700, each=10**5)], 800))


def test_a_user_of_the_model_is_compared_at_equal_processor_time():
    slow, quick = [curve("a", 0, 50, 10)], [curve("b", 0, 30, each=2 * 10**7)]
    assert chance_to_beat(slow, quick, 800) == 1
    assert chance_to_beat(slow, [quick[0]._replace(origin=Origin("open", True))], 800) == 0


def test_names_stay_text_and_shares_are_of_random_plays_figure():
    half = exploit(load_policy("random"), Rules.micro()).msb_per_hand / 2
    arguments = "title", [curve("a|b_c*:X&", 0, half)], {MICRO: Rules.micro()}
    assert "a\\|b_c\\*:X\\&" in results_tables(*arguments, "markdown")
    assert "a|b\\_c*:X\\&" in (latex := results_tables(*arguments, "latex"))
    assert "50.0\\%" in latex
