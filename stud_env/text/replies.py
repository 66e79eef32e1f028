"""The action that a reply ends with."""

import re
from contextlib import suppress

from stud_env.hand import Hand
from stud_env.native.records import Array
from stud_env.rules import Action
from stud_env.text.action_words import MEANINGS, PHRASE, Phrase, action_meant, phrase_of

ENDING = 1000  # characters of a reply, at most, are read
IN_WORDS = "fold", "check or call", "bring in", "complete", "bet or raise", "big bet", "all-in"

_SPOKEN = re.compile(rf"(?<![\w'-]){PHRASE.pattern}(?![ -](?:pair|ended))")
_MARKUP = re.compile(r"</?\w+>|\\[a-z]+|[*_`\"“”{}\[\]#]|(?<![a-z])'|'(?![a-z])")
_SENTENCE_END = re.compile(r"[.!?]+(?!\d)|\n")
_CONCLUSION = re.compile(r"\b(?:so|therefore|thus|but|answer is|action is)\b|:|->|=>|→")
_PARTICIPLE = re.compile(r"\bi(?:'m| am) (?:(fold|check|call|bet)t?ing|(rais|complet)ing)")
# What comes before a play that the player does not make: a refusal, another's play, or a noun.
_REFUSED = re.compile(
    r"(?:\b(?:not|never|no|cannot|than|instead of|without|if i)|n't)(?: (?:\w+ ){0,2}to| \w+)? $"
)
_THEIRS = re.compile(r"\b(?:he|she|they|villain|opponent|seat \d)(?:'\w+| \w+)? $")
_NOUN = re.compile(r"\b(?:the|his|her|their|this|that|your|any|another|to an?)(?: \w+)? $")
_INDEFINITE = re.compile(r"\ban?(?: \w+)? $")


def parse(reply: str, mask: Array, hand: Hand | None = None) -> Action:
    """The action that a reply ends with, in players' words. It may reason first.

    Args:
        reply: Its last sentence names one action, as "fold", "I call" or "Action: raise to 8" do.
        mask: The seat's action mask.
        hand: The hand, if it is known. Then an amount chooses between two sizes of bet, and "check"
            is refused when it would be a call. A mask alone cannot tell those.

    Raises:
        ValueError: It names no action, several, or an illegal one. It lists the legal ones.

    >>> parse("He raises a lot, so I will not fold. I call his bet.", [1, 1, 0, 0, 1, 0, 0])
    <Action.CHECK_CALL: 1>
    """
    if len(mask) != len(Action):
        raise ValueError(f"a mask has {len(Action)} entries, not {len(mask)}")
    legal = [action for action in Action if mask[action]]
    phrases = _phrases(reply) if isinstance(reply, str) else []
    if len({MEANINGS[phrase.play][0] for phrase in phrases}) != 1:
        cause = f"ends with {'more than one action' if phrases else 'no action'}"
    elif (action := _action(phrases[-1], legal, hand)) is not None:
        return action
    else:
        cause = f"ends with {phrases[-1].play}, which is not allowed now"
    words = {"check or call": "call" if hand.to_call else "check"} if hand else {}
    allowed = ", ".join(words.get(IN_WORDS[action], IN_WORDS[action]) for action in legal)
    raise ValueError(f"the reply {cause}; end it with one of: {allowed or 'nothing, out of turn'}")


def _phrases(reply: str) -> list[Phrase]:
    """The plays that the last sentence, or its conclusion, says that the player makes."""
    text = _MARKUP.sub(" ", reply[-ENDING:].lower().replace("\u2019", "'").split("</think>")[-1])
    text = _PARTICIPLE.sub(lambda said: f"i {said[1] or said[2] + 'e'}", text)
    text = re.sub(r"(?<=[\d)]), all-in", " all-in", text)  # as a price is offered
    sentences = [part for part in _SENTENCE_END.split(text) if re.search("[a-z]", part)]
    for clause in reversed(_CONCLUSION.split(sentences[-1] if sentences else "")):
        clause, verbs, nouns = " ".join(clause.split()), list[Phrase](), list[Phrase]()
        found = [m for m in _SPOKEN.finditer(clause) if len(m["verb"]) > 2 or m[0] == clause]
        for said in found:
            before = clause[: said.start()]
            if not any(pattern.search(before) for pattern in (_REFUSED, _THEIRS, _NOUN)):
                (nouns if _INDEFINITE.search(before) else verbs).append(phrase_of(said))
        if found:
            return verbs or nouns
    return []


def _action(phrase: Phrase, legal: list[Action], hand: Hand | None) -> Action | None:
    """In fixed limit a wrong amount still leaves the action clear."""
    if hand and Action.DECLARE_ALL_IN not in legal:
        with suppress(ValueError):
            return action_meant(hand, phrase)
        if phrase.play == "check":
            return None
    meant = [Action.DECLARE_ALL_IN] if phrase.play == "all-in" else MEANINGS[phrase.play]
    return next((action for action in meant if action in legal), None)


def asked_again(prompt: str, error: ValueError) -> str:
    return f"{prompt}\nThat could not be read: {error}."
