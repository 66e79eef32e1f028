"""The shipped agents."""

import numpy as np
import pytest

from stud_agents import evaluate
from stud_agents.catalog import SHIPPED, WEIGHTS, rules_for, strongest_agent
from stud_agents.experiments.recipes import Recipe, read_config
from stud_agents.experiments.sweep_plans import plan
from stud_env import Action, Layout, Rules, load_policy

AGENTS = [(name, recipe) for name, recipes in SHIPPED.items() for recipe in recipes]


@pytest.mark.parametrize(("name", "recipe"), AGENTS)
def test_it_comes_from_its_recipe_and_beats_the_simple_opponents(name, recipe):
    made_by = Recipe.of(read_config(recipe))
    assert (made_by.algorithm, made_by.rules) == (
        name,
        rules_for([WEIGHTS / f"{recipe}.safetensors"]),
    )
    for opponent in "random", "call", "raise":
        won = evaluate([name, opponent], made_by.rules, hands=4800).results[0]
        assert won.msb_per_hand > won.ci95, opponent


@pytest.mark.parametrize(("name", "recipe"), AGENTS)
def test_calling_down_and_raising_every_river_loses_to_it(name, recipe):
    rules = Recipe.of(read_config(recipe)).rules
    call, bet = load_policy("call", rules), load_policy("raise", rules)

    def bluffer(observations, masks):
        field = Layout.of(rules).split(observations)
        has_raised = field["betting"][:, -1, :, 0, Action.BIG_BET].any(axis=1)
        now = (field["street"][:, -1] == 1) & ~has_raised
        return np.where(now[:, None], bet(observations, masks), call(observations, masks))

    won = evaluate([name, bluffer], rules, hands=2400).results[0]
    assert won.msb_per_hand > won.ci95


@pytest.mark.parametrize("name", SHIPPED)
def test_it_plays_the_untidy_game_at_other_stakes_and_stacks(name):
    rules = Rules.card_room(ante=5, small_bet=20, stacks=130)
    won = evaluate([name, "call"], rules, hands=4000).results[0]
    assert won.msb_per_hand > won.ci95


def test_another_game_is_refused_with_the_nearest_difference():
    with pytest.raises(ValueError, match="num_players = 2, not 3"):
        load_policy("ppo", Rules(num_players=3, variant="razz"))


def test_the_strongest_agent_depends_on_the_table():
    tables = Rules(), Rules(num_players=6), Rules(variant="hilo"), Rules(num_players=3)
    assert list(map(strongest_agent, tables)) == ["mccfr", "ppo", "ppo", "heuristic"]


def test_they_are_small():
    assert 0 < sum(file.stat().st_size for file in WEIGHTS.iterdir()) < 25e6


def test_the_published_sweep_has_three_seeds_of_every_algorithm():
    assert {name: len(runs) for name, runs in plan(read_config("mini")).items()} == dict.fromkeys(
        SHIPPED, 3
    )
