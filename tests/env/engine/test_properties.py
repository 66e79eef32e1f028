"""What holds in every hand: tiny stacks, every table size, and irregularities at high rates."""

import random
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from helpers import (
    SMALL_GAMES,
    VARIANTS,
    WAGERS,
    brute_force_high,
    brute_force_low,
    call_down,
    passive,
    random_action,
    random_hands,
    said,
    same,
    thin_out,
)

from stud_env import Action, Hand, Layout, Rules, decode
from stud_env.announcements import Event
from stud_env.engine.state import LOG_LENGTH
from stud_env.irregularities import Absent, ExposedRiver, MissingCard, OffTable, WrongBringIn

every_game = pytest.mark.parametrize(
    ("variant", "untidy"),
    [(variant, untidy) for variant in [*VARIANTS, *SMALL_GAMES] for untidy in (False, True)],
)


def seats_of(hand):
    return range(hand.rules.num_players)


def assert_valid_deal(hand):
    """A card is dealt twice only as a reshuffled river, out of a hand that was given up."""
    holders = {hand.common_card: None}
    rivers = []
    for seat in seats_of(hand):
        cards = list(hand.cards(seat))
        if hand.table.held[seat] >> 6:
            rivers.append(cards.pop())
        for card in cards:
            assert card[0] in hand.rules.ranks
            assert card[1] in hand.rules.suits
            assert card not in holders
            holders[card] = seat
    assert len(set(rivers)) == len(rivers)
    for seat in [holders[river] for river in rivers if river in holders]:
        assert hand.rules.reshuffle_muck
        assert said(hand, Event.RESHUFFLE)
        assert not hand.live[seat]
        assert not hand.table.held[seat] >> 6


@every_game
def test_every_hand_ends_with_its_chips_conserved(variant, untidy):
    for hand, turns in random_hands(variant, untidy, 280):
        stacks = hand.rules.starting_stacks
        for _ in turns:
            assert sum(hand.stacks) + hand.pot == sum(stacks)
            assert min(hand.stacks) >= 0
            assert hand.done or (hand.live[hand.actor] and not hand.all_in[hand.actor])
        assert (hand.pot, sum(hand.payoffs)) == (0, 0)
        forfeited = sum(move.total for move in hand.history if move.forced)
        for seat, won in enumerate(hand.payoffs):
            matched = sum(min(stack, stacks[seat]) for stack in stacks) - stacks[seat]
            assert won <= matched + forfeited
            assert won <= 0 or hand.live[seat]
        assert_valid_deal(hand)


def pay_by_the_book(hand):
    """Sections 6 and 9 from the history alone, with other evaluators than the engine's."""
    rules, seats = hand.rules, seats_of(hand)
    put_in = [min(rules.ante, stack) for stack in rules.starting_stacks]
    for (_, seat), total in {(m.street, m.seat): m.total for m in hand.history}.items():
        put_in[seat] += total
    live = [seat for seat in seats if hand.live[seat]]
    cards = {s: [*hand.cards(s), *filter(None, [hand.common_card])] for s in live}
    payoffs = [-chips for chips in put_in]

    def best(contenders, key):
        keys = {seat: key(cards[seat]) for seat in contenders}
        least = min(filter(None, keys.values()), default=())
        return [seat for seat in contenders if keys[seat] == least]

    def share(chips, winners, low):
        def rank(card):
            place = ("A23456789TJQK" if low else "23456789TJQKA").index(card[0]) * 4
            return (place + "cdhs".index(card[1])) * (1 if low else -1)

        for order, seat in enumerate(sorted(winners, key=lambda s: min(map(rank, hand.cards(s))))):
            payoffs[seat] += chips // len(winners) + (order < chips % len(winners))

    claims = {seat: put_in[seat] if hand.all_in[seat] else 10**9 for seat in live}
    floor = 0
    for level in sorted(set(claims.values())):
        chips = sum(min(chips, level) - min(chips, floor) for chips in put_in)
        contenders, floor = [seat for seat in live if claims[seat] >= level], level
        if len(contenders) == 1 or rules.variant == "razz":
            share(chips, best(contenders, brute_force_low), low=True)
            continue
        highs = best(contenders, brute_force_high)
        lows = best(contenders, lambda cards: brute_force_low(cards, qualifier=True))
        low_half = chips // 2 if rules.variant == "hilo" and lows and lows != highs else 0
        share(chips - low_half, highs, low=False)
        share(low_half, lows, low=True)
    return tuple(won + max(chips - floor, 0) for won, chips in zip(payoffs, put_in, strict=True))


@pytest.mark.parametrize("variant", VARIANTS)
def test_side_pots_and_odd_chips_follow_the_book(variant):
    for hand, turns in random_hands(variant, False, 280):
        list(turns)
        assert hand.payoffs == pay_by_the_book(hand)


@every_game
def test_every_masked_in_action_works_and_no_two_are_alike(variant, untidy):
    for hand, turns in random_hands(variant, untidy, 70):
        for _ in turns:
            if hand.done:
                break
            seat, legal = hand.actor, hand.legal_actions()
            assert np.flatnonzero(hand.observe(seat)["action_mask"]).tolist() == legal
            assert not hand.observe(seat - 1 if seat else 1)["action_mask"].any()
            effects = set()
            for action in legal:
                after = hand.clone()
                after.act(action)
                move = [move for move in after.history if not move.forced][-1]
                assert (move.seat, move.action) == (seat, action)
                assert move.total == hand.total_after(action)
                effects.add((move.total, action in (Action.FOLD, Action.DECLARE_ALL_IN)))
            assert len(effects) == len(legal) > 0


@every_game
def test_hidden_cards_change_nothing_that_a_seat_sees_or_hears(variant, untidy):
    rng, changed = random.Random(0), 0
    for hand, turns in random_hands(variant, untidy, 70):
        for _ in turns:
            if hand.done or rng.random() < 0.25:
                seat = rng.choice(seats_of(hand))
                twin = hand.resample(seat, rng.getrandbits(64))
                assert same(twin.observe(seat), hand.observe(seat))
                assert (twin.announcements, twin.payoffs) == (hand.announcements, hand.payoffs)
                changed += not same(twin.state(), hand.state())
                assert_valid_deal(twin)
                assert_valid_deal(call_down(twin))
    assert changed > (3 if variant == "micro" else 30)  # it has no down card until the river


@every_game
def test_the_dealer_names_only_public_cards(variant, untidy):
    for hand, turns in random_hands(variant, untidy, 70):
        list(turns)
        public = {card for seat in seats_of(hand) for card in hand.cards_seen(seat)}
        words = " ".join(said(hand)).split("Misdeal")[-1]
        assert set(re.findall(r"\b[2-9TJQKA][cdhs]\b", words)) <= public | {hand.common_card}


@pytest.mark.parametrize("staged", [[], [MissingCard(1, 7)], [ExposedRiver(7), MissingCard(2, 5)]])
def test_resampling_a_reshuffled_river_gives_a_valid_deal(staged):
    for seed in range(20):
        hand = thin_out(Hand(Rules(num_players=8), seed, irregularities=staged), {0: 4})
        for seat in range(8):
            twin = hand.resample(seat, seed)
            assert same(twin.observe(seat), hand.observe(seat))
            assert_valid_deal(twin)


def test_resampling_draws_unseen_cards_evenly():
    hand = Hand(Rules.mini(), cards=["AsKs", "JhQh"])
    holes = Counter(hand.resample(0, seed).cards(1)[0] for seed in range(2000))
    assert holes == pytest.approx(dict.fromkeys(["Jh", "Js", "Qs", "Kh", "Ah"], 400), abs=70)


@every_game
def test_an_observation_decodes_to_the_whole_history_and_stays_in_its_box(variant, untidy):
    rng = random.Random(0)
    for hand, turns in random_hands(variant, untidy, 105):
        rules, seats = hand.rules, seats_of(hand)
        high = Layout.of(rules).high
        for _ in turns:
            seat = rng.choice(seats)
            observation = hand.observe(seat)["observation"]
            assert ((observation >= 0) & (observation <= high)).all()
            if not hand.done and rng.random() > 0.1:
                continue
            view = decode(observation, rules)
            assert (view.seat, view.street, view.actor) == (seat, hand.street, hand.actor)
            assert view.cards == tuple(hand.cards_seen(other, seat) for other in seats)
            assert view.upcards == tuple(map(hand.upcards, seats))
            assert (view.live, view.all_in) == (hand.live, hand.all_in)
            assert (view.pot, view.to_call) == (hand.pot, hand.to_call)
            assert view.common_card == hand.common_card
            assert view.starting_stacks == rules.starting_stacks
            history = tuple(move[:3] for move in hand.history)
            if any("takes the wrong bring-in back" in line for line in said(hand)):
                assert sorted(view.history) == sorted(history)  # folds to it lose their place
            else:
                assert view.history == history


def test_the_largest_stacks_and_stakes_are_exact():
    most = 10**12
    rules = Rules(8, ante=most // 9, small_bet=most // 3, stacks=[most - seat for seat in range(8)])
    hand = Hand(rules, 0)
    assert decode(hand.observe(3)["observation"], rules).starting_stacks == rules.stacks
    while not hand.done:
        hand.act(hand.legal_actions()[-1])
    assert hand.payoffs == pay_by_the_book(hand)
    assert sum(a.chips for a in hand.announcements if a.event is Event.WIN) > 7 * most


def test_information_states_of_the_mini_game_are_its_distinct_histories():
    keys = {}

    def walk(hand):
        for seat in range(2):
            knows = seat, hand.cards(seat), hand.cards_seen(1 - seat, seat), hand.history
            assert keys.setdefault(hand.information_state(seat), knows) == knows
        for action in hand.legal_actions():
            after = hand.clone()
            after.act(action)
            walk(after)

    for seed in range(25):
        walk(Hand(Rules.mini(), seed))
    assert len(set(keys.values())) == len(keys) > 1000


@pytest.mark.parametrize("seats", range(2, 9))
def test_a_seats_cards_do_not_depend_on_who_folds(seats):
    rng, rules = random.Random(seats), Rules(num_players=seats)
    fixed = 7 if seats <= 6 else 6  # a short deck's rivers depend on the reshuffle
    for seed in range(30):
        full, hand = call_down(Hand(rules, seed)), Hand(rules, seed)
        while not hand.done:
            hand.act(random_action(rng, hand))
        for seat in range(seats):
            cards = hand.cards(seat)[:fixed]
            assert cards == full.cards(seat)[: len(cards)]


def test_the_deal_is_fair():
    counts = Counter()
    for seed in range(2600):
        counts.update(enumerate(Hand(Rules(stacks=1), seed).cards(1)))
    chi_squared = sum((count - 50) ** 2 / 50 for count in counts.values())
    assert len(counts) == 7 * 52
    assert 270 < chi_squared < 450  # 357 degrees of freedom


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_hands_cards_moves_and_irregularities_reproduce_it(variant):
    for hand, turns in random_hands(variant, True, 140):
        list(turns)
        if any(line.startswith("Misdeal") for line in said(hand)):
            continue
        rules = replace(hand.rules, exposed_card_rate=0, off_table_rate=0, absence_rate=0)
        again = Hand(rules, hand.seed, irregularities=hand.irregularities)
        for move in hand.history:
            if not move.forced:
                again.act(move.action)
        assert (again.history, again.payoffs) == (hand.history, hand.payoffs)


def test_the_longest_hand_fits_the_log():
    """Eight seats, every raise made by the last to speak, and every card off the table."""
    staged = [OffTable(seat, card) for seat in range(8) for card in [0, 2, 3, 4, 5, 6]]
    staged += [Absent(seat, leaves=500) for seat in range(8)] + [WrongBringIn(3)]
    rules = Rules(8, "hilo", max_raises=6, stacks=10_000)
    hand = Hand(rules, 0, irregularities=staged)
    while not hand.done:
        wagers = [action for action in hand.legal_actions() if action in WAGERS]
        last_to_speak = int(hand.table.acted).bit_count() == 7
        hand.act(wagers[0] if wagers and last_to_speak else passive(hand))
    assert len(hand.history) == 5 * (8 + 7 * 7)
    # What else a hand could hold. Each seat: a short all-in that seven call, a river choice,
    # 8 entries for misdeals, missed cards and pick-ups, and 4 for absences and uncalled chips.
    # Then both halves of every side pot, shared by all who contest it.
    more = 8 * (7 + 1 + 8 + 4) + 2 * sum(range(1, 9))
    assert hand.table.logged + more < LOG_LENGTH
