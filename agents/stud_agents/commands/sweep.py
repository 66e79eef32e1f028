"""`stud sweep`"""

from dataclasses import dataclass
from pathlib import Path

import tyro

from stud_agents.commands.options import STYLE
from stud_agents.commands.output import print_table
from stud_agents.commands.progress import progress_bar
from stud_agents.experiments.plots import Clock
from stud_agents.experiments.sweeping import default_folder, sweep
from stud_agents.measure.intervals import plus_minus


@dataclass(frozen=True)
class Options:
    """Train algorithms × settings × seeds. Run it again to finish a sweep that was stopped."""

    config: tyro.conf.Positional[str]
    """A TOML file, or a shipped sweep's name."""
    out: Path | None = None
    """For the runs, sweep.json and sweep.png. By default it is in runs/, named for the config."""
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
            ray_address=options.ray_address,
            clock=options.clock,
            on_progress=show,
        )
    print_table(
        f"{out}: msb/hand, with 95% intervals across seeds",
        rows[0].rules,
        ("", *rows[0].scores),
        [
            (row.name, *(plus_minus(*score, sign="") for score in row.scores.values()))
            for row in rows
        ],
    )
    return 0
