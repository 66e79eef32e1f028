import io
import re
import signal
import sys
import tomllib
from datetime import datetime
from functools import partial

import pytest
import rich

from stud_agents import cli, terminal
from stud_agents.terminal import keyboard, screen, sitting
from stud_env import Action, Hand, Rules, load_policy
from stud_env.render.scene import scene_of

SEED = 0  # the opponent has the low card in the first hand
CALL_DOWN = "c b " * 200  # one of the two is always legal; "b" is the bring-in or a bet


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])  # the command adds the working folder


@pytest.fixture
def saved(tmp_path):
    def read():
        files = sorted(tmp_path.glob("hands/*"))
        return [hand for file in files for hand in tomllib.loads(file.read_text()).values()]

    return read


@pytest.fixture
def piped(monkeypatch, capsys):
    def run(keys, *arguments, **options):
        monkeypatch.setattr(sys, "stdin", io.StringIO(keys))
        terminal.play(*arguments, **{"seed": SEED} | options)
        return capsys.readouterr().out

    return run


@pytest.fixture
def seated(monkeypatch):
    """`stud play` on a real pseudo-terminal, at its first prompt."""
    pytest.importorskip("termios")
    pexpect = pytest.importorskip("pexpect")
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)
    arguments = ["-m", "stud_agents", "play", "raise", "--seed", str(SEED)]
    # Tests started in the background inherit an ignored Ctrl-C, which no real terminal has.
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with pexpect.spawn(
        sys.executable, arguments, encoding="utf-8", timeout=120, preexec_fn=hear_ctrl_c
    ) as child:
        child.expect_exact("quit")
        yield child


def test_single_keys_on_a_terminal(seated, saved):
    assert re.search(r"\x1b\[[\d;]+m[2-9TJQKA][♣♦♥♠]", seated.before)
    for wrong in "x", "\x1b[C", "é":  # the right arrow ends in C, and must not call
        seated.send(wrong)
        seated.expect_exact("is not one of the keys")
        assert "Hero" not in seated.before
    seated.send("H")
    seated.expect_exact("Equity")
    seated.send("f")
    seated.expect_exact("next hand")
    assert len(saved()) == 1  # as it ends, not on the way out
    seated.send("q")
    seated.expect_exact("You leave -1 chips after 1 hand.")
    assert seated.wait() == 0


@pytest.mark.parametrize("control", ["c", "d"])
def test_leaving_in_mid_hand_keeps_the_hands_and_restores_the_terminal(seated, saved, control):
    assert not seated.getecho()
    seated.send("f ")
    seated.expect(r"(?s)Hand 2.*hint")
    seated.sendcontrol(control)
    seated.expect_exact("after 1 hand. Saved to")
    assert seated.getecho()
    assert "Traceback" not in seated.read()
    assert seated.wait() == 0
    assert len(saved()) == 1


def test_stacks_carry_and_the_score_adds_up(piped, saved):
    out = piped(CALL_DOWN, ["heuristic", "random"], Rules(4, "hilo"), hands=4)
    hands = saved()
    assert hands[0]["players"] == ["Hero", "heuristic 1", "random 2", "heuristic 3"]
    assert [h["starting_stacks"] for h in hands[1:]] == [h["finishing_stacks"] for h in hands[:-1]]
    assert f"You leave {hands[-1]['finishing_stacks'][0] - 200:+} chips after 4 hands" in out


def test_the_result_is_also_given_without_the_luck_of_the_cards(piped):
    """Calling down a raiser is even, so nearly all that either wins is luck."""
    outs = [piped(CALL_DOWN, ["raise"], hands=1, seed=seed) for seed in range(12)]
    won, fair = (
        [abs(int(re.search(rf"{words} ([+-]\d+)", out)[1])) for out in outs]
        for words in ("You leave", "that would be")
    )
    assert 0 < sum(fair) < sum(won) / 2


def test_a_broke_seat_buys_in_again_and_its_losses_still_count(piped, saved):
    out = piped(CALL_DOWN, ["raise"], Rules(stacks=10), hands=6)
    assert "is broke, and buys in again for 10." in out
    won = sum(hand["finishing_stacks"][0] - hand["starting_stacks"][0] for hand in saved())
    assert f"Score: Hero {won:+}, raise {-won:+}\n\nYou leave" in out


def test_the_opponents_hole_cards_are_saved_but_never_shown(piped, saved):
    out = piped("h f", ["raise"], hands=1)
    hero, rival = (re.findall("..", action.split()[-1]) for action in saved()[0]["actions"][:2])
    shown = out.translate(str.maketrans("♣♦♥♠", "cdhs")).split("You leave")[0]
    assert [card in shown for card in hero + rival] == [True, True, True, False, False, True]


def test_a_seed_deals_the_same_cards_however_they_are_played(piped, saved):
    piped("h f b " * 50, ["random"], hands=3)
    piped(CALL_DOWN, ["random"], hands=3)
    deals = [tuple(hand["actions"][:2]) for hand in saved()]
    assert deals[:3] == deals[3:]
    assert len(set(deals)) == 3


def test_sittings_in_the_same_second_get_a_file_each(piped, monkeypatch, tmp_path):
    class Stopped(datetime):
        now = classmethod(lambda cls: cls(2000, 1, 1))

    monkeypatch.setattr(sitting, "datetime", Stopped)
    for _ in range(2):
        piped("f", ["raise"], hands=1)
    assert len(list(tmp_path.glob("hands/*.phhs"))) == 2


def test_no_finished_hand_leaves_no_file(piped, tmp_path):
    out = piped("fold", ["raise"])
    assert "'fold' is not one of the keys" in out
    assert out.endswith("after 0 hands.\n")
    assert not list(tmp_path.glob("hands/*"))


def test_names_are_not_markup(piped):
    name = "[red]:cat:\x1b[2J"

    def agent(observations, masks):
        return masks / masks.sum()

    agent.__name__ = name
    out = piped(CALL_DOWN, [agent], hands=1)
    assert "\x1b" not in out
    assert re.search(r"\n  \[red\]:cat:\\x1b\[2J +\d+ ", out)


def test_the_hint(piped):
    out = piped("h", ["raise"], coach="call")
    assert re.search(r"Equity [\d.]+% ± [\d.]+% against", out)
    assert "Pot odds 1.5 to 1: a call needs 40%." in out
    assert re.search(r"How often call does it.*\n  fold +0%  \+0.00\n  call 4 +100%  [-+]", out)
    assert re.search(r"raise \(..\) probably holds: no pair \d+%", out)


def test_a_tournament_ends_with_a_place_and_points_to_the_review(piped, saved):
    out = piped(CALL_DOWN * 9, ["raise"], Rules(4, stacks=30), tournament=True)
    assert re.search(r"You finish in place \d, for \d+% of the prizes", out)
    assert "stud review hands/" in out
    assert 0 in saved()[-1]["finishing_stacks"]


def test_choices_name_their_cost():
    def labels():
        return {key: choice.label for key, choice in screen.choices(hand).items()}

    hand = Hand(Rules(stacks=[21, 200]), cards=["AsKd2c2d", "7h7d9s4c"])
    hand.act(Action.BRING_IN)
    hand.act(Action.COMPLETE)
    assert labels() == {"f": "fold", "c": "call 2", "r": "raise to 8 (6 more)"}
    hand.act(Action.CHECK_CALL)
    assert labels() == {"c": "check", "b": "bet 4", "d": "big bet 8"}
    hand.act(Action.SMALL_BET)
    assert labels() == {"f": "fold", "c": "call 4", "r": "raise to 8", "d": "big raise to 12"}
    hand.act(Action.BIG_BET)
    assert labels()["r"] == "big raise to 16 (12 more), all-in"


def test_dead_cards_are_the_folded_upcards(capsys):
    hand = Hand(Rules(4), cards=["????2c", "????9d", "????Kh", "????As"])
    for action in Action.BRING_IN, Action.FOLD, Action.FOLD:
        hand.act(action)
    rich.print(screen.table(scene_of(hand, 0), plain_suits=True))
    assert "Dead cards: Kh 9d\n" in capsys.readouterr().out


def test_the_table_fits_the_agents_named(piped, saved):
    piped(CALL_DOWN, ["call", "call", load_policy("heuristic", Rules(4, "razz"))], hands=1)
    assert (saved()[0]["variant"], len(saved()[0]["players"])) == ("FR", 4)


def test_a_call_is_said_as_what_it_costs(piped):
    assert "Hero calls 4." in piped("r c", ["raise"], Rules(), seed=1, hands=1)


def test_windows_arrow_and_function_keys_play_nothing():
    typed = iter("c\xe0H\x00Bf\x03r")  # the up arrow ends in H, and F8 in B
    assert list(keyboard._console_keys(typed.__next__)) == ["c", "\xe0H", "\x00B", "f"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("nobody", "unknown agent"),
        ("call --players 9", "num_players"),
        ("call call --players 2", "do not fit"),
        ("call --hands 0", "hands must be"),
        ("call --seed -1", "seed must be"),
        ("call --out taken", "taken"),
    ],
)
def test_mistakes_are_reported_before_the_first_deal(arguments, complaint, capsys, tmp_path):
    (tmp_path / "taken").touch()
    assert cli.main(["play", *arguments.split()]) == 2
    out, err = capsys.readouterr()
    assert complaint in err
    assert not out
