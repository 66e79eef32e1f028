"""`stud train`"""

import argparse
import sys
from dataclasses import fields, make_dataclass
from pathlib import Path
from typing import Any

import tyro

from stud_agents.algorithms.finding import ALGORITHMS, find_algorithm
from stud_agents.commands.options import STYLE, Game
from stud_agents.commands.output import print_table
from stud_agents.commands.progress import progress_bar
from stud_agents.experiments.training import finish, has_more_to_do, start
from stud_agents.measure.intervals import plus_minus
from stud_agents.training.loop import Progress, WorkerLost
from stud_agents.training.recipes import DEFAULT_ALGORITHM, Recipe, config_for, overridden
from stud_agents.training.runs import MEASURES, Run
from stud_agents.training.signals import Terminated
from stud_agents.training.workers import follow_if_launched
from stud_env.files import printable


def main(arguments: list[str]) -> int:
    follow_if_launched()
    # The algorithm decides which other flags there are, so it is read first.
    algorithm = arguments[0] if arguments and not arguments[0].startswith("-") else None
    parser = argparse.ArgumentParser(
        "stud train",
        usage=f"stud train [{{{','.join(ALGORITHMS)},module:Class}}] "
        "[--config FILE] [--out DIR] [--opponent AGENT ...] [--start-from AGENT] [SETTINGS]",
        epilog=f"The default is {DEFAULT_ALGORITHM}. `stud train ALGORITHM --help` lists its "
        "settings, which override the config's. ppo, plain-ppo and mmd can train against "
        "opponents, drawn afresh for each hand, and start from a stored network.",
        add_help=algorithm is None,
        allow_abbrev=False,
    )
    parser.add_argument("--config", metavar="FILE", help="a TOML file, or a shipped recipe's name")
    parser.add_argument("--out", type=Path, metavar="DIR", help="a new folder (default: in runs/)")
    parser.add_argument("--resume", type=Path, metavar="DIR", help="carry on with a stopped run")
    given, flags = parser.parse_known_args(arguments[algorithm is not None :])
    if given.resume is None:
        recipe = _recipe(config_for(algorithm, given.config), flags, str(parser.usage))
    else:
        parser.add_argument("--workers", type=int)
        given, flags = parser.parse_known_args(arguments[algorithm is not None :])
        if flags or given.config or given.out:
            parser.error("--resume takes no options but --workers: the run's config.toml has them")
        run = Run.open(given.resume)
        recipe = run.recipe
        config_for(algorithm, run.config_file)  # is it that algorithm's run?

    folder = given.resume
    trains = not folder or has_more_to_do(run)
    try:
        with progress_bar(recipe.algorithm) as show:

            def watch(run: Run, progress: Progress) -> None:
                nonlocal folder
                folder = run.folder
                show(progress.decisions / recipe.settings.decisions, _note(progress))

            if given.resume:
                run = finish(run, watch, given.workers)
            else:
                run = start(recipe, given.out, watch)
    except (KeyboardInterrupt, Terminated):
        if folder:
            print(printable(f"Stopped. To carry on: stud train --resume {folder}"), file=sys.stderr)
        raise
    except WorkerLost as error:
        advice = f"; to carry on: stud train --resume {folder}" if folder else ""
        raise WorkerLost(f"{error}{advice}") from None
    rows = [
        (r["opponent"], plus_minus(r["msb_per_hand"], r["ci95"])) for r in run.report["results"]
    ]
    title = f"Trained {run}" if trains else f"{run} had already finished"
    print_table(title, recipe.rules, ("against", "msb/hand, 95% interval"), rows)
    return 0


def _recipe(config: dict[str, Any], flags: list[str], usage: str) -> Recipe:
    config, flags = _with_agents(config, flags)
    settings = Recipe.of(config).settings
    options = make_dataclass("Options", [("settings", type(settings)), ("game", Game)])
    chosen: Any = tyro.cli(
        options,
        prog=f"stud train {config['algorithm']}",
        description=usage,
        args=flags,
        default=options(settings, Game()),
        config=STYLE[:1],
    )
    rules = config.get("rules", {}) | chosen.game.options()
    return Recipe.of(config | vars(chosen.settings) | {"rules": rules})


def _with_agents(config: dict[str, Any], flags: list[str]) -> tuple[dict[str, Any], list[str]]:
    """The agents, in their game, decide the settings' defaults, so they too are read beforehand."""
    parser = argparse.ArgumentParser("stud train", add_help=False, allow_abbrev=False)
    own = {field.name for field in fields(find_algorithm(config["algorithm"]).Settings)}
    if "opponent" not in own:  # a plug-in may have a setting of that name
        parser.add_argument("--opponent", nargs="+", action="extend")
    if "start_from" not in own:
        parser.add_argument("--start-from", "--start_from")
    named, flags = parser.parse_known_args(flags)
    config = overridden(config, {key: agent for key, agent in vars(named).items() if agent})
    if config.keys() & vars(named):
        game, _ = tyro.cli(Game, args=flags, return_unknown_args=True, add_help=False, config=STYLE)
        config |= {"rules": config.get("rules", {}) | game.options()}
    return config, flags


def _note(progress: Progress) -> str:
    note = f"{progress.decisions / progress.seconds:,.0f} decisions/s"
    for name, label in MEASURES.items():
        if progress.curve and name in progress.curve[-1]:
            note += f", {label} {progress.curve[-1][name]:+,.0f} msb/hand"
    return note
