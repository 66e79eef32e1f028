"""`stud advise`."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest
from helpers import VARIANTS, call_down, lopsided, thin_out
from stars_samples import SIDE_POT

from stud_agents import advise
from stud_agents.advice.advising import price_of
from stud_agents.advice.typed_spot import EXAMPLE, typed_spot
from stud_agents.cli import main
from stud_agents.search import values as valuing
from stud_agents.search.values import Position, action_values
from stud_agents.search.walk import walk
from stud_agents.terminal.screen import advice_in_words
from stud_env import Action, Hand, Rules, compact_policy
from stud_env.history import dumps
from stud_env.ranges import weight_of_meeting

TO_THE_RIVER = "bring-in call / bet call / bet call / bet call / bet"


def values(advice):
    return {choice.action: choice.value for choice in advice.actions}


@pytest.mark.slow
@pytest.mark.parametrize("agent", [None, "heuristic"])
def test_facing_a_river_bet(agent):
    hopeless = advise(f"[2h 4d] 3c 8s Td Jh [6c] vs Ks Kd Qs Qd: {TO_THE_RIVER}", agent)
    assert hopeless.exact
    assert hopeless.equity == 0
    assert max(values(hopeless), key=values(hopeless).get) == "FOLD"
    assert values(hopeless)["CHECK_CALL"] == pytest.approx(-2)
    nuts = advise(f"[5h 6h] 3h 4h Td Jc [7h] vs Ks Kd 9c 2d: {TO_THE_RIVER}", agent)
    assert nuts.equity == pytest.approx(1)
    assert values(nuts)["BIG_BET"] > values(nuts)["CHECK_CALL"] == pytest.approx(13.5)
    assert nuts.price == pytest.approx(8 / 62)


@pytest.mark.slow
@pytest.mark.parametrize(("seats", "street"), [(2, 4), (2, 7), (4, 5)])
def test_a_card_that_the_seat_cannot_see_changes_nothing(seats, street):
    hand = call_down(Hand(Rules(seats), 3), street)
    other = hand.resample(hand.actor, 1)
    assert not np.array_equal(other.state(), hand.state())
    assert advise(hand, "heuristic", samples=200) == advise(other, "heuristic", samples=200)


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS)
def test_exact_values_are_those_of_the_best_responses_walk(variant):
    rules = Rules(variant=variant, stacks=19)
    hand = call_down(Hand(rules, 5), 6)
    position, seat = Position.of(hand, compact_policy("ppo", rules)), hand.actor
    own = position.state.range(seat).weighted({"".join(hand.cards(seat)[:2]): 1})
    ranges = [own, *position.rivals][:: 1 - 2 * seat]
    best = walk(position.state, [position.agent] * 2, ranges).values[seat][0]
    expected = best @ own.weights / weight_of_meeting(*ranges) + (19 - hand.stacks[seat]) / 4
    assert action_values(position, 0, None).max() == pytest.approx(expected, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("stacks", [200, [200, 17, 30, 200, 200]])
def test_with_two_left_at_a_full_table_exact_and_sampled_values_agree(stacks, monkeypatch):
    hand = Hand(Rules(5, "hilo", stacks=stacks), 1)
    while hand.street < 7 or not hand.to_call:
        legal = hand.legal_actions()
        if not hand.to_call or Action.BRING_IN in legal:
            hand.act(legal[-1] if hand.street in (3, 5, 7) and hand.actor < 2 else legal[0])
        elif hand.actor > 1:
            hand.act(Action.FOLD)
        else:
            hand.act(legal[-1] if hand.street == 3 and hand.to_call == 2 else Action.CHECK_CALL)
        assert sum(hand.live[:2]) == 2
    position = Position.of(hand, compact_policy(lopsided, hand.rules))
    (summed,) = action_values(position, 0, None)[1]
    monkeypatch.setattr(valuing, "can_be_solved", lambda hand: False)
    called = action_values(position, 20_000, np.random.default_rng(0))[1]
    assert summed == pytest.approx(called.mean(), abs=0.03 * called.std() + 1e-9)


@pytest.mark.slow
@pytest.mark.parametrize(
    "spot",
    [
        "6h 6d Qh 4s vs [As 8d] Kh 9c 3d Jc [2d]: bi, complete, call / b, c / b, c / b, c / b",
        f"Ks Kd 9c 2d vs [Ah 4d] 3c 8s 8d Jh [6c]: {TO_THE_RIVER}",
        f"[Qh Qd] 3c 8s Td Jh [3s] vs Ks Kd 9c 2d: {TO_THE_RIVER}",
        "[Qh Qd] 3c 8s Td Jh vs Ks Kd 9c 2d: bring-in call / bet call / bet call / bet",
    ],
)
def test_in_a_solved_spot_what_is_played_is_worth_the_most(spot):
    advice = advise(spot)
    best = max(values(advice).values())
    assert advice.solved
    assert all(best - each.value < 0.25 for each in advice.actions if each.probability >= 0.1)


@pytest.mark.slow
def test_each_seat_may_be_given_another_agents_range(capsys):
    spot = f"[2h 9d] 3c 8s Td Jh [9s] vs Ks 7d 4c 2d: {TO_THE_RIVER}"
    usual, wild = advise(spot), advise(spot, ranges={1: "raise"})
    assert wild.equity > usual.equity + 0.1
    assert values(wild)["CHECK_CALL"] == pytest.approx(15.5 * wild.equity - 2, abs=1e-3)
    assert main(["advise", spot, "--range", "raise"]) == 0
    printed = capsys.readouterr().out
    assert "against the assumed range" in printed
    assert "That is the range of raise." in printed
    assert "exact" not in printed
    three = "2c vs Qd vs Ts vs [Th As] Tc: bring-in, complete, call"
    assert main(["advise", three, "--range", "2=call", "--range", "heuristic", "--json"]) == 0
    opponents = json.loads(capsys.readouterr().out)["opponents"]
    assert [each["range_of"] for each in opponents] == ["heuristic", "heuristic", "call"]
    with pytest.raises(ValueError, match=r"live opponent: seats \[1\], not 0"):
        advise(spot, ranges={0: "raise"})


@pytest.mark.slow
def test_the_range_follows_the_betting():
    bet, checked = (
        advise(f"[2c 3d] 8h 5s vs Qd 9s: bi call / {last}", "heuristic") for last in ("b", "x")
    )
    assert bet.equity < checked.equity - 0.05
    assert bet.opponents[0].classes["one pair"] > 2 * checked.opponents[0].classes.get(
        "one pair", 0
    )
    assert sum(bet.opponents[0].classes.values()) == pytest.approx(1)
    assert advise(EXAMPLE, "call").opponents[0].surprising


def test_a_short_stack_is_priced_by_what_it_can_win():
    hand = typed_spot("[As Kd] 7c vs Qd: bring-in, complete", Rules(stacks=[4, 200]))
    assert price_of(hand) == 1 / 8


@pytest.mark.slow
def test_the_command_takes_a_typed_spot_or_an_unfinished_history(tmp_path, capsys):
    (tmp_path / "spot.phh").write_text(dumps(typed_spot(EXAMPLE, Rules())))
    (tmp_path / "spot.txt").write_text(SIDE_POT.partition("Zoë: 2: calls $1")[0], "utf-8")
    answers = []
    for spot in EXAMPLE, tmp_path / "spot.phh", tmp_path / "spot.txt":
        assert main(["advise", str(spot), "--json", "--samples", "200"]) == 0
        answers.append(json.loads(capsys.readouterr().out))
    assert answers[0]["actions"] == answers[1]["actions"]
    assert [answer["agent"] for answer in answers] == ["solver"] * 3
    fold, call, *_ = answers[0]["actions"]
    assert (fold["action"], fold["value"], call["action"]) == ("FOLD", 0, "CHECK_CALL")
    assert call["ci95"] > 0
    assert main(["advise", EXAMPLE, "--agent", "heuristic"]) == 0
    assert "Seat 1 (Qd 9s) probably holds: " in capsys.readouterr().out


def test_a_call_is_worth_its_share_of_the_pot():
    advice = advise("[As Ad] 7c 7h 2d vs Qd 9s 3h: bi call / x x", "call", samples=1000)
    check = advice.actions[0]
    assert (check.action, check.probability, advice.played_by) == ("CHECK_CALL", 1, "call")
    assert 0 < advice.equity_ci95 < 0.005
    assert check.value == pytest.approx(1.5 * advice.equity, abs=1.5 * check.ci95)


@pytest.mark.slow
def test_the_text_names_the_blueprint_that_plays_on_and_gives_equity_an_interval(capsys):
    assert main(["advise", EXAMPLE, "--agent", "solver+heuristic", "--samples", "100"]) == 0
    printed = capsys.readouterr().out
    assert "its blueprint, heuristic, plays on" in printed
    assert re.search(r"Equity \d\d\.\d% ± 0\.\d% against", printed)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seats", "folds"), [(6, {}), (7, {}), (8, {}), (8, {3: 6}), (8, {0: 5, 5: 6})]
)
def test_a_crowded_river_is_valued_as_the_engine_deals_it(seats, folds):
    """With `call`, ranges are even, so redrawing the hidden cards gives the truth."""
    hands = (thin_out(Hand(Rules(seats), seed), folds) for seed in range(100))
    for hand in hands:
        worlds = (call_down(hand.resample(hand.actor, seed)) for seed in range(3000))
        if sum(hand.live) == seats - len(folds):
            won = np.array([world.stacks[hand.actor] for world in worlds]) - hand.stacks[hand.actor]
            if 0.2 < won.mean() / hand.pot < 0.8:
                break
    position, shares = Position.of(hand, compact_policy("call", hand.rules)), won / hand.pot
    assert action_values(position, 2000, np.random.default_rng(0)).shape[1] == 2000
    advice, error = advise(hand, "call"), 2 * shares.std() / 3000**0.5
    assert advice.equity == pytest.approx(
        shares.mean(), abs=1.6 * np.hypot(error, advice.equity_ci95)
    )
    check = advice.actions[0]
    assert check.value == pytest.approx(advice.equity * hand.pot / 4, abs=1.6 * check.ci95)


@pytest.mark.slow
def test_it_marks_the_best_action_and_a_habit_that_is_clearly_worse():
    hand = typed_spot("2c vs [Ah As] Ad: bring-in", Rules())
    advice = advise(hand, "call")
    assert (advice.best, advice.habit) == ("COMPLETE", "CHECK_CALL")
    lines = advice_in_words(hand, advice)
    assert ["complete" in line for line in lines if line.endswith("<- best")] == [True]
    assert "Its habit is to call 2, but to complete to 4 is clearly better." in lines


@pytest.mark.slow
def test_at_eight_seats_a_hint_fits_on_the_screen():
    spot = "2c vs Qd vs Ts vs [Th As] Tc vs Td vs Ah vs Ad vs 8d: bring-in, complete, fold"
    hand = typed_spot(spot, Rules(8))
    lines = advice_in_words(hand, advise(hand), [f"solver {seat}" for seat in range(8)], brief=True)
    table_and_menus = 11 + 2
    assert len(lines) + table_and_menus <= 24
    assert max(map(len, lines)) <= 80
    assert "solver 1 (Qd) probably holds" in lines[-2]


@pytest.mark.slow
def test_advice_at_a_full_table_does_not_wait_for_torch_to_load():
    spot = "2c vs Kd vs 3s vs [8h 9s] Tc vs 4c vs 2s vs 3d vs 4d: bring-in, complete, fold"
    script = "import sys, stud_agents.cli as c; c.main(); sys.exit('torch' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", script, "advise", spot], capture_output=True)
    assert (done.returncode, b"deep-dcfr, plays on" in done.stdout) == (0, True)


@pytest.mark.slow
def test_noise_is_not_marked_as_best():
    hand = typed_spot("[4c Ah] 7s vs Qc vs Js vs Ks vs Td vs Th vs Qs vs As:", Rules(8))
    advice = advise(hand, "blueprint")
    assert (advice.best, advice.habit, set(advice.close)) == ("", "", {"BRING_IN", "COMPLETE"})
    lines = "\n".join(advice_in_words(hand, advice))
    assert "Too close to tell: " in lines
    assert "<- best" not in lines
