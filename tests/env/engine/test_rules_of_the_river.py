"""Sections 5, 6 and 9 of docs/rules.md: the short deck, the showdown, razz and hi-lo."""

from collections import Counter
from itertools import combinations_with_replacement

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

from stud_env import Hand, Rules
from stud_env.announcements import Event

EIGHT = Rules(num_players=8)


def test_5_1_two_spare_cards_are_enough():
    # 52 - 4 burned - 30 live - 11 discarded = 7 cards for five seats.
    hand = thin_out(Hand(EIGHT, 0), {0: 3, 1: 4, 2: 4})
    assert not said(hand, Event.RESHUFFLE)
    assert [len(hand.cards(seat)) for seat in range(8)] == [3, 4, 4, 7, 7, 7, 7, 7]


def test_5_2_a_folded_upcard_can_come_back_after_the_stub_is_dealt_down():
    # Of a stub of 3, seat 1 gets one. Six more come from 5 burns, the bottom card and 3 discards.
    got_it = Counter()
    for seed in range(300):
        hand = thin_out(Hand(EIGHT, seed), {0: 3})
        live_cards = [card for seat in range(1, 8) for card in hand.cards(seat)]
        assert len(set(live_cards)) == 49
        got_it.update(s for s in range(1, 8) if hand.cards(s)[6] == hand.upcards(0)[0])
    assert set(got_it) == {2, 3, 4, 5, 6, 7}
    assert got_it.total() == pytest.approx(300 * 6 / 9, abs=30)


def test_5_2_a_discard_can_be_staged_as_a_reshuffled_river():
    cards = ["???? 2c", "", "", "", "", "", "", "???????????? 2c"]
    assert thin_out(deal(*cards), {0: 3}).cards(7)[6] == "2c"


@pytest.mark.parametrize(("seat", "folds"), [(1, {0: 3}), (7, {2: 3})])
def test_5_2_a_card_cannot_come_back_unless_it_was_reshuffled(seat, folds):
    cards = ["???? 2c"] + [""] * 7
    cards[seat] = "???????????? 2c"
    hand = deal(*cards)
    with pytest.raises(ValueError, match="2c is given twice"):
        thin_out(hand, folds)
    assert hand.street == 6


def test_5_3_eight_hands_share_a_common_card_which_counts_for_opener_and_showdown():
    cards = [
        "2c 3c 4d 7h 9s Jc",
        "2d 3d 4h 7s 9c Jd",
        "2h 3h 4s 7c 9d Jh",
        "2s 3s 4c 7d 9h Js",
        "Ac Kc 6c 8d Th Qs",
        "Ad Kd 6d 8h Ts Qc",
        "6h Kh Ah 8s Tc Qd",
        "5c 5d 5h 8c Td Qh",
    ]
    hand = call_down(deal(*cards, common_card="5s"), 6)
    assert (hand.actor, hand.common_card) == (6, None)
    call_down(hand, 7)
    assert (hand.actor, hand.common_card, len(hand.cards(7))) == (7, "5s", 6)
    assert said(call_down(hand), Event.WIN) == ["Seat 7 wins 24 from the pot with four fives."]


def test_5_3_one_fold_is_enough_to_avoid_the_common_card():
    hand = thin_out(Hand(EIGHT, 0), {0: 6})
    assert (hand.common_card, len(hand.cards(7))) == (None, 7)


@pytest.mark.parametrize("seats", [7, 8])
def test_5_4_without_the_muck_the_common_card_comes_at_29(seats):
    rules = Rules(num_players=seats, reshuffle_muck=False)
    for folders in range(5):
        for streets in combinations_with_replacement(range(3, 7), folders):
            hand = thin_out(Hand(rules, 1), dict(enumerate(streets)))
            dealt = 4 * (seats - folders) + sum(street - 3 for street in streets)
            assert (hand.common_card is not None) == (seats == 8 and dealt >= 29)
            cards = [card for seat in range(seats) for card in hand.cards(seat)]
            assert len(set(cards)) == len(cards)


def test_6_1_unmatched_chips_go_back():
    hand = play(deal(KINGS, ACES, stacks=[4, 200]), "complete call")
    assert said(hand, Event.UNCALLED) == ["Seat 1 takes back 1 uncalled."]
    assert hand.payoffs == (-4, 4)


def test_6_1_each_all_in_closes_a_pot_and_folded_chips_stay():
    hand = deal(ACES, KINGS, TENS, NINES, stacks=[3, 7, 200, 200])
    play(hand, "bring complete call call  small small call  big fold")
    # Fourth street goes 2, 6, 6. So 4 x 3 for the aces, 3 x 4 for the kings and 2 x 4 for the tens.
    assert hand.payoffs == (12 - 3, 12 - 7, 8 - 11, -11)


def test_6_1_a_short_ante_wins_only_its_own_size():
    hand = call_down(deal(ACES, KINGS, TENS, ante=3, stacks=[1, 200, 200]))
    assert hand.payoffs == (3 - 1, 8 - 5, -5)


def test_6_2_only_five_cards_play_and_suits_break_no_tie():
    hand = call_down(deal("As Ah Ks Qh Js 9h 8s", "Ac Ad Kc Qd Jc 3d 2c"))
    assert hand.payoffs == (0, 0)


def split_pot(first, second, variant="high", **options):
    """An odd pot for two hands: the third folds its ante."""
    door = "7c" if variant == "razz" else "Tc"
    hand = deal(first, second, f"???? {door}", variant=variant, **options)
    return call_down(thin_out(hand, {2: 3}, to_street=4)).payoffs


def test_6_3_the_odd_chip_goes_to_the_highest_card_even_one_that_does_not_play():
    # Both play a nine-high straight. Of the cards left over, the king of spades is highest.
    lower, higher = "9s 8s 7h 6s 5s Kh 2d", "9d 8d 7d 6h 5c Ks 2h"
    assert split_pot(lower, higher) == (0, 1, -1)
    assert split_pot(higher, lower) == (1, 0, -1)


def test_6_3_two_odd_chips_go_to_two_winners():
    straights = ["9s 8s 7h 6s 5s Jh 2d", "9d 8d 7d 6h 5c Ks 2h", "9h 8h 7s 6d 5d Qs 2c"]
    hand = thin_out(deal(*straights, "????Ac", ante=2), {3: 3}, to_street=4)
    assert call_down(hand).payoffs == (0, 1, 1, -2)


def test_6_3_for_lows_the_odd_chip_goes_to_the_lowest_card():
    clubs, diamonds = "Ac 2s Ks 3s 4s 5s Qs", "Ad 2c Qc 3c 4c 5c Jc"
    assert split_pot(clubs, diamonds, "razz") == (1, 0, -1)
    assert split_pot(diamonds, clubs, "razz") == (0, 1, -1)


def showdown(hand):
    return [(a.seat, a.event.name) for a in hand.announcements if a.event.name in ("SHOW", "MUCK")]


def test_6_4_the_opener_shows_first_and_a_beaten_hand_is_mucked_unseen():
    hand = call_down(deal(ACES, KINGS, TENS))
    assert showdown(hand) == [(1, "SHOW"), (2, "MUCK"), (0, "SHOW")]
    assert hand.cards_seen(1, viewer=0) == tuple(KINGS.split())
    assert hand.cards_seen(2, viewer=0).count("??") == 3


def test_6_4_the_last_to_bet_the_river_shows_first():
    hand = play(call_down(deal(ACES, KINGS, TENS), 7), "big call big call call")
    assert showdown(hand) == [(0, "SHOW"), (1, "MUCK"), (2, "MUCK")]


def test_6_4_a_bet_on_sixth_street_does_not_count():
    hand = play(call_down(deal(ACES, KINGS), 6), "check big call  check check")
    assert showdown(hand) == [(1, "SHOW"), (0, "SHOW")]


def test_6_4_all_in_hands_are_shown():
    hand = call_down(deal(ACES, KINGS, TENS, stacks=[200, 200, 3]))
    assert seats_in(hand, Event.SHOW) == [1, 2, 0]


def test_6_4_a_hand_that_can_still_win_a_side_pot_is_shown():
    hand = call_down(deal(KINGS, ACES, TENS, stacks=[200, 1, 200]))
    assert showdown(hand) == [(0, "SHOW"), (1, "SHOW"), (2, "MUCK")]
    hand = call_down(deal(TENS, ACES, KINGS, stacks=[200, 1, 200]), 7)
    assert showdown(play(hand, "check big call")) == [(0, "SHOW"), (1, "SHOW"), (2, "SHOW")]


def test_6_4_an_uncontested_winner_shows_nothing():
    hand = play(call_down(deal(ACES, KINGS), 7), "big fold")
    assert (showdown(hand), hand.cards_seen(1, viewer=0).count("??")) == ([], 3)


@pytest.mark.parametrize("variant", ["razz", "hilo"])
def test_9_there_is_no_open_pair_bet(variant):
    hand = call_down(deal(ACES, "????QcQd", variant=variant), 4)
    assert hand.legal_actions() == actions("check small")


@pytest.mark.parametrize(("doors", "opener"), [("Kh Ks Qs", 1), ("As 2c", 1), ("Ad Ac", 0)])
def test_9_razz_the_highest_door_card_brings_it_in(doors, opener):
    assert deal(*(f"???? {door}" for door in doors.split()), variant="razz").actor == opener


@pytest.mark.parametrize(
    ("boards", "opener"),
    [
        (["2c 2d", "Kc Qd"], 1),
        (["3c 2d", "3d Ac"], 1),
        (["5s 4s", "4c 5c"], 0),
        (["2c2d", "AcAd"], 1),
    ],
)
def test_9_razz_the_lowest_board_opens(boards, opener):
    assert call_down(deal(*(f"???? {b}" for b in boards), variant="razz"), 4).actor == opener


@pytest.mark.parametrize(
    ("winner", "loser"),
    [
        ("As 2s 3s 4s 5s Kd Kh", "Ac 2d 3c 4d 6c 7d 8h"),
        ("Ks Qs Js Ts 9d 9h 9c", "Ac Ad 2c 2d 3c 3d 4h"),
        ("8s 6s 5d 4s 3d Kd Kh", "8c 7d 3c 2d Ac Qd Qh"),
    ],
)
def test_9_razz_the_lowest_hand_wins_with_no_qualifier(winner, loser):
    assert call_down(deal(loser, winner, variant="razz")).payoffs == (-3, 3)


EIGHT_LOW = "8s 6s 5h 3h 2h Qd Qs"
NINE_LOW = "9c 6s 5h 3h 2h Qd Qs"
HIGH_ONLY = "Kh Kd Qc Jh Ts 9d Kc"


def test_9_hilo_opens_as_stud_high_does():
    hand = deal(ACES, KINGS, variant="hilo")
    assert (hand.actor, call_down(hand, 4).actor) == (0, 1)


def test_9_hilo_halves_the_pot_and_the_spare_chip_goes_high():
    assert split_pot(EIGHT_LOW, HIGH_ONLY, "hilo") == (0, 1, -1)
    assert split_pot(HIGH_ONLY, EIGHT_LOW, "hilo") == (1, 0, -1)


def test_9_hilo_without_a_low_the_high_takes_all():
    assert call_down(deal(NINE_LOW, HIGH_ONLY, variant="hilo")).payoffs == (-3, 3)


def test_9_hilo_a_low_counts_only_in_the_pots_that_it_contests():
    hand = call_down(
        deal(
            EIGHT_LOW,
            HIGH_ONLY,
            "Th Td 9s 9h Js Jd 4c",
            variant="hilo",
            ante=4,
            stacks=[2, 200, 200],
        )
    )
    assert hand.payoffs == (3 - 2, 3 + 8 - 6, -6)


def test_9_hilo_hands_that_tie_both_ways_split_once_as_a_high_pot():
    # Split twice, the club ace would get the odd chip of the low half.
    clubs, spades = "Ac 2c 3d 4c 5d Jh 9h", "As 2d 3c 4d 5c Jd 9d"
    assert split_pot(clubs, spades, "hilo", ante=3) == (1, 2, -3)


def test_the_mini_game_has_eight_cards_one_hole_card_and_two_streets():
    seen = set()
    for seed in range(30):
        hand = call_down(Hand(Rules.mini(), seed))
        assert (hand.street, len(hand.cards(0)), len(hand.upcards(0))) == (4, 3, 2)
        seen.update(hand.cards(0))
    assert seen == {rank + suit for rank in "JQKA" for suit in "hs"}


def test_the_mini_game_ranks_by_pairs_and_high_cards():
    assert call_down(Hand(Rules.mini(), cards=["JhJsQh", "AsKsQs"])).payoffs == (3, -3)
