"""A spot in one line, as a player would write it."""

import re

from stud_env import Action, Hand, Rules
from stud_env.announcements import STREETS
from stud_env.cards import NAMES, parse_cards
from stud_env.history.errors import quoted
from stud_env.staging import Room

EXAMPLE = "[As Kd] 7c 7h vs Qd 9s: bring-in, complete, call / bet, raise"
LONGEST = 4000

_WORDS = {
    "fold": "fold folds f",
    "check": "check checks x k",
    "call": "call calls c",
    "bring-in": "bring-in bi",
    "bet": "bet bets b raise raises r complete completes",
    "big-bet": "big-bet",
}
_PLAYS = {word: play for play, words in _WORDS.items() for word in words.split()}
_SPELLINGS = {r"brings?[ -]?in( for)?": "bring-in", r"(big|double)[ -](bet|raise)s?": "big-bet"}
_TOKEN = re.compile(r"/|([^\s,;/]+)(?:\s+(?:to\s+)?(\d{1,15})\b)?")
_SEATS = re.compile(r"\||\b(?:vs?|versus)\b\.?", re.I)
_OWN = re.compile(r"\s*[\[(]([^][()]*)[])]([^][()]*)(?:[\[(]([^][()]*)[])]\s*)?")


def seats_in(text: str) -> int:
    return len(_SEATS.split(text.partition(":")[0]))


def typed_spot(text: str, rules: Rules) -> Hand:
    """Each seat's cards in dealing order, with your down cards in brackets; then the betting.

    >>> typed_spot(EXAMPLE, Rules())
    <Hand: street 4, pot 22, seat 0 to act>
    """
    if len(text) > LONGEST:
        raise ValueError(f"a spot is at most {LONGEST:,} characters long")
    cards, _, betting = text.partition(":")
    seats = _SEATS.split(cards)
    own = [seat for seat, words in enumerate(seats) if re.search(r"[][()]", words)]
    if len(own) != 1 or len(seats) < 2:
        raise ValueError(f"give each seat's cards, and only your down cards in brackets: {EXAMPLE}")
    if len(seats) != rules.num_players:
        raise ValueError(f"the spot has {len(seats)} seats, and the game {rules.num_players}")
    given = [_cards(words, rules, seat in own) for seat, words in enumerate(seats)]
    known = [card for hand in given for card in hand if card != "??"]
    if twice := [card for card in known if known.count(card) > 1]:
        raise ValueError(f"{twice[0]} is given twice")
    size = rules.hole_cards + rules.last_street - 2
    hand = Hand(rules, 0, cards=[(each + ["??"] * size)[:size] for each in given], room=Room())
    _bet(hand, betting)
    if hand.done:
        raise ValueError("the hand is over, so there is nothing to decide")
    for seat, listed in enumerate(given):
        if extra := listed[len(hand.cards(seat)) :]:
            raise ValueError(f"{extra[0]} has not been dealt: the betting is on {_street(hand)}")
    if hand.actor != own[0]:
        showing = " ".join(hand.upcards(hand.actor or 0))
        raise ValueError(f"it is not your turn: the seat showing {showing} acts on {_street(hand)}")
    return hand


def _street(hand: Hand) -> str:
    return f"{STREETS[hand.street].lower()} street"


def _cards(words: str, rules: Rules, own: bool) -> list[str]:
    parts = _OWN.fullmatch(words) if own else None
    if own and not parts:
        raise ValueError(f"write your cards as in [As Kd] 7c 7h 2s 9d [Jc], not {quoted(words)}")
    hole, up, river = (
        [NAMES[card] for card in parse_cards(part)]
        for part in (parts.groups("") if parts else ("??" * rules.hole_cards, words, ""))
    )
    most = min(rules.deal.river - 1, rules.last_street) - 2
    if own and not river:  # its brackets are easily left out
        up, river = up[:most], up[most:]
    if (
        len(hole) != rules.hole_cards
        or len(river) > 1
        or len(up) > most
        or (river and len(up) < most)
    ):
        raise ValueError(
            f"a hand has {rules.hole_cards} hole cards, {most} upcards at most and then a river, "
            f"not {quoted(words.strip())}"
        )
    return hole + up + river


def _bet(hand: Hand, betting: str) -> None:
    betting = betting.lower().rstrip(" .?")
    for pattern, word in _SPELLINGS.items():
        betting = re.sub(pattern, word, betting)
    _check_cards(hand)
    street, number, marks_streets = 3, 0, "/" in betting
    for token in _TOKEN.finditer(betting):
        street, number = street + (token[0] == "/"), number + (token[0] != "/")
        try:
            if marks_streets and street != hand.street and not hand.done:
                ended = "is not over" if street > hand.street else "has begun: put a / first"
                raise ValueError(f"{_street(hand)} {ended}")
            if token[1]:
                hand.act(_action(hand, token[1], token[2]))
                _check_cards(hand)
        except ValueError as error:
            where = (
                f"action {number}, {quoted(token[0])}"
                if token[1]
                else f"the / after action {number}"
            )
            raise ValueError(f"{where}: {error}") from None


def _check_cards(hand: Hand) -> None:
    for seat in range(0 if hand.done else hand.rules.num_players):
        cards = hand.cards(seat) if "??" not in hand.cards(seat)[:1] else hand.upcards(seat)
        if "??" in cards:
            raise ValueError(f"seat {seat} lacks a card for {_street(hand)}")


def _action(hand: Hand, word: str, amount: str | None) -> Action:
    if word not in _PLAYS:
        raise ValueError(f"write {', '.join(_WORDS)}, complete or raise")
    if hand.actor is None:
        raise ValueError("the hand is over")
    legal = hand.legal_actions()
    wagers = [action for action in legal if Action.COMPLETE <= action <= Action.BIG_BET]
    meant = {
        "fold": [Action.FOLD],
        "call" if hand.to_call else "check": [Action.CHECK_CALL],
        "bring-in": [Action.BRING_IN],
        "bet": wagers,
        "big-bet": [Action.BIG_BET],
    }
    allowed = {
        play: own for play, each in meant.items() if (own := [a for a in each if a in legal])
    }
    if _PLAYS[word] not in allowed:
        showing = " ".join(hand.upcards(hand.actor))
        raise ValueError(f"the seat showing {showing} may {' or '.join(allowed)}")
    totals = {action: hand.total_after(action) for action in allowed[_PLAYS[word]]}
    for action, total in totals.items():
        if amount is None or int(amount) in (total, total - hand.bets[hand.actor]):
            return action
    raise ValueError(f"that is to {' or '.join(map(str, totals.values()))} at these stakes")
