"""`stud sweep`"""

import sys
from dataclasses import dataclass
from pathlib import Path

import tyro

from stud_agents.commands.options import STYLE
from stud_agents.commands.progress import progress_bar
from stud_agents.experiments.curves import Clock
from stud_agents.experiments.results_table import Markup
from stud_agents.experiments.sweeping import TABLE_FILES, default_folder, sweep
from stud_env.files import printable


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
    seeds: tuple[int, ...] = ()
    """In place of the config's."""
    decisions: int | None = None
    """Each run's budget, in place of the config's."""
    jobs: int = 0
    """Runs to train at once. 0 fills the cores, if the sweep is long."""
    table: Markup = "markdown"
    """How to print the results. Both forms are written to the folder."""
    ray_address: str | None = None
    """Run on this Ray cluster."""
    clock: Clock = "decisions"
    """The plot's horizontal axis."""


def main(arguments: list[str]) -> int:
    options = tyro.cli(Options, prog="stud sweep", args=arguments, config=STYLE)
    out = options.out or default_folder(options.config)
    with progress_bar("sweep") as show:
        sweep(
            options.config,
            out,
            algorithms=options.algorithms,
            games=options.games,
            seeds=options.seeds,
            decisions=options.decisions,
            jobs=options.jobs,
            ray_address=options.ray_address,
            clock=options.clock,
            on_progress=show,
        )
    print((out / TABLE_FILES[options.table]).read_text(encoding="utf-8"), end="")
    print(printable(f"The runs, curves and tables are in {out}."), file=sys.stderr)
    return 0
