"""A function from a prompt to a reply, as a Policy."""

import os
from collections import Counter
from collections.abc import Callable
from copy import copy
from typing import Any, Self

import numpy as np

from stud_env.native.records import Array
from stud_env.policies.scripted import CERTAIN, PASSIVE, first_legal
from stud_env.policies.traits import CompactPolicy, name_of_policy
from stud_env.rules import Action, Rules, whole_number
from stud_env.text.calls import Caller, is_async
from stud_env.text.describing import described
from stud_env.text.replies import asked_again, parse
from stud_env.text.transcript import Transcript

TRIES = 2
ASYNC_CALLS = 16  # at once, by default


class TextPolicy(CompactPolicy):
    """What `as_policy` makes. It plays any game, since each prompt says which it is."""

    def __init__(self, caller: Caller, rules: Rules) -> None:
        self.caller, self.rules, self.__name__ = caller, rules, name_of_policy(caller.function)
        self.memoryless = bool(getattr(caller.function, "memoryless", False))
        self.replies: Counter[str] = Counter(given=0, unreadable=0, forfeits=0)
        """How many were `given`, how many of those were `unreadable`, and the `forfeits`."""

    def for_rules(self, rules: Rules) -> Self:
        """The same player, at another table."""
        policy = copy(self)  # which shares the counts
        policy.rules = rules
        return policy

    def choose(self, compact: Array, masks: Array) -> Array:
        """Certainty of the action in each reply, or of a masked-out one where it forfeits."""
        seen, actions = [described(row, self.rules) for row in compact], masks.argmin(axis=1)
        due = {row: prompt for row, (prompt, _) in enumerate(seen)}
        for _ in range(TRIES):
            asked, due = due, {}
            for row, reply in zip(asked, self.caller.replies_to([*asked.values()]), strict=True):
                try:
                    actions[row] = parse(reply, masks[row], seen[row][1])
                except ValueError as error:
                    due[row] = asked_again(asked[row], error)
            self.replies.update(given=len(asked), unreadable=len(due))
        self.replies.update(forfeits=len(due))
        return np.asarray(CERTAIN[actions], np.float64)

    def play(self, compact: Array, masks: Array) -> Array:
        """The same for callers that need a legal action: a forfeit folds, or else checks."""
        chosen = self.choose(compact, masks)
        legal = (chosen * masks).any(axis=1, keepdims=True)
        return np.where(legal, chosen, first_legal(masks, (Action.FOLD, *PASSIVE)))


def as_policy(
    reply_to: Callable[[Any], Any],
    rules: Rules | None = None,
    *,
    threads: int | None = None,
    batch_size: int | None = None,
    transcript: str | os.PathLike[str] | None = None,
) -> TextPolicy:
    """Make a Policy of any function from a prompt to a reply, such as a language model.

    It is called with `describe`'s text at each decision, and its reply is read by `parse`. One that
    cannot be read, such as None, is asked again once, with the reason, and a second forfeits the
    hand. If the function keeps no history, set `memoryless = True` on it or on the policy.

    Args:
        reply_to: The function, which may be `async`. It is told no rules, so give a model
            `system_prompt` yourself.
        rules: The game to play unless another is named.
        threads: How many calls to make at once: 1 by default, or 16 if the function is `async`.
        batch_size: If given, the function takes a list of up to so many prompts, and returns a
            list of replies.
        transcript: A file that records every prompt and reply. A prompt that is already there gets
            the same reply with no call, so keep a file for each model.
    """
    usual = ASYNC_CALLS if is_async(reply_to) else 1
    caller = Caller(
        reply_to,
        whole_number("threads", usual if threads is None else threads, 1, 1024),
        None if batch_size is None else whole_number("batch_size", batch_size, 1, 2**16),
        None if transcript is None else Transcript(transcript, name_of_policy(reply_to)),
    )
    return TextPolicy(caller, Rules.of(rules))
