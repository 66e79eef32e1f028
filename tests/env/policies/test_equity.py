from itertools import combinations, permutations

import numpy as np
import pytest
from helpers import (
    ACES,
    DECK,
    KINGS,
    TENS,
    VARIANTS,
    brute_force_high,
    brute_force_low,
    call_down,
    deal,
    play,
    random_hands,
    thin_out,
)

from stud_env import BatchEnv, Hand, Rules, equity
from stud_env.irregularities import MissingCard


def equity_of(hand, seat, samples=40_000):
    return equity(hand.observe(seat)["observation"][None], hand.rules, samples)[0]


def share(mine, theirs):
    return (mine < theirs) + (mine == theirs) / 2


@pytest.mark.parametrize("variant", VARIANTS)
def test_equity_matches_an_enumeration_that_leaves_out_folded_cards(variant):
    mine, board, folded = "8h 8d 2c 5d 7h Ac 3s", "4h 6h 9c Kh", "4d 6s Ah 2h"
    hand = deal(mine, f"???? {board}", f"???? {folded}", variant=variant)
    thin_out(hand, {2: 6})
    unseen = [card for card in DECK if card not in f"{mine} {board} {folded}"]
    mine, board = mine.split(), board.split()
    my_high, my_low, lows, shares = brute_force_high(mine), brute_force_low(mine), {}, []
    for hidden in combinations(unseen, 3):
        ranks = "".join(card[0] for card in hidden)
        low = lows[ranks] = lows.get(ranks) or brute_force_low([*board, *hidden])
        for_high, for_low = share(my_high, brute_force_high([*board, *hidden])), share(my_low, low)
        # My seven qualifies, so in hi-lo the low half is always paid.
        shares.append(
            {"high": for_high, "razz": for_low, "hilo": (for_high + for_low) / 2}[variant]
        )
    assert equity_of(hand, 0) == pytest.approx(np.mean(shares), abs=0.01)


def test_equity_in_the_mini_game_matches_an_enumeration():
    hand = Hand(Rules.mini(), cards=["KhJs", "??Qs"])
    shares = []
    for mine, hole, last in permutations(["Jh", "Qh", "Ks", "Ah", "As"], 3):
        ended = call_down(Hand(Rules.mini(), cards=[f"KhJs{mine}", f"{hole}Qs{last}"]))
        shares.append((np.sign(ended.payoffs[0]) + 1) / 2)
    assert equity_of(hand, 0) == pytest.approx(np.mean(shares), abs=0.01)


def share_as_the_engine_deals(hand, seat, deals=1000):
    """If all that the seat cannot see is redrawn, and everyone calls."""
    shares = []
    for seed in range(deals):
        won = np.array(call_down(hand.resample(seat, seed)).payoffs) > 0
        shares.append(won[seat] / won.sum())
    return np.mean(shares)


# Seat 1 ends with a straight. Seat 7 shows four spades, and seat 0 folds four more.
DRAWING = [
    "???? 2s 3s 4s 5s",
    "8c 9d Tc Jd Qh 2h",
    "???? 6s 2c 9h Kd",
    "???? 7s 2d 9c Kh",
    "???? 8s 3c Th Kc",
    "???? 9s 3d 4h Qc",
    "???? Qs 3h 4c Jc",
    "???? Ts Js Ks As",
]


@pytest.mark.parametrize("reshuffle_muck", [True, False])
@pytest.mark.parametrize("folds", [{}, {0: 6}, {0: 6, 2: 6, 3: 6}])
def test_equity_foresees_a_reshuffle_or_a_common_card(folds, reshuffle_muck):
    hand = thin_out(deal(*DRAWING, reshuffle_muck=reshuffle_muck), folds, to_street=6)
    while any(hand.live[seat] for seat in folds):
        hand.act(0 if hand.actor in folds and hand.to_call else 1 if hand.to_call else 5)
    assert equity_of(hand, 1) == pytest.approx(share_as_the_engine_deals(hand, 1), abs=0.04)


def test_hands_that_fold_the_river_kept_their_cards_out_of_the_reshuffle():
    hand = thin_out(deal(*DRAWING, seed=1), {0: 6})
    play(hand, "check big fold fold fold fold fold")
    assert (hand.actor, sum(hand.live)) == (7, 2)
    seen = {card for seat in range(8) for card in hand.cards_seen(seat, viewer=1)}
    mine, unseen = brute_force_high(hand.cards(1)), [card for card in DECK if card not in seen]
    shares = [
        share(mine, brute_force_high([*hand.upcards(7), *c])) for c in combinations(unseen, 3)
    ]
    # 6 discards and 4 burned cards were reshuffled. Of the 9 that seat 1 did not get, 4 are spades.
    exact = 5 / 9 * np.mean(shares)
    assert equity_of(hand, 1) == pytest.approx(exact, abs=0.01)
    assert share_as_the_engine_deals(hand, 1, 2500) == pytest.approx(exact, abs=0.03)


@pytest.mark.parametrize("variant", VARIANTS)
def test_with_every_card_shown_equity_is_the_share_won(variant):
    for seed in range(20):
        hand = thin_out(Hand(Rules(8, variant, ante=840, stacks=[2000] + [844] * 7), seed), {0: 3})
        pot = 7 * 844 - hand.payoffs[0]
        for seat in range(1, 8):
            won = (hand.payoffs[seat] + 844) / pot
            assert equity_of(hand, seat, samples=5) == pytest.approx(won, abs=1e-3)


def test_dead_hands_have_no_equity():
    assert equity_of(play(deal(ACES, KINGS, TENS), "bring fold"), 1) == 0
    hand = call_down(deal(ACES, KINGS, staged=[MissingCard(0, 4)]), 5)
    assert (equity_of(hand, 0, samples=10), equity_of(hand, 1, samples=10)) == (0, 1)


def test_equity_is_a_share_at_untidy_tables():
    for hand, turns in random_hands("hilo", True, 70):
        seen = np.array([hand.observe(hand.actor or 0)["observation"] for _ in turns])
        shares = equity(seen, hand.rules, samples=5)
        assert ((shares >= 0) & (shares <= 1)).all()


def test_an_observation_gets_the_same_answer_in_any_batch():
    observations = BatchEnv(Rules(), 200, seed=0).reset().observation
    together = equity(observations, Rules())
    assert together[150:153].tolist() == equity(observations[150:153], Rules()).tolist()
    assert together.mean() == pytest.approx(0.47, abs=0.05)


def test_another_games_observations_are_refused():
    with pytest.raises(ValueError, match="has 624 values, 374 as counts, or 108"):
        equity(np.zeros((1, 100)), Rules())
