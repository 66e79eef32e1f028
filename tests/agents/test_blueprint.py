"""What `blueprint` promises beyond the other shipped agents."""

from dataclasses import replace

import numpy as np
import pytest

from stud_agents import evaluate
from stud_agents.catalog import WEIGHTS
from stud_agents.chart.full_table import first_decisions
from stud_agents.chart.starting_hands import classes_of
from stud_env import Action, Hand, Rules, load_policy
from stud_env.rules import VARIANTS
from stud_env.staging import Room

pytestmark = pytest.mark.slow

TABLES = [Rules(seats, variant) for seats in (2, 6) for variant in VARIANTS]


def answers(agent, hand):
    seen = (part[None] for part in hand.observe(hand.actor).values())
    return load_policy(agent, hand.rules)(*seen)[0]


@pytest.mark.parametrize("loaded_for", [2, 6])
def test_each_table_gets_its_own_network_and_a_tournaments_last_two_the_heads_up_one(loaded_for):
    blueprint, cards = load_policy("blueprint", Rules(loaded_for)), ["9s8d2c", "7h4dKs"]
    heads_up, full = Hand(Rules(), cards=cards), Hand(Rules(4), 0)
    last_two = Hand(Rules(4), cards=[cards[0], "", cards[1], ""], room=Room(empty_seats=[1, 3]))
    for hand in heads_up, full, last_two:
        hand.act(Action.BRING_IN)
    expected = answers(WEIGHTS / "deep-dcfr.safetensors", heads_up)
    assert np.array_equal(answers(blueprint, heads_up), expected)
    assert answers(blueprint, last_two) == pytest.approx(expected)
    assert answers(WEIGHTS / "deep-dcfr-full.safetensors", last_two) != pytest.approx(expected)
    expected = answers(WEIGHTS / "deep-dcfr-full.safetensors", full)
    assert np.array_equal(answers(blueprint, full), expected)


@pytest.mark.release
@pytest.mark.parametrize("rules", TABLES, ids=str)
def test_it_beats_the_yardstick(rules):
    match = evaluate(["blueprint", "yardstick"], rules, hands=120_000, estimator="duplicate")
    assert match.results[0].msb_per_hand > match.results[0].ci95


@pytest.mark.release
@pytest.mark.parametrize("table", TABLES, ids=str)
def test_it_plays_the_widest_stakes(table):
    rules = replace(table, ante=10, small_bet=10, big_bet=30, max_raises=6, stacks=700)
    won = evaluate(["blueprint", "heuristic"], rules, hands=16_000).results[0]
    assert won.msb_per_hand > 0


def test_constant_raising_loses_heavily_to_it_heads_up():
    won = evaluate(["blueprint", "raise"], hands=8000, estimator="duplicate").results[0]
    assert won.msb_per_hand - won.ci95 > 600


@pytest.mark.release
@pytest.mark.parametrize("seats", [3, 8])
def test_a_table_of_players_who_always_raise_does_not_drive_it_out(seats):
    won = evaluate(["blueprint", "raise"], Rules(seats), hands=6000).results[0]
    assert won.msb_per_hand > won.ci95


@pytest.mark.release
@pytest.mark.parametrize(("kind", "dead_outs"), [("pair", 3), ("Three-flush", 4)])
def test_a_hand_that_is_played_when_live_is_mostly_folded_when_dead(kind, dead_outs):
    """Over all the boards of many hands at eight seats, facing a completion."""
    rules = Rules(8)
    seen, live, dead = first_decisions("blueprint", rules, hands=160_000), [], []
    plays = 1 - seen.answers[:, Action.FOLD]
    for number, name in enumerate(classes_of(rules)):
        rows = (seen.classes == number) & (seen.situations == 2)
        if kind in name and plays[rows & (seen.dead == 0)].mean() > 0.5:
            live += [*plays[rows & (seen.dead == 0)]]
            dead += [*plays[rows & (seen.dead >= dead_outs)]]
    assert len(dead) > 100
    assert np.mean(dead) < 0.5 < np.mean(live) - 0.25
