"""Figures of results and learning curves."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from stud_agents.experiments.runs import MEASURES, Run
from stud_agents.measure.evaluation import Result
from stud_agents.measure.intervals import ci95
from stud_env import Rules
from stud_env.files import printable, replacing

Clock = Literal["decisions", "seconds", "cpu_seconds"]
Curve = Sequence[Mapping[str, float]]

CLOCKS = {
    "decisions": "decisions",
    "seconds": "training time (s)",
    "cpu_seconds": "training time (processor seconds)",
}


def _as_text(name: str) -> str:
    """Matplotlib reads what is between dollar signs as mathematics."""
    return printable(name).replace("$", r"\$")


def check_picture(path: Path) -> None:
    """Before the work that it is to show."""
    kinds = FigureCanvasBase.get_supported_filetypes()
    if path.suffix[1:].lower() not in ("", *kinds) or path.is_dir():
        raise ValueError(f"{path}: a picture's name ends in .png, .svg or .pdf")
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise ValueError(f"cannot write {path}: {folder} is not a folder that can be written to")


def save_figure(figure: Figure, path: Path) -> None:
    with replacing(path) as draft:
        figure.savefig(draft, format=path.suffix[1:] or "png")


def _axes(rules: Rules | None, width: float = 7, height: float = 4.2) -> tuple[Figure, Axes]:
    figure = Figure((width, height), dpi=130, layout="constrained")
    figure.suptitle(str(rules or ""), size=8, color="dimgrey", wrap=True)
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def plot_results(results: Sequence[Result], path: Path, rules: Rules) -> None:
    figure, axes = _axes(rules, height=1.4 + 0.5 * len(results))
    won, intervals = [r.msb_per_hand for r in results], [r.ci95 for r in results]
    names = [_as_text(result.agent) for result in results]
    axes.barh(range(len(results)), won, xerr=intervals, tick_label=names, capsize=4)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.invert_yaxis()
    axes.set_xlabel("msb/hand, with 95% intervals")
    save_figure(figure, path)


def plot_round_robin(
    agents: Sequence[str], grid: Mapping[tuple[int, int], Result], path: Path, rules: Rules
) -> None:
    figure, axes = _axes(rules, 2.5 + 0.9 * len(agents), 1.6 + 0.6 * len(agents))
    won = np.full((len(agents), len(agents)), np.nan)
    for (row, column), result in grid.items():
        won[row, column] = result.msb_per_hand
        axes.text(column, row, str(result).replace(" ±", "\n±"), ha="center", va="center", size=8)
    shade = np.arcsinh(won / 50)  # so that close matches still show beside routs
    limit = 1.6 * max(np.nanmax(np.abs(shade)), 1)
    axes.imshow(shade, cmap="RdBu", vmin=-limit, vmax=limit, aspect="auto")
    names = [_as_text(agent) for agent in agents]
    axes.set_xticks(range(len(agents)), names, rotation=30, ha="right")
    axes.set_yticks(range(len(agents)), names)
    axes.set_title("What each row wins from each column, in msb/hand")
    save_figure(figure, path)


def plot_curves(
    groups: Mapping[str, Sequence[Curve]], path: Path, clock: Clock, rules: Rules | None
) -> None:
    """A line for each group of runs: their mean, in a band of its 95% interval."""
    curves = [curve for group in groups.values() for curve in group]
    measures = {name for curve in curves for name in MEASURES if curve and name in curve[0]}
    if len(measures) > 1:
        raise ValueError("runs of a small game and of the full game have no measure in common")
    if not all(curves):
        empty = next(name for name, group in groups.items() if not all(group))
        raise ValueError(f"{empty} has no learning curve yet")
    (measure,) = measures
    figure, axes = _axes(rules)
    lines = []
    for group in groups.values():
        points = list(zip(*group, strict=False))
        times = [np.mean([run[clock] for run in point]) for point in points]
        scores = np.array([[run[measure] for run in point] for point in points])
        means = scores.mean(axis=1)
        lines += axes.plot(times, means, marker=".")
        if len(group) > 1:
            spread = np.array([ci95(row) for row in scores])
            axes.fill_between(times, means - spread, means + spread, alpha=0.2, linewidth=0)
    if measure == "exploitability":
        axes.set_yscale("log")
        lowest = min(point[measure] for curve in curves for point in curve)
        axes.set_ylim(bottom=lowest / 2)
        axes.yaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.25, which="both")
    axes.set(xlabel=CLOCKS[clock], ylabel=f"{MEASURES[measure]} (msb/hand)")
    axes.legend(lines, [_as_text(name) for name in groups], frameon=False)
    save_figure(figure, path)


def plot_runs(folders: Sequence[Path], path: Path, clock: Clock = "decisions") -> None:
    runs = list(map(Run.open, folders))
    games = list(dict.fromkeys(run.recipe.rules for run in runs))
    curves = {
        f"{run}: {run.recipe.rules}" if games[1:] else str(run): [run.report["curve"]]
        for run in runs
    }
    plot_curves(curves, path, clock, None if games[1:] else games[0])
