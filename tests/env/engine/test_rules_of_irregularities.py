"""Sections 7 and 8 of docs/rules.md: irregularities, and what the dealer says."""

import pytest
from helpers import (
    ACES,
    KINGS,
    NINES,
    TENS,
    actions,
    call_down,
    deal,
    play,
    said,
    seats_in,
    thin_out,
)

from stud_env import Action, Hand, Rules, decode
from stud_env.announcements import Event
from stud_env.irregularities import (
    Absent,
    ExposedHoleCard,
    ExposedRiver,
    ExtraCard,
    MissingCard,
    OffTable,
    PickUp,
    WrongBringIn,
)

MISDEAL = "Misdeal. The antes stay, and the cards are dealt again."


def three(*staged, **options):
    return deal(ACES, KINGS, TENS, staged=staged, **options)


def turn(hand):
    return hand.actor, hand.legal_actions()


@pytest.mark.parametrize(("card", "cards"), [(0, ("Kd", "Qc", "Kh")), (1, ("Kh", "Qc", "Kd"))])
def test_7_1_an_exposed_hole_card_is_the_door_card(card, cards):
    hand = three(ExposedHoleCard(1, card))
    assert hand.cards(1) == cards
    assert decode(hand.observe(0)["observation"], hand.rules).cards[1] == ("??", "??", cards[2])
    assert turn(hand) == (0, actions("bring complete"))


def test_7_1_an_exposed_low_card_forces_nobody():
    hand = deal("2c Ah Ad", KINGS, TENS, staged=[ExposedHoleCard(0)])
    assert turn(hand) == (1, actions("fold bring complete"))
    assert turn(play(hand, "bring call")) == (0, actions("fold call complete"))


def test_7_2_two_exposed_hole_cards_kill_the_hand_and_return_its_ante():
    hand = three(ExposedHoleCard(0, 0), ExposedHoleCard(0, 1))
    assert (hand.live, hand.pot, hand.upcards(0)) == ((False, True, True), 2, ("Ah", "Ad"))
    assert hand.actor == 2
    assert call_down(hand).payoffs == (0, 3, -3)


def test_7_2_with_one_hand_left_the_cards_are_dealt_again():
    hand = deal(ACES, KINGS, staged=[ExposedHoleCard(0, 0), ExposedHoleCard(0, 1)])
    assert MISDEAL in said(hand)
    assert (hand.live, hand.pot, len(hand.upcards(0))) == ((True, True), 2, 1)
    assert hand.cards(0) != ("Ah", "Ad", "2c")


def test_7_3_in_a_tournament_one_exposed_hole_card_is_a_misdeal():
    hand = three(ExposedHoleCard(1), tournament=True)
    assert MISDEAL in said(hand)
    assert (hand.pot, hand.legal_actions()) == (3, actions("bring complete"))


def test_7_3_the_second_deal_is_clean():
    hand = Hand(Rules(tournament=True, exposed_card_rate=1), 0)
    assert said(hand).count(MISDEAL) == 1
    assert [hand.cards_seen(seat).count("??") for seat in range(2)] == [2, 2]


def test_7_4_among_three_the_exposed_river_has_the_choice_before_the_betting():
    hand = call_down(three(ExposedRiver(2)), 7)
    assert [len(hand.upcards(seat)) for seat in range(3)] == [4, 4, 5]
    assert turn(hand) == (2, actions("check declare"))
    assert turn(play(hand, "check big")) == (2, actions("fold call big"))


def test_7_4_declaring_all_in_contests_the_pot_as_it_stands():
    hand = play(call_down(three(ExposedRiver(0)), 7), "declare")
    assert (hand.pot, hand.stacks[0], hand.all_in[0]) == (9, 197, True)
    assert play(hand, "big call").payoffs == (9 - 3, 16 - 11, -11)


def test_7_4_heads_up_the_second_river_follows_the_first_face_up():
    hand = call_down(deal(ACES, KINGS, staged=[ExposedRiver(0)]), 7)
    assert (hand.upcards(0)[4], hand.upcards(1)[4]) == ("3s", "3c")
    assert turn(hand) == (1, actions("check big"))


def test_7_4_heads_up_only_the_second_river_gives_a_choice():
    hand = call_down(deal(ACES, KINGS, staged=[ExposedRiver(1)]), 7)
    assert (len(hand.upcards(0)), turn(hand)) == (4, (1, actions("check declare")))
    assert play(hand, "declare").payoffs == (3, -3)


def test_7_4_no_choice_when_all_in_or_with_nobody_to_bet_against():
    hand = call_down(three(ExposedRiver(2), stacks=[200, 200, 3]), 7)
    assert turn(hand) == (1, actions("check big"))
    assert play(three(ExposedRiver(2), stacks=[3, 3, 200]), "bring call call").done


def test_7_4_an_exposed_river_is_part_of_the_board():
    flush = "Th Td 2s 4s 6s 8s Js"
    hand = call_down(deal(ACES, KINGS, flush, staged=[ExposedRiver(2)]), 7)
    assert turn(play(hand, "check")) == (2, actions("check big"))


def test_7_5_a_down_card_off_the_table_is_an_exposed_card():
    assert three(OffTable(1, 0)).upcards(1) == ("Kh",)
    assert not three(OffTable(1, 0), ExposedHoleCard(1, 1)).live[1]
    assert MISDEAL in said(three(OffTable(1, 1), tournament=True))
    assert turn(call_down(three(OffTable(2, 6)), 7)) == (2, actions("check declare"))


@pytest.mark.parametrize("card", [2, 3, 5])
def test_7_5_an_upcard_off_the_table_plays(card):
    hand = call_down(three(OffTable(0, card), tournament=True))
    assert hand.information_state(1) == call_down(three()).information_state(1)
    assert f"Seat 0 is dealt {ACES.split()[card]} off the table." in said(hand)


def test_7_6_a_wrong_bring_in_noticed_in_time_is_taken_back():
    hand = three(WrongBringIn(1, noticed_after=0))
    assert (hand.pot, hand.history, turn(hand)) == (3, (), (0, actions("bring complete")))


def test_7_6_a_fold_does_not_make_it_stand():
    hand = three(WrongBringIn(1, noticed_after=1))
    assert (hand.bets, hand.actor) == ((0, 2, 0), 2)
    play(hand, "fold")
    assert (hand.bets, turn(hand)) == ((0, 0, 0), (0, actions("bring complete")))


def test_7_6_after_a_call_it_stands_and_the_low_card_is_free():
    hand = play(three(WrongBringIn(1, noticed_after=1)), "call")
    assert (hand.bets, turn(hand)) == ((0, 2, 2), (0, actions("fold call complete")))
    assert play(hand, "call").street == 4


def test_7_7_eight_cards_are_dead_at_once():
    hand = call_down(three(ExtraCard(0)), 7)
    assert hand.live == (False, True, True)
    assert call_down(hand).payoffs == (-3, 6, -3)


@pytest.mark.parametrize("street", [4, 7])
def test_7_7_six_cards_are_dead_at_the_showdown(street):
    hand = call_down(three(MissingCard(0, street)), 7)
    assert (hand.live[0], len(hand.cards(0))) == (True, 6)
    assert call_down(hand.clone()).payoffs == (-3, 6, -3)
    assert play(hand, "check check big fold fold").payoffs == (6, -3, -3)


def test_7_7_a_common_card_counts_as_the_seventh():
    rules = Rules(num_players=8)
    clean = call_down(Hand(rules, 0))
    winner = clean.payoffs.index(max(clean.payoffs))
    hand = call_down(Hand(rules, 0, irregularities=[MissingCard(winner, 7)]))
    assert hand.payoffs == clean.payoffs


def test_7_7_the_last_hand_contesting_a_pot_is_never_killed():
    hand = three(ExtraCard(0), stacks=[200, 200, 1])
    play(hand, "bring call  small call  check big fold")
    assert hand.payoffs == (12 - 7, -7, 3 - 1)


def test_7_7_no_hand_is_called_dead_and_then_wins():
    hand = call_down(deal(ACES, KINGS, staged=[ExtraCard(0), ExtraCard(1)]))
    assert (hand.payoffs, [line for line in said(hand) if "dead" in line]) == ((3, -3), [])


@pytest.mark.parametrize("foul", [ExtraCard, MissingCard])
def test_7_7_hands_fouled_alike_compete_normally(foul):
    assert call_down(deal(ACES, KINGS, staged=[foul(0), foul(1)])).payoffs == (3, -3)
    assert call_down(deal(KINGS, ACES, staged=[foul(0), foul(1)])).payoffs == (-3, 3)


def test_7_7_eight_cards_die_before_six():
    assert call_down(deal(ACES, KINGS, staged=[ExtraCard(0), MissingCard(1)])).payoffs == (-3, 3)


def test_7_8_an_absent_player_forfeits_the_ante_when_the_action_arrives():
    hand = three(Absent(1))
    assert hand.live[1]
    assert (play(hand, "bring").live[1], hand.actor) == (False, 2)
    assert call_down(hand).payoffs == (4, -1, -3)


def test_7_8_an_absent_opener_forfeits_the_bring_in_too():
    hand = three(Absent(0))
    assert (hand.live[0], turn(hand)) == (False, (1, actions("fold call complete")))
    assert call_down(hand).payoffs == (-3, 6, -3)
    assert deal(ACES, KINGS, staged=[Absent(0)]).payoffs == (-3, 3)


def test_7_8_with_no_wager_to_face_the_cards_keep_coming():
    hand = call_down(three(Absent(1, leaves=3)), 5)
    assert (hand.live[1], len(hand.cards(1))) == (False, 5)


def test_7_8_a_player_back_in_time_plays_on():
    assert play(three(Absent(2, returns=2)), "bring call").actor == 2
    assert not play(three(Absent(2, returns=3)), "bring call").live[2]


def test_7_9_picking_up_the_upcards_to_a_wager_is_a_fold():
    hand = play(call_down(three(PickUp(2, street=5)), 5), "big")
    assert (hand.live[2], hand.actor) == (False, 0)


def test_7_9_but_not_without_a_wager_nor_on_the_river():
    assert all(call_down(three(PickUp(2, street=5))).live)
    hand = play(call_down(three(PickUp(2, street=7)), 7), "big")
    assert turn(hand) == (2, actions("fold call big"))


def test_7_none_happens_by_default():
    for seed in range(50):
        assert not said(call_down(Hand(Rules(num_players=8), seed)), Event.IRREGULARITY)


@pytest.mark.parametrize(
    ("option", "kind", "chances"),
    [
        ("exposed_card_rate", ExposedHoleCard, 2),
        ("off_table_rate", OffTable, 3),
        ("absence_rate", Absent, 1),
    ],
)
def test_7_each_rate_is_a_chance_per_card_or_per_seat(option, kind, chances):
    rules = Rules(num_players=8, **{option: 0.1})
    found = [i for seed in range(500) for i in Hand(rules, seed).irregularities]
    assert {type(irregularity) for irregularity in found} == {kind}
    assert len(found) == pytest.approx(500 * 8 * chances * 0.1, rel=0.15)


def test_7_all_can_be_staged_in_one_hand_and_each_is_announced():
    staged = [
        ExposedHoleCard(0),
        ExposedHoleCard(1, 0),
        OffTable(1, 1),
        WrongBringIn(2),
        ExposedRiver(2),
        ExtraCard(3),
        MissingCard(4, 5),
        Absent(5, leaves=1, returns=2),
        PickUp(6, street=3),
    ]
    cards = [ACES, KINGS, TENS, NINES, "????Ks", "????Qs", "????Qh"]
    hand = call_down(deal(*cards, staged=staged))
    assert set(hand.irregularities) == set(staged)
    assert said(hand, Event.IRREGULARITY) == [
        "Seat 0 is dealt Ah face up by mistake.",
        "Seat 1 is dealt Kh face up by mistake.",
        "Seat 1 is dealt Kd off the table.",
        "Seat 1 has both hole cards exposed: the hand is dead and the ante returned.",
        "Seat 2 is asked for the bring-in by mistake.",
        "Seat 2 puts in 2.",
        "Seat 2 takes the wrong bring-in back.",
        "Seat 5 is absent.",
        "Seat 5 is back.",
        "Seat 6 picks up the upcards.",
        "Seat 4 is a card short: the hand is fouled, and loses to any sound hand at the showdown.",
        "Seat 2 is dealt 3d face up by mistake.",
        "Seat 3 has eight cards: the hand is dead.",
    ]


def test_8_the_dealer_calls_the_whole_hand():
    hand = deal(ACES, "Kh Kd Qc Qd 7s 9d 3c", stacks=[200, 23])
    play(hand, "bring complete small call  big call  big call")
    assert said(hand) == [
        "Third street.",
        "Seat 0 is low with 2c.",
        "Seat 0 brings it in for 2.",
        "Seat 1 completes to 4.",
        "Seat 0 raises to 8.",
        "Seat 1 calls 4.",
        "Fourth street.",
        "Seat 1 has a pair of queens showing.",
        "Seat 1 is high with Qc Qd.",
        "Seat 1 bets 8.",
        "Seat 0 calls 8.",
        "Fifth street.",
        "Seat 1 is high with Qc Qd 7s.",
        "Seat 1 bets 6, all-in.",
        "Seat 0 calls 6.",
        "Sixth street.",
        "Seat 1 is high with Qc Qd 7s 9d.",
        "Seventh street.",
        "Seat 1 is high with Qc Qd 7s 9d.",
        "Seat 1 shows Kh Kd Qc Qd 7s 9d 3c.",
        "Seat 0 mucks.",
        "Seat 1 wins 46 from the pot with two pair, kings and queens.",
    ]
    raised = hand.announcements[4]
    assert (raised.event, raised.action, raised.chips) == (Event.ACTION, Action.SMALL_BET, 8)
    assert raised.sentence("Ann") == "Ann raises to 8."


def test_8_the_dealer_names_each_pot_and_half():
    low, high = "8s 6s 5h 3h 2h Qd Qs", "Kh Kd Qc Jh 4s 9d Kc"
    hand = deal(low, high, "Th Td 9s 9h Js Jd 4c", variant="hilo", ante=4, stacks=[2, 200, 200])
    assert said(call_down(hand), Event.WIN) == [
        "Seat 1 wins 3 from the high half of the main pot with three kings.",
        "Seat 0 wins 3 from the low half of the main pot with 8-6-5-3-2 low.",
        "Seat 1 wins 8 from side pot 1 with three kings.",
    ]


def test_8_in_razz_the_high_card_brings_it_in_and_the_low_board_leads():
    hand = call_down(deal(ACES, KINGS, variant="razz"), 4)
    assert said(hand, Event.LOW_CARD) == ["Seat 1 is high with Qc."]
    assert said(hand, Event.HIGH_HAND) == ["Seat 0 is low with 2c 5d."]


def test_8_the_common_card_is_announced_with_the_pairs_it_makes_for_live_hands():
    cards = ["???? 5c 6c 7c 8c", "???? 5d 6d 7d 8d", "5h"] + [""] * 5
    hand = thin_out(deal(*cards, common_card="5s", reshuffle_muck=False), {0: 6})
    assert said(hand, Event.COMMON_CARD) == ["The deck runs short: 5s is a common card."]
    assert {0, 1} & set(seats_in(hand, Event.PAIR)) == {1}
