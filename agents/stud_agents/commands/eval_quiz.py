"""What `stud eval --quiz` prints."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from stud_agents.commands.output import print_columns, print_replies
from stud_agents.quizzes.grading import Loss, QuizScore
from stud_agents.storage import as_json
from stud_env.announcements import STREETS
from stud_env.files import printable


def print_scores(scores: Sequence[QuizScore], json: bool) -> None:
    """Two agents also get their difference."""
    difference = scores[0].less(scores[1]) if len(scores) == 2 else None
    if json:
        each = [{k: v for k, v in asdict(score).items() if k != "losses"} for score in scores]
        several = {"results": each, "difference": difference and asdict(difference)}
        print(as_json(several if each[1:] else each[0]))
        return
    columns = [_parts(score) for score in scores]
    parts = dict.fromkeys(part for each in sorted(columns, key=len)[::-1] for part in each)
    print(f"Small bets given up a decision, with 95% intervals, on test set {scores[0].version}")
    rows = [(part, *(str(column.get(part, "")) for column in columns)) for part in parts]
    counts = "Questions", *(f"{score.questions:,}" for score in scores)
    print_columns(("", *(score.agent for score in scores)), [counts, *rows])
    if difference:
        names = f"{scores[0].agent} less {scores[1].agent}"
        print(printable(f"{names}: {difference}, on {difference.questions:,} questions."))
    for score in scores:
        for game in score.skipped:
            print(printable(f"{score.agent} does not play {game}."))
        print_replies(score.agent, score.replies, "questions")


def _parts(score: QuizScore) -> dict[Any, Loss]:
    return {
        "All": score,
        **{f"{STREETS[street]} street": loss for street, loss in score.by_street.items()},
        **{variant.title(): loss for variant, loss in score.by_variant.items()},
        **{f"{seats} seats": loss for seats, loss in score.by_players.items()},
    }
