"""Trains algorithms × settings × seeds, and gathers the results across seeds."""

import hashlib
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from stud_agents import storage
from stud_agents.algorithms.finding import ALGORITHMS, as_file_name, forget_edited_plug_ins
from stud_agents.experiments.curves import (
    CURVES_FILE,
    Clock,
    Curve,
    curve_of,
    read_curves,
    write_curves,
)
from stud_agents.experiments.jobs import run_jobs
from stud_agents.experiments.plots import CLOCKS, plot_curves
from stud_agents.experiments.protocol import VERSION
from stud_agents.experiments.results_table import Markup, cut_at, heading, results_tables
from stud_agents.experiments.sweep_plans import plan, without_game
from stud_agents.experiments.training import finish, start
from stud_agents.measure.intervals import ci95
from stud_agents.training.metering import Metered
from stud_agents.training.recipes import MAX_BYTES, RECIPES, Recipe, Source, read_config
from stud_agents.training.runs import MEASURES, Run, about, clear_drafts, runs_in
from stud_env import THREADS, Rules
from stud_env.files import printable, read_text, replacing
from stud_env.rules import refuse_unknown, whole_number

TABLE_FILES: dict[Markup, str] = {"markdown": "results.md", "latex": "results.tex"}
WORTH_PROCESSES = 2_000_000  # decisions: each process takes some seconds to start


@dataclass(frozen=True)
class Row:
    """One algorithm with one choice of settings."""

    name: str
    runs: list[str]
    """Their folders' names."""
    scores: dict[str, tuple[float, float | None]]
    """In msb/hand: the mean across seeds and, given two seeds or more, its 95% interval."""
    rules: Rules


def _digest(config: str) -> str:
    return hashlib.sha256(config.encode()).hexdigest()[:8]


def _new_run(out: Path, recipe: Recipe) -> Run:
    """Its folder is named by the whole of its config, and never takes the place of another run."""
    name = f"{as_file_name(recipe.algorithm)}-seed{recipe.settings.seed}-{_digest(recipe.toml())}"
    runs = (Run(out / (f"{name}-{number}" if number else name)) for number in count())
    return next(run for run in runs if not run.config_file.exists())


def _is_reusable(run: Run) -> bool:
    """Whether known code trained it, and only as a sweep first set it up."""
    with suppress(ValueError):  # it is damaged, or of a plug-in that has changed or gone
        recipe = run.recipe
        ends = [p for p in run.report["curve"] if p["decisions"] >= recipe.settings.decisions]
        return (
            bool(recipe.code_digest or recipe.algorithm in ALGORITHMS)
            and _digest(read_text(run.config_file, MAX_BYTES)) in run.folder.name
            and run.last_trained_by() == recipe
            and len(ends) <= 1
        )
    return False


def _place(config: dict[str, Any], out: Path, *only: Any) -> dict[str, dict[Run, Recipe]]:
    """Each row's runs. A row that an earlier release began here goes on with its defaults."""
    rows = plan(config, *only)
    stored = runs_in(out)
    found = {run.recipe.toml(): run for run in stored if _is_reusable(run)}
    for version in range(1, storage.CONFIG.version):
        if begun := {text for text, run in found.items() if run.config.get("format") == version}:
            earlier = plan({"format": version} | config, *only)
            rows |= {k: row for k, row in earlier.items() if begun & set(map(Recipe.toml, row))}
    placed = {
        name: {found.get(recipe.toml()) or _new_run(out, recipe): recipe for recipe in row}
        for name, row in rows.items()
    }
    if stored:
        _say_what_is_reused(out, {run for row in placed.values() for run in row}, set(stored))
    return placed


def _say_what_is_reused(out: Path, wanted: set[Run], stored: set[Run]) -> None:
    finished = sum(run.finished for run in wanted)
    line = f"Reused {finished} finished and {len(wanted & stored) - finished} stopped runs"
    line += f" in {out}, of the {len(wanted)} wanted"
    if others := len(stored - wanted):
        line += f"; left alone {others} of other or unknown code, settings or budget"
    print(printable(f"{line}."), file=sys.stderr)


def _needs(recipe: Recipe) -> tuple[int, str]:
    device = "cpu" if recipe.algorithm == "mccfr" else recipe.settings.device  # it has no network
    return max(recipe.settings.threads, 1), device


def _train_here(recipe: Recipe, folder: Path) -> None:
    if Run(folder).config_file.exists():
        finish(Run(folder))
    else:
        start(recipe, folder)
    if recipe.settings.metered:  # the benchmark's would take tens of gigabytes
        Run(folder).checkpoint_file.unlink()


def _train_elsewhere(recipe: Recipe, folder: Path) -> dict[str, bytes]:
    """The finished run's files, as there may be no shared disk. Its checkpoint stays behind."""
    with tempfile.TemporaryDirectory() as scratch:
        run = start(recipe, Path(scratch, folder.name))
        run.checkpoint_file.unlink()
        return {file.name: file.read_bytes() for file in run.folder.iterdir()}


def _receive(run: Run, files: dict[str, bytes]) -> None:
    if run.config_file.exists():  # the folder is named by it, in whichever format it is
        del files[run.config_file.name]
    # The report marks a run as finished, so it comes last.
    for name in sorted(files, key=run.report_file.name.__eq__):
        with replacing(run.folder / name) as draft:
            draft.write_bytes(files[name])


def sweep(
    config: Source,
    out: Source | None = None,
    *,
    algorithms: Sequence[str] = (),
    games: Sequence[str] = (),
    seeds: Sequence[int] = (),
    decisions: int | None = None,
    jobs: int = 1,
    ray_address: str | None = None,
    clock: Clock = "decisions",
    on_progress: Callable[[float], None] = lambda progress: None,
) -> list[Row]:
    """Train algorithms × settings × seeds, and write their curves, tables and picture.

    A run that is in `out` already is reused if the same code and settings made it.

    Args:
        config: A TOML file, or a shipped sweep's name, such as "benchmark".
        out: The folder. By default it is in runs/, and named for the config.
        algorithms: In place of the config's: ours by name, or yours as `module:Class`.
        games: Only these of the config's games.
        seeds: In place of the config's.
        decisions: Each run's budget, in place of the config's.
        jobs: Runs to train at once, each in a process. 0 fills the cores, if the sweep is long.
        ray_address: Train on this Ray cluster.
        clock: The picture's horizontal axis.
        on_progress: Called with the share of the runs that is done.

    Returns:
        A row for each algorithm and choice of settings in each game.
    """
    forget_edited_plug_ins()
    refuse_unknown("clock", [clock], CLOCKS)
    out = default_folder(config) if out is None else Path(out)
    content = read_config(config)
    refuse_unknown("protocol", [str(content.get("protocol", VERSION))], [str(VERSION)])
    rows = _place(content, out, algorithms, games, seeds, decisions)
    baselines = _baselines(content, config)
    for first, *_ in (row.values() for row in rows.values()):
        # Nothing starts unless every row can. A cluster's devices are not this machine's.
        here = replace(first.settings, device="cpu") if ray_address else first.settings
        Metered(replace(first, settings=here))
    waiting = {run: r for row in rows.values() for run, r in row.items() if not run.finished}
    at_once = whole_number("jobs", jobs, 0, 1024) or _worth_running_at_once([*waiting.values()])
    if at_once > 1 and any(r.algorithm.startswith("__main__:") for r in waiting.values()):
        print("One run at a time: other processes cannot import from __main__.", file=sys.stderr)
        at_once = 1
    out.mkdir(parents=True, exist_ok=True)
    clear_drafts(out)
    (out / CURVES_FILE).unlink(missing_ok=True)  # until the end, only the runs are up to date
    work = _train_here if ray_address is None else _train_elsewhere
    arguments = {run: (recipe, run.folder) for run, recipe in waiting.items()}
    finished = run_jobs(work, arguments, ray_address, lambda run: _needs(waiting[run]), at_once)
    for done, (run, files) in enumerate(finished, 1):
        if files:
            _receive(run, files)
        on_progress(done / len(waiting))
    runs = {name: list(row) for name, row in rows.items()}
    return _write_results(out, runs, baselines, "protocol" in content, clock)


def _worth_running_at_once(recipes: Sequence[Recipe]) -> int:
    long = sum(recipe.settings.decisions for recipe in recipes) >= WORTH_PROCESSES
    cores = THREADS.get()
    return max(cores // max(r.settings.threads or cores for r in recipes), 1) if long else 1


def _write_results(
    out: Path, runs: dict[str, list[Run]], baselines: list[Curve], benchmark: bool, clock: Clock
) -> list[Row]:
    table = [_gather(name, group) for name, group in runs.items()]
    listed = [vars(row) | about(row.rules) for row in table]
    storage.write_json(out / "sweep.json", storage.SWEEP, {"rows": listed})
    named = [(run, without_game(name)) for name, group in runs.items() for run in group]
    trained = [curve_of(run, name) for run, name in named]
    title, shown = heading(trained) if benchmark else "", []
    for stored in baselines:  # of the games played, unless it has just been trained again
        ours = [curve.settings.items() for curve in trained if curve.game == stored.game]
        if ours and not any(settings <= stored.settings.items() for settings in ours):
            shown.append(stored)
    write_curves(out / CURVES_FILE, trained + shown)
    if all(curve.points for curve in trained):
        plot_curves(trained + shown, out / "sweep.png", clock, title)
    scored = [
        c if c.points else _ending(c, run) for c, (run, _) in zip(trained, named, strict=True)
    ]
    scored += [_at_the_budget_of(scored, stored) for stored in shown]
    games = {str(row.rules): row.rules for row in table}
    for markup, name in TABLE_FILES.items():
        with replacing(out / name) as draft:
            text = results_tables(title or str(out), scored, games, markup)
            draft.write_text(text, encoding="utf-8")
    return table


def _at_the_budget_of(trained: list[Curve], stored: Curve) -> Curve:
    """A baseline as it was after as many decisions as the sweep's longest run of its game."""
    ends = [
        curve.points[-1]["decisions"]
        for curve in trained
        if curve.game == stored.game and not curve.origin.uses_model
    ]
    return cut_at(stored, max(ends)) if ends and not stored.origin.uses_model else stored


def _ending(curve: Curve, run: Run) -> Curve:
    """For a run that was not measured on its way: one point, from its final results."""
    won = {f"against_{each['opponent']}": each["msb_per_hand"] for each in run.report["results"]}
    measure = next(filter(won.__contains__, MEASURES))
    clocks = {"decisions": run.recipe.settings.decisions, "cpu_seconds": np.nan}
    return curve._replace(points=[clocks | {measure: won[measure]}])


def _baselines(content: dict[str, Any], config: Source) -> list[Curve]:
    """Stored curves to show the sweep's among: from beside its config, or else a shipped one's.

    Those of the benchmark's protocol are never mixed with any others.
    """
    if "baselines" not in content:
        return []
    beside, shipped = (
        folder / str(content["baselines"]) for folder in (Path(config).parent, RECIPES)
    )
    local = Path(config).is_file() and beside.exists()
    curves = read_curves(shipped if shipped.is_file() and not local else beside)
    kept = [curve for curve in curves if curve.origin.protocol == content.get("protocol", 0)]
    if len(kept) < len(curves):
        print(f"Left out {len(curves) - len(kept)} baselines of another protocol.", file=sys.stderr)
    return kept


def default_folder(config: Source) -> Path:
    """The benchmark's is named for its protocol too, so that earlier results stay as they are."""
    protocol = read_config(config).get("protocol")
    return Path("runs", Path(config).stem + f"-v{VERSION}" * bool(protocol))


def _gather(name: str, runs: list[Run]) -> Row:
    samples: dict[str, list[float]] = {}
    for report in (run.report for run in runs):
        if report["curve"] and "exploitability" in report["curve"][-1]:
            samples.setdefault("exploitability", []).append(report["curve"][-1]["exploitability"])
        for result in report["results"]:
            samples.setdefault(result["opponent"], []).append(result["msb_per_hand"])
    scores = {k: (float(np.mean(v)), ci95(v) if len(v) > 1 else None) for k, v in samples.items()}
    return Row(name, [run.folder.name for run in runs], scores, runs[0].recipe.rules)
