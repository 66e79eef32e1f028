"""One decision with the value of each legal action, and the row that it is written as."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from stud_agents import storage
from stud_env import NUM_ACTIONS, Array, Hand, Rules, text
from stud_env.text.action_words import label_of

UNREADABLE = 1.0  # small bets that a reply loses beyond the worst action, if it cannot be read
# What a row must keep, for its question to be dealt and graded again.
COLUMNS = "format", "rules", "seed", "history", "opponent", "values", "best"

Row = dict[str, Any]


def hand_after(rules: Rules, seed: int, history: Sequence[int]) -> Hand:
    hand = Hand(rules, seed)
    for action in history:
        hand.act(action)
    return hand


@dataclass(frozen=True)
class Question:
    """The decision that is due once the hand with this `seed` has had the actions in `history`."""

    rules: Rules
    seed: int
    history: Sequence[int]
    opponent: str
    """The agent in every other seat."""
    values: Sequence[float]
    """Of each legal action in turn, in small bets from here on. Folding is worth 0."""
    best: int
    """The place among those of the answer. If it was chosen on other deals than gave the values,
    another action may seem a little better."""

    @cached_property
    def hand(self) -> Hand:
        return hand_after(self.rules, self.seed, self.history)

    @property
    def seen(self) -> dict[str, Array]:
        """The compact observation and the mask of the seat to act."""
        return self.hand.observe(self.hand.actor or 0, "compact")

    @property
    def choices(self) -> list[str]:
        return [label_of(self.hand, action) for action in self.hand.legal_actions()]

    @property
    def losses(self) -> Array:
        """[7]: the small bets that each action gives up. A masked-out one counts as unreadable."""
        losses = np.full(NUM_ACTIONS, self._loss_if_unreadable)
        losses[self.hand.legal_actions()] = self.values[self.best] - np.asarray(self.values)
        return losses

    @property
    def _loss_if_unreadable(self) -> float:
        return self.values[self.best] - min(self.values) + UNREADABLE

    def read(self, reply: str | None) -> int:
        """The action that a reply states, or a ValueError."""
        return text.parse(reply, self.seen["action_mask"], self.hand)

    def loss_of(self, reply: str | None) -> float:
        try:
            action = self.read(reply)
        except ValueError:
            return self._loss_if_unreadable
        return float(self.losses[action])

    def row(self) -> Row:
        """Plain values, each of one type in every game, as `datasets` needs."""
        answer = f"Action: {self.choices[self.best]}"
        return {
            "prompt": [
                {"role": "system", "content": text.system_prompt(self.rules)},
                {"role": "user", "content": text.describe(self.seen, self.rules)},
            ],
            "answer": answer,
            "completion": [{"role": "assistant", "content": answer}],
            "choices": self.choices,
            "values": list(self.values),
            "best": self.best,
            "street": self.hand.street,
            "variant": self.rules.variant,
            "players": self.rules.num_players,
            "opponent": self.opponent,
            "rules": asdict(self.rules) | {"stacks": list(self.rules.starting_stacks)},
            "seed": self.seed,
            "history": list(self.history),
            "format": storage.QUIZ.version,
        }

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> Self:
        if lacking := [column for column in COLUMNS if row.get(column) is None]:
            raise ValueError(f"a question needs the quiz's columns, and lacks {', '.join(lacking)}")
        row = storage.QUIZ.upgraded(dict(row), row["format"], "the question")
        question = cls(Rules.of(**row["rules"]), **{name: row[name] for name in COLUMNS[2:]})
        if not 0 <= question.best < len(question.values) == len(question.hand.legal_actions()):
            raise ValueError(f"the question with seed {question.seed} has the values of another")
        return question
