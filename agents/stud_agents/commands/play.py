"""`stud play`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import tyro

from stud_agents.commands.options import Game
from stud_agents.terminal import play
from stud_env.rules import Variant


@dataclass(frozen=True)
class Options:
    """Play against agents in the terminal."""

    agents: Annotated[
        tuple[str, ...], tyro.conf.Positional, tyro.conf.arg(metavar="AGENT ...")
    ] = ()
    """Who fills the other seats, in turn. Unless given, the strongest shipped agent."""
    players: int | None = None
    """Seats, yours included. Unless given, one each, or what a lone agent was trained for."""
    variant: Variant | None = None
    """Unless given, what a learned agent was trained for, or high."""
    hands: int | None = None
    """Leave after this many hands."""
    seed: int | None = None
    """The same seed deals the same cards."""
    coach: str | None = None
    """The agent whose play a hint shows. Unless given, the first opponent."""
    out: Path = Path("hands")
    """The folder in which each sitting gets a new PHH file."""


def main(arguments: list[str]) -> int:
    options = tyro.cli(Options, args=arguments, prog="stud play", config=[tyro.conf.DisallowNone])
    rules = Game(options.players, options.variant).rules(
        options.agents, max(len(options.agents) + 1, 2)
    )
    play(
        options.agents,
        rules,
        hands=options.hands,
        seed=options.seed,
        coach=options.coach,
        out=options.out,
    )
    return 0
