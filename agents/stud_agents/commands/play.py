"""`stud play`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import tyro

from stud_agents.commands.options import STYLE, Game, refuse
from stud_agents.terminal import play, take_quiz


@dataclass(frozen=True)
class Options:
    """Play against agents in the terminal."""

    agents: Annotated[
        tuple[str, ...], tyro.conf.Positional, tyro.conf.arg(metavar="AGENT ...")
    ] = ()
    """Who fills the other seats, in turn. Unless given, the strongest shipped agent."""
    tournament: bool = False
    """The stakes rise, and a seat that runs out of chips is out."""
    hands: int | None = None
    """Leave after this many hands."""
    quiz: bool = False
    """Answer single decisions from the test set, and see each action's value after."""
    questions: int | None = None
    """Leave after this many of those."""
    seed: int | None = None
    """The same seed deals the same cards."""
    coach: str | None = None
    """The agent whose play a hint shows. Unless given, the first opponent."""
    out: Path = Path("hands")
    """The folder in which each sitting gets a new PHH file."""
    config: str | None = None
    """A TOML file whose [rules] to play by."""
    game: Game = field(default_factory=Game)


def main(arguments: list[str]) -> int:
    options = tyro.cli(Options, args=arguments, prog="stud play", config=STYLE)
    if options.quiz or options.questions is not None:
        if options.agents:
            raise ValueError("the quiz's opponent is always yardstick, so name no agent")
        refuse(options, "tournament hands coach out config", "--quiz")
        take_quiz(options.questions, **options.game.of_the_test_set(), seed=options.seed)
        return 0
    rules = options.game.rules(options.agents, len(options.agents) + 1, options.config)
    play(
        options.agents,
        rules,
        hands=options.hands,
        tournament=options.tournament,
        seed=options.seed,
        coach=options.coach,
        out=options.out,
    )
    return 0
