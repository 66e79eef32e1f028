"""`stud plot`"""

from dataclasses import dataclass
from pathlib import Path

import tyro

from stud_agents.experiments.curves import Clock
from stud_agents.experiments.plots import plot
from stud_env.files import printable


@dataclass(frozen=True)
class Options:
    """Draw the learning curves of runs and sweeps, with a band over each algorithm's seeds."""

    runs: tyro.conf.Positional[tuple[Path, ...]]
    """The folders of runs or of sweeps."""
    out: Path = Path("curves.png")
    clock: Clock = "decisions"
    """The horizontal axis."""


def main(arguments: list[str]) -> int:
    options = tyro.cli(Options, prog="stud plot", args=arguments)
    if not options.runs:
        raise ValueError("name at least one run's or sweep's folder")
    plot(options.runs, options.out, options.clock)
    print(printable(f"Wrote {options.out}"))
    return 0
