"""The test set, which never changes."""

import json
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice, product
from math import ceil
from pathlib import Path

import numpy as np

from stud_agents.catalog import YARDSTICK
from stud_agents.quizzes.question import Question, Row
from stud_agents.quizzes.setting import questions, values_within
from stud_agents.search.values import Position
from stud_agents.training.processes import in_order
from stud_env import Rules, compact_policy
from stud_env.files import replacing
from stud_env.rules import VARIANTS, refuse_unknown, whole_number

VERSION, SIZE = 1, 2000
FILE = Path(__file__).with_name(f"held-out-{VERSION}.jsonl")
SEATS = 2, 6
GAMES = [Rules(seats, variant) for seats, variant in product(SEATS, VARIANTS)]
CHOOSING, SCORING = 0.2, 0.1  # the precision of the values that choose an answer, and that grade
QUESTIONS_A_JOB = 25


@cache
def _all() -> list[Question]:
    rows = map(json.loads, FILE.read_text(encoding="utf-8").splitlines())
    return [Question(GAMES[row.pop("game")], opponent=YARDSTICK, **row) for row in rows]


def held_out(
    count: int | None = None, variant: str | None = None, players: int | None = None
) -> dict[int, Question]:
    """By their numbers. Games and streets take turns, so the first few are a fair sample."""
    refuse_unknown("variant", filter(None, [variant]), VARIANTS)
    if players not in (None, *SEATS):
        raise ValueError(f"the test set has two seats and six, not {players!r}")
    wanted = (
        (number, each)
        for number, each in enumerate(_all())
        if variant in (None, each.rules.variant) and players in (None, each.rules.num_players)
    )
    return dict(
        islice(wanted, None if count is None else whole_number("questions", count, 1, SIZE))
    )


def held_out_quiz(
    questions: int | None = None, *, variant: str | None = None, players: int | None = None
) -> Iterator[Row]:
    """Yield the test set's 2,000 questions, in the form of `quiz`'s.

    Args:
        questions: Only the first so many.
        variant: Only those of "high", "razz" or "hilo".
        players: Only those at 2 seats, or at 6.
    """
    return (each.row() for each in held_out(questions, variant, players).values())


@cache
def _observations(rules: Rules) -> set[bytes]:
    return {each.seen["observation"].tobytes() for each in _all() if each.rules.game == rules.game}


def is_held_out(question: Question) -> bool:
    """It goes by what the seat sees, since on third street other deals can look just the same."""
    return question.seen["observation"].tobytes() in _observations(question.rules)


def _lines(game: int, job: int) -> list[str]:
    # No seed of a user's has a spawn key, so these deals are apart from all of theirs.
    rng = np.random.default_rng(np.random.SeedSequence(VERSION, spawn_key=(game, job)))
    agent, lines = compact_policy(YARDSTICK, GAMES[game]), []
    for each in islice(questions(GAMES[game], agent, YARDSTICK, CHOOSING, rng), QUESTIONS_A_JOB):
        fresh = values_within(SCORING, Position.of(each.hand, agent), rng)
        row = {"game": game, "seed": each.seed, "history": each.history, "best": each.best}
        lines.append(json.dumps(row | {"values": fresh.tolist()}, separators=(",", ":")) + "\n")
    return lines


def make() -> None:
    """Write the file. Any change to what this writes needs a new VERSION."""
    rounds = range(ceil(SIZE / QUESTIONS_A_JOB / len(GAMES)))
    done = list(in_order(_lines, [(game, job) for job in rounds for game in range(len(GAMES))]))
    by_game = (chain.from_iterable(done[game :: len(GAMES)]) for game in range(len(GAMES)))
    with replacing(FILE) as draft:
        mixed = chain.from_iterable(zip(*by_game, strict=True))
        draft.write_text("".join(islice(mixed, SIZE)), encoding="utf-8", newline="\n")
