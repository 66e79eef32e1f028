"""Duplicate evaluation and its command."""

import json
import runpy
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest

from stud_agents import evaluate, round_robin
from stud_agents.cli import main
from stud_agents.measure import evaluation
from stud_agents.measure.exploitability.exact import winnings
from stud_agents.measure.figures import Figure
from stud_agents.measure.intervals import ci95
from stud_env import Action, Rules, load_policy, text
from stud_env.history import read_hands
from stud_env.policies.scripted import first_legal


def folder(observations, masks):
    return first_legal(masks, (Action.FOLD, Action.CHECK_CALL, Action.BRING_IN))


folder.memoryless = True


def test_a_known_result():
    # It loses the ante, and in half the hands the bring-in too: 2 chips a hand, on every deal.
    folding, raising = evaluate([folder, "raise"], hands=1000).raw
    assert (folding.agent, folding.msb_per_hand) == ("folder", -500)
    assert raising.msb_per_hand == 500


def test_pairing_cancels_the_cards_between_equal_agents():
    match = evaluate(["random"] * 3, hands=1000)
    assert match.hands == 1002
    assert [r.msb_per_hand for r in match.results] == pytest.approx([0, 0, 0])
    assert 0.5 < match.variance_removed < 1


@pytest.mark.parametrize("agents", [["random", "random"], ["raise", "call", "call"]])
def test_the_variance_removed_is_that_of_the_interval_given(agents, tmp_path):
    match = evaluate(agents, hands=120, estimator="duplicate", save=tmp_path / "hands.phhs")
    won = [  # the first agent's seat moves on with each rotation
        250 * each.replay().hand.payoffs[number * len(agents) // 120]
        for number, each in enumerate(read_hands(tmp_path / "hands.phhs"))
    ]
    removed = 1 - (match.results[0].ci95 / ci95(won)) ** 2
    assert 0 < match.variance_removed == pytest.approx(removed, abs=0.1)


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
    searcher = lambda observations, masks: load_policy("raise")(observations, masks)  # noqa: E731
    searcher.blueprint = load_policy("raise")
    match = evaluate([searcher, "raise"], hands=1000)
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
        evaluate(["raise", "random"], rules, hands=1000, seed=s, estimator="duplicate").results[0]
        for s in range(2000)
    ]
    covered = np.mean([abs(r.msb_per_hand - truth) <= r.ci95 for r in results])
    assert 0.93 <= covered <= 0.97


@pytest.mark.parametrize("hands", [80, 400, pytest.param(2400, marks=pytest.mark.slow)])
def test_the_intervals_cover_where_rare_pots_decide(hands):
    rules, agents = Rules(8, ante=1, bring_in=3, small_bet=10), ["heuristic", "raise"]
    match = partial(evaluate, agents, rules, hands=hands, estimator="duplicate")
    results = [match(seed=seed).results[0] for seed in range(60)]
    truth = skewed_truth(rules)
    assert np.mean([abs(r.msb_per_hand - truth) <= r.ci95 for r in results]) >= 0.93
    widths = np.median([r.ci95 for r in results])
    assert hands < 400 or widths < 1.7 * 1.96 * np.std([r.msb_per_hand for r in results])


@cache
def skewed_truth(rules):
    return evaluate(["heuristic", "raise"], rules, hands=40_000, seed=1000).results[0].msb_per_hand


def test_pairing_never_removes_less_than_nothing():
    rules = Rules(8, ante=1, bring_in=3, small_bet=10)
    match = partial(evaluate, ["heuristic", "raise"], rules, hands=80, estimator="duplicate")
    assert min(match(seed=seed).variance_removed for seed in range(10)) == 0


def test_a_match_is_played_to_a_precision_and_little_further():
    agents, rules = ["raise", "random"], Rules.mini()
    match = evaluate(agents, rules, precision=25)
    assert 22 < match.results[0].ci95 <= 25
    whole = evaluate(agents, rules, hands=match.hands, estimator=match.estimator)
    assert match.results[0].msb_per_hand == pytest.approx(whole.results[0].msb_per_hand)
    assert evaluate(agents, rules, precision=1, hands=600).hands == 600


def test_two_agents_are_compared_among_a_field_on_the_same_cards(capsys):
    rules, options = Rules(6), {"hands": 600, "estimator": "duplicate"}
    match = evaluate(["raise", "call"], rules, among="random", **options)
    alone = [
        evaluate([agent, "random"], rules, **options).results[0] for agent in ("raise", "call")
    ]
    won = [result.msb_per_hand for result in alone]
    assert [result.msb_per_hand for result in match.results] == pytest.approx(won)
    assert match.difference.msb_per_hand == pytest.approx(won[0] - won[1])
    twins = evaluate(["call", "call"], rules, among="random", **options)
    assert twins.difference.msb_per_hand == pytest.approx(0, abs=1e-6)
    assert twins.difference.ci95 < twins.results[0].ci95 / 4
    flags = "raise call --among random --players 6 --hands 600 --estimator duplicate"
    assert main(["eval", *flags.split()]) == 0
    assert f"raise less call{match.difference}".replace(" ", "") in capsys.readouterr().out.replace(
        " ", ""
    )


@pytest.mark.slow
def test_one_agent_gets_a_report_card(capsys):
    assert main(["eval", "call", "--hands", "100", "--json"]) == 0
    matches = json.loads(capsys.readouterr().out)["matches"]
    opponents = [match["results"][1]["agent"] for match in matches]
    assert opponents == ["yardstick", "random", "call", "raise", "heuristic"]
    assert main(["eval", "call", "--hands", "100", "--micro"]) == 0
    assert "yardstick does not play this game" in capsys.readouterr().out


def test_unreadable_replies_are_counted_in_the_result():
    player = text.as_policy(lambda prompt: "Hmm.")
    for _ in range(2):
        match = evaluate([player, "call"], Rules.mini(), hands=20)
        assert match.replies == [{"given": 40, "unreadable": 40, "forfeits": 20}, None]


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
    assert np.mean(won) * 250 == pytest.approx(printed["raw"][0]["msb_per_hand"])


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
        ("call --save match.phhs", "report card"),
        ("call --among raise", "name two agents"),
        ("call call --precision 0", "precision is a positive number"),
        ("call raise --precision nan", "precision is a positive number"),
        ("call raise --precision 0.001", "more than 100,000,000 hands"),
        ("call call --among raise --round-robin", "does not go with"),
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
