"""Scoring tournaments."""

import json

import pytest

from stud_agents import evaluate_tournaments
from stud_agents.catalog import SHIPPED
from stud_agents.cli import main
from stud_env import Rules

pytestmark = pytest.mark.slow


def test_equal_agents_share_the_prizes_and_a_better_one_takes_more(capsys):
    even = evaluate_tournaments(["heuristic", "heuristic"], Rules(3), tournaments=30)
    assert [each.mean_prize for each in even.results] == pytest.approx([1 / 3] * 2)
    assert (
        main(["eval", "heuristic", "call", "--tournament", "--tournaments", "200", "--json"]) == 0
    )
    better, worse = json.loads(capsys.readouterr().out)["results"]
    assert better["mean_prize"] - better["ci95"] > 0.5
    assert better["mean_prize"] + worse["mean_prize"] == pytest.approx(1)


@pytest.mark.parametrize("name", [*SHIPPED, "solver"])
def test_every_shipped_agent_can_sit_in(name):
    played = evaluate_tournaments([name, "random"], Rules(stacks=40), tournaments=4, level_hands=1)
    assert played.hands >= 4


def test_ppo_plays_a_mixed_game_as_seats_empty():
    options = {"variants": ["high", "razz", "hilo"], "variant_hands": 2, "tournaments": 300}
    won = evaluate_tournaments(["ppo", "call"], Rules(5), **options).results[0]
    assert won.mean_prize - won.ci95 > 1 / 5


def test_an_agent_that_cannot_play_some_stage_is_refused_at_once():
    with pytest.raises(ValueError, match="variant = high, not razz"):
        evaluate_tournaments(["mccfr", "call"], variants=["high", "razz"])
