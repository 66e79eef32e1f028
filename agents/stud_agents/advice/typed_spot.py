"""A spot in one line, as a player would write it."""

import re
from dataclasses import replace
from decimal import Decimal

from stud_env import Hand, Rules
from stud_env.announcements import STREETS
from stud_env.cards import NAMES, parse_cards
from stud_env.history.errors import quoted
from stud_env.staging import Room
from stud_env.text.action_words import AMOUNT, PHRASE, WORDS, action_meant, number, phrase_of

EXAMPLE = "[As Kd] 7c 7h vs Qd 9s: bring-in, complete, call / bet, raise"
LONGEST = 4000

_STREETS = {"3rd": 3, "third": 3, "4th": 4, "fourth": 4, "5th": 5, "fifth": 5, "6th": 6, "sixth": 6}
_STREETS |= {"7th": 7, "seventh": 7, "river": 7}
_TOKEN = re.compile(
    rf"(?P<slash>/)|(?:on )?(?P<street>{'|'.join(_STREETS)})\b(?: street\b)?|(?:and|then)\b"
    r"|(?:(?:(?P<own>i|we|hero)|(?P<rival>he|she|they|villain|opponent)|seat (?P<seat>\d))\b:? )?"
    rf"{PHRASE.pattern}|(?P<unknown>[^\s,;:/.>→–—-][^\s,;/]*)"
)
_STACK = re.compile(
    rf"(?<![^\s,\]])[(\[]?(?:(?:stack|with) ?=? ?)?{AMOUNT}(?: chips)?[])]?(?![^\s,\[(])", re.I
)
_FACE_DOWN = re.compile(r"[\[(][\s,]*[?x*][?x*\s,]*[])]", re.I)
_SEATS = re.compile(r"\||\b(?:vs?|versus)\b\.?", re.I)
_OWN = re.compile(r"\s*[\[(]([^][()]*)[])]([^][()]*)(?:[\[(]([^][()]*)[])]\s*)?")


def seats_in(text: str) -> int:
    return len(_SEATS.split(text.partition(":")[0]))


def typed_spot(text: str, rules: Rules) -> Hand:
    """The hand that a line of text describes, at your turn to act.

    First come each seat's cards in dealing order, with your down cards in brackets, and its stack
    before the ante if that is not the one in `rules`. The betting follows a colon.

    >>> typed_spot(EXAMPLE, Rules())
    <Hand: street 4, pot 22, seat 0 to act>
    """
    if len(text) > LONGEST:
        raise ValueError(f"a spot is at most {LONGEST:,} characters long")
    cards, _, betting = " ".join(text.split()).partition(":")
    stacks = [_STACK.findall(words) for words in _SEATS.split(cards)]
    seats = [_FACE_DOWN.sub(" ", _STACK.sub(" ", words)) for words in _SEATS.split(cards)]
    own = [seat for seat, words in enumerate(seats) if re.search(r"[][()]", words)]
    if len(own) != 1 or len(seats) < 2:
        raise ValueError(f"give each seat's cards, and only your down cards in brackets: {EXAMPLE}")
    if len(seats) != rules.num_players:
        raise ValueError(f"the spot has {len(seats)} seats, and the game {rules.num_players}")
    # Chips are whole, so a wager such as $0.50 means that they are cents.
    chip = Decimal("0.01" if re.search(r"\.\d*[1-9]", betting) else 1)
    if any(stacks):
        pairs = zip(stacks, rules.starting_stacks, strict=True)
        rules = replace(rules, stacks=[_stack(typed, chip) if typed else s for typed, s in pairs])
    given = [_cards(words, rules, seat in own) for seat, words in enumerate(seats)]
    known = [card for hand in given for card in hand if card != "??"]
    if twice := [card for card in known if known.count(card) > 1]:
        raise ValueError(f"{twice[0]} is given twice")
    size = rules.hole_cards + rules.last_street - 2
    hand = Hand(rules, 0, cards=[(each + ["??"] * size)[:size] for each in given], room=Room())
    _bet(hand, betting, own[0], chip)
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


def _stack(amounts: list[str], chip: Decimal) -> int:
    chips = number(amounts[0]) / chip
    if len(amounts) > 1 or chips % 1:
        raise ValueError(f"a seat has one stack, of whole chips, not {' and '.join(amounts)}")
    return int(chips)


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


def _bet(hand: Hand, betting: str, own: int, chip: Decimal) -> None:
    _check_cards(hand)
    street, actions, marks_streets = 3, 0, "/" in betting
    for token in _TOKEN.finditer(betting.lower().replace("?", " ").replace("!", " ")):
        is_action = bool(token["verb"] or token["unknown"])
        street = _STREETS.get(token["street"], street + bool(token["slash"]))
        actions += is_action
        try:
            if (marks_streets or token["street"]) and street != hand.street and not hand.done:
                ended = "is not over" if street > hand.street else "has begun: put a / first"
                raise ValueError(f"{_street(hand)} {ended}")
            if token["unknown"]:
                raise ValueError(f"write complete, raise, {', '.join(WORDS)}")
            if is_action:
                _check_actor(hand, token, own)
                hand.act(action_meant(hand, phrase_of(token), chip))
                _check_cards(hand)
        except ValueError as error:
            said = quoted(token[0])
            where = f"action {actions}, {said}" if is_action else f"{said} after action {actions}"
            raise ValueError(f"{where}: {error}") from None


def _check_actor(hand: Hand, token: re.Match[str], own: int) -> None:
    """An action that says who made it must be that seat's turn."""
    if (actor := hand.actor) is not None and (
        token["rival" if actor == own else "own"] or int(token["seat"] or actor) != actor
    ):
        raise ValueError(f"it is the turn of seat {actor}, showing {' '.join(hand.upcards(actor))}")


def _check_cards(hand: Hand) -> None:
    for seat in range(0 if hand.done else hand.rules.num_players):
        cards = hand.cards(seat) if "??" not in hand.cards(seat)[:1] else hand.upcards(seat)
        if "??" in cards:
            raise ValueError(f"seat {seat} lacks a card for {_street(hand)}")
