"""`stud quiz`"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import tyro

from stud_agents.commands.options import STYLE, Game, refuse
from stud_agents.commands.progress import progress_bar
from stud_agents.quizzes.held_out import held_out_quiz
from stud_agents.quizzes.question import Row
from stud_agents.quizzes.training_set import PRECISION, quiz
from stud_env.files import cannot_write, printable

COUNT = 1000


@dataclass(frozen=True)
class Options:
    """Write questions: each is one decision, with the value of every legal action."""

    out: Path
    """A new file, with a line of JSON for each. After a stop it keeps those that were done."""
    count: int | None = None
    """How many: 1,000, or all of the test set."""
    seed: int = 0
    opponent: str | None = None
    """The agent in every other seat: yardstick, or heuristic in a game that it does not play."""
    precision: float = PRECISION
    """Half of each value's 95% interval, in small bets."""
    test_set: bool = False
    """Write the fixed test set's questions, and not fresh ones."""
    config: str | None = None
    """A TOML file whose [rules] to play by."""
    game: Game = field(default_factory=Game)


def main(arguments: list[str]) -> int:
    options = tyro.cli(Options, prog="stud quiz", args=arguments, config=STYLE)
    rows, count = _rows(options)
    try:
        options.out.parent.mkdir(parents=True, exist_ok=True)
        file = options.out.open("x", encoding="utf-8", newline="\n", buffering=1)
    except OSError as error:
        raise cannot_write(options.out, error) from None
    try:
        with file, progress_bar("questions") as show:
            for number, row in enumerate(rows, 1):
                file.write(json.dumps(row) + "\n")
                show(number / count)
    finally:
        if not options.out.stat().st_size:
            options.out.unlink()
    print(printable(f"Wrote {count:,} questions against {row['opponent']} to {options.out}."))
    return 0


def _rows(options: Options) -> tuple[Iterator[Row], int]:
    if options.test_set:
        refuse(options, "seed opponent precision config", "--test-set")
        rows = list(held_out_quiz(options.count, **options.game.of_the_test_set()))
        return iter(rows), len(rows)
    rules = options.game.rules([*filter(None, [options.opponent])], 2, options.config)
    count = COUNT if options.count is None else options.count
    opponent, precision = options.opponent, options.precision
    return quiz(rules, count, options.seed, opponent=opponent, precision=precision), count
