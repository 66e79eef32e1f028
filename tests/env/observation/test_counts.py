"""The counts vector hides what the compact observation hides, and loses only the suits' names."""

import random
from collections import Counter
from itertools import permutations, product

import gymnasium
import numpy as np
import pytest
from helpers import SMALL_GAMES, VARIANTS, deal, play, random_hands

import stud_env
from stud_env import BatchEnv, Hand, Layout, Rules, decode, text, to_compact, to_counts
from stud_env.observation.fields import POT_SIZES, UNSEEN
from stud_env.ranges import PublicState

every_game = pytest.mark.parametrize(
    ("variant", "untidy"), list(product([*VARIANTS, *SMALL_GAMES], (False, True)))
)


def looks(variant, untidy, hands=40):
    """Hands at each of their turns, with a seat and what it sees, by field."""
    rng = random.Random(0)
    for hand, turns in random_hands(variant, untidy, hands):
        for _ in turns:
            seat = rng.randrange(hand.rules.num_players)
            yield hand, seat, hand.observe(seat, "counts")["observation"]


def renamed(compact, rules, suits):
    names, compact = np.arange(256, dtype=np.uint8), compact.copy()
    names[1:UNSEEN] = 1 + (4 * np.arange(13)[:, None] + suits).ravel()
    field = Layout.of(rules, "compact").split(compact)
    for name in "cards", "common_card", "down_cards":
        field[name][:] = names[field[name]]
    return compact


def namings(compact, rules):
    """The observation under each naming of the deck's suits, and each order of its hole cards."""
    unused, hole = 4 - len(rules.suits), Layout.of(rules, "compact").slices["down_cards"].start
    for suits in permutations(range(unused, 4)):
        yield (row := renamed(compact, rules, [*range(unused), *suits]))
        if rules.hole_cards == 2 and row[hole : hole + 2].all():
            yield row[[*range(hole), hole + 1, hole, *range(hole + 2, len(row))]]


@every_game
def test_it_is_a_view_of_the_other_forms_and_stays_in_its_box(variant, untidy):
    for hand, seat, counts in looks(variant, untidy):
        assert ((counts >= 0) & (counts <= Layout.of(hand.rules, "counts").high)).all()
        for form in "compact", "one_hot", "counts":
            seen = hand.observe(seat, form)["observation"]
            assert np.array_equal(to_counts(seen, hand.rules), counts)


@every_game
def test_no_hidden_card_changes_it(variant, untidy):
    changed = 0
    for number, (hand, seat, counts) in enumerate(looks(variant, untidy, 70)):
        twin = hand.resample(seat, number)
        assert np.array_equal(twin.observe(seat, "counts")["observation"], counts)
        changed += not np.array_equal(twin.state("counts"), hand.state("counts"))
    assert changed > 3


@every_game
def test_it_forgets_the_suits_names_and_the_hole_cards_order_and_nothing_else(variant, untidy):
    for hand, seat, counts in looks(variant, untidy, 21):
        alike = np.stack([*namings(hand.observe(seat, "compact")["observation"], hand.rules)])
        assert (to_counts(alike, hand.rules) == counts).all()
        assert (alike == to_compact(counts, hand.rules)).all(axis=1).any()


def count(cards, rules):
    ranks, suits = (Counter(card[part] for card in set(cards)) for part in (0, 1))
    of_ranks = [ranks[rank] >= least for least in (1, 2, 3) for rank in rules.ranks]
    return [*of_ranks, *(max(suits.values(), default=0) >= least for least in (2, 3, 4, 5))]


@every_game
def test_its_counts_are_those_of_the_cards_that_the_seat_sees(variant, untidy):
    for hand, seat, counts in looks(variant, untidy):
        rules, common = hand.rules, [hand.common_card] * bool(hand.common_card)
        field, seats = Layout.of(rules, "counts").split(counts), rules.num_players
        order = [(seat + place) % seats for place in range(seats)]
        shown = [[c for c in hand.cards_seen(other, seat) if c != "??"] for other in order[1:]]
        boards = [
            count([*cards, *common] * hand.live[other], rules)
            for other, cards in zip(order, [hand.upcards(seat), *shown], strict=True)
        ]
        assert field["boards"].tolist() == boards
        assert field["hand"].tolist() == count([*hand.cards(seat), *common], rules)
        assert field["down_cards"].tolist() == count(
            {*hand.cards(seat)} - {*hand.upcards(seat)}, rules
        )
        if seats > 2:
            assert field["rivals"][0].tolist() == count([c for own in shown for c in own], rules)
            assert field["rivals"][1].tolist() == np.max(boards[1:], axis=0).tolist()
        pot = decode(hand.observe(seat)["observation"], rules).pot / rules.small_bet
        assert field["pot_size"].tolist() == [pot >= size for size in POT_SIZES]


def test_a_hand_read_field_by_field():
    hand = deal("Ah Kh 2h 9h", "7c 7d 9s 9d", "4c 4d Qh")
    play(hand, "bring complete fold call small small")
    field = Layout.of(hand.rules, "counts").split(hand.observe(1, "counts")["observation"])
    assert field["actions"][0].tolist() == [[0, 0, 1, 0], [0, 0, 0, 0], [0, 1, 0, 0]]
    assert field["this_street"].tolist() == [[0, 0, 1, 0], [0, 0, 0, 0], [0, 0, 0, 1]]
    assert field["actions"][1].tolist() == field["this_street"].tolist()
    assert field["wagers"].tolist() == [1, 1, 0, 0, 0]
    assert field["rivals"][2].tolist() == count(["2h", "9h"], hand.rules)
    assert field["rivals"][0].tolist() == count(["2h", "9h", "Qh"], hand.rules)  # one is dead
    hearts = Layout.of(hand.rules, "counts").split(hand.observe(0, "counts")["observation"])
    assert (hearts["suit_seen"].tolist(), field["suit_seen"].sum()) == ([1, 0, 0, 0], 0)


@pytest.mark.slow
def test_the_environments_spaces_hold_it():
    options = {"observation": "counts", "opponent": "call", "num_players": 3}
    for env in (
        gymnasium.make("SevenCardStud-v0", **options),
        gymnasium.make_vec("SevenCardStud-v0", 3, **options),
    ):
        assert env.reset(seed=0)[0] in env.observation_space


def test_a_policy_may_ask_for_it_whatever_the_environments_form():
    def folds_without_a_pair(counts, masks):
        paired = Layout.of(Rules(), "counts").split(counts)["hand"][:, 13:26].any(axis=1)
        return np.eye(7)[np.where(paired, 1, masks.argmax(axis=1))]

    folds_without_a_pair.observation = "counts"
    env = gymnasium.make("SevenCardStud-v0", opponent=folds_without_a_pair, seat=0)
    for cards, folds in ("7h7d9s", False), ("7h8d9s", True):
        env.reset(seed=0, options={"cards": ["AsKd2c", cards]})
        assert env.step(stud_env.Action.COMPLETE)[2] == folds
    assert stud_env.compact_policy(folds_without_a_pair, Rules()).ignores_suits


def test_no_two_forms_of_a_game_are_of_one_size():
    """Since the size is all that tells a converter which it has been given."""
    games = [{"num_players": seats} for seats in range(2, 9)]
    games += [{f"{size}_game": True} for size in SMALL_GAMES]
    for game, raises, bet in product(
        [*games, {"micro_game": True, "num_players": 3}], range(7), (4, 10**5, 10**10)
    ):
        rules = Rules.named(**game, max_raises=raises, small_bet=bet)
        assert len({Layout(rules, form).size for form in ("compact", "one_hot", "counts")}) == 3


@pytest.mark.slow
def test_agents_and_readers_take_it_in_batches():
    batches = [BatchEnv(Rules(3), 200, 0, observation=form) for form in ("counts", "compact")]
    steps, heuristic = (
        [batch.reset() for batch in batches],
        stud_env.load_policy("heuristic", Rules(3)),
    )
    for _ in range(12):
        answers = [heuristic(step.observation, step.action_mask) for step in steps]
        assert np.array_equal(*answers)
        steps = [batch.step(answers[0].argmax(axis=1)) for batch in batches]


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("seat", [0, 1])
def test_a_bring_in_that_the_suits_decided_is_read_as_it_was(variant, seat):
    hand = play(deal("Ah Kh 2s 9h", "7c 7d 2d 9d", variant=variant), "bring complete call")
    counts = hand.observe(seat, "counts")["observation"]
    assert decode(counts, hand.rules).history == tuple(move[:3] for move in hand.history)
    words = text.describe(hand.observe(seat, "counts"), hand.rules)
    assert f"seat {hand.history[0].seat} brings it in" in words
    state = PublicState.from_observation(counts, hand.rules)
    assert state.hand.history == hand.history


@pytest.mark.parametrize("field", ["hand", "boards", "actions", "cards", "betting", "street"])
@pytest.mark.parametrize("value", [0.3, -1, np.nan])
def test_an_altered_one_is_refused(field, value):
    counts = Hand(seed=0).observe(0, "counts")["observation"]
    counts[Layout.of(Rules(), "counts").slices[field].start] = value
    with pytest.raises(ValueError, match="have been altered"):
        decode(counts, Rules())
