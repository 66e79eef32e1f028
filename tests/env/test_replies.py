"""A reply is read as the action that it states, or is refused. It is never read as another."""

import json
from pathlib import Path

import pytest
from helpers import deal, play

from stud_env import Action
from stud_env.text import parse

FACING_A_BET, UNOPENED = [1, 1, 0, 0, 1, 0, 0], [0, 1, 0, 0, 1, 0, 0]
SHARED = Path(__file__).parents[3] / "shared" / "replies" / "replies.jsonl"
FOLD, CALL, RAISE = Action.FOLD, Action.CHECK_CALL, Action.SMALL_BET


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("My pair is best.\r\n\r\n**Action:** Raise to 8\r\n", RAISE),
        ("Action: call\nA raise would make worse hands fold.", CALL),
        ("The price is right. Action: call 4.", CALL),
        ("### Final action:\n`fold`", FOLD),
        ("- **Action**: call (the pot lays 5 to 1)", CALL),
        ("Action: raise, because his draws will fold", RAISE),
        ('I must end with\nAction: ...\nSo here it is.\nAction: "check or call"', CALL),
        ("Action: raise\nAction: raise to 8", RAISE),
        ('{"action": "call", "reason": "too strong to fold"}', CALL),
        ('{"why": "Not this. Action: fold", "action": "CHECK_CALL"}', CALL),
        ('{"his": {"action": "raise"}, "action": "fold"}', FOLD),
        ("{'action': 'small_bet', 'amount': 8,}", RAISE),
        ('{"action": "fold", "reason": "I should not call. I rai', FOLD),
        ("<think>Action: fold</think>\n<answer>I call.</answer> He may raise.", CALL),
        ("Action: fold, I thought at first.\nAction: fold</think>Action: call", CALL),
        ('<answer>{"action": "raise"}</answer>', RAISE),
        ("<action>\nfold\n", FOLD),
        ("So $\\boxed{\\text{re-raise}}$, or he would fold.", RAISE),
        ("Action: call<|im_end|>", CALL),
        ("I fold.<end_of_turn>\n", FOLD),
        ("F", FOLD),
        ("I should not call. I fold.", FOLD),
        ("I’m folding.", FOLD),  # noqa: RUF001
        ("He bluffs. So, I'll call his bet!", CALL),
        ("My decision:\n\n**Call**", CALL),
        ("[raise 1000]", RAISE),
        pytest.param("x" * 10**6 + ". Call", CALL, id="long"),
    ],
)
def test_a_stated_answer_or_a_bare_last_choice_is_read(reply, action):
    assert parse(reply, FACING_A_BET) is action


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        *(
            (reply, "no action")
            for reply in [
                None,
                "",
                "Error: API call failed",
                "I would not fold",
                "This hand is too weak to call.",
                "I call. Wait, let me think",
                "What then? Raise?",
                "His board is strong. Fold...",
                "call or fold",
                "Action: call or fold",
                "Action: check/fold",
                "Action: fold? Hardly.",
                "Action: fold - no wait, call",
                "Action: folding would be bad",
                "Action: call\nAction: stay",
                '{"opponent": {"action": "raise"}}',
                '{"action": 1}',
                '{"reasoning": "He bet. I fold.',
                "The options:\n- Fold",
                "The options:\n* Fold",
                "The options:\n1. Fold",
                "Let me weigh them.\n## Raise",
                "If he has kings:\nFold",
                "Third street went well. I raised.",
                "He is strong. Calling",
                "His cards are:\nK",
            ]
        ),
        ("<think>Then my answer is\nAction: fold", "never closes"),
        ("Action: call\n<think>Or should I", "never closes"),
        ("<think>Hmm.</think><reasoning>Weak. I fold.", "never closes"),
        ("<|channel|>analysis<|message|>Weak. I fold.<|end|>", "never closes"),
        ("analysisWe are weak. Fold.", "never closes"),
        ("Action: fold\nOn second thoughts:\nAction: call", "more than one action"),
        ("I may:\nFold\nCall", "more than one action"),
        ("bring in", "not allowed now"),
        ("Action: all in\nI call.", "not allowed now"),
        pytest.param("call " * 10**6, "longer than", id="long"),
    ],
)
def test_anything_else_is_refused_with_what_is_allowed(reply, cause):
    with pytest.raises(ValueError, match=f"{cause}.*: fold, check or call, bet or raise$"):
        parse(reply, FACING_A_BET)


def test_a_check_raise_is_no_bet():
    with pytest.raises(ValueError, match="not allowed now"):
        parse("Action: check-raise", UNOPENED)


def test_with_the_hand_a_check_never_costs_chips_and_an_amount_picks_the_bet():
    hand = play(deal("AsKd2c2d", "7h7d9s3c"), "complete")
    with pytest.raises(ValueError, match="fold, call, bet or raise"):
        parse("check", hand.observe(1)["action_mask"], hand)
    mask = play(hand, "call").observe(0)["action_mask"]
    for reply in "bet {}", '{{"amount": {}, "action": "bet"}}':
        assert [parse(reply.format(chips), mask, hand) for chips in (4, 8)] == [4, 5]
    with pytest.raises(ValueError, match="which bet"):
        parse("bet 1000", mask, hand)


@pytest.mark.skipif(not SHARED.exists(), reason="the shared replies are not here")
def test_none_of_the_shared_replies_is_misread():
    for case in map(json.loads, SHARED.read_text(encoding="utf-8").splitlines()):
        try:
            read = parse(case["reply"], [action.name in case["legal"] for action in Action]).name
        except ValueError:
            read = None
        assert read == case["action"] or (read is None and not case["must_be_read"]), case
