"""`stud replay`."""

import os
import pty
import subprocess
import sys

import pytest
from phh_samples import HIDDEN, THIRD, TO_SHOWDOWN, phh
from PIL import Image

from stud_agents.cli import main

FOLDED = f"{THIRD}, p2 pb, p1 f"


@pytest.fixture
def replay(tmp_path, capsys):
    def run(hands, *options):
        path = tmp_path / "hands.phhs"
        path.write_text("".join(f"[{number}]\n{hand}" for number, hand in enumerate(hands, 1)))
        status = main(["replay", str(path), *options])
        return status, "".join(capsys.readouterr())

    return run


def test_the_exit_status_says_whether_all_agree(replay):
    good, bad = phh(TO_SHOWDOWN), phh(f"{THIRD}, p2 cbr 5")
    assert replay([good, phh(THIRD)]) == (0, "2 hands agree (1 unfinished).\n")
    status, out = replay([bad, good])
    assert status == 1
    assert "hands.phhs:1: hand 1, action 3 'p2 cbr 5': the wager is to 4, not 5 (rule 4.1)" in out
    assert out.endswith("1 hand agrees, 1 failed.\n")
    assert replay([bad, good], "--hand", "2") == (0, "1 hand agrees.\n")
    assert "holds no hand 3" in replay([bad, good], "--hand", "3")[1]


@pytest.mark.parametrize(
    ("options", "seen"), [((), []), (("--seat", "1"), ["Ks"]), (("--hidden",), ["As", "Ks"])]
)
def test_hole_cards_are_shown_only_on_request(replay, options, seen):
    status, out = replay([phh(FOLDED)], "--show", *options)
    assert status == 0
    assert [card for card in ("As", "Ks") if card in out] == seen
    assert out.count("p2 is low with 2c.") == 1


def test_a_showdown_that_is_not_recorded_is_not_shown(replay):
    _, out = replay([phh(HIDDEN)], "--show")
    assert "wins" not in out
    assert "does not tell how the hand ended" in out


def test_names_print_as_text(replay):
    _, out = replay([phh(FOLDED, players=["\x1b[2Jnorth\n", "[bold]south"])], "--show")
    assert "\x1b" not in out
    assert "[bold]south wins" in out


def test_a_gif_has_a_frame_for_each_action(replay, tmp_path):
    assert replay([phh(FOLDED)], "--gif", str(tmp_path / "hand.gif"))[0] == 0
    with Image.open(tmp_path / "hand.gif") as gif:
        assert gif.n_frames == 3


def test_bad_options_are_refused(replay, tmp_path):
    assert replay([phh(FOLDED)], "--gif", str(tmp_path / "hands.phhs"))[0] == 2
    status, out = replay([phh(FOLDED)], "--show", "--seat", "2")
    assert (status, "seat must be a whole number from 0 to 1" in out) == (2, True)


def test_a_terminal_waits_for_enter_and_torch_stays_unloaded(tmp_path):
    (tmp_path / "hand.phh").write_text(phh(FOLDED))
    script = "import sys, stud_agents.cli as c; c.main(); sys.exit('torch' in sys.modules)"
    command = [sys.executable, "-c", script, "replay", str(tmp_path), "--show"]
    ours, theirs = pty.openpty()
    with subprocess.Popen(command, stdin=theirs, stdout=theirs) as process:
        os.close(theirs)
        screen = b""
        while b"[Enter]" not in screen:
            screen += os.read(ours, 4096)
        os.write(ours, b"\n\n\n")
    os.close(ours)
    assert b"brings it in" not in screen
    assert process.returncode == 0
