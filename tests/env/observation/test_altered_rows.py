"""No row reaches compiled code unchecked. `.ci/run` runs these with bounds checks too."""

import random
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from helpers import VARIANTS, altered_rows, call_down

from stud_env import (
    Hand,
    Layout,
    PublicState,
    Rules,
    decode,
    equity,
    text,
    to_compact,
    to_counts,
    to_one_hot,
)
from stud_env.observation.writing import LONGEST
from stud_env.rules import MAX_CHIPS


def equity_of(row, rules):
    return equity(row[None], rules, samples=4)


READERS = to_one_hot, to_counts, decode, text.describe, equity_of


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("betting", 127),
        ("betting", 0b010011),  # each cell could be, but no hand has so many actions
        ("down_cards", [52, 52, 53]),
        ("down_cards", [1, 53, 53]),  # which is a door card
        ("down_cards", [52, 53, 52]),
        ("common_card", 1),
        ("status", 255),
        ("face_up", 255),
    ],
)
def test_what_no_hand_can_show_is_refused(read, field, values):
    rules = Rules(8, max_raises=6)
    row = call_down(Hand(rules, 0, cards=["????2c"]), 7).observe(0, "compact")["observation"]
    read(row, rules)
    row[Layout.of(rules, "compact").slices[field]] = values
    with pytest.raises(ValueError, match="have been altered"):
        read(row, rules)


def test_so_is_a_common_card_beside_rivers():
    hand = call_down(Hand(seed=0), 7)
    row, layout = hand.observe(0, "compact")["observation"], Layout.of(Rules(), "compact")
    row[layout.slices["common_card"]] = 1 + PublicState.of(hand).unseen[0]
    with pytest.raises(ValueError, match="have been altered"):
        decode(row, Rules())


def test_so_is_a_one_hot_vector_with_a_card_twice():
    vector = Hand(cards=["AsKd2c"]).observe(0)["observation"]
    cards = Layout.of(Rules()).split(vector)["cards"]
    cards[0, 1] = cards[0, 0]
    with pytest.raises(ValueError, match="have been altered"):
        to_compact(vector, Rules())


@pytest.mark.parametrize("variant", [*VARIANTS, "micro", "midi"])
def test_any_row_is_read_or_refused(variant):
    outcomes = []
    for row, rules in altered_rows(variant, random.Random(0), 300):
        outcomes.append(False)
        for read in *READERS, PublicState.from_observation:
            with suppress(ValueError):
                read(row, rules)
                outcomes[-1] = True
    assert 0.2 < np.mean(outcomes) < 0.8


def test_the_largest_game_fits_and_keeps_every_chip():
    rules = Rules(8, ante=MAX_CHIPS // 9, big_bet=MAX_CHIPS, stacks=MAX_CHIPS, max_raises=6)
    assert Layout.of(replace(rules, ante=MAX_CHIPS), "compact").size == LONGEST.itemsize == 634
    hand = call_down(Hand(rules, 0), 5)
    assert decode(hand.observe(3, "compact")["observation"], rules).pot == hand.pot


@pytest.mark.parametrize("holding", [[52, 3], [-1, 3], [3, 3], [1, 2, 3, 4]])
def test_a_range_has_only_holdings_of_real_cards(holding):
    whole = PublicState.of(Hand(seed=0)).range(0)
    with pytest.raises(ValueError, match="a holding is"):
        replace(whole, holdings=np.array([holding]), weights=np.ones(1))
