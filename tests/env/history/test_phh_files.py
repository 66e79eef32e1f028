"""Files as people save them, broken files, and saving without loss."""

import random
import tomllib

import pytest
from phh_samples import THIRD, TO_SHOWDOWN, phh

from stud_env import Action, Hand, Rules
from stud_env.history import (
    HistoryError,
    check_files,
    dumps,
    loads,
    read_decisions,
    read_hands,
    write_hands,
)
from stud_env.history.formats.sections import MAX_FILE_BYTES
from stud_env.irregularities import Absent, ExposedHoleCard, MissingCard

GOOD = phh(TO_SHOWDOWN, finishing_stacks=[103, 97])
AWKWARD_NAMES = ['"]\n[7]\nvariant = "NT', "\x1b[2J'''[bold]{who}\\"]


def check(path):
    errors = []
    return check_files([path], on_error=lambda error: errors.append(str(error))), errors


def finished_hand(seed=0):
    hand = Hand(seed=seed)
    hand.act(Action.COMPLETE)
    hand.act(Action.FOLD)
    return hand


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: "# it's [1]\n" + text.replace("\n", "  # ''' \"\n"),
        lambda text: text.replace("Td", "10d"),
        lambda text: text.replace("[1]", '  [ "first" ]'),
        lambda text: text + "note = '''\n[2]\n'''\n[1._room]\nname = 'x'",
        lambda text: text + "_max_raises = 'another writer'",
        str.lower,
        str.upper,
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, save):
    path = tmp_path / "hands.phhs"
    path.write_bytes(save(f"[1]\n{GOOD}").encode())
    (history,) = read_hands(path)
    assert dumps(history.replay().hand) == dumps(loads(GOOD).replay().hand)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("variant = F7S", r"not TOML: Invalid value \(at line 1, column 11\)"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("#" * 2**21, "longer than the limit"),
        (phh(THIRD, variant=None), "variant is missing"),
        (phh(THIRD, variant="F7S8"), "'F7S8' is no PHH game"),
        (phh(THIRD, variant="NT"), "NT is not a stud game"),
        (phh(THIRD, small_bet="4"), "small_bet must be an amount, not '4'"),
        (phh(THIRD, small_bet=float("nan")), "small_bet must be an amount"),
        (phh(THIRD, bring_in=4), "0 < bring_in < small_bet < big_bet"),
        (phh(THIRD, antes=[1]), "antes has 1 entries for 2 players"),
        (phh(THIRD, starting_stacks=[100, 0]), "entry 2 is 0"),
        (phh(THIRD, starting_stacks=[0.5, 10**12]), "more than 1,000,000,000,000"),
        (phh(THIRD, 9), "stud seats 2 to 8"),
        (phh(THIRD, players=["north", 2]), "players must hold strings"),
        (phh("d dh p1 AsKx2c"), "action 1 'd dh p1 AsKx2c': 'kx' is not a card"),
        (phh("p3 f"), "only 2 players"),
        (phh("p0 f"), "'p0' is not a player"),
        (phh("p1 sd"), "not a stud action"),
        (phh("p1 cbr 1,200"), "'1,200' is not an amount"),
        (phh(THIRD, _stud_env=3), "format 3, and we read 2: upgrade"),
        (phh(THIRD, _stud_env=1, _max_raises=99), "max_raises must be"),
        (phh(THIRD, _stud_env=1, _irregularities=[{"kind": "Absent"}]), "must hold irregularities"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_broken_hand_gets_its_cause(text, message):
    with pytest.raises(HistoryError, match=message):
        loads(text).replay()


def test_no_damage_escapes_as_another_error():
    hand = Hand(Rules(3), 0, irregularities=[ExposedHoleCard(0), MissingCard(1, 5), Absent(2, 6)])
    while not hand.done:
        hand.act(hand.legal_actions()[-1])
    rng, refused = random.Random(0), 0
    words = ["-1", "0", "9", "inf", "true", "[]", "{}", "''", "1e-9", "p1", "p3", "sm", "f", "??"]
    for _ in range(1500):
        lines = rng.choice([GOOD, dumps(hand)]).split("\n")
        one, other = rng.sample(range(len(lines)), 2)
        damaged = lines[one].replace(
            rng.choice(lines[one].split() or [""]).strip('",'), rng.choice(words)
        )
        lines[one] = rng.choice([damaged, damaged, lines[other], ""])
        try:
            loads("\n".join(lines)).replay()
        except HistoryError:
            refused += 1
    assert refused > 1000


def test_a_broken_hand_spoils_no_other(tmp_path):
    hands = [GOOD, "actions = ['p1 f\n", phh(f"{THIRD}, p1 pb"), "variant = 'NT'\n", GOOD]
    text = "".join(f"[{number}]\n{hand}" for number, hand in enumerate(hands, 1))
    path = tmp_path / "mixed.phhs"
    path.write_text(text)
    tally, errors = check(path)
    line = text.split("\n").index("[2]") + 1
    assert str(tally) == "2 hands agree, 2 failed, 1 skipped as other games (NT)."
    assert errors[0].startswith(f"{path}:{line}: hand 2: not TOML")
    assert errors[1] == (
        f"{path}:{line + 2}: hand 3, action 3 'p1 pb': p2 opens, showing 2c (rule 3.1)"
    )


def test_a_toml_error_gives_its_line_in_the_file(tmp_path):
    path = tmp_path / "hands.phhs"
    path.write_text("[1]\nvariant = 'NT'\n\n[2]\nvariant = NT\n")
    assert "(at line 5, column 11)" in check(path)[1][0]


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "no such file"), (b"# nothing\n", "holds no hand"), (GOOD.encode("utf-16"), "UTF-8")],
    ids=["absent", "empty", "utf-16"],
)
def test_a_file_that_cannot_be_read(tmp_path, content, message):
    path = tmp_path / "hand.phh"
    if content is not None:
        path.write_bytes(content)
    tally, (error,) = check(path)
    assert tally.failed == 1
    assert error.startswith(str(path))
    assert message in error


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.phhs").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    assert "larger than the limit of 1,024 MiB" in check(tmp_path)[1][0]


def test_decisions_come_from_every_stud_hand_of_a_file(tmp_path):
    path = tmp_path / "mixed.phhs"
    path.write_text(f"[1]\n{GOOD}[2]\nvariant = 'NT'\n[3]\n{GOOD}")
    assert len(list(read_decisions(path))) == 20


def test_names_stay_text_and_appended_hands_are_numbered_on(tmp_path):
    path = tmp_path / "hands.phhs"
    assert write_hands(path, [finished_hand(), (finished_hand(), ["", "b"])], AWKWARD_NAMES) == 2
    path.write_text(path.read_text().rstrip())  # as an editor may leave it
    write_hands(path, [finished_hand()], append=True)
    hands = tomllib.loads(path.read_text())
    assert list(hands) == ["1", "2", "3"]
    assert hands["1"]["players"] == AWKWARD_NAMES
    first, second, _ = (history.replay().players for history in read_hands(path))
    assert "".join(first).isprintable()
    assert second == ("p1", "b")


@pytest.mark.parametrize(
    ("name", "append", "message"),
    [
        ("a.phhs", False, "already exists"),
        ("a.phh", False, "already exists"),
        ("a.phh", True, "exactly one hand"),
        ("notes.txt", True, "not a file of numbered hands"),
    ],
)
def test_a_file_is_never_overwritten_or_spoiled(tmp_path, name, append, message):
    path = tmp_path / name
    path.write_text(GOOD)
    with pytest.raises((ValueError, FileExistsError), match=message):
        write_hands(path, [finished_hand()], append=append)
    assert path.read_text() == GOOD


def test_an_interrupted_writer_keeps_the_hands_so_far(tmp_path):
    def hands():
        yield from map(finished_hand, range(3))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_hands(tmp_path / "hands.phhs", hands())
    assert str(check(tmp_path)[0]) == "3 hands agree."
