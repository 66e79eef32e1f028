"""`stud chart`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import tyro

from stud_agents.chart import chart
from stud_agents.commands.options import Game
from stud_agents.experiments.plots import check_picture, save_figure
from stud_env.files import printable
from stud_env.rules import Variant


@dataclass(frozen=True)
class Options:
    """Draw how an agent plays third street."""

    agent: Annotated[str, tyro.conf.Positional, tyro.conf.arg(metavar="AGENT")]
    """A scripted or shipped agent, a run's folder, or module:attribute."""
    out: Path = Path("third-street.png")
    """The picture: .png, .svg or .pdf."""
    players: int | None = None
    """Unless given, what a learned agent was trained for, or two."""
    variant: Variant | None = None
    """Unless given, what a learned agent was trained for, or high."""


def main(arguments: list[str]) -> int:
    options = tyro.cli(Options, args=arguments, prog="stud chart", config=[tyro.conf.DisallowNone])
    check_picture(options.out)
    rules = Game(options.players, options.variant).rules([options.agent], 2)
    save_figure(chart(options.agent, rules), options.out)
    print(printable(f"Wrote {options.out}"))
    return 0
