"""The compact observation holds what the one-hot vector does, and no hidden card changes it."""

import hashlib
import random

import gymnasium
import numpy as np
import pytest
from helpers import SMALL_GAMES, VARIANTS, random_hands

import stud_env
from stud_env import (
    Action,
    BatchEnv,
    Hand,
    Layout,
    Rules,
    Tables,
    decode,
    to_compact,
    to_counts,
    to_one_hot,
)
from stud_env.cards import NAMES
from stud_env.observation import in_chips
from stud_env.observation.compact import card_seen

GAMES = [(variant, untidy) for variant in VARIANTS for untidy in (False, True)]
every_game = pytest.mark.parametrize(
    ("variant", "untidy"), GAMES + [(game, False) for game in SMALL_GAMES]
)


def seen_by_all(hand, form):
    return np.stack([hand.observe(s, form)["observation"] for s in range(hand.rules.num_players)])


@every_game
def test_each_form_gives_the_other(variant, untidy):
    for hand, turns in random_hands(variant, untidy, 70):
        rules, high = hand.rules, Layout.of(hand.rules, "compact").high
        for _ in turns:
            compact, vectors = (
                np.vstack([seen_by_all(hand, form), hand.state(form)])
                for form in ("compact", "one_hot")
            )
            assert (compact <= high).all()
            assert np.array_equal(to_compact(vectors, rules), compact)
            assert np.array_equal(to_one_hot(compact, rules), vectors)
        assert decode(compact[0], rules) == decode(vectors[0], rules)


@every_game
def test_no_hidden_card_changes_it_and_every_seat_shares_its_public_part(variant, untidy):
    rng = random.Random(0)
    for hand, turns in random_hands(variant, untidy, 70):
        public = slice(Layout.of(hand.rules, "compact").slices["seat"].start)
        for _ in turns:
            compact, seat = seen_by_all(hand, "compact"), rng.randrange(hand.rules.num_players)
            twin = hand.resample(seat, rng.getrandbits(64))
            assert np.array_equal(twin.observe(seat, "compact")["observation"], compact[seat])
            assert hand.done or (compact[:, public] == compact[0, public]).all()


@every_game
def test_kernels_read_the_cards_that_the_seat_sees(variant, untidy):
    for hand, turns in random_hands(variant, untidy, 35):
        at, seats = Layout.of(hand.rules).offsets[0], range(hand.rules.num_players)
        for _ in turns:
            viewer = hand.actor or 0
            compact = hand.observe(viewer, "compact")["observation"]
            for seat in seats:
                cards = [card_seen(compact, at, seat, s) for s in range(at.first_slot, hand.street)]
                assert tuple(NAMES[c - 1] for c in cards if c) == hand.cards_seen(seat, viewer)


def test_the_vector_is_that_of_v0_bit_for_bit():
    """The digest is of what commit dfba083 gave for these hands."""
    digest = hashlib.sha256()
    for variant, untidy in [*GAMES, ("micro", False), ("mini", False), ("midi", False)]:
        for hand, turns in random_hands(variant, untidy, 28):
            for _ in turns:
                digest.update(hand.observe(hand.actor or 0)["observation"].tobytes())
    assert digest.hexdigest()[:16] == "2b07306ab381f07e"


def test_a_hand_read_field_by_field():
    hand = Hand(Rules(stacks=[300, 70_000]), cards=["AsKd2c5h", "7h7d9sQs"])
    for action in Action.BRING_IN, Action.COMPLETE, Action.CHECK_CALL, Action.SMALL_BET:
        hand.act(action)
    field = Layout.of(hand.rules, "compact").split(hand.observe(0, "compact")["observation"])
    assert field["cards"].tolist() == [[53, 53, 1, 15, 0, 0, 0], [53, 53, 32, 44, 0, 0, 0]]
    assert field["down_cards"].tolist() == [52, 46, 0]
    assert field["betting"][:2, :2].tolist() == [[[4, 8], [2, 0]], [[0, 16], [0, 0]]]
    assert field["opener"].tolist() == [1, 2, 0, 0, 0]
    assert in_chips(field["starting_stacks"]).tolist() == [300, 70_000]
    assert [in_chips(field[name]) for name in ("pot", "to_call")] == [14, 4]


@pytest.mark.parametrize("rules", [Rules(), Rules.card_room(num_players=8)], ids=str)
@pytest.mark.parametrize(
    ("other", "convert"),
    [("one_hot", to_one_hot), pytest.param("counts", to_counts, marks=pytest.mark.slow)],
)
def test_every_interface_gives_the_same_hands_in_any_form(rules, other, convert):
    def first_looks(form):
        batch, tables = BatchEnv(rules, 300, 0, observation=form), Tables(rules, 4, form)
        step = batch.reset()
        for _ in range(20):
            step = batch.step(6 - step.action_mask[:, ::-1].argmax(axis=1))
        tables.deal(0)
        aec = stud_env.env(rules, observation=form)
        aec.reset(seed=0)
        options = {"rules": rules, "observation": form, "opponent": "call"}
        single = gymnasium.make("SevenCardStud-v0", **options).reset(seed=0)[0]
        vector = gymnasium.make_vec("SevenCardStud-v0", 3, **options).reset(seed=0)[0]
        looks = [step.observation, batch.state(), tables.observe(tables.every)[0], aec.state()]
        return looks + [seen["observation"] for seen in (aec.last()[0], single, vector)]

    for compact, vectors in zip(first_looks("compact"), first_looks(other), strict=True):
        assert (compact.dtype, vectors.dtype) == (np.uint8, np.float32)
        assert np.array_equal(convert(compact, rules), vectors)


@pytest.mark.parametrize(
    "alter",
    [
        np.zeros_like,
        lambda seen: seen / 255,
        lambda seen: seen + 0.5,
        lambda seen: np.full_like(seen, 200),
        lambda seen: np.roll(seen, 7),
    ],
)
def test_an_altered_one_is_refused(alter):
    altered = alter(Hand(seed=0).observe(0, "compact")["observation"])
    for read in to_one_hot, decode, lambda seen, rules: stud_env.equity(seen[None], rules):
        with pytest.raises(ValueError, match="have been altered"):
            read(altered, Rules())


def test_an_embedding_may_hand_it_back_as_wider_integers():
    compact = Hand(seed=0).observe(0, "compact")["observation"]
    assert decode(compact.astype(np.int64), Rules()) == decode(compact, Rules())


def test_an_unknown_form_is_refused():
    for make in Hand().state, lambda form: stud_env.env(observation=form):
        with pytest.raises(ValueError, match="did you mean 'one_hot'"):
            make("one-hot")
