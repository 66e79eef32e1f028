"""`stud review`."""

import re

import numpy as np
import pytest
from stars_samples import SIDE_POT, STEAL

from stud_agents import evaluate, review
from stud_agents.cli import main
from stud_env import Action, Hand, Rules, load_policy
from stud_env.history import write_hands

QUICK = {"agent": "call", "samples": 100}


@pytest.mark.slow
def test_review_takes_the_files_owner_and_goes_on_after_a_broken_hand(tmp_path, capsys):
    (tmp_path / "hands.txt").write_text(STEAL.replace("0.20 from", "9 from") + SIDE_POT, "utf-8")
    found = review(tmp_path / "hands.txt", agent="heuristic")
    assert (found.players, found.hands, found.decisions, len(found.errors)) == (["Zoë: 2"], 1, 5, 1)
    assert main(["review", str(tmp_path), "--player", "Zoë", "--agent", "heuristic"]) == 1
    assert "Zoë gave up" in capsys.readouterr().out
    (tmp_path / "hands.txt").write_text(SIDE_POT, "utf-8")
    with pytest.raises(ValueError, match="Zed is in none of these hands"):
        review(tmp_path, "Zed")


def test_review_of_an_opponent_says_how_little_it_knew(tmp_path, capsys):
    (tmp_path / "hands.txt").write_text(SIDE_POT + STEAL, "utf-8")
    found = review(tmp_path, "Zoë", **QUICK)
    assert (found.hands, found.decisions) == (1, 6)
    assert (found.unknown_hands, found.skipped_decisions) == (1, 1)
    assert main(["review", str(tmp_path), "--player", "Zoë", "--agent", "call"]) == 0
    out = capsys.readouterr().out
    assert "Skipped 1 decision: the cards of Zoë are known in 1 of 2 hands." in out
    assert "not a fair sample" in out


def test_a_hand_in_two_files_is_reviewed_once(tmp_path, capsys):
    other_view = STEAL.replace("[Ah 3h 2h]", "[2h]").replace("[Jd]", "[Kc Qc Jd]")
    for name, text in {"a": other_view, "b": STEAL, "c": STEAL}.items():
        (tmp_path / f"{name}.txt").write_text(text, "utf-8")
    found = review(tmp_path, "Zoë: 2", **QUICK)
    assert (found.hands, found.decisions) == (1, 1)
    assert (found.repeated, found.unknown_hands) == (2, 0)
    assert review(tmp_path, **QUICK).decisions == 2  # one of each owner's
    assert main(["review", str(tmp_path), "--agent", "call"]) == 0
    out = capsys.readouterr().out
    assert "1 repeat" in out
    assert len(re.findall(r"gave up \S+ ± \S+ small bets in 1 decision over 1 hand", out)) == 2
    assert "The bring-in is a guess in 2 hands." in out


def test_a_name_at_two_seats_is_reviewed_at_both(tmp_path):
    write_hands(tmp_path / "hand.phh", [play_third(Rules(), 0)], ["twin", "twin"])
    assert review(tmp_path, "twin", **QUICK).decisions == 2


def play_third(rules, seed):
    hand = Hand(rules, seed)
    hand.act(Action.COMPLETE)
    hand.act(Action.FOLD)
    return hand


def test_each_game_has_its_agent_and_a_refusal_its_reason(tmp_path, monkeypatch):
    odd, asked = Rules(small_bet=20, big_bet=50), []
    hands = [play_third(rules, seed) for seed in (0, 1) for rules in (Rules(), odd)]
    write_hands(tmp_path / "hands.phhs", hands, ["Hero", "rival"])

    def strongest(rules):
        asked.append(rules.big_bet)
        return "random" if rules.big_bet == 50 else "call"

    monkeypatch.setattr("stud_agents.advice.reviewing.strongest_agent", strongest)
    found = review(tmp_path, samples=100)
    assert asked == [8, 50]
    assert {game[-5:]: agent for game, agent in found.agent_by_game.items()} == {
        "s 4/8": "call",
        "20/50": "random",
    }

    def picky(observations, masks):
        return masks / masks.sum(axis=1, keepdims=True)

    picky.rules = Rules()
    found = review(tmp_path, agent=picky, samples=100)
    (error,) = found.errors
    assert found.hands == 2
    assert re.search("cannot review 2 hands of .* 20/50: .*big_bet / small_bet = 2, not 5/2", error)


@pytest.mark.release
def test_review_charges_bad_play_most(tmp_path):
    each = {}
    for player in "random", "heuristic", "ppo":
        rival = load_policy("ppo", Rules(stacks=11))  # short, so that few slow spots come up
        rival.__name__ = "rival"
        evaluate([player, rival], hands=60, save=tmp_path / f"{player}.phhs")
        found = review(tmp_path / f"{player}.phhs", player, "ppo", samples=200)
        assert all(mistake.cost > mistake.ci95 for mistake in found.mistakes)
        each[player] = found.total / found.decisions
    assert each["random"] > 2 * each["heuristic"] > 2 * each["ppo"]


def folds_third_street(folder, cards):
    hand = Hand(Rules(3), 0, cards=["4d5d2c", cards, "8s8h9c"])
    for action in Action.BRING_IN, Action.FOLD, Action.FOLD:
        hand.act(action)
    write_hands(folder / "hand.phh", [hand], ["a", "Hero", "b"])


@pytest.mark.slow
def test_a_play_that_the_agent_makes_too_is_a_missed_exploit_and_no_mistake(tmp_path, capsys):
    def timid(observations, masks):
        return np.eye(7)[masks.argmax(axis=1)]

    folds_third_street(tmp_path, "7h3sJd")
    found = review(tmp_path, agent=timid, samples=200)
    (missed,) = found.missed_exploits
    assert (found.mistakes, missed.kind, missed.probability) == ([], "missed exploit", 1)

    folds_third_street(tmp_path := tmp_path / "other", "AhAsAd")
    assert main(["review", str(tmp_path), "--agent", "heuristic"]) == 0
    printed = capsys.readouterr()
    assert "Found:" in printed.err
    assert "Mistakes, which" in printed.out
    assert "against 2c | 9c; the agent plays so 0% of the time" in printed.out
    assert re.search(r"with Ah As Ad, pot 5: fold; better, (call 2|complete to 4)\n", printed.out)
    assert "Third: 2c brings it in for 2\n" in printed.out
