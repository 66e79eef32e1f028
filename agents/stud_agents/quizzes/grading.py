"""What replies and agents give up on questions."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from stud_agents.measure.intervals import ci95
from stud_agents.measure.stopping import keeping_finished
from stud_agents.quizzes.held_out import VERSION, held_out
from stud_agents.quizzes.question import COLUMNS, Question
from stud_env import Agent, CompactPolicy, Rules, compact_policy
from stud_env.policies import name_of
from stud_env.policies.traits import OtherGameError

Completion = str | Mapping[str, Any] | Sequence[Mapping[str, Any]] | None


def quiz_reward(completions: Sequence[Completion], **columns: Any) -> list[float]:
    """A reward function for TRL: minus the small bets that each reply gives up, beside the best.

    A reply that cannot be read gets one small bet less than the worst action does.

    Args:
        completions: Each is a string, or chat messages of which the assistant's last is the reply.
        **columns: The quiz's, each a list with an entry for every completion. Others are ignored.
    """
    given = {name: columns[name] for name in COLUMNS if name in columns}
    if isinstance(completions, str) or any(
        isinstance(column, str | int | Mapping) or len(column) != len(completions)
        for column in given.values()
    ):
        raise ValueError("give a list of completions, and each column as a list of the same length")
    rows = ({name: column[n] for name, column in given.items()} for n in range(len(completions)))
    both = zip(rows, completions, strict=True)
    return [0.0 - Question.of(row).loss_of(_reply_in(completion)) for row, completion in both]


def _reply_in(completion: Completion) -> str | None:
    if isinstance(completion, str | None):
        return completion
    messages = [completion] if isinstance(completion, Mapping) else completion
    if not all(isinstance(message, Mapping) for message in messages):
        raise TypeError(f"a completion is a string or chat messages, not {completion!r:.80}")
    said = [
        each.get("content") for each in messages if each.get("role", "assistant") == "assistant"
    ]
    if isinstance(content := said[-1] if said else None, str | None):
        return content
    return "\n".join(part["text"] for part in content if part.get("type") == "text")


@dataclass(frozen=True)
class Loss:
    """Small bets given up a decision."""

    loss: float
    """The mean."""
    ci95: float
    """Half the width of its 95% interval."""
    questions: int

    @classmethod
    def of(cls, losses: Sequence[float]) -> Self:
        """The mean of independent questions' losses."""
        swing = max(map(abs, losses))
        return cls(float(np.mean(losses)), ci95(losses, swing), len(losses))

    def __str__(self) -> str:
        return f"{self.loss:.3f} ± {self.ci95:.3f}"


@dataclass(frozen=True)
class QuizScore(Loss):
    """The outcome of `evaluate_quiz`: an agent's `loss` over the test set, and over its parts."""

    agent: str
    by_street: dict[int, Loss]
    by_variant: dict[str, Loss]
    by_players: dict[int, Loss]
    skipped: list[str]
    """The test set's games that the agent does not play."""
    replies: dict[str, int] | None
    """For a player of text: the replies `given`, those `unreadable`, and its `forfeits`."""
    losses: dict[int, float] = field(repr=False)
    """On each question, by its number."""
    version: int = VERSION
    """Of the test set."""

    def less(self, other: "QuizScore") -> Loss:
        """How much more this agent loses than another, on the questions that both answered.

        Its interval is far narrower than theirs, if they often play alike.
        """
        both = [loss - other.losses[n] for n, loss in self.losses.items() if n in other.losses]
        if not both:
            raise ValueError(f"{self.agent} and {other.agent} answered no question in common")
        return Loss.of(both)


def evaluate_quiz(
    agent: Agent,
    questions: int | None = None,
    *,
    variant: str | None = None,
    players: int | None = None,
) -> QuizScore:
    """Score an agent on the test set: the small bets a decision that it gives up, beside the best.

    Games that the agent does not play are skipped. If it raises, so does this, and the exception's
    `finished` is its score in the games before, or None.

    Args:
        agent: Any agent. A player of text is asked again once if its reply cannot be read, and
            after that it loses one small bet more than the worst action does.
        questions: Only the first so many of the 2,000.
        variant: Only those of "high", "razz" or "hilo".
        players: Only those at 2 seats, or at 6.
    """
    asked, by_game = held_out(questions, variant, players), defaultdict[Rules, list[int]](list)
    for number, question in asked.items():
        by_game[question.rules].append(number)
    policies, losses = _seated(agent, list(by_game)), dict[int, float]()
    replies = Counter[str]()

    def by(part: Callable[[Question], Any]) -> dict[Any, Loss]:
        parts = defaultdict[Any, list[float]](list)
        for number, loss in losses.items():
            parts[part(asked[number])].append(loss)
        return {key: Loss.of(each) for key, each in parts.items()}

    def score() -> QuizScore:
        return QuizScore(
            **vars(Loss.of([*losses.values()])),
            agent=name_of(agent),
            by_street=dict(sorted(by(lambda each: each.hand.street).items())),
            by_variant=by(lambda each: each.rules.variant),
            by_players=by(lambda each: each.rules.num_players),
            skipped=[str(rules) for rules in by_game if rules not in policies],
            replies=dict(replies) or None,
            losses=dict(sorted(losses.items())),
        )

    def so_far() -> tuple[QuizScore | None, str]:
        return (score(), f"Before that: {score()} in {len(losses):,}.") if losses else (None, "")

    with keeping_finished(so_far):
        for rules, policy in policies.items():
            before, numbers = Counter(policy.replies), by_game[rules]
            compact, masks = map(
                np.array, zip(*(asked[n].seen.values() for n in numbers), strict=True)
            )
            for number, mix in zip(numbers, policy.choose(compact, masks), strict=True):
                losses[number] = float(mix @ asked[number].losses)
            replies.update({kind: n - before[kind] for kind, n in (policy.replies or {}).items()})
    return score()


def _seated(agent: Agent, games: list[Rules]) -> dict[Rules, CompactPolicy]:
    policies, refusals = {}, []
    for rules in games:
        try:
            policies[rules] = compact_policy(agent, rules)
        except OtherGameError as error:
            refusals.append(error)
    if not policies:
        raise refusals[0]
    return policies
