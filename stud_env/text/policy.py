"""A function from a prompt to a reply, as a Policy."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from typing import Self

import numpy as np

from stud_env.native.records import Array
from stud_env.policies.scripted import CERTAIN, PASSIVE, first_legal
from stud_env.policies.traits import CompactPolicy, name_of_policy
from stud_env.rules import Action, Rules, whole_number
from stud_env.text.describing import described
from stud_env.text.replies import asked_again, parse

TRIES = 2

Model = Callable[[str], str | None]


class TextPolicy(CompactPolicy):
    """What `as_policy` makes. It plays any game, since each prompt says which it is."""

    def __init__(self, reply_to: Model, rules: Rules, threads: int) -> None:
        self.reply_to, self.rules, self.threads = reply_to, rules, threads
        self.__name__ = name_of_policy(reply_to)
        self.memoryless = bool(getattr(reply_to, "memoryless", False))
        self.replies: Counter[str] = Counter(given=0, unreadable=0, forfeits=0)
        """How many were `given`, how many of those were `unreadable`, and the `forfeits`."""

    def for_rules(self, rules: Rules) -> Self:
        """The same player, at another table."""
        policy = copy(self)  # which shares the counts
        policy.rules = rules
        return policy

    def choose(self, compact: Array, masks: Array) -> Array:
        """Certainty of the action in each reply, or of a masked-out one where it forfeits."""
        with ThreadPoolExecutor(self.threads) as pool:
            answers = list((pool.map if self.threads > 1 else map)(self._ask, compact, masks))
        for _, unreadable in answers:
            given = min(unreadable + 1, TRIES)
            self.replies.update(given=given, unreadable=unreadable, forfeits=unreadable // TRIES)
        return np.asarray(CERTAIN[[action for action, _ in answers]], np.float64)

    def play(self, compact: Array, masks: Array) -> Array:
        """The same for callers that need a legal action: a forfeit folds, or else checks."""
        chosen = self.choose(compact, masks)
        legal = (chosen * masks).any(axis=1, keepdims=True)
        return np.where(legal, chosen, first_legal(masks, (Action.FOLD, *PASSIVE)))

    def _ask(self, compact: Array, mask: Array) -> tuple[int, int]:
        """The action, and how many replies could not be read."""
        prompt, hand = described(compact, self.rules)
        for unreadable in range(TRIES):
            if not isinstance(reply := self.reply_to(prompt), str | None):
                raise TypeError(f"{self.__name__} must return a str, not {type(reply).__name__}")
            try:
                return parse(reply, mask, hand), unreadable
            except ValueError as error:
                prompt = asked_again(prompt, error)
        return int(mask.argmin()), TRIES


def as_policy(reply_to: Model, rules: Rules | None = None, *, threads: int = 1) -> TextPolicy:
    """Make a Policy of any function from a prompt to a reply, such as a language model.

    It is called with `describe`'s text at each decision, and its reply is read by `parse`. One that
    cannot be read, such as None, is asked again once, with the reason, and a second forfeits the
    hand. If the function keeps no history, set `memoryless = True` on it or on the policy.

    Args:
        reply_to: The function. It is told no rules, so give a model `system_prompt` yourself.
        rules: The game to play unless another is named.
        threads: How many calls to make at once, as suits a remote service.
    """
    return TextPolicy(reply_to, Rules.of(rules), whole_number("threads", threads, 1, 1024))
