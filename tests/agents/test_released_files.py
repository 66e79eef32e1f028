"""What each release stored still opens, plays as it did, and resumes."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from stud_agents import evaluate, exploit, resume, storage, sweep
from stud_agents.catalog import rules_for
from stud_agents.cli import main
from stud_agents.experiments.curves import curves_in
from stud_agents.experiments.training import has_more_to_do
from stud_agents.training.runs import Run
from stud_env import compact_policy
from stud_env.history import read_hands

RELEASED = Path(__file__).parents[1] / "released"
RELEASES = "eea0223", "dfba083", "91c175a"
MEASURED = {
    f"{release}/{name}": figures
    for release in RELEASES
    for name, figures in json.loads((RELEASED / release / "measured.json").read_text()).items()
}
RUNS = [name for name in MEASURED if name.endswith("-run")]
STOPPED = [name for name in RUNS if not Run(RELEASED / name).finished]


@pytest.fixture(autouse=True)
def _the_plug_in(monkeypatch):
    monkeypatch.syspath_prepend(RELEASED / "dfba083")
    yield
    sys.modules.pop("tally", None)


def against_call(agent):
    policy = compact_policy(agent, rules_for([agent]))
    policy.memoryless = True  # so that a plug-in's agent meets the deals that it met
    return evaluate([policy, "call"], hands=12_000).results[0]


@pytest.mark.parametrize(
    ("tables", "share"),
    [
        ({}, 0),
        ({"any_table": True, "most_seats": 2}, 0),
        ({"any_table": True, "fewest_seats": 3, "most_seats": 8}, 0.015),
        ({"rules": {"num_players": 3}}, 0.015),
    ],
)
def test_an_earlier_heads_up_run_of_deep_dcfr_goes_on_without_sparring(tables, share):
    stored = {"algorithm": "deep-dcfr", "sparring_share": 0.015} | tables
    assert storage.CONFIG.upgraded(stored, 3, "it")["sparring_share"] == share


def test_every_format_is_migrated_as_it_is_read():
    """The quick case: it plays no hand, and so compiles nothing."""
    first, second = (Run(RELEASED / release / "ppo-run") for release in RELEASES[:2])
    # The first release's config is silent about these, and their defaults have changed since.
    for run, expected in (first, (1, 0, 0)), (second, (2, 0.15, 0.7)):
        settings = run.recipe.settings
        assert (settings.features, settings.short_stacks, settings.pot_power) == expected
        agent = storage.load(run.agent_file, storage.AGENT)
        assert (agent["features"], agent["any_table"]) == (settings.features, False)
    assert len(STOPPED) == 16
    assert all(has_more_to_do(Run(RELEASED / name)) for name in STOPPED)
    curves = curves_in([RELEASED / "dfba083" / "sweep"])
    names = ["mccfr", "tally:Tally stride=100", "tally:Tally stride=50"]
    assert sorted(curve[1:3] for curve in curves) == [(n, seed) for n in names for seed in (0, 1)]


@pytest.mark.slow
@pytest.mark.parametrize("name", RUNS)
def test_an_agent_plays_as_well_as_it_did(name):
    won = against_call(RELEASED / name)
    # The deals are the same. It no longer makes plays that can only lose, so it may do better.
    assert won.msb_per_hand > MEASURED[name]["against_call"] - won.ci95 / 2


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in RUNS if "exploitability" in MEASURED[name]])
def test_an_agent_is_no_more_exploitable_than_it_was(name):
    found = exploit(RELEASED / name).msb_per_hand
    assert 0.5 < found / MEASURED[name]["exploitability"] < 1.01


@pytest.mark.slow
@pytest.mark.parametrize("name", STOPPED)
def test_a_stopped_run_resumes_where_it_was(name, tmp_path):
    run = Run(shutil.copytree(RELEASED / name, tmp_path / "run"))
    curve, seen = run.report["curve"], []
    resume(run, lambda run, progress: seen.append(progress.decisions))
    assert seen[0] > run.recipe.settings.decisions / 2
    assert run.finished
    assert run.report["curve"][: len(curve)] == curve
    won, then = against_call(run), MEASURED[name]
    assert won.msb_per_hand > then.get("resumed_against_call", then["against_call"]) - 3 * won.ci95


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in STOPPED if name.startswith("91c175a")])
def test_the_last_releases_runs_end_where_it_would_have_ended_them(name, tmp_path):
    run = resume(shutil.copytree(RELEASED / name, tmp_path / "run"))
    assert getattr(run.recipe.settings, "workers", 1) == 1 + ("deep-dcfr" in name)
    won = against_call(run)  # another processor may round otherwise
    assert won.msb_per_hand == pytest.approx(MEASURED[name]["resumed_against_call"], abs=won.ci95)


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES)
def test_a_sweep_keeps_its_finished_runs(release, tmp_path):
    out = shutil.copytree(RELEASED / release / "sweep", tmp_path / "sweep")
    before = json.loads((out / "sweep.json").read_text())["rows"]
    rows = sweep(RELEASED / release / "sweep.toml", out)
    assert rows[0].runs == before[0]["runs"]
    assert {name: list(score) for name, score in rows[0].scores.items()} == before[0]["scores"]
    for row, old in zip(rows[1:], before[1:], strict=True):  # a plug-in's
        code_is_known = release == "91c175a"
        assert set(row.runs) & set(old["runs"]) == (set(old["runs"]) if code_is_known else set())
        assert all(Run(out / run).finished for run in old["runs"])


def test_a_run_with_several_holdings_is_never_taken_for_one_with_one():
    one, two = (Run(RELEASED / "dfba083" / name) for name in ("mccfr-run", "mccfr-holdings-run"))
    assert [curves_in([run])[0].settings.get("holdings", 1) for run in (one, two)] == [1, 2]


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES)
def test_its_curves_plot(release, tmp_path):
    runs = [RELEASED / name for name in STOPPED if name.startswith(release)]
    folders = [
        *(str(run) for run in runs if Run(run).report["curve"]),
        f"{RELEASED}/{release}/sweep",
    ]
    assert main(["plot", *folders, "--out", str(tmp_path / "curves.svg")]) == 0
    assert "nfsp-run" in (tmp_path / "curves.svg").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in MEASURED if name.endswith(".phhs")])
def test_its_hands_replay(name):
    payoffs = [list(h.replay().hand.payoffs) for h in read_hands(RELEASED / name)]
    assert payoffs == MEASURED[name]["payoffs"]
