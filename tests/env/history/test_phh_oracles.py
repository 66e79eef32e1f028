"""Real hands, and PokerKit as a second reader and writer."""

import random
from pathlib import Path

import pokerkit
import pytest

from stud_env import Action, Hand, Rules
from stud_env.announcements import Event
from stud_env.history import HistoryError, check_files, dumps, loads, read_hands
from stud_env.rules import VARIANTS

WSOP = Path(__file__).resolve().parents[4] / "shared" / "hands" / "wsop-2023"
CASES = WSOP.with_name("cases")
GAMES = {
    "high": pokerkit.FixedLimitSevenCardStud,
    "hilo": pokerkit.FixedLimitSevenCardStudHighLowSplitEightOrBetter,
    "razz": pokerkit.FixedLimitRazz,
}
UNIT = 120  # every pot divides exactly, as the two give odd chips differently

needs_wsop = pytest.mark.skipif(not WSOP.is_dir(), reason="../shared/hands/wsop-2023 is absent")


@needs_wsop
def test_the_wsop_hands_replay_to_their_recorded_stacks():
    assert str(check_files([WSOP])) == "30 hands agree."
    for path in WSOP.glob("*.phh"):
        (history,) = read_hands(path)
        replay = history.replay()
        assert list(replay.hand.stacks) == history.fields["finishing_stacks"]
        known = [m.action for m in replay.hand.history if "??" not in replay.hand.cards(m.seat)]
        assert [decision.action for decision in replay.decisions()] == known


def has_short_wager(hand):
    all_in = {m.seat: m for m in hand.history if hand.all_in[m.seat]}
    wagers = (m for m in all_in.values() if m.action is not Action.CHECK_CALL)
    return any(m.total % (4 * UNIT if m.street < 5 else 8 * UNIT) for m in wagers)


@pytest.mark.parametrize("variant", VARIANTS)
def test_pokerkit_reads_our_hands_and_pays_them_alike(variant):
    rng, compared = random.Random(variant), 0
    for seed in range(60):
        seats = rng.randint(2, 6)
        # PokerKit mispays some hi-lo side pots, so those stacks are level.
        short = [] if variant == "hilo" else [rng.randint(6, 40)]
        stacks = [UNIT * rng.choice([*short, 45]) for _ in range(seats)]
        rules = Rules(seats, variant, UNIT, 4 * UNIT, stacks=stacks, open_pair_big_bet=False)
        hand = Hand(rules, seed)
        while not hand.done:
            legal = hand.legal_actions()
            hand.act(rng.choice(legal + [a for a in legal if a is Action.CHECK_CALL] * 4))
        if not has_short_wager(hand):
            history = pokerkit.HandHistory.loads(dumps(hand, list("abcdef"[:seats])))
            *_, state = history
            assert not state.status
            assert tuple(state.stacks) == hand.stacks
            compared += 1
    assert compared > 30


def pokerkit_hand(variant, rng):
    seats = rng.randint(2, 6)
    automations = tuple(pokerkit.Automation)
    game = GAMES[variant](
        automations, True, UNIT, 2 * UNIT, 4 * UNIT, 8 * UNIT, mode=pokerkit.Mode.CASH_GAME
    )
    state = game(200 * UNIT, seats)
    while state.status:
        if state.can_post_bring_in() and rng.random() < 0.7:
            state.post_bring_in()
        elif state.can_complete_bet_or_raise_to() and (
            rng.random() < 0.3 or state.can_post_bring_in()
        ):
            state.complete_bet_or_raise_to()
        elif state.checking_or_calling_amount and rng.random() < 0.15:
            state.fold()
        else:
            state.check_or_call()
    return pokerkit.HandHistory.from_game_state(game, state, finishing_stacks=state.stacks)


def hide_down_cards(history):
    """Leave what an online room would tell p1."""
    dealt = {}
    for index, action in enumerate(history.actions):
        match action.split():
            case ["d", "dh", player, cards] if player != "p1":
                dealt[player] = dealt.get(player, 0) + 1
                hidden = {1: "????" + cards[4:], 5: "??"}.get(dealt[player], cards)
                history.actions[index] = f"d dh {player} {hidden}"


@pytest.mark.parametrize("variant", VARIANTS)
def test_we_read_pokerkits_hands_with_the_down_cards_hidden(variant):
    rng = random.Random(variant)
    random.seed(variant)  # PokerKit shuffles with the global generator
    for _ in range(40):
        history = pokerkit_hand(variant, rng)
        hide_down_cards(history)
        replay = loads(history.dumps()).replay()
        assert replay.finished
        assert list(replay.hand.stacks) == history.finishing_stacks
        own_moves = [move.action for move in replay.hand.history if move.seat == 0]
        assert [action for _, _, action in replay.decisions(0)] == own_moves


def wild_hand(seed):
    """Short stacks, full tables and odd stakes."""
    rng = random.Random(seed)
    random.seed(seed)
    variant, small_bet = rng.choice(VARIANTS), rng.choice([4, 5, 10])
    stakes = rng.choice([0, 1, 3]), rng.randrange(1, small_bet), small_bet
    game = GAMES[variant](
        tuple(pokerkit.Automation), rng.random() < 0.5, *stakes, small_bet * rng.choice([1, 2, 2])
    )
    stacks = [rng.randint(1, rng.choice([6, 30, 90, 400])) for _ in range(rng.randint(2, 8))]
    state, folding = game(stacks, len(stacks)), rng.choice([0, 0.05, 0.3])
    while state.status:
        if state.can_complete_bet_or_raise_to() and rng.random() < 0.3:
            state.complete_bet_or_raise_to()
        elif state.can_post_bring_in():
            state.post_bring_in()
        elif state.checking_or_calling_amount and rng.random() < folding:
            state.fold()
        else:
            state.check_or_call()
    return pokerkit.HandHistory.from_game_state(game, state, finishing_stacks=state.stacks)


def has_a_side_pot_without_the_low(history):
    """PokerKit halves such a pot as if it had one."""
    text = history.dumps().partition("finishing_stacks")[0]
    wins = [said for said in loads(text).replay().hand.announcements if said.event is Event.WIN]
    low_pots = {win.pot for win in wins if win.low}
    return low_pots and any(win.high and win.pot not in low_pots for win in wins)


@pytest.mark.parametrize(
    "seeds", [range(100), pytest.param(range(100, 1500), marks=pytest.mark.release)]
)
def test_pokerkits_hands_replay_unless_tampered_with(seeds):
    compared = 0
    for history in map(wild_hand, seeds):
        try:
            hand, stacks = loads(history.dumps()).replay().hand, history.finishing_stacks
        except HistoryError:
            assert has_a_side_pot_without_the_low(history)
            continue
        assert list(hand.stacks) == stacks
        assert loads(dumps(hand)).replay().hand.stacks == hand.stacks
        richest, poorest = stacks.index(max(stacks)), stacks.index(min(stacks))
        if min(history.starting_stacks) >= max(history.antes) and stacks[richest] > 9:
            stacks[richest] -= 9
            stacks[poorest] += 9 + (richest == poorest)
            with pytest.raises(HistoryError, match="finishing_stacks disagree"):
                loads(history.dumps()).replay()
        compared += 1
    assert compared > 0.95 * len(seeds)


@pytest.mark.skipif(not CASES.is_dir(), reason="../shared/hands/cases is absent")
def test_each_case_gets_the_verdict_on_its_first_line():
    for path in CASES.iterdir():
        tally = check_files([path], on_error=lambda error: None)
        assert (tally.failed, not tally.agreed) == (path.read_text().startswith("# Fails"),) * 2
