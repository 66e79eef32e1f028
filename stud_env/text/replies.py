"""The action that a reply states. Prose is never guessed at."""

import re
from collections.abc import Iterator
from contextlib import suppress

from stud_env.hand import Hand
from stud_env.native.records import Array
from stud_env.rules import Action
from stud_env.text.action_words import MEANINGS, PHRASE, Phrase, action_meant, phrase_of
from stud_env.text.reasoning import without_reasoning

HOW_TO_REPLY = 'Give it as a last line of "Action: ...".'
IN_WORDS = "fold", "check or call", "bring in", "complete", "bet or raise", "big bet", "all-in"
MAX_REPLY = 2**21  # characters
ENDING = 1000  # of them hold any last sentence that can be read

# The ways of stating an answer, but for JSON. Each has the answer as its one group.
_STATEMENTS = (
    re.compile(
        r"(?:^|[.!] )[ \t>#*_`+•-]{0,12}(?:\d\. [*_]{0,3})?"
        r"(?:(?:(?:my|final|chosen) ){0,2}action|(?:my )?final (?:answer|decision))"
        r"[ *_`]{0,6}[:\uff1a](?=[\s*_`]{0,20}(.{0,300}))",
        re.MULTILINE,
    ),
    re.compile(r"<(?:answer|action)>(?=([^<]{0,300})(?:</|\Z))"),
    re.compile(r"\\boxed ?\{(?=((?:[^{}]|\{[^{}]{0,99}\}){0,99})\})"),
)
_JSON = re.compile(
    r"""[{}]|["']action["']\s{0,9}:\s{0,9}(?:["'](?P<action>[^"\n]{0,99}?)["'](?!\w))?"""
    r"""|["']amount["']\s{0,9}:\s{0,9}["']?(?P<amount>\d{1,15})"""
)
_MARKUP = re.compile(r"</?\w+>|\\(?:[a-z]+|.)|[*_`\"“”{}\[\]]|\$(?!\d)|(?<![a-z])'|'(?![a-z])")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\s*\n\s*")
_LEAD_IN = re.compile(
    r"(?:(?:so|therefore|thus|ok|okay),? )?"
    r"(?:(?:(?:my|the|final) ){0,2}(?:action|answer|decision|move|choice)(?: is:?| ?:) ?)?"
    r"(?:(?:i|we)(?:'ll| will|(?:'m| am)(?: going to)?| (?:choose|decide) to)? |let's )?(?:just )?"
)
# Other ways of writing a play, which the words of a typed spot lack.
_REWORDINGS = {
    r"^(fold|check|call|bet)t?ing\b": r"\1",
    r"^(rais|complet)ing\b": r"\1e",
    r"^check(?: or | ?/ ?| )call\b": "check-or-call",
    r"^bet(?: or | ?/ ?)raise\b|^small (?:bet|raise)\b": "bet",
    r", all-in": " all-in",  # as a price is offered
}
_OBJECT = r"(?: (?:the|his|her|their) (?:bet|raise|bring-in))?(?: chips?\b)?"
_CHOICE = re.compile(rf"(?:(?P<either>check-or-call)|{PHRASE.pattern}){_OBJECT}(?P<rest>.*)")
# What may follow a stated answer in its sentence: a reason, or a remark that takes nothing back.
_REASON = re.compile(r"[ ,(\u2013\u2014-]+(?:because|since) .*")
_REMARK = re.compile(r" ?[(\u2013\u2014].*| -+ .*")
_DOUBT = re.compile(rf"\?|\b(?:or|no|not|never|wait|if|unless|but|instead|{PHRASE.pattern})\b")


def parse(reply: str | None, mask: Array, hand: Hand | None = None) -> Action:
    """The action that a reply states, in players' words. It may reason first.

    Args:
        reply: Outside its reasoning, it has a line of "Action: ...", a JSON "action", an <answer>
            or <action> tag, or a \\boxed{} answer. Failing those, its last sentence is nothing but
            a choice, such as "I call."
        mask: The seat's action mask.
        hand: The hand, if it is known. Then an amount chooses between two sizes of bet, and "check"
            is refused when it would be a call. A mask alone cannot tell those.

    Raises:
        ValueError: It states no action, several, or an illegal one. It lists the legal ones.

    >>> parse("Action: call\\nThese are too good to fold.", [1, 1, 0, 0, 1, 0, 0])
    <Action.CHECK_CALL: 1>
    """
    if len(mask) != len(Action):
        raise ValueError(f"a mask has {len(Action)} entries, not {len(mask)}")
    legal = [action for action in Action if mask[action]]
    try:
        meant = {_action(phrase, legal, hand) for phrase in _choices(reply)}
        if len(meant) == 1:
            return meant.pop()
        cause = f"states {'more than one action' if meant else 'no action'}"
    except ValueError as error:
        cause = str(error)
    words = {"check or call": "call" if hand.to_call else "check"} if hand else {}
    allowed = ", ".join(words.get(IN_WORDS[action], IN_WORDS[action]) for action in legal)
    ending = f'"Action:" and one of: {allowed}' if legal else "nothing, out of turn"
    raise ValueError(f"the reply {cause}; end it with {ending}")


def _choices(reply: str | None) -> set[Phrase]:
    """Those that it states, or else that of its last sentence."""
    if not isinstance(reply, str):
        return set()
    if len(reply) > MAX_REPLY:
        raise ValueError(f"is longer than {MAX_REPLY:,} characters")
    text = without_reasoning(reply.lower().replace("\u2019", "'").replace("\r", "\n").strip())
    if text is None:
        raise ValueError("never closes its reasoning")
    found = [(said.start(), said[1]) for form in _STATEMENTS for said in form.finditer(text)]
    if not (statements := [answer for _, answer in sorted([*found, *_json_actions(text)])]):
        return _last_sentence(text)
    stated = {answer: _stated(answer) for answer in set(statements)}
    # An earlier one that is no choice, such as our own "Action: ...", takes nothing from the last.
    return set(filter(None, stated.values())) if stated[statements[-1]] else set()


def _json_actions(text: str) -> Iterator[tuple[int, str]]:
    """Where each outermost object's "action" stands, and what it says, with any "amount"."""
    depth, actions, amount = 0, list[tuple[int, str]](), ""
    for part in _JSON.finditer(text + "}"):  # it may have been cut off
        if part[0] in "{}":
            depth = depth + 1 if part[0] == "{" else max(depth - 1, 0)
        elif depth == 1 and part["amount"]:
            amount = f" {part['amount']}"
        elif depth == 1:
            actions.append((part.start(), part["action"] or ""))
        if not depth:
            yield from ((at, said + amount * said.isalpha()) for at, said in actions)
            actions, amount = [], ""


def _sentences(text: str) -> list[str]:
    parts = _SENTENCE_END.split(re.sub(r"[^\S\n]+", " ", _MARKUP.sub(" ", text)))
    return [re.sub(r" (?=[.!:,])", "", part.strip()) for part in parts if part.strip(" .!")]


def _opening_choice(sentence: str) -> re.Match[str] | None:
    words = _LEAD_IN.sub("", sentence.removesuffix(".").rstrip("!"), count=1)
    for pattern, usual in _REWORDINGS.items():
        words = re.sub(pattern, usual, words)
    return _CHOICE.fullmatch(words)


def _phrase(choice: re.Match[str]) -> Phrase:
    return Phrase("call", None, None, False, False) if choice["either"] else phrase_of(choice)


def _stated(answer: str) -> Phrase | None:
    """The choice that a stated answer begins with, if its sentence leaves it at that."""
    if choice := _opening_choice(next(iter(_sentences(answer)), "")):
        rest = choice["rest"]
        if not rest or _REASON.fullmatch(rest) or (_REMARK.match(rest) and not _DOUBT.search(rest)):
            return _phrase(choice)
    return None


def _last_sentence(text: str) -> set[Phrase]:
    """Its choice, if it is nothing else, and is no option in a list or a thought that broke off."""
    *before, last = _sentences(text[-ENDING:]) or [""]
    if not (choice := _opening_choice(last)) or choice["rest"]:
        return set()
    if before:
        numbered = re.fullmatch(r"\d+\.", before[-1])
        bulleted = re.search(r"^[ \t]*\* .*\s*\Z", text[-ENDING:], re.MULTILINE)
        supposed = re.match(r"(?:if|when|option|alternatively)\b.*[:,]$", before[-1])
        # Among prose, "K" is a card, "I raised." is history, and "Calling" begins a sentence.
        other_use = re.search(r"^\w\w?$|(?:s|ed|brought)\b", choice["verb"] or "")
        broken_off = re.match(r"\w+ing\b[^.!]*$", last)
        if numbered or bulleted or supposed or other_use or broken_off:
            return set()
        if (option := _opening_choice(before[-1])) and not option["rest"]:
            return {_phrase(option), _phrase(choice)}
    return {_phrase(choice)}


def _action(phrase: Phrase, legal: list[Action], hand: Hand | None) -> Action:
    """In fixed limit a wrong amount still leaves the action clear, unless there are two sizes."""
    meant = [Action.DECLARE_ALL_IN] if phrase.play == "all-in" else MEANINGS[phrase.play]
    fits = [action for action in meant if action in legal]
    if hand and Action.DECLARE_ALL_IN not in legal:
        with suppress(ValueError):
            return action_meant(hand, phrase)
        if len(set(map(hand.total_after, fits))) > 1 and (phrase.amount or phrase.total):
            raise ValueError("states an amount that does not tell which bet it means")
    checks_a_bet = phrase.play == "check" and hand and Action.DECLARE_ALL_IN not in legal
    # With no bet to raise, a "check-raise" is a plan that begins with a check.
    if not fits or checks_a_bet or (phrase.play == "reraise" and Action.FOLD not in legal):
        raise ValueError(f"states {phrase.play}, which is not allowed now")
    return fits[0]


def asked_again(prompt: str, error: ValueError) -> str:
    return f"{prompt}\nThat could not be read: {error}."
