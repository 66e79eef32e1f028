"""Hands to test with: dealt by name, played in words, or drawn at random."""

import random
import signal
from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from stud_env import Action, BatchEnv, Hand, Layout, Rules, irregularities as wrong, load_policy

DECK = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
VARIANTS = ["high", "razz", "hilo"]
SMALL_GAMES = ["micro", "mini", "midi"]

# Dealt in this order, ACES brings it in, KINGS opens every later street, and no board pairs.
ACES = "Ah Ad 2c 5d 8h Jc 3s"
KINGS = "Kh Kd Qc 4h 7s 9d 3c"
TENS = "Th Td 6c 4s 7d Js 3d"
NINES = "9h 9s 3h 5c 8d Jd 2d"

WORDS = {
    "fold": Action.FOLD,
    "check": Action.CHECK_CALL,
    "call": Action.CHECK_CALL,
    "bring": Action.BRING_IN,
    "complete": Action.COMPLETE,
    "small": Action.SMALL_BET,
    "big": Action.BIG_BET,
    "declare": Action.DECLARE_ALL_IN,
}
WAGERS = (Action.COMPLETE, Action.SMALL_BET, Action.BIG_BET)


def actions(words):
    return [WORDS[word] for word in words.split()]


def deal(*cards, staged=(), seed=0, common_card=None, **options):
    rules = Rules(**{"num_players": len(cards), **options})
    return Hand(rules, seed, cards=cards, common_card=common_card, irregularities=staged)


def play(hand, words):
    for action in actions(words):
        hand.act(action)
    return hand


def passive(hand):
    return Action.BRING_IN if Action.BRING_IN in hand.legal_actions() else Action.CHECK_CALL


def call_down(hand, to_street=None):
    """Everyone checks or calls until that street is dealt, or to the end."""
    while not hand.done and hand.street != to_street:
        hand.act(passive(hand))
    return hand


def thin_out(hand, folds, to_street=7):
    """Play on so that each seat in `folds` folds to a bet on its street."""
    while not hand.done and hand.street != to_street:
        legal = hand.legal_actions()
        wagers = [action for action in legal if action in WAGERS]
        if folds.get(hand.actor) == hand.street:
            hand.act(Action.FOLD if Action.FOLD in legal else passive(hand))
        elif wagers and max(hand.bets) < hand.rules.small_bet:
            hand.act(wagers[0])
        else:
            hand.act(passive(hand))
    return hand


def said(hand, event=None):
    return [str(a) for a in hand.announcements if event in (None, a.event)]


def seats_in(hand, event):
    return [a.seat for a in hand.announcements if a.event is event]


def random_rules(rng, variant, seats, untidy=False):
    """Stacks are tiny, so that all-ins of every size come up."""
    seats, small_bet = 2 if variant in SMALL_GAMES else seats, rng.choice([2, 4, 5, 10])
    options = {
        "ante": rng.choice([0, 1, 1, 3]),
        "small_bet": small_bet,
        "bring_in": rng.randrange(1, small_bet),
        "big_bet": rng.choice([small_bet + 1, 2 * small_bet, 2 * small_bet, 3 * small_bet]),
        "stacks": [rng.randint(1, small_bet * rng.choice([1, 4, 12, 40])) for _ in range(seats)],
        "max_raises": rng.choice([0, 1, 3, 3, 6]),
        "open_pair_big_bet": rng.random() < 0.8,
        "fold_without_bet": rng.random() < 0.3,
        "reshuffle_muck": rng.random() < 0.7,
    }
    if variant in SMALL_GAMES:
        return getattr(Rules, variant)(**options)
    rules = Rules(num_players=seats, variant=variant, **options)
    if not untidy:
        return rules
    return replace(
        rules,
        tournament=rng.random() < 0.2,
        exposed_card_rate=rng.choice([0, 0.1, 0.4]),
        off_table_rate=rng.choice([0, 0.1]),
        absence_rate=rng.choice([0, 0.1]),
    )


def random_irregularities(rng, seats):
    staged = []
    if rng.random() < 0.3:
        staged.append(wrong.WrongBringIn(rng.randrange(seats), rng.choice([0, 1, 2, 9, None])))
    for seat in range(seats):
        leaves = rng.randrange(20)
        choices = [
            wrong.ExposedHoleCard(seat, rng.randrange(2)),
            wrong.ExposedRiver(seat),
            wrong.OffTable(seat, rng.randrange(7)),
            wrong.ExtraCard(seat),
            wrong.MissingCard(seat, rng.choice([4, 5, 6, 7, 7])),
            wrong.Absent(seat, leaves, rng.choice([None, leaves + rng.randrange(6)])),
            wrong.PickUp(seat, rng.randint(3, 7)),
        ]
        staged += [choice for choice in choices if rng.random() < 0.1]
    return staged


def random_action(rng, hand, folding=0.3):
    legal = hand.legal_actions()
    return rng.choices(legal, [folding if a is Action.FOLD else 1 for a in legal])[0]


def random_hands(variant, untidy, count):
    """Seeded hands at every table size, each with a generator that plays it out.

    The generator stops before every decision and once more at the end.
    """
    rng = random.Random(f"{variant} {untidy}")

    def turns(hand):
        folding = rng.choice([0, 0.05, 0.5])
        for _ in range(400):
            yield hand
            if hand.done:
                return
            if untidy and rng.random() < folding / 10:
                hand.forfeit()
            else:
                hand.act(random_action(rng, hand, folding))
        raise AssertionError(f"the hand does not end: {hand.history}")

    for index in range(count):
        seats = 2 + index % 7
        staged = random_irregularities(rng, seats) if untidy and variant in VARIANTS else []
        rules = random_rules(rng, variant, seats, untidy)
        hand = Hand(rules, rng.getrandbits(64), irregularities=staged)
        yield hand, turns(hand)


def altered_rows(variant, rng, count):
    """Compact observations with a few bytes of one or two fields changed, and their rules."""
    for hand, turns in random_hands(variant, variant in VARIANTS, count):
        layout = Layout.of(hand.rules, "compact")
        row = rng.choice([hand.observe(hand.actor or 0, "compact") for _ in turns])["observation"]
        for field in rng.sample(list(layout.slices.values()), rng.choice([1, 1, 2])):
            value = rng.choice([0, 1, 2, 7, 16, 53, 127, 255, rng.randrange(256)])
            for _ in range(rng.choice([1, 1, 3, 50])):
                row[rng.randrange(field.start, field.stop)] = value
        yield row, hand.rules


def brute_force_low(cards, qualifier=False):
    """The best low of any five cards as a sortable key, lower being better, or None."""
    ranks = ["A23456789TJQK".index(card[0]) + 1 for card in cards]

    def as_poker_hand(five):
        groups = sorted(((n, rank) for rank, n in Counter(five).items()), reverse=True)
        return [n for n, _ in groups], [rank for _, rank in groups]

    best = min(map(as_poker_hand, set(combinations(sorted(ranks), min(5, len(ranks))))))
    return None if qualifier and (best[0] != [1] * 5 or best[1][0] > 8) else best


def brute_force_high(cards):
    """The best high of any five cards as a sortable key, lower being better."""

    def as_poker_hand(five):
        counts = Counter("23456789TJQKA".index(card[0]) for card in five)
        shape, ranks = zip(
            *sorted(((n, rank) for rank, n in counts.items()), reverse=True), strict=True
        )
        ranks = (3, 2, 1, 0, -1) if ranks == (12, 3, 2, 1, 0) else ranks
        straight = len(ranks) == 5 and ranks[0] - ranks[4] == 4
        flush = len({card[1] for card in five}) == 1
        # Straights and flushes slot in between trips, (3, 1, 1), and a full house, (3, 2).
        made = {(True, True): (5,), (False, True): (3, 1, 3), (True, False): (3, 1, 2)}
        return made.get((straight, flush), shape), ranks

    shape, ranks = max(map(as_poker_hand, combinations(cards, 5)))
    return [-n for n in shape], [-rank for rank in ranks]


def pick(observation, mask):
    """A legal action that depends only on what the seat sees. Takes one or a batch."""
    key = np.count_nonzero(observation, axis=-1) + (observation == 1).argmax(axis=-1)
    wanted = np.asarray(key % np.maximum(mask.sum(axis=-1), 1))[..., None]
    return (mask.cumsum(axis=-1) > wanted).argmax(axis=-1)


def picking_policy(observations, masks):
    return np.eye(len(Action))[pick(observations, masks)]


def lopsided(observations, masks):
    """Mixes differently in every situation."""
    weights = np.random.default_rng(0).normal(size=(observations.shape[1], 7))
    odds = np.exp(np.sin(observations @ weights)) ** 2 * masks
    return odds / odds.sum(axis=1, keepdims=True)


def same(one, other):
    """Whether two nests of tuples, lists, dicts and arrays are equal."""
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, tuple | list):
        return len(one) == len(other) and all(map(same, one, other))
    return np.array_equal(one, other)


def for_a_release(*cases):
    """Cases of a test that only scripts/release has time for. A tuple is several arguments."""
    arguments = (case if type(case) is tuple else [case] for case in cases)
    return [pytest.param(*each, marks=pytest.mark.release) for each in arguments]


SIGKILL = getattr(signal, "SIGKILL", None)
with_signals = pytest.mark.skipif(not SIGKILL, reason="Windows has no such signals")


def sample_of_play(agent, rules):
    """Sums over 1,920 fixed decisions of the chances of four actions, to pin an agent by."""
    policy, batch = load_policy(agent, rules), BatchEnv(rules, 64, seed=0)
    step, answers = batch.reset(), []
    for number in range(30):
        masks = step.action_mask
        answers.append(policy(step.observation, masks))
        calls = masks[:, 1] & (np.arange(64) * 7 + number) % 3 > 0
        step = batch.step(np.where(calls, 1, 6 - masks[:, ::-1].argmax(axis=1)))
    return (np.cos(np.arange(64 * 30)) @ np.concatenate(answers))[[0, 1, 4, 5]]
