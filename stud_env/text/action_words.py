"""The words in which players give their actions, and the action that they mean in a hand."""

import re
from decimal import Decimal
from typing import NamedTuple

from stud_env.hand import Hand
from stud_env.rules import Action

# Each play, and a pattern for the ways of saying it.
WORDS = {
    "fold": r"fold(?:s|ed)?|muck(?:s|ed)?|f",
    "check": r"check(?!-?raise)(?:s|ed)?|x|k",
    "call": r"(?:(?:flat|cold|over)[ -]?)?call(?:s|ed)?|flats?|c",
    "limp": r"limp(?:s|ed)?(?: in)?",
    "bring-in": r"(?:(?:posts?|pays?) (?:the )?)?(?:brings?|brought)(?: it)?[ -]?in|bi",
    "big-bet": r"(?:big|double)[ -]?(?:bet|raise)s?",
    "bet": r"bets?|leads?|opens?|(?:raise|complete)[sd]?|b|r",
    "reraise": r"(?:re[ -]?|check-?)raise[sd]?|rr",
    "3-bet": r"(?:3|three)[ -]?bets?",
    "4-bet": r"(?:4|four)[ -]?bets?",
    "cap": r"cap(?:s|ped)?",
    "all-in": r"(?:(?:goes|go|went|is|moves?|declares?) )?all[ -]?in|shoves?|jams?",
    "play-on": r"plays? on",
}
_PLAY = "|".join(f"(?:{pattern})(?![a-z])" for pattern in WORDS.values())
AMOUNT = r"[$€£₹¥]?((?:\d{1,3}(?:,\d{3}){1,4}\b|\d{1,15})(?:\.\d{1,8})?|\.\d{1,8})[$€£₹¥]?"
# For lower case and single spaces. The 3 of "raise 3-bet" is no amount; that of "call 3 bet" is.
PHRASE = re.compile(
    rf"(?P<verb>{_PLAY})(?: it\b)?(?P<all_in_first> all[ -]?in\b)?"
    rf"(?: ?(?P<by>by )?(?:for )?\(?(?P<amount>{AMOUNT})(?![\w-])\)?(?P<more> more\b)?)?"
    rf"(?: to (?P<total>{AMOUNT})(?![\w-]))?(?: \({AMOUNT} more\))?"
    r"(?P<all_in> (?:and (?:is )?)?\(?all[ -]?in\b\)?)?"
)
WAGERS = Action.COMPLETE, Action.SMALL_BET, Action.BIG_BET
# The actions that each play may be, the smallest first.
MEANINGS: dict[str, tuple[Action, ...]] = {
    "fold": (Action.FOLD,),
    **dict.fromkeys(("check", "call", "limp", "play-on"), (Action.CHECK_CALL,)),
    "bring-in": (Action.BRING_IN,),
    "big-bet": (Action.BIG_BET,),
    **dict.fromkeys(("bet", "reraise", "3-bet", "4-bet", "cap"), WAGERS),
    "all-in": (Action.DECLARE_ALL_IN, Action.CHECK_CALL, Action.BRING_IN, *WAGERS),
}


class Phrase(NamedTuple):
    """One action, as it was said."""

    play: str
    """A key of WORDS."""
    amount: Decimal | None
    """The 4 of "calls 4" or "raises 4 to 8"."""
    total: Decimal | None
    """The 8 of "raises to 8": all that the player has then put in on this street."""
    adds: bool
    """Whether the amount is said to be on top of something, as in "raises by 4"."""
    all_in: bool


def label_of(hand: Hand, action: Action) -> str:
    """A legal action with its price, as it is offered to the player.

    >>> hand = Hand()
    >>> [label_of(hand, action) for action in hand.legal_actions()]
    ['bring in 2', 'complete to 4']
    """
    seat, bets = hand.actor or 0, hand.bets
    if action is Action.FOLD:
        return "fold"
    if Action.DECLARE_ALL_IN in hand.legal_actions():
        return "declare all-in" if action is Action.DECLARE_ALL_IN else "play on"
    cost = (total := hand.total_after(action)) - bets[seat]
    big = "big " if action is Action.BIG_BET and hand.street == 4 else ""
    if action is Action.CHECK_CALL:
        label = f"call {cost}" if cost else "check"
    elif action is Action.BRING_IN:
        label = f"bring in {cost}"
    elif action is Action.COMPLETE or any(bets):
        label = f"{'complete' if action is Action.COMPLETE else big + 'raise'} to {total}"
        label += f" ({cost} more)" if cost < total else ""
    else:
        label = f"{big}bet {cost}"
    return label + (", all-in" if cost == hand.stacks[seat] else "")


def number(text: str) -> Decimal:
    return Decimal(re.sub(r"[^\d.]", "", text))


def phrase_of(said: re.Match[str]) -> Phrase:
    """From a match of PHRASE."""
    play = next(play for play, pattern in WORDS.items() if re.fullmatch(pattern, said["verb"]))
    amount, total = (number(text) if text else None for text in said.group("amount", "total"))
    all_in = play == "all-in" or any(said.group("all_in_first", "all_in"))
    return Phrase(play, amount, total, any(said.group("by", "more")), all_in)


def action_meant(hand: Hand, phrase: Phrase, chip: Decimal = Decimal(1)) -> Action:
    """The legal action that fits every part of the phrase, or a ValueError that says what would.

    `chip` is what one of the hand's chips is worth in the phrase's amounts.
    """
    if (seat := hand.actor) is None:
        raise ValueError("the hand is over")
    who, plays = f"the seat showing {' '.join(hand.upcards(seat))}", _plays(hand)
    if not plays.get(phrase.play):
        plain = ("fold", "check", "call", "bring-in", "bet", "big-bet")
        raise ValueError(f"{who} may {' or '.join(filter(plays.get, plain))}")
    totals = {action: hand.total_after(action) for action in plays[phrase.play]}
    if phrase.all_in:
        left = hand.stacks[seat]
        totals = {action: to for action, to in totals.items() if to == hand.bets[seat] + left}
        if not totals:
            raise ValueError(
                f"{who} has {left * chip} left, too much for that to be all-in: "
                "give its stack after its cards, as in Qd 9s (12)"
            )
    fits = _fitting(hand, phrase, totals, chip)
    if len(fits) == 1:
        return fits[0]
    choices = " or ".join(str(total * chip) for total in totals.values())
    raise ValueError(
        f"say whether that is to {choices}" if fits else f"that is to {choices} at these stakes"
    )


def _plays(hand: Hand) -> dict[str, list[Action]]:
    """The legal actions that each play could be now, the smallest first."""
    legal, facing = hand.legal_actions(), hand.to_call > 0
    so_far = sum(move.street == hand.street and move.action in WAGERS for move in hand.history)
    apt = {
        "check": not facing,
        "call": facing,
        "limp": hand.street == 3 and not so_far,
        "play-on": Action.DECLARE_ALL_IN in legal,
        "reraise": so_far > 0,
        "3-bet": so_far == 2,
        "4-bet": so_far == 3,
        "cap": so_far == hand.rules.max_raises,
    }
    return {
        play: [action for action in actions if action in legal and apt.get(play, True)]
        for play, actions in MEANINGS.items()
    }


def _fitting(hand: Hand, phrase: Phrase, totals: dict[Action, int], chip: Decimal) -> list[Action]:
    """A lone amount is the total if it can be, or else what is raised or what is put in."""
    own, most = hand.bets[hand.actor or 0], max(hand.bets)
    if phrase.total is not None:
        totals = {action: to for action, to in totals.items() if to * chip == phrase.total}
    if phrase.amount is None:
        return list(totals)[:1]
    whole = [action for action, to in totals.items() if to * chip == phrase.amount]
    if whole and phrase.total is None and not phrase.adds:
        return whole[:1]
    rest = {to: action for action, to in reversed(totals.items())}  # one action for each total
    return [a for to, a in rest.items() if phrase.amount in ((to - most) * chip, (to - own) * chip)]
