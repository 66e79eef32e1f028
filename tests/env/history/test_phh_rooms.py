"""Histories as card rooms record them, and the violations that they must not hide."""

from decimal import Decimal
from math import inf

import pytest
from phh_samples import HIDDEN, LATER, RIVER, RUN_OUT, THIRD, TO_FOURTH, TO_SHOWDOWN, phh, replay

from stud_env import Action, Hand, Rules
from stud_env.history import HistoryError, dumps, loads

PAIRED = TO_FOURTH.replace("9c", "Ac")
CAPPED = f"{THIRD}, p2 cbr 4, p1 cbr 8, p2 cbr 12, p1 cbr 16, p2 cbr 20"
WINNING = HIDDEN + ", p1 sm -, p2 sm "
# Both end with aces, ten, nine and eight, and p3's ante makes the pot odd.
TIE = (
    TO_SHOWDOWN.replace("KsKd", "AcAd")
    .replace("3d", "9d")
    .replace("7h", "8h")
    .replace("Jc", "Tc")
    .replace("p2 pb", "d dh p3 ????Qs, p2 pb, p3 f")
)


@pytest.mark.parametrize(
    ("actions", "fields", "payoffs"),
    [
        (TO_SHOWDOWN, {}, (3, -3)),
        (TO_SHOWDOWN + ", p1 sm, p2 sm -", {}, (-3, 3)),  # the winner mucks
        (TO_SHOWDOWN + ", p2 sm, p1 sm", {}, (3, -3)),  # the last hand cannot lose
        (HIDDEN + ", p1 sm -, p2 sm", {}, (3, -3)),
        (HIDDEN + ", p1 sm", {}, (-3, 3)),
        (HIDDEN + ", p1 sm -", {"finishing_stacks": [103, 97]}, (3, -3)),
        (WINNING + "KsKd2c3d7hJcKh", {}, (-3, 3)),
        (WINNING + "KhKsKdJc7h3d2c", {}, (-3, 3)),  # sorted
        (WINNING + "JsJh", {}, (-3, 3)),  # only what it takes
        (WINNING + "????2c3d7hJc??", {}, (3, -3)),
        (f"{THIRD}, p2 pb, p1 f, p1 sm AsTdAh, p2 sm Ks", {}, (-1, 1)),
        (f"{THIRD}, p2 pb, p1 f, p2 sm", {}, (-1, 1)),
        (f"{THIRD}, , # a remark, p2  pb # forced, p1 f", {}, (-1, 1)),
        ("d dh p1 ??????, d dh p2 ??????, p1 pb, p2 f", {}, (1, -1)),
        ("d dh p1 As, d dh p2 Ks, d dh p1 Td Ah, d dh p2 Kd2c, p2 pb, p1 f", {}, (-1, 1)),
        (f"{CAPPED}, p1 f", {}, (-17, 17)),
        (f"{PAIRED}, p1 cbr 8, p2 cbr 16, p1 f", {}, (-11, 11)),
        (f"{TO_FOURTH}, p1 f", {}, (-3, 3)),
        (
            f"{THIRD}, p2 pb, p1 f",
            {"starting_stacks": [inf, 50], "finishing_stacks": [inf, 51]},
            (-1, 1),
        ),
        (f"{THIRD}, p2 pb, p1 f", {"antes": [0, 3]}, (-3, 3)),  # PHH reverses two antes
        # A raise trimmed to the opponent's stack, with an early show.
        (
            f"{THIRD}, p2 cbr 4, p1 cbr 7, p2 cc, p1 sm -, p2 sm -, {RUN_OUT}",
            {"starting_stacks": [100, 8]},
            (8, -8),
        ),
        (
            f"{THIRD}, p2 cbr 4, p1 cbr 7, p2 cc, p1 sm -, p2 sm",
            {"starting_stacks": [100, 8]},
            (8, -8),
        ),
        # A short bring-in; then a short ante, under both conventions and with an idle bring-in.
        (f"{THIRD}, p2 pb, p1 cc, {RUN_OUT}", {"starting_stacks": [100, 2]}, (2, -2)),
        (f"{THIRD}, p2 cbr 1, p1 cc, {RUN_OUT}", {"starting_stacks": [100, 2]}, (2, -2)),
        (f"{THIRD}, {RUN_OUT}", {"antes": [3, 3], "starting_stacks": [1, 100]}, (3, -3)),
        (
            f"{THIRD}, p2 pb, {RUN_OUT}",
            {"antes": [3, 3], "starting_stacks": [1, 100], "ante_trimming_status": True},
            (1, -1),
        ),
    ],
)
def test_what_rooms_record(actions, fields, payoffs):
    played = replay(actions, **fields)
    assert played.finished
    assert played.hand.payoffs == payoffs
    assert loads(dumps(played.hand)).replay().hand.payoffs == payoffs


@pytest.mark.parametrize(
    ("actions", "fields", "rule"),
    [
        (f"{THIRD}, p1 pb", {}, "3.1"),
        (f"{THIRD}, p2 f", {}, "3.1"),
        (f"{THIRD}, p2 cc", {}, "3.1"),
        (f"{THIRD}, p1 pb", {"variant": "FR"}, "3.1 and 9"),
        (f"{THIRD}, p2 pb, p1 pb", {}, "3.1"),
        (f"{THIRD}, p2 cbr 2", {}, "4.1"),
        (f"{THIRD}, p2 pb, p1 cbr 6", {}, "4.1"),
        (f"{THIRD}, p2 pb, p2 cc", {}, "4.6"),
        (f"{THIRD}, p2 pb, p1 cc, p2 cbr 4", {}, "4.6"),
        (f"{THIRD}, p2 pb, d dh p1 9c", {}, "4.6"),
        (f"{THIRD}, p2 pb, p1 f, p2 cc", {}, "4.8"),
        (f"{THIRD}, p2 pb, p1 f, d dh p2 9c", {}, "4.8"),
        (f"{THIRD}, p2 pb, p1 sm", {}, "6.4"),
        (f"{THIRD}, p2 pb, p1 cc, d dh p1 9c, p1 cc", {}, "1.4"),
        (f"{THIRD}, p2 pb, p1 cc, d db 9c", {}, "5.3"),
        (f"{THIRD}, p2 pb, p1 cc, d dh p1 Ks", {}, "5.2"),
        (f"{THIRD}, p2 cbr 4, p1 cbr 8", {"starting_stacks": [100, 5]}, "4.4"),
        ("d dh p1 AsTdAh4c", {}, "1.4"),
        (f"{TO_SHOWDOWN}, d dh p1 4c", {}, "1.4"),
        (f"{CAPPED}, p1 cbr 24", {"_stud_env": 1, "_max_raises": 4}, "4.2"),
        (f"{TO_FOURTH}, p2 cc", {}, "3.5"),
        (f"{TO_FOURTH}, p1 cbr 8", {}, "4.5"),
        (f"{PAIRED}, p1 cbr 8", {"variant": "F7S/8"}, "4.5"),
        (f"{PAIRED}, p1 cbr 8, p2 cbr 12", {}, "4.1"),
        (f"{TO_SHOWDOWN}, p1 cc", {}, "4.6"),
        (f"{TO_SHOWDOWN}, p2 sm KsKd2c3d7hJcKh", {}, "6.4"),
        (WINNING + "AsKd2c3d7hJcKh", {}, "5.2"),
    ],
)
def test_a_violation_names_its_action_and_rule(actions, fields, rule):
    with pytest.raises(HistoryError) as caught:
        replay(actions, **fields)
    *earlier, last = actions.split(", ")
    assert (caught.value.action, caught.value.rule) == (len(earlier) + 1, rule)
    assert f"action {len(earlier) + 1} '{last}'" in str(caught.value)


def test_an_unknown_door_card_does_not_excuse_the_wrong_known_one():
    deal = f"{THIRD}, d dh p3 ??????"
    assert replay(f"{deal}, p3 pb", 3).hand.actor == 0
    assert replay(f"{deal}, p2 pb", 3).hand.actor == 2
    with pytest.raises(HistoryError, match=r"p2's upcards come first \(rule 3.1\)"):
        replay(f"{deal}, p1 pb", 3)


def test_a_fold_may_open_after_an_unknown_card_that_is_all_in():
    played = replay(f"{THIRD}, d dh p3 ??????, p1 f", 3, starting_stacks=[100, 100, 1])
    assert played.hand.live == (False, True, True)


def test_an_unshown_razz_hand_cannot_win_with_its_four_upcards():
    deal = "d dh p1 KsQd9h, d dh p2 ????2c, p1 pb, p2 cc"
    streets = [
        f"d dh p1 {a}, d dh p2 {b}, p2 cc, p1 cc"
        for a, b in [("Jc", "3d"), ("Td", "4h"), ("Kh", "5c"), ("Qh", "??")]
    ]
    played = replay(", ".join([deal, *streets, "p2 sm ??????????????", "p1 sm -"]), variant="FR")
    assert played.hand.payoffs == (3, -3)


@pytest.mark.parametrize("dealt_on", ["", "d dh p3 5c, "])
def test_a_fold_without_a_bet_follows_the_rooms_deal(dealt_on):
    third = f"{THIRD}, d dh p3 ????Qs, p2 pb, p3 cc, p1 cc"
    fourth = f"{LATER[0]}, d dh p3 6d, p1 cc, p2 cc, p3 f"
    played = replay(f"{third}, {fourth}, {LATER[1]}, {dealt_on}p1 cbr 8, p2 f", 3)
    assert played.hand.payoffs == (6, -3, -3)
    assert len(played.hand.cards(2)) == (5 if dealt_on else 4)


def test_a_common_card_comes_when_the_history_says():
    actions = TO_SHOWDOWN.replace(RIVER, "d db Kh") + ", p1 sm -, p2 sm KsKd2c3d7hJcKh"
    hand = replay(actions).hand
    assert (hand.common_card, hand.payoffs) == ("Kh", (-3, 3))


@pytest.mark.parametrize(("fold_on", "reshuffled"), [(3, False), (6, True)])
def test_a_discard_comes_back_only_after_a_reshuffle(fold_on, reshuffled):
    hand, folded = Hand(Rules(8), seed=1), []
    while not hand.done:
        legal = hand.legal_actions()
        if hand.street == fold_on and len(folded) < 4 and Action.FOLD in legal:
            folded.append(hand.actor)
            hand.act(Action.FOLD)
        else:
            opens = hand.street == fold_on and not any(hand.bets)
            hand.act(
                legal[-1]
                if opens
                else Action.CHECK_CALL
                if Action.CHECK_CALL in legal
                else legal[0]
            )
    last = max(seat for seat in range(8) if hand.live[seat])
    river, discard = hand.cards(last)[-1], hand.cards(folded[0])[2]
    text = dumps(hand).replace(f'p{last + 1} {river}"', f'p{last + 1} {discard}"')
    text = text[: text.index(" sm") - 3] + "]"
    if reshuffled:
        assert loads(text).replay().hand.cards(last)[-1] == discard
    else:
        with pytest.raises(HistoryError, match=f"{discard} is dealt twice"):
            loads(text).replay()


@pytest.mark.parametrize(
    ("actions", "stacks"),
    [
        ("", [99, 99]),
        (f"{THIRD}, p2 pb", [99, 97]),
        (f"{THIRD}, p2 pb, p1 cc", [97, 97]),
        (HIDDEN + ", p1 sm -", [97, 97]),
        (HIDDEN.replace("AsTd", "????"), [97, 103]),  # somebody won, and nobody says how
    ],
)
def test_unfinished_hands(actions, stacks):
    assert not replay(actions).finished
    assert not replay(actions, finishing_stacks=stacks).finished
    with pytest.raises(HistoryError, match="finishing_stacks disagree"):
        replay(actions, finishing_stacks=[stacks[0] + 1, stacks[1]])


def test_an_all_in_hand_is_unfinished_until_its_cards_have_come():
    all_in = f"{THIRD}, p2 cbr 4, p1 cc, {LATER[0]}"
    assert not replay(all_in, starting_stacks=[100, 5], finishing_stacks=[95, 0]).finished


def test_decimal_amounts_are_exact():
    stakes = {"antes": [0.01, 0.01], "bring_in": 0.02, "small_bet": 0.1, "big_bet": 0.2}
    actions = f"{THIRD}, p2 cbr 0.10, p1 cbr 0.2, p2 cbr {0.1 * 3}, p1 f"
    played = replay(actions, starting_stacks=[1.1, 2.07], finishing_stacks=[0.89, 2.28], **stakes)
    assert (played.chip, played.hand.payoffs) == (Decimal("0.01"), (-21, 21))


@pytest.mark.parametrize(
    ("scale", "ends", "agrees"),
    [
        (1, [101, 100, 99], True),  # the ace of spades takes the odd chip
        (1, [100, 101, 99], False),
        (1, [100.5, 100.5, 99], True),
        (25, [2525, 2500, 2475], True),  # no chip is smaller than 25
        (25, [2513, 2512, 2475], True),
        (25, [2500, 2525, 2475], False),
        (25, [2520, 2505, 2475], False),
    ],
)
def test_odd_chips_are_of_the_rooms_smallest_size(scale, ends, agrees):
    stakes = {"bring_in": 2 * scale, "small_bet": 4 * scale, "big_bet": 8 * scale}
    stacks = {"starting_stacks": [100 * scale] * 3, "finishing_stacks": ends}
    history = loads(phh(TIE, antes=[scale] * 3, **stakes, **stacks))
    if agrees:
        assert history.replay().finished
    else:
        with pytest.raises(HistoryError, match="finishing_stacks disagree"):
            history.replay()


def test_a_rake_is_allowed_only_on_request():
    raked = loads(phh(TO_SHOWDOWN, finishing_stacks=[102, 97]))
    with pytest.raises(HistoryError, match=r"p1 has 103, not 102.*--rake"):
        raked.replay()
    assert raked.replay(rake=True).finished
    with pytest.raises(HistoryError, match="p2 has 97, not 102"):
        loads(phh(TO_SHOWDOWN, finishing_stacks=[97, 102])).replay(rake=True)


@pytest.mark.parametrize(
    ("shows", "decisions"), [("", 0), ("KsKd2c3d7hJcKh", 5), ("KhKsKdJc7h3d2c", 0)]
)
def test_decisions_need_the_players_cards_in_the_order_dealt(shows, decisions):
    played = replay(WINNING + shows)
    assert len(list(played.decisions(0))) == 5
    assert len(list(played.decisions(1))) == decisions


def test_a_later_show_leaks_into_no_earlier_observation():
    shown, mucked = replay(WINNING + "KsKd2c3d7hJcKh"), replay(WINNING)
    for one, other in zip(shown.decisions(0), mucked.decisions(0), strict=True):
        assert (one.observation == other.observation).all()
        assert one.mask[one.action]


def test_the_cap_is_three_raises_unless_the_hand_or_the_caller_says_more():
    assert replay(TO_SHOWDOWN).hand.rules.max_raises == 3
    assert replay(CAPPED).hand.rules.max_raises == 4
    assert loads(phh(TO_SHOWDOWN)).replay(max_raises=4).hand.rules.max_raises == 4
