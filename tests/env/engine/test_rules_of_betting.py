"""Sections 1 to 4 of docs/rules.md, at the default stakes: ante 1, bring-in 2, bets 4 and 8."""

import pytest
from helpers import ACES, KINGS, NINES, TENS, actions, call_down, deal, play, said, thin_out

from stud_env import Action, Hand, IllegalActionError, Rules
from stud_env.announcements import Event

OPEN_QUEENS = "Kh Kd Qc Qd 7s 9d 3c"
OPEN_SIXES = "Th Td 6c 6s 7d Js 3d"


def totals(hand, street):
    return [move.total for move in hand.history if move.street == street]


def test_1_1_clockwise_is_rising_seat_number_and_wraps():
    hand = play(deal(KINGS, TENS, ACES, NINES), "bring call call call")
    assert [move.seat for move in hand.history] == [2, 3, 0, 1]


def test_1_2_everyone_antes_and_a_short_stack_is_all_in():
    hand = deal(ACES, KINGS, TENS, ante=3, stacks=[200, 2, 200])
    assert (hand.pot, hand.stacks, hand.all_in) == (8, (197, 0, 197), (False, True, False))


def test_1_3_a_card_is_burned_before_every_deal():
    # 52 - 42 dealt - 4 burned leaves 6 for five rivers: one short. With three burns it would do.
    hand = thin_out(Hand(Rules(num_players=8), 0), {0: 4, 1: 4, 2: 4})
    assert said(hand, Event.RESHUFFLE)


def test_1_4_two_down_four_up_one_down_with_a_round_after_each():
    hand, cards = deal(ACES, KINGS), tuple(ACES.split())
    for street in range(3, 8):
        call_down(hand, street)
        assert (hand.street, hand.done) == (street, False)
        assert hand.cards(0) == cards[:street]
        assert hand.upcards(0) == cards[2 : min(street, 6)]
    assert hand.cards_seen(0, viewer=1) == ("??", "??", *cards[2:6], "??")


def test_1_5_upcards_stay_public_after_a_fold():
    hand = call_down(thin_out(deal(ACES, KINGS, TENS), {2: 4}, to_street=5), 7)
    assert hand.cards_seen(2, viewer=0) == ("??", "??", "6c", "4s")


def test_2_the_actions_keep_their_numbers():
    names = ["FOLD", "CHECK_CALL", "BRING_IN", "COMPLETE", "SMALL_BET", "BIG_BET", "DECLARE_ALL_IN"]
    assert [Action(number).name for number in range(7)] == names


def test_2_a_short_call_is_all_in():
    hand = play(deal(ACES, KINGS, TENS, stacks=[200, 4, 200]), "complete call")
    assert (hand.bets, hand.all_in[1], hand.to_call) == ((4, 3, 0), True, 4)


@pytest.mark.parametrize(
    ("doors", "opener"),
    [("As 3d Kc", 1), ("5s 5h 5d", 2), ("5d 5c 5h", 1), ("Ah As", 0), ("9c 2s", 1)],
)
def test_3_1_the_lowest_door_card_must_open(doors, opener):
    hand = deal(*(f"???? {door}" for door in doors.split()))
    assert (hand.actor, hand.legal_actions()) == (opener, actions("bring complete"))


@pytest.mark.parametrize("stacks", [[3, 200], [200, 3]])
def test_3_1_no_completion_unless_two_players_can_exceed_the_bring_in(stacks):
    assert deal(ACES, KINGS, stacks=stacks).legal_actions() == actions("bring")


def test_3_1_nothing_is_posted_when_one_seat_has_chips():
    hand = deal(ACES, KINGS, stacks=[200, 1])
    assert (hand.done, hand.history, hand.payoffs) == (True, (), (1, -1))


def test_3_2_the_bring_in_gets_no_second_turn():
    hand = play(deal(ACES, KINGS, TENS), "bring call call")
    assert (hand.street, hand.pot) == (4, 9)


def test_3_3_nobody_is_forced_when_the_low_card_is_all_in():
    hand = deal(ACES, KINGS, TENS, NINES, stacks=[1, 200, 200, 200])
    assert (hand.actor, hand.legal_actions()) == (1, actions("fold bring complete"))
    play(hand, "fold")
    assert (hand.actor, hand.legal_actions()) == (2, actions("fold bring complete"))
    assert play(hand, "bring").legal_actions() == actions("fold call complete")


def test_3_4_the_others_owe_all_of_a_short_bring_in():
    hand = play(deal(ACES, KINGS, TENS, stacks=[2, 200, 200]), "bring")
    assert (hand.bets, hand.to_call) == ((1, 0, 0), 2)


@pytest.mark.parametrize(
    ("boards", "opener"),
    [
        (["As Kd", "3c 3d"], 1),
        (["Ks 4d", "5c Kd"], 1),
        (["9c 8c", "9s 8s"], 0),
        (["2c 3c", "9s 8s", "8d 9d"], 1),
        (["As Ad Kc", "2c 2d 2h"], 1),
        (["9s Ts Js Qs", "2c 3d 4h Kc"], 1),
        (["As Ad Kc Qc", "2c 2d 3h 3c"], 1),
    ],
)
def test_3_5_the_best_board_opens_and_a_tie_goes_to_the_first_dealt(boards, opener):
    hand = call_down(deal(*(f"???? {board}" for board in boards)), 2 + len(boards[0].split()))
    assert hand.actor == opener
    assert hand.to_call == 0


def test_3_5_an_all_in_leader_passes_the_action_clockwise():
    hand = call_down(deal(KINGS, ACES, TENS, stacks=[3, 200, 200]), 4)
    assert hand.actor == 1  # though seat 2 has the better board


def test_4_1_a_wager_is_not_trimmed_to_an_opponents_stack():
    assert play(deal(ACES, KINGS, stacks=[200, 4]), "complete").bets == (4, 0)


def test_4_1_a_bet_is_named_for_its_street_however_short():
    hand = call_down(deal(ACES, KINGS, stacks=[200, 4]), 4)
    assert (hand.legal_actions(), hand.total_after(4)) == (actions("check small"), 1)
    call_down(hand, 5)
    assert (hand.legal_actions(), hand.total_after(5)) == (actions("check big"), 1)


def test_4_2_a_bet_and_three_raises_even_heads_up():
    hand = play(deal(ACES, KINGS), "bring complete small small small")
    assert totals(hand, 3) == [2, 4, 8, 12, 16]
    assert hand.legal_actions() == actions("fold call")
    play(call_down(hand, 5), "big big big big")
    assert totals(hand, 5) == [8, 16, 24, 32]
    assert hand.legal_actions() == actions("fold call")


@pytest.mark.parametrize("max_raises", [0, 1, 6])
def test_4_2_max_raises_sets_the_cap(max_raises):
    hand = play(deal(ACES, KINGS, max_raises=max_raises), "complete" + " small" * max_raises)
    assert (max(hand.bets), hand.legal_actions()) == (4 + 4 * max_raises, actions("fold call"))


def fifth_street_with(chips, **options):
    """Seat 1 is to open, and seat 2 has so many chips left."""
    return call_down(deal(ACES, KINGS, TENS, stacks=[200, 200, 3 + chips], **options), 5)


@pytest.mark.parametrize(("chips", "legal"), [(11, "fold call complete"), (12, "fold call")])
def test_4_2_only_full_wagers_count_towards_the_cap(chips, legal):
    hand = play(fifth_street_with(chips, max_raises=1), "big big")
    assert hand.legal_actions() == actions(legal)


@pytest.mark.parametrize(("chips", "word", "total"), [(11, "complete", 16), (12, "big", 20)])
def test_4_3_half_a_bet_is_a_full_wager(chips, word, total):
    hand = play(fifth_street_with(chips), "big big")
    assert (hand.to_call, hand.legal_actions()) == (chips, actions(f"fold call {word}"))
    assert play(hand, word).bets[0] == total


def test_4_3_a_short_completion_can_be_full():
    hand = play(deal(ACES, KINGS, TENS, stacks=[200, 4, 200]), "bring complete small")
    assert hand.bets == (2, 3, 7)


@pytest.mark.parametrize(
    ("chips", "words", "legal"),
    [
        (11, "big big call", "fold call"),
        (12, "big big call", "fold call big"),
        (11, "big big complete", "fold call big"),
        (3, "check big call", "fold call"),
        (4, "check big call", "fold call big"),
    ],
)
def test_4_4_only_a_full_wager_reopens_the_betting(chips, words, legal):
    hand = play(fifth_street_with(chips), words)
    assert (hand.actor, hand.legal_actions()) == (1, actions(legal))


def test_4_4_posting_the_bring_in_is_acting():
    hand = deal(ACES, KINGS, TENS, small_bet=10, bring_in=2, stacks=[200, 4, 200])
    play(hand, "bring complete call")
    assert (hand.actor, hand.legal_actions()) == (0, actions("fold call"))


@pytest.mark.parametrize(
    ("stacks", "legal"),
    [([200, 5], "fold call"), ([5, 200], "fold call"), ([6, 6], "fold call small")],
)
def test_4_4_a_raise_needs_two_players_with_more_than_the_call(stacks, legal):
    assert play(deal(ACES, KINGS, stacks=stacks), "complete").legal_actions() == actions(legal)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("small small small small", [4, 8, 12, 16]),
        ("small small small big", [4, 8, 12, 20]),
        ("small small big big", [4, 8, 16, 24]),
        ("small big big big", [4, 12, 20, 28]),
        ("big big big big", [8, 16, 24, 32]),
    ],
)
def test_4_5_an_open_pair_opens_the_big_bet(words, expected):
    hand = play(call_down(deal(ACES, OPEN_QUEENS), 4), words)
    assert (totals(hand, 4), hand.legal_actions()) == (expected, actions("fold call"))


def test_4_5_after_a_big_bet_every_raise_is_big():
    hand = play(call_down(deal(ACES, OPEN_QUEENS), 4), "big")
    assert hand.legal_actions() == actions("fold call big")


def test_4_5_the_big_bet_stays_open_after_the_pair_folds():
    hand = play(call_down(deal(ACES, KINGS, OPEN_SIXES), 4), "check check small fold")
    assert (hand.actor, hand.legal_actions()) == (0, actions("fold call small big"))


def test_4_5_an_all_in_pair_opens_it_too():
    hand = call_down(deal(ACES, KINGS, OPEN_SIXES, stacks=[200, 200, 1]), 4)
    assert hand.legal_actions() == actions("check small big")


def test_4_5_the_option_turns_it_off():
    hand = call_down(deal(ACES, OPEN_QUEENS, open_pair_big_bet=False), 4)
    assert hand.legal_actions() == actions("check small")


@pytest.mark.parametrize(
    ("stacks", "legal"),
    [([200, 7], "check small"), ([7, 200], "check small"), ([8, 8], "check small big")],
)
def test_4_5_the_big_bet_needs_two_players_with_more_than_a_small_bet(stacks, legal):
    assert call_down(deal(ACES, OPEN_QUEENS, stacks=stacks), 4).legal_actions() == actions(legal)


def test_4_5_a_short_big_bet_is_measured_against_the_small_bet():
    hand = play(call_down(deal(ACES, OPEN_QUEENS, TENS, stacks=[200, 8, 200]), 4), "big")
    assert hand.legal_actions() == actions("fold call small big")
    assert [hand.total_after(action) for action in actions("call small big")] == [5, 9, 13]


def test_4_5_the_big_bet_may_stand_beside_a_completion():
    hand = play(call_down(deal(ACES, OPEN_QUEENS, TENS, stacks=[200, 4, 200]), 4), "small")
    assert hand.legal_actions() == actions("fold call complete big")
    assert [hand.total_after(action) for action in actions("call complete big")] == [1, 4, 8]


def test_4_6_a_bet_makes_those_who_checked_due_again():
    hand = play(call_down(deal(ACES, KINGS, TENS), 4), "check check small call call")
    assert [move.seat for move in hand.history if move.street == 4] == [1, 2, 0, 1, 2]
    assert hand.street == 5


def test_4_6_the_last_player_with_chips_stays_in_at_no_cost():
    hand = play(deal(TENS, KINGS, ACES, stacks=[200, 200, 1]), "fold")
    assert (hand.live, hand.payoffs) == ((False, True, True), (-1, -1, 2))


def test_4_6_the_last_player_with_chips_must_answer_a_real_wager():
    hand = play(deal(ACES, KINGS, stacks=[2, 200]), "bring")
    assert (hand.actor, hand.legal_actions()) == (1, actions("fold call"))
    assert play(hand, "call").payoffs == (2, -2)


def test_4_7_folding_needs_a_wager_unless_the_option_allows_it():
    with pytest.raises(IllegalActionError):
        call_down(deal(ACES, KINGS), 4).act(Action.FOLD)
    hand = deal(ACES, KINGS, fold_without_bet=True)
    assert hand.legal_actions() == actions("bring complete")
    assert call_down(hand, 4).legal_actions() == actions("fold check small")


def test_4_7_a_hand_folded_without_a_bet_is_dealt_to_until_somebody_bets():
    hand = play(call_down(deal(ACES, KINGS, TENS, fold_without_bet=True), 4), "fold check check")
    assert hand.upcards(1) == ("Qc", "4h", "7s")
    assert hand.actor == 0  # the queen is dead, so 8-5-2 opens
    play(hand, "big call")
    assert (len(hand.cards(0)), len(hand.cards(1))) == (6, 5)


def test_4_7_a_hand_folded_without_a_bet_cannot_win():
    hand = play(call_down(deal(ACES, KINGS, TENS, fold_without_bet=True), 4), "check check fold")
    assert len(call_down(hand).cards(0)) == 7
    assert hand.payoffs == (-3, 6, -3)


def test_4_7_a_hand_folded_without_a_bet_counts_when_the_deck_runs_short():
    hand = play(call_down(Hand(Rules(num_players=8, fold_without_bet=True), 0), 4), "fold")
    assert call_down(hand, 7).common_card is not None


def test_4_8_the_last_live_hand_wins_at_once():
    hand = play(deal(ACES, KINGS, TENS), "bring fold fold")
    assert (hand.done, hand.street, hand.payoffs) == (True, 3, (2, -1, -1))
