"""Trains algorithms × settings × seeds, and gathers the results across seeds."""

import hashlib
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from stud_agents import storage
from stud_agents.intervals import ci95
from stud_agents.jobs import run_jobs
from stud_agents.plots import Clock, plot_curves
from stud_agents.recipes import ALGORITHMS, Recipe, Source, read_config
from stud_agents.runs import Run
from stud_agents.training import resume, start
from stud_env.rules import refuse_unknown

MAX_RUNS = 10_000


@dataclass(frozen=True)
class Row:
    """One algorithm with one choice of settings."""

    name: str
    runs: list[str]
    scores: dict[str, tuple[float, float | None]]
    """In msb/hand: the mean across seeds and, given two seeds or more, its 95% interval."""


def plan(config: dict[str, Any]) -> dict[str, list[Recipe]]:
    """Each row's recipes, one for each seed. A setting that is a list is swept."""
    refuse_unknown(
        "sweep key", config, ("algorithms", "seeds", "settings", "rules", *map(_key, ALGORITHMS))
    )
    algorithms, seeds = config.get("algorithms"), config.get("seeds", [0])
    for name, values in (("algorithms", algorithms), ("seeds", seeds)):
        if not isinstance(values, list) or not values or len(set(map(str, values))) < len(values):
            raise ValueError(f"a sweep needs {name} = [...], with at least one and no repeats")
    rows: dict[str, list[Recipe]] = {}
    for algorithm in map(str, algorithms or ()):
        tables = config.get("settings", {}), config.get(_key(algorithm), {})
        if not all(isinstance(table, dict) and "seed" not in table for table in tables):
            raise ValueError(f"[settings] and [{algorithm}] are tables of settings, without seed")
        settings = tables[0] | tables[1]
        swept = {name: values for name, values in settings.items() if isinstance(values, list)}
        runs = len(seeds) * (
            len(rows) + np.prod([len(values) for values in swept.values()], dtype=float)
        )
        if runs > MAX_RUNS or not all(swept.values()):
            raise ValueError(f"a sweep has from 1 to {MAX_RUNS:,} runs, and no empty list")
        for values in product(*swept.values()):
            choice = dict(zip(swept, values, strict=True))
            name = " ".join([algorithm, *(f"{key}={value}" for key, value in choice.items())])
            # One thread, so that a run gives the same result on any machine of a cluster.
            base = {"threads": 1, **settings, **choice, "rules": config.get("rules", {})}
            rows[name] = [Recipe.of(base | {"algorithm": algorithm, "seed": s}) for s in seeds]
    return rows


def _key(algorithm: str) -> str:
    return algorithm.replace("-", "_")


def _folder(out: Path, recipe: Recipe) -> Path:
    """Named by the whole recipe, so an edited sweep reuses only the runs that it still asks for."""
    digest = hashlib.sha256(recipe.toml().encode()).hexdigest()[:8]
    return out / f"{recipe.algorithm}-seed{recipe.settings.seed}-{digest}"


def _train_here(recipe: Recipe, folder: Path) -> None:
    if Run(folder).config_file.exists():
        resume(folder)
    else:
        start(recipe, folder)


def _train_elsewhere(recipe: Recipe, folder: Path) -> dict[str, bytes]:
    """The finished run's files, as there may be no shared disk. Its checkpoint stays behind."""
    with tempfile.TemporaryDirectory() as scratch:
        run = start(recipe, Path(scratch, folder.name))
        run.checkpoint_file.unlink()
        return {file.name: file.read_bytes() for file in run.folder.iterdir()}


def _receive(folder: Path, files: dict[str, bytes]) -> None:
    folder.mkdir(exist_ok=True)
    # The report marks a run as finished, so it comes last.
    for name in sorted(files, key=Run(folder).report_file.name.__eq__):
        with storage.replacing(folder / name) as draft:
            draft.write_bytes(files[name])


def sweep(
    config: Source,
    out: Source | None = None,
    *,
    ray_address: str | None = None,
    clock: Clock = "decisions",
    on_progress: Callable[[float], None] = lambda progress: None,
) -> list[Row]:
    """Train what is not yet finished in `out`, then write sweep.json and sweep.png there."""
    rows = plan(read_config(config))
    out = default_folder(config) if out is None else Path(out)
    out.mkdir(parents=True, exist_ok=True)
    recipes = {_folder(out, recipe): recipe for row in rows.values() for recipe in row}
    jobs = {
        folder: (recipe, folder) for folder, recipe in recipes.items() if not Run(folder).finished
    }
    settings = [recipe.settings for recipe in recipes.values()]
    resources = {
        "num_cpus": max(max(s.threads, 1) for s in settings),
        "num_gpus": int(any(s.device.startswith("cuda") for s in settings)),
    }
    work = _train_here if ray_address is None else _train_elsewhere
    for done, (folder, files) in enumerate(run_jobs(work, jobs, ray_address, resources), 1):
        if files:
            _receive(folder, files)
        on_progress(done / len(jobs))

    runs = {name: [Run(_folder(out, recipe)) for recipe in row] for name, row in rows.items()}
    table = [_gather(name, group) for name, group in runs.items()]
    storage.write_json(
        out / "sweep.json", {"format": storage.FORMAT_VERSION, "rows": [vars(row) for row in table]}
    )
    curves = {name: [run.report["curve"] for run in group] for name, group in runs.items()}
    if all(map(all, curves.values())):
        plot_curves(curves, out / "sweep.png", clock)
    return table


def default_folder(config: Source) -> Path:
    return Path("runs", Path(config).stem)


def _gather(name: str, runs: list[Run]) -> Row:
    samples: dict[str, list[float]] = {}
    for report in (run.report for run in runs):
        if report["curve"] and "exploitability" in report["curve"][-1]:
            samples.setdefault("exploitability", []).append(report["curve"][-1]["exploitability"])
        for result in report["results"]:
            samples.setdefault(result["opponent"], []).append(result["msb_per_hand"])
    scores = {k: (float(np.mean(v)), ci95(v) if len(v) > 1 else None) for k, v in samples.items()}
    return Row(name, [run.folder.name for run in runs], scores)
