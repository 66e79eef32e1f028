"""A Pool as an agent: one member plays each hand throughout."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from helpers import VARIANTS, for_a_release, lopsided

from stud_agents import evaluate, exploit
from stud_agents.catalog import rules_for
from stud_agents.cli import main
from stud_agents.measure.exploitability.exact import winnings
from stud_env import Pool, Rules, Tables, compact_policy, load_policy, play_out, sample, text
from stud_env.policies import pool_in
from stud_env.policies.recall import earlier_decisions


@pytest.mark.parametrize(
    ("name", "agents", "weights"),
    [
        ("call,raise", ["call", "raise"], [0.5, 0.5]),
        ("call=3, raise = 1", ["call", "raise"], [0.75, 0.25]),
        ("solver+call=.2,my:agent=6e-1", ["solver+call", "my:agent"], [0.25, 0.75]),
    ],
)
def test_a_name_may_list_a_pool(name, agents, weights):
    pool = pool_in(name)
    assert (pool.agents, pool.weights) == (agents, pytest.approx(weights))


@pytest.mark.parametrize(
    ("name", "cause"),
    [("call,", "lacks a name"), ("call=-1,raise", "not negative"), ("call,rase", "'rase'")],
)
def test_a_faulty_pool_is_refused(name, cause):
    with pytest.raises(ValueError, match=cause):
        load_policy(name)


def test_a_path_with_a_comma_is_no_pool(tmp_path):
    (folder := tmp_path / "rate=1,seed=2").mkdir()
    assert pool_in(str(folder)) is pool_in(f"solver+{folder}") is None


def test_a_member_brings_its_game():
    razz = Rules(variant="razz")
    pool = Pool(["call", load_policy("heuristic", razz)])
    assert rules_for([pool]) == load_policy(pool).rules == razz


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules",
    [
        *(Rules(seats, variant) for seats, variant in zip((2, 5, 8), VARIANTS, strict=True)),
        Rules(8, stacks=[200, 9, 14, 3, 200, 31, 22, 200], fold_without_bet=True),
        Rules(8, reshuffle_muck=False),
        Rules.micro(),
        Rules.midi(),
    ],
    ids=str,
)
def test_an_observation_holds_its_seats_earlier_decisions(rules):
    tables, rng = Tables(rules, 300, "compact"), np.random.default_rng(0)
    tables.deal(rng)
    made = {}
    while len(waiting := tables.waiting()):
        compact, masks = tables.observe(waiting)
        earlier = earlier_decisions(compact, rules)
        odds = masks * [0.03, 3, 1, 1, 1, 1, 1]
        actions = sample(odds / odds.sum(axis=1, keepdims=True), rng.random(len(masks)))
        for row, key in enumerate(zip(waiting, tables.actors[waiting], strict=True)):
            found = zip(*(column[earlier.rows == row].tolist() for column in earlier[1:]))  # noqa: B905
            assert list(found) == made.setdefault(key, [])
            made[key].append((compact[row].tolist(), masks[row].tolist(), actions[row]))
        tables.act(waiting, actions)


@pytest.mark.slow
def test_through_its_observations_alone_a_pool_keeps_to_one_member():
    rules, pool = Rules(), Pool(["call", "raise"], [3, 1])
    tables = Tables(rules, 2000)
    tables.deal(0)
    play_out(tables, [load_policy(pool), load_policy("call")], np.tile([0, 1], (2000, 1)))
    wagers = [
        [move.action > 2 for move in tables.hand(index).history if move.seat == 0]
        for index in tables.every
    ]
    assert all(len(set(hand)) == 1 for hand in wagers)
    assert np.mean([hand[0] for hand in wagers]) == pytest.approx(0.25, abs=0.03)


@pytest.mark.slow
def test_a_pool_wins_the_mean_of_what_its_members_do():
    rules = Rules.mini()
    members, rival = ["heuristic", lopsided, "raise"], load_policy("random")
    each = [winnings(compact_policy(member, rules), rival, rules) for member in members]
    pool = Pool([Pool(members[:2]), members[2]], [4, 1])
    expected = np.dot([0.4, 0.4, 0.2], each)
    assert winnings(load_policy(pool, rules), rival, rules) == pytest.approx(expected, abs=1e-3)
    played = evaluate([pool, rival], rules, hands=60_000).results[0]
    assert played.msb_per_hand == pytest.approx(expected, abs=1.5 * played.ci95)


@pytest.mark.slow
def test_a_mixture_is_harder_to_exploit_than_its_members(capsys):
    rules = Rules.mini()
    found = exploit(Pool(names := ["random", "raise"], [3, 1]), rules)
    alone = [exploit(name, rules).msb_per_hand for name in names]
    won = [winnings(found.response, load_policy(name), rules) for name in names]
    assert found.msb_per_hand == pytest.approx(np.dot([0.75, 0.25], won), abs=1e-3)
    assert found.msb_per_hand < np.dot([0.75, 0.25], alone) - 10
    assert main(["exploit", "random=3,raise=1", "--mini"]) == 0
    assert f"{found.msb_per_hand:.1f} msb/hand from random=3,raise=1" in capsys.readouterr().out


@pytest.mark.slow
def test_a_player_of_text_in_a_pool_is_asked_only_about_its_own_hands():
    prompts = []
    model = text.as_policy(lambda prompt: prompts.append(prompt) or "Action: fold", Rules())
    pool = Pool([model, "call"])
    match = evaluate([pool, "raise"], hands=40, estimator="duplicate")
    assert 0 < match.replies[0]["given"] == len(prompts) < 120
    for rules, decisions in (Rules(), None), (Rules.mini(), 1000):
        with pytest.raises(ValueError, match="player of text"):
            exploit(Pool([text.as_policy(str, rules), "call"]), rules, decisions=decisions)


@pytest.mark.slow
@pytest.mark.parametrize(("oracle", "rounds"), [("exact", 8), *for_a_release(("ppo", 5))])
def test_psro_lowers_exploitability(oracle, rounds):
    example = runpy.run_path(str(Path(__file__).parents[3] / "examples" / "psro.py"))
    curve = example["main"](rounds=rounds, oracle=oracle, decisions=100_000, hands=10_000)
    assert sum(curve[-2:]) < 0.7 * sum(curve[:2])  # it falls in a zigzag
