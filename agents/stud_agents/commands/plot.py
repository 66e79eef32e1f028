"""`stud plot`"""

from dataclasses import dataclass
from pathlib import Path

import tyro

from stud_agents.experiments.plots import Clock, check_picture, plot_runs
from stud_env.files import printable


@dataclass(frozen=True)
class Options:
    """Draw the learning curves of several runs together."""

    runs: tyro.conf.Positional[tuple[Path, ...]]
    out: Path = Path("curves.png")
    clock: Clock = "decisions"
    """The horizontal axis."""


def main(arguments: list[str]) -> int:
    options = tyro.cli(Options, prog="stud plot", args=arguments)
    if not options.runs:
        raise ValueError("name at least one run's folder")
    check_picture(options.out)
    plot_runs(options.runs, options.out, options.clock)
    print(printable(f"Wrote {options.out}"))
    return 0
