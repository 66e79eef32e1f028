"""Duplicate evaluation and its command."""

import json
import runpy
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from stud_agents import evaluate, round_robin
from stud_agents.cli import main
from stud_agents.measure import evaluation
from stud_agents.measure.exploitability.exact import winnings
from stud_agents.measure.figures import Figure
from stud_agents.measure.intervals import ci95, largest_win
from stud_env import Action, Rules, compact_policy, load_policy
from stud_env.history import read_hands
from stud_env.policies.scripted import first_legal


def folder(observations, masks):
    return first_legal(masks, (Action.FOLD, Action.CHECK_CALL, Action.BRING_IN))


def test_a_known_result():
    # It loses the ante, and in half the hands the bring-in too: 2 chips a hand, on every deal.
    folding, raising = evaluate([folder, "raise"], hands=1000).results
    assert (folding.agent, folding.msb_per_hand) == ("folder", -500)
    assert raising.msb_per_hand == 500


def test_pairing_cancels_the_cards_between_equal_agents():
    match = evaluate(["random"] * 3, hands=1000)
    assert match.hands == 1002
    assert [r.msb_per_hand for r in match.results] == pytest.approx([0, 0, 0])
    assert 0.5 < match.variance_removed < 1


@pytest.mark.parametrize("agents", [["random", "random"], ["raise", "call", "call"]])
def test_the_variance_removed_is_that_of_the_interval_given(agents, tmp_path):
    match = evaluate(agents, hands=120, save=tmp_path / "hands.phhs")
    won = [  # the first agent's seat moves on with each rotation
        250 * each.replay().hand.payoffs[number * len(agents) // 120]
        for number, each in enumerate(read_hands(tmp_path / "hands.phhs"))
    ]
    unpaired = ci95(won, swing=1000 * largest_win(match.rules))
    assert 0 < match.variance_removed == pytest.approx(1 - (match.results[0].ci95 / unpaired) ** 2)


def test_an_interval_is_never_printed_beside_all_the_variance_removed(capsys):
    assert main(["eval", "raise", "raise", "--hands", "8000"]) == 0
    assert "pairing removed 99% of the variance" in capsys.readouterr().out


def test_the_variance_of_late_spots_is_not_said_to_be_removed(monkeypatch):
    paired = evaluate(["raise", "raise"], hands=1000)
    variance = paired.results[0].ci95 ** 2
    unpaired = variance / (1 - paired.variance_removed)
    monkeypatch.setattr(
        evaluation, "searching_adds", lambda *_: [Figure(50, 400), Figure(-50, 400)]
    )
    match = evaluation._by_spots([compact_policy("raise", Rules())] * 2, Rules(), 1000, 0)
    assert match.results[0].ci95 ** 2 == pytest.approx(variance + 400**2)
    assert match.variance_removed == pytest.approx((unpaired - variance) / (unpaired + 400**2))


def test_the_last_agent_fills_the_table():
    one, rest = evaluate(["raise", "random"], Rules(num_players=8), hands=800).results
    assert one.msb_per_hand > 0
    assert one.msb_per_hand == pytest.approx(-7 * rest.msb_per_hand)


@pytest.mark.slow
def test_the_intervals_cover_the_true_value_95_times_in_100():
    rules = Rules.mini()
    truth = winnings(load_policy("raise"), load_policy("random"), rules)
    results = [
        evaluate(["raise", "random"], rules, hands=1000, seed=s).results[0] for s in range(2000)
    ]
    covered = np.mean([abs(r.msb_per_hand - truth) <= r.ci95 for r in results])
    assert 0.93 <= covered <= 0.97


@pytest.mark.parametrize("hands", [80, 400, pytest.param(2400, marks=pytest.mark.slow)])
def test_the_intervals_cover_where_rare_pots_decide(hands):
    rules, agents = Rules(8, ante=1, bring_in=3, small_bet=10), ["heuristic", "raise"]
    results = [evaluate(agents, rules, hands=hands, seed=s).results[0] for s in range(60)]
    truth = skewed_truth(rules)
    assert np.mean([abs(r.msb_per_hand - truth) <= r.ci95 for r in results]) >= 0.93


@cache
def skewed_truth(rules):
    return evaluate(["heuristic", "raise"], rules, hands=40_000, seed=1000).results[0].msb_per_hand


def test_pairing_never_removes_less_than_nothing():
    rules = Rules(8, ante=1, bring_in=3, small_bet=10)
    matches = [evaluate(["heuristic", "raise"], rules, hands=80, seed=s) for s in range(10)]
    assert min(match.variance_removed for match in matches) == 0


def test_a_round_robin_plays_every_pair():
    matches = round_robin(["random", "call", "raise"], hands=200)
    assert list(matches) == [(0, 1), (0, 2), (1, 2)]
    assert matches[0, 2] == evaluate(["random", "raise"], hands=200)
    assert len(round_robin(["random", "call", "raise"], Rules(num_players=3), hands=30)) == 6


def test_json_plot_and_saved_hands_agree(tmp_path, capsys):
    hands, plot = tmp_path / "match.phhs", tmp_path / "match.png"
    agents = ["raise", "heuristic", "random"]
    assert (
        main(
            ["eval", *agents, "--hands", "60", "--json", "--save", str(hands), "--plot", str(plot)]
        )
        == 0
    )
    printed = json.loads(capsys.readouterr().out)
    assert printed["hands"] == 60
    assert [result["agent"] for result in printed["results"]] == agents
    assert plot.read_bytes().startswith(b"\x89PNG")
    won = [h.replay().hand.payoffs[h.fields["players"].index("raise")] for h in read_hands(hands)]
    assert np.mean(won) * 250 == pytest.approx(printed["results"][0]["msb_per_hand"])


def test_the_round_robin_command(tmp_path, capsys):
    plot = tmp_path / "grid.png"
    arguments = "eval call raise random --round-robin --variant razz --hands 100 --plot"
    assert main([*arguments.split(), str(plot)]) == 0
    expected = evaluate(["call", "random"], Rules(variant="razz"), hands=100).results
    printed = capsys.readouterr().out
    assert str(expected[0]) in printed
    assert str(expected[1]) in printed
    assert plot.exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("call", "two to eight"),
        ("call " * 9, "two to eight"),
        ("call nobody", "unknown agent 'nobody'"),
        ("call call call --players 2", "do not fit"),
        ("call call --hands 0", "hands must be"),
        ("call call --plot match.xyz", "a picture's name ends in"),
        ("call call --seed -1", "seed must be"),
        ("call call --bring-in 4", "bring_in 4 must be below"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause, capsys):
    assert main(["eval", *arguments.split()]) == 2
    assert cause in capsys.readouterr().err


def test_the_search_example_beats_random_play():
    example = runpy.run_path(str(Path(__file__).parents[3] / "examples" / "search.py"))
    assert example["main"](hands=60) > 0.5
