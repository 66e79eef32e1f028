"""`stud chart`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import tyro

from stud_agents.chart import chart
from stud_agents.chart.drawing import By
from stud_agents.commands.options import Game
from stud_agents.experiments.plots import check_picture, save_figure
from stud_env.files import printable
from stud_env.rules import MAX_SEATS, Variant


@dataclass(frozen=True)
class Options:
    """Draw how an agent plays third street."""

    agent: Annotated[str, tyro.conf.Positional, tyro.conf.arg(metavar="AGENT")]
    """A scripted or shipped agent, a run's folder, or module:attribute."""
    out: Path = Path("third-street.png")
    """The picture: .png, .svg or .pdf."""
    by: By = "door"
    """The columns: one opponent's door card, or at a full table the position or the dead cards."""
    players: int | None = None
    """Unless given, what a learned agent was trained for, or else two, or a full table of eight."""
    variant: Variant | None = None
    """Unless given, what a learned agent was trained for, or high."""


def main(arguments: list[str]) -> int:
    options = tyro.cli(Options, args=arguments, prog="stud chart", config=[tyro.conf.DisallowNone])
    check_picture(options.out)
    seats = 2 if options.by == "door" else MAX_SEATS
    rules = Game(options.players, options.variant).rules([options.agent], seats)
    save_figure(chart(options.agent, rules, options.by), options.out)
    print(printable(f"Wrote {options.out}"))
    return 0
