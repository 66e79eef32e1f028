"""Fresh questions, as many as are wanted, set on every core."""

from collections.abc import Iterator
from itertools import filterfalse, islice
from numbers import Real

import numpy as np

from stud_agents.catalog import YARDSTICK, plays
from stud_agents.quizzes.held_out import is_held_out
from stud_agents.quizzes.question import Row
from stud_agents.quizzes.setting import questions
from stud_agents.training.processes import in_order
from stud_env import Rules, compact_policy
from stud_env.policies import name_of
from stud_env.rules import whole_number

PRECISION = 0.3
MAX_COUNT = 10**7
QUESTIONS_A_JOB = 25  # each job has a seed of its own, so the number of cores changes nothing


def quiz(
    rules: Rules | None = None,
    count: int = 1000,
    seed: int = 0,
    *,
    opponent: str | None = None,
    precision: float = PRECISION,
) -> Iterator[Row]:
    """Yield fresh questions: each is one decision, with the value of every legal action.

    None of them is in the test set. A larger `count` gives the same ones, and then more.

    Args:
        rules: The game.
        count: How many, up to ten million.
        seed: Decides them all.
        opponent: The name of the agent in every other seat: `yardstick` by default, or `heuristic`
            in a game that it does not play.
        precision: Half of each value's 95% interval, in small bets. Halving it takes about four
            times as long.

    Returns:
        Rows of plain values. The `prompt` is chat messages, and the `answer` is the best reply.
    """
    rules, count = Rules.of(rules), whole_number("count", count, 1, MAX_COUNT)
    seed = whole_number("seed", seed, 0, 2**64 - 1)
    if not (isinstance(precision, Real) and 0.01 <= precision <= 10):
        raise ValueError(f"precision is from 0.01 to 10 small bets, not {precision!r}")
    if callable(opponent):
        raise TypeError("give the opponent's name, such as module:attribute, for the rows to keep")
    name = name_of(opponent or (YARDSTICK if plays(YARDSTICK, rules) else "heuristic"))
    if compact_policy(name, rules).replies is not None:
        raise ValueError(f"{name} is a player of text, and this would ask it millions of questions")
    jobs = [
        (rules, name, precision, [seed, start], min(QUESTIONS_A_JOB, count - start))
        for start in range(0, count, QUESTIONS_A_JOB)
    ]
    return (row for rows in in_order(_rows, jobs) for row in rows)


def _rows(rules: Rules, opponent: str, precision: float, seed: list[int], count: int) -> list[Row]:
    rng, agent = np.random.default_rng(seed), compact_policy(opponent, rules)
    found = questions(rules, agent, opponent, precision, rng)
    return [each.row() for each in islice(filterfalse(is_held_out, found), count)]
