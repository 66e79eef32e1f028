"""Figures of results and learning curves."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator

from stud_agents.experiments.curves import SOURCE, Clock, Curve, Points, curves_in
from stud_agents.measure import figures
from stud_agents.measure.intervals import ci95
from stud_agents.training.recipes import Source
from stud_agents.training.runs import MEASURES
from stud_env import Rules
from stud_env.files import printable, replacing
from stud_env.rules import refuse_unknown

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


def plot_results(results: Sequence[figures.Figure], path: Path, rules: Rules) -> None:
    figure, axes = _axes(rules, height=1.4 + 0.5 * len(results))
    won, intervals = [r.msb_per_hand for r in results], [r.ci95 for r in results]
    names = [_as_text(result.agent) for result in results]
    axes.barh(range(len(results)), won, xerr=intervals, tick_label=names, capsize=4)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.invert_yaxis()
    axes.set_xlabel("msb/hand, with 95% intervals")
    save_figure(figure, path)


def plot_round_robin(
    agents: Sequence[str], grid: Mapping[tuple[int, int], figures.Figure], path: Path, rules: Rules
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


def plot(
    folders: Source | Sequence[Source], out: Source = "curves.png", clock: Clock = "decisions"
) -> None:
    """Draw learning curves, with a panel for each game and a band over each algorithm's seeds.

    Args:
        folders: Runs, sweeps or `curves.csv` files.
        out: The picture to write: .png, .svg or .pdf.
        clock: The horizontal axis: "decisions", "seconds" or "cpu_seconds".
    """
    refuse_unknown("clock", [clock], CLOCKS)
    check_picture(Path(out))
    given = [folders] if isinstance(folders, str | os.PathLike) else folders
    plot_curves(curves_in(given), Path(out), clock)


def plot_curves(curves: Sequence[Curve], path: Path, clock: Clock, title: str = "") -> None:
    """A panel for each game and measure. A line is a mean over seeds, in its 95% interval."""
    if not curves:
        raise ValueError("there is no learning curve to draw")
    for curve in curves:
        if not curve.points:
            raise ValueError(f"{curve.name} has no learning curve yet")
    experiments = defaultdict[object, list[Curve]](list)
    for curve in curves:
        experiments[curve.experiment, curve.measure].append(curve)
    labels = _labels([seeds[0] for seeds in experiments.values()])
    panels, order = dict.fromkeys((c.game, c.measure) for c in curves), list(dict.fromkeys(labels))
    columns = min(len(panels), 3)
    rows, lines = -(-len(panels) // columns), {}
    figure = Figure((3 + 4 * columns, 4.2 * rows), dpi=130, layout="constrained")
    if title:
        figure.suptitle(title, size=10, wrap=True)
    for number, (game, measure) in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, number)
        here = [curve for curve in curves if (curve.game, curve.measure) == (game, measure)]
        for label, seeds in zip(labels, experiments.values(), strict=True):
            if (seeds[0].game, seeds[0].measure) == (game, measure):
                dashes, colour = divmod(order.index(label), 10)  # there are ten colours
                lines[label] = _draw(axes, [c.points for c in seeds], clock, measure, f"C{colour}")
                lines[label].set_linestyle(("-", "--", ":", "-.")[dashes % 4])
        _scale(axes, [point for curve in here for point in curve.points], clock, measure)
        axes.set_title(fill(_as_text(game), 70), size=8, color="dimgrey")
    width = 30 + 40 * columns  # in letters
    texts = [fill(_as_text(label), width) for label in lines]
    across = min(2 * columns, max(width // (max(map(len, texts)) + 6), 1))
    figure.set_figheight(4.2 * rows + 0.2 * sum(1 + text.count("\n") for text in texts) / across)
    figure.legend(lines.values(), texts, loc="outside lower center", ncols=across, frameon=False)
    save_figure(figure, path)


def _labels(curves: Sequence[Curve]) -> list[str]:
    """Each one's name, and its settings that differ among its algorithm's lines in some panel."""
    peers, differing = defaultdict[object, list[Curve]](list), defaultdict[str, set[str]](set)
    for curve in curves:
        for name in {curve.name, curve.settings.get("algorithm")}:
            peers[curve.game, name].append(curve)
    for group in peers.values():
        known = [curve.settings for curve in group if "decisions" in curve.settings]
        keys = {k for k in set().union(*known) if any(s.get(k) != known[0].get(k) for s in known)}
        for curve in group if len(group) > 1 else ():
            differing[curve.name] |= keys | {SOURCE}
    labels = []
    for curve in curves:
        words = [f"{k}={v}" for k, v in curve.settings.items() if k in differing[curve.name]]
        unsaid = [word for word in words if f" {word.partition('=')[0]}=" not in curve.name]
        track = [f"({curve.origin})"] * bool(curve.settings.get("metered"))
        labels.append(" ".join([curve.name, *unsaid, *track]))
    return labels


def _draw(axes: Axes, seeds: list[Points], clock: Clock, measure: str, colour: str) -> Line2D:
    points = list(zip(*seeds, strict=False))
    times = [np.mean([run[clock] for run in point]) for point in points]
    scores = np.array([[run[measure] for run in point] for point in points])
    means = scores.mean(axis=1)
    if len(seeds) > 1:
        spread = np.array([ci95(row) for row in scores])
        axes.fill_between(times, means - spread, means + spread, color=colour, alpha=0.2, lw=0)
        if len(times) == 1:  # then the band has no width
            axes.errorbar(times, means, spread, color=colour, capsize=3)
    return axes.plot(times, means, marker=".", color=colour)[0]


def _scale(axes: Axes, points: Points, clock: Clock, measure: str) -> None:
    times, scores = ([point[key] for point in points] for key in (clock, measure))
    if 0 < 30 * min(times) < max(times):
        axes.set_xscale("log")
    else:
        axes.set_xlim(0, 1.05 * max(times) or 1)
    if measure == "exploitability" and min(scores) > 0:
        axes.set(yscale="log", ylim=(min(scores) / 2, max(scores) * 1.5))
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter("")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25, which="both")
    axes.set(xlabel=CLOCKS[clock], ylabel=f"{MEASURES[measure]} (msb/hand)")
