"""Scoring a user's player, which may remember, be slow, cost money or fail."""

import json
import sys
import time
from collections import Counter

import numpy as np
import pytest

from stud_agents import (
    evaluate,
    evaluate_tournaments,
    exploit,
    report_card,
    round_robin,
)
from stud_agents.cli import main
from stud_env import Layout, Rules, Tables, compact_policy, load_policy, text
from stud_env.history import read_hands

CALL = load_policy("call")


class Guest:
    """Calls, and counts its decisions and the first deals that it has seen."""

    observation = "compact"

    def __init__(self, rules=None, fails_after=np.inf, pause=0):
        self.layout = Layout.of(rules or Rules(), "compact")
        self.fails_after, self.pause, self.asked, self.deals = fails_after, pause, 0, set()

    def __call__(self, compact, masks):
        if self.asked > self.fails_after:
            raise TimeoutError("the service is down")
        self.asked += len(masks)
        field = self.layout.split(compact)
        self.deals |= set(map(bytes, field["cards"][field["street"][:, 0] == 6].reshape(-1, 14)))
        time.sleep(self.pause)
        return CALL(compact, masks)


def calls(prompt):
    return (
        "Action: " + prompt.split("one of: ")[1].split(".")[0].replace("fold; ", "").split(";")[0]
    )


@pytest.mark.parametrize("estimator", ["duplicate", pytest.param("auto", marks=pytest.mark.slow)])
def test_only_a_memoryless_player_meets_a_deal_twice(estimator):
    guest, forgetful = Guest(), Guest()
    forgetful.memoryless = True
    fresh, paired = (
        evaluate([player, "call"], hands=200, estimator=estimator) for player in (guest, forgetful)
    )
    assert (len(guest.deals), fresh.fresh_deals) == (200, True)
    assert (len(forgetful.deals), paired.fresh_deals) == (100, False)
    assert paired.raw[0].msb_per_hand == 0 != fresh.raw[0].msb_per_hand
    assert fresh.estimator != "duplicate"


@pytest.mark.slow
def test_nor_does_it_in_another_match_of_a_report_card_a_round_robin_or_a_field(monkeypatch):
    dealt, options = Counter(), {"hands": 20, "estimator": "duplicate"}
    deal = Tables.deal
    monkeypatch.setattr(
        "stud_env.Tables.deal",
        lambda tables, seeds, *rest: dealt.update(seeds.tolist()) or deal(tables, seeds, *rest),
    )
    for play, hands in [
        (lambda: report_card(Guest(), **options), 100),
        (lambda: round_robin([Guest(), "call", "raise"], **options), 60),
        (lambda: evaluate(["call", "raise"], among=Guest(), **options), 40),
    ]:
        dealt.clear()
        play()
        assert dealt.total() == hands
        assert sum(count == 1 for count in dealt.values()) >= hands - 20  # all that it was in


@pytest.mark.slow
def test_nor_in_a_tournament():
    guest = Guest(rules := Rules(stacks=12))
    played = evaluate_tournaments([guest, "call"], rules, tournaments=8)
    assert len(guest.deals) > 0.6 * played.hands  # the rest were all-in before sixth street


@pytest.mark.slow
def test_our_agents_are_memoryless():
    names = "random", "heuristic", "yardstick", "blueprint", "mccfr", "solver"
    assert all(compact_policy(name, Rules()).memoryless for name in names)
    assert not text.as_policy(calls).memoryless


@pytest.mark.slow
@pytest.mark.parametrize("rules", [Rules(), Rules(3, stacks=[9, 30, 200])], ids=str)
def test_fresh_deals_without_the_luck_have_no_bias(rules):
    fresh = evaluate([lambda *seen: CALL(*seen), "heuristic"], rules, hands=6000)
    long = evaluate(["call", "heuristic"], rules, hands=200_000, seed=1)
    difference = fresh.results[0] + long.results[0] * -1
    assert (fresh.estimator, fresh.fresh_deals) == ("aivat", True)
    assert abs(difference.msb_per_hand) < 1.5 * difference.ci95 < fresh.raw[0].ci95


@pytest.mark.slow
def test_a_pause_does_not_change_the_figure():
    quick, slow = (evaluate([Guest(pause=p), "random"], hands=2002) for p in (0, 0.02))
    assert quick == slow


@pytest.mark.release
def test_the_default_interval_is_never_wider_than_the_raw_one():
    match, rules = {"agents": ["raise", "call"], "hands": 2000}, Rules(8, stacks=30)
    forced, usual = (evaluate(**match, rules=rules, estimator=e) for e in ("aivat", "auto"))
    assert forced.results[0].ci95 > 2 * forced.raw[0].ci95
    assert (usual.estimator, usual.results) == ("duplicate", forced.raw)


@pytest.mark.slow
def test_against_the_solver_a_guest_is_asked_only_about_its_own_decisions():
    guest = Guest()
    guest.memoryless = True
    match = evaluate([guest, "solver+call"], hands=502, estimator="duplicate")
    assert (match.hands, match.spots) == (502, 0)
    assert guest.asked < 502 * 9  # two on a street at most, but for raises


@pytest.mark.slow
def test_a_player_of_text_plays_a_short_match_by_default_and_is_not_exploited():
    player = text.as_policy(calls)
    match = evaluate([player, "call"], estimator="duplicate")
    assert (match.hands, match.replies[0]["unreadable"]) == (1000, 0)
    assert evaluate_tournaments([player, "raise"], Rules(stacks=20)).tournaments == 16
    with pytest.raises(ValueError, match="player of text"):
        exploit(player)


def test_a_player_that_fails_leaves_the_result_of_the_hands_before(tmp_path):
    guest, options = Guest(fails_after=1000), {"estimator": "duplicate"}
    with pytest.raises(TimeoutError, match="the service is down") as raised:
        evaluate([guest, "random"], hands=10_000, save=tmp_path / "hands.phhs", **options)
    so_far, whole = raised.value.finished, Guest()
    assert so_far == evaluate([whole, "random"], hands=so_far.hands, **options)
    assert whole.asked > 0.8 * guest.asked
    assert str(so_far.results[0]) in raised.value.__notes__[0]
    assert len(list(read_hands(tmp_path / "hands.phhs"))) >= so_far.hands


@pytest.mark.parametrize(
    ("arguments", "kept"),
    [
        ("random --json --estimator duplicate", "Before that"),
        pytest.param("--hands 100 --estimator duplicate", "earlier match", marks=pytest.mark.slow),
        pytest.param("call --tournament --stacks 8", "of the prizes", marks=pytest.mark.slow),
        ("random call --round-robin --hands 150 --estimator duplicate", "earlier match"),
    ],
)
def test_the_command_gives_the_traceback_and_the_result(arguments, kept, monkeypatch, capsys):
    monkeypatch.setattr(sys.modules[__name__], "player", Guest(fails_after=1000), raising=False)
    assert main(["eval", f"{__name__}:player", *arguments.split()]) == 1
    printed = capsys.readouterr()
    assert 'raise TimeoutError("the service is down")' in printed.err
    assert kept in printed.err
    assert "--json" not in arguments or json.loads(printed.out)["hands"] > 100
