"""`stud sweep`"""

from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import tyro

from stud_agents.commands.options import STYLE
from stud_agents.commands.output import print_table
from stud_agents.commands.progress import progress_bar
from stud_agents.experiments.curves import Clock
from stud_agents.experiments.sweep_plans import without_game
from stud_agents.experiments.sweeping import default_folder, sweep
from stud_agents.measure.intervals import plus_minus


@dataclass(frozen=True)
class Options:
    """Train algorithms × settings × seeds. Run it again to finish a sweep that was stopped."""

    config: tyro.conf.Positional[str]
    """A TOML file, or a shipped sweep's name."""
    out: Path | None = None
    """For the runs and their results. By default it is in runs/, named for the config."""
    algorithms: tuple[str, ...] = ()
    """In place of the config's: ours by name, or yours as module:Class."""
    games: tuple[str, ...] = ()
    """Only these of the config's [games]."""
    ray_address: str | None = None
    """Run on this Ray cluster."""
    clock: Clock = "decisions"
    """The plot's horizontal axis."""


def main(arguments: list[str]) -> int:
    options = tyro.cli(Options, prog="stud sweep", args=arguments, config=STYLE)
    out = options.out or default_folder(options.config)
    with progress_bar("sweep") as show:
        rows = sweep(
            options.config,
            out,
            algorithms=options.algorithms,
            games=options.games,
            ray_address=options.ray_address,
            clock=options.clock,
            on_progress=show,
        )
    for rules, group in groupby(rows, lambda row: row.rules):
        scores = {without_game(row.name): row.scores for row in group}
        print_table(
            f"{out}: msb/hand, with 95% intervals across seeds",
            rules,
            ("", *next(iter(scores.values()))),
            [
                (name, *(plus_minus(*s, sign="") for s in row.values()))
                for name, row in scores.items()
            ],
        )
    return 0
