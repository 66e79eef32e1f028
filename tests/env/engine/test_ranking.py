import random
from itertools import combinations_with_replacement, pairwise

import numpy as np
import pytest
from helpers import DECK, brute_force_high, brute_force_low

from stud_env.cards import parse_cards
from stud_env.engine.ranking import rank_eight_or_better, rank_high, rank_low, read_value
from stud_env.engine.state import card_set
from stud_env.hand_names import name_high, name_low
from stud_env.native.kernel import kernel


@kernel
def count_categories(sets, counts):
    for a in range(52):
        for b in range(a):
            for c in range(b):
                for d in range(c):
                    four = sets[a] | sets[b] | sets[c] | sets[d]
                    for e in range(d):
                        for f in range(e):
                            six = four | sets[e] | sets[f]
                            for g in range(f):
                                counts[read_value(rank_high(six | sets[g]))[0]] += 1


def as_set(cards):
    return sum(map(card_set, parse_cards(cards)))


def assert_same_order(pairs):
    """Pairs of our value, where more is better, and an oracle's, where less is."""
    for (ours, theirs), (next_ours, next_theirs) in pairwise(sorted(pairs)):
        assert theirs == next_theirs if ours == next_ours else theirs > next_theirs


def every_mix_of_ranks(size):
    for ranks in combinations_with_replacement("23456789TJQKA", size):
        if all(ranks.count(rank) <= 4 for rank in set(ranks)):
            yield [rank + "cdhs"[index % 4] for index, rank in enumerate(ranks)]


def test_category_counts_over_all_seven_card_hands():
    counts = np.zeros(9, np.int64)
    count_categories(np.array([card_set(card) for card in range(52)]), counts)
    assert counts.tolist() == [
        23_294_460, 58_627_800, 31_433_400, 6_461_620, 6_180_020,
        4_047_644, 3_473_184, 224_848, 41_584,
    ]  # fmt: skip
    assert counts.sum() == 133_784_560


@pytest.mark.parametrize("stride", [10, pytest.param(1, marks=pytest.mark.release)])
def test_high_hands_order_as_brute_force_does(stride):
    rng = random.Random(0)
    two_suits = [card for card in DECK if card[1] in "hs"]
    hands = [*every_mix_of_ranks(7), *(rng.sample(two_suits, 7) for _ in range(20_000))]
    assert_same_order((rank_high(as_set(h)), brute_force_high(h)) for h in hands[::stride])


@pytest.mark.parametrize("size", [2, 3, 4, 5, 7])
def test_lows_order_as_brute_force_does(size):
    hands = list(every_mix_of_ranks(size))[:: 5 if size == 7 else 1]
    lows = [(rank_low(as_set(cards)), brute_force_low(cards)) for cards in hands]
    assert_same_order(lows)
    for cards, (worth, (shape, ranks)) in zip(hands, lows, strict=True):
        qualifies = shape == [1] * 5 and ranks[0] <= 8
        assert rank_eight_or_better(as_set(cards)) == (worth if qualifies else 0)


@pytest.mark.parametrize(
    ("cards", "high", "low"),
    [
        ("As Qd 9c 7h 3s", "ace high", "Q-9-7-3-A low"),
        ("6s 6d 9c 7h 3s", "a pair of sixes", "6-6-9-7-3 low"),
        ("6s 6d Ac Ah 3s", "two pair, aces and sixes", "6-6-A-A-3 low"),
        ("6s 6d 6c Ah 3s", "three sixes", "6-6-6-3-A low"),
        ("As 2d 3c 4h 5s", "a straight, five high", "5-4-3-2-A low"),
        ("Ks 2s 3s 4s 5s", "a flush, king high", "K-5-4-3-2 low"),
        ("2s 2d 2c Kh Ks", "twos full of kings", "2-2-2-K-K low"),
        ("2s 2d 2c 2h Ks", "four twos", "2-2-2-2-K low"),
        ("As Ks Qs Js Ts", "a straight flush, ace high", "K-Q-J-T-A low"),
    ],
)
def test_hands_in_words(cards, high, low):
    assert (name_high(rank_high(as_set(cards))), name_low(rank_low(as_set(cards)))) == (high, low)
