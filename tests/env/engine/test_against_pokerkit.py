"""Random hands, decision by decision, in the part of the game where PokerKit's rules are ours."""

import random

import pokerkit
import pytest
from helpers import DECK, WAGERS, brute_force_low, random_action
from pokerkit import Automation

from stud_env import Action, Hand, Rules

GAMES = {
    "high": pokerkit.FixedLimitSevenCardStud,
    "razz": pokerkit.FixedLimitRazz,
    "hilo": pokerkit.FixedLimitSevenCardStudHighLowSplitEightOrBetter,
}
BY_HAND = (Automation.CARD_BURNING, Automation.HOLE_DEALING)
AUTOMATIONS = tuple(automation for automation in Automation if automation not in BY_HAND)
CHIP = 120  # half a pot then splits evenly up to six ways: PokerKit's odd chips are not ours
HANDS = 700


def deal_up_to_a_decision(state, cards):
    while state.can_burn_card("??") or state.hole_dealee_index is not None:
        if state.can_burn_card("??"):
            state.burn_card("??")
        seat = state.hole_dealee_index
        dealt = len(state.hole_cards[seat])
        state.deal_hole("".join(cards[seat][dealt : max(dealt + 1, 3)]), seat)


def their_options(state):
    """What each kind of action leaves the actor with on this street."""
    bet, options = state.bets[state.actor_index], {}
    if state.can_fold() and state.checking_or_calling_amount:
        options["fold"] = bet
    if state.can_check_or_call():
        options["call"] = bet + state.checking_or_calling_amount
    if state.can_post_bring_in():
        options["bring"] = state.effective_bring_in_amount
    if state.can_complete_bet_or_raise_to():
        options["wager"] = state.min_completion_betting_or_raising_to_amount
    return options


def kind_of(action):
    return {Action.FOLD: "fold", Action.CHECK_CALL: "call", Action.BRING_IN: "bring"}.get(
        action, "wager"
    )


def is_short(hand, action):
    unit = hand.rules.small_bet if hand.street <= 4 else hand.rules.big_bet
    return action in WAGERS and hand.total_after(action) % unit != 0


def a_low_is_outside_a_side_pot(hand, cards):
    """PokerKit mispays a side pot whose own hands have no low when another hand has one."""
    stacks = hand.rules.starting_stacks
    live = [seat for seat in range(len(cards)) if hand.live[seat]]
    lows = [stacks[seat] for seat in live if brute_force_low(cards[seat], qualifier=True)]
    return bool(lows) and any(hand.all_in) and max(lows) < max(stacks[seat] for seat in live)


@pytest.mark.filterwarnings("ignore:There is no reason for this player to fold")
@pytest.mark.parametrize("variant", GAMES)
def test_actor_options_and_payoffs_agree(variant):
    rng = random.Random(variant)
    paid = side_pots = 0
    for index in range(HANDS):
        seats, deck = 2 + index % 5, rng.sample(DECK, 42)
        cards = [deck[7 * seat : 7 * seat + 7] for seat in range(seats)]
        stacks = [CHIP * rng.choice([rng.randint(3, 40), 200]) for _ in range(seats)]
        stakes = {"ante": CHIP, "bring_in": 2 * CHIP, "small_bet": 4 * CHIP, "big_bet": 8 * CHIP}
        rules = Rules(seats, variant, stacks=stacks, open_pair_big_bet=False, **stakes)
        hand = Hand(rules, 0, cards=cards)
        state = GAMES[variant].create_state(
            AUTOMATIONS, True, *stakes.values(), stacks, seats, mode=pokerkit.Mode.CASH_GAME
        )
        deal_up_to_a_decision(state, cards)
        while not hand.done:
            assert state.actor_index == hand.actor
            ours = {kind_of(action): hand.total_after(action) for action in hand.legal_actions()}
            theirs = their_options(state)
            if "bring" in ours and "wager" not in ours:
                theirs.pop("wager", None)  # it offers a completion that nobody could contest
            assert ours.keys() == theirs.keys()
            action = random_action(rng, hand, folding=0.6)
            while is_short(hand, action):
                action = random_action(rng, hand)
            if action in WAGERS:
                state.complete_bet_or_raise_to(hand.total_after(action))
            else:
                assert ours[kind_of(action)] == theirs[kind_of(action)]
                {"fold": state.fold, "call": state.check_or_call, "bring": state.post_bring_in}[
                    kind_of(action)
                ]()
            hand.act(action)
            deal_up_to_a_decision(state, cards)
        assert not state.status
        if variant != "hilo" or not a_low_is_outside_a_side_pot(hand, cards):
            assert hand.payoffs == tuple(state.payoffs)
            paid += 1
            side_pots += any(hand.all_in) and sum(hand.live) > 2
    assert paid > 0.85 * HANDS
    assert side_pots > 20
