"""The baselines' stored curves are what the benchmark's command gives."""

from dataclasses import fields
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from stud_agents import Settings, sweep, train
from stud_agents.experiments import protocol
from stud_agents.experiments.curves import curves_in, read_curves
from stud_agents.experiments.sweep_plans import GAMES, plan
from stud_agents.training.recipes import RECIPES, read_config
from stud_env import Rules

RELEASED = Path(__file__).parents[2] / "released" / "dfba083" / "benchmark"
MICRO, FULL = str(Rules.micro()), str(Rules(num_players=2))


@pytest.fixture(scope="module")
def stored():
    return {curve[:3]: curve for curve in read_curves(RECIPES / "benchmark.csv")}


def scores(curve):
    return np.array([(point["decisions"], point[curve.measure]) for point in curve.points])


def test_every_run_of_the_config_is_stored_and_each_cell_is_from_one_commit(stored):
    recipes = [recipe for row in plan(read_config("benchmark")).values() for recipe in row]
    wanted = {(str(r.rules), r.algorithm, r.settings.seed): r for r in recipes}
    assert len(wanted) == 5 * 8 * 5
    assert set(stored) == set(wanted)
    for key, curve in stored.items():
        settings = wanted[key].values() | {"from": "benchmark"}
        assert curve.settings | {"seed": curve.seed} == settings
        long_iterations = key[:2] == (FULL, "mccfr")  # each of which spans two reports
        assert len(curve.points) == (5 if long_iterations else wanted[key].settings.reports)
        assert 1 <= curve.points[-1]["decisions"] / wanted[key].settings.decisions < 1.2
        assert curve.origin.protocol == protocol.VERSION
    for cell in {key[:2] for key in stored}:
        (commit,) = {stored[*cell, seed].origin.commit for seed in protocol.SEEDS}
        assert int(commit, 16)  # so it is not marked as edited


@pytest.mark.parametrize(
    ("search", "tries"),
    [("benchmark-tuning", {"mini": 6}), ("benchmark-tuning-plain", {"mini": 4, "full": 10})],
)
def test_each_baseline_plays_by_one_of_equally_many_tries(search, tries):
    def learning(recipe):
        of_any_run = {field.name for field in fields(Settings)}
        return {name: value for name, value in recipe.values().items() if name not in of_any_run}

    config = read_config(search)
    assert not set(config["seeds"]) & set(protocol.SEEDS)
    for algorithm, game in product(config["algorithms"], GAMES):
        tuned_in = game if game in tries else "mini"
        tried = [learning(recipe) for (recipe,) in plan(config, [algorithm], [tuned_in]).values()]
        ((chosen,),) = plan(read_config("benchmark"), [algorithm], [game], [0]).values()
        assert len(tried) == tries[tuned_in]
        assert learning(chosen) in tried


@pytest.mark.slow
def test_a_cell_that_is_run_again_gives_its_stored_curve(stored, tmp_path):
    sweep("benchmark", tmp_path, algorithms=["mccfr"], games=["micro"], seeds=[3])
    (again,) = (curve for curve in curves_in([tmp_path]) if curve.name == "mccfr")
    assert again.origin.protocol == protocol.VERSION
    assert scores(again) == pytest.approx(scores(stored[MICRO, "mccfr", 3]), rel=1e-3)


@pytest.mark.slow
def test_a_networks_first_point_is_among_the_stored_seeds(stored, tmp_path):
    """Torch rounds differently on other processors, and training then takes another course."""

    def stop(run, progress):
        if progress.curve:
            raise InterruptedError(progress.curve[0]["exploitability"])

    (recipe,) = plan(read_config("benchmark"), ["deep-cfr"], ["micro"], [0])["micro: deep-cfr"]
    with pytest.raises(InterruptedError) as stopped:
        train(rules=recipe.rules, out=tmp_path, watch=stop, **recipe.values())
    firsts = [scores(stored[MICRO, "deep-cfr", seed])[0, 1] for seed in protocol.SEEDS]
    assert min(firsts) / 1.5 < stopped.value.args[0] < max(firsts) * 1.5


@pytest.mark.slow
def test_the_last_releases_benchmark_still_runs_and_keeps_to_its_own_curves(tmp_path):
    quick = {"algorithms": ["mccfr"], "games": ["micro"], "seeds": [0], "decisions": 5000}
    for config, protocols in (RELEASED / "benchmark.toml", {0}), ("benchmark", {1}):
        sweep(config, tmp_path, **quick)
        baselines = [c for c in curves_in([tmp_path]) if c.points[-1]["decisions"] >= 10**6]
        assert {curve.origin.protocol for curve in baselines} == protocols
    assert len(read_curves(RELEASED / "benchmark.csv")) == 3 * 4 * 5
