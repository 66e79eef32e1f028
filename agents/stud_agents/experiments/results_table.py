"""A sweep's final figures, as tables for a paper."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Literal

import numpy as np
from tabulate import tabulate

from stud_agents.algorithms.finding import ALGORITHMS
from stud_agents.experiments.curves import Clock, Curve
from stud_agents.experiments.protocol import DECISIONS, RULES, SEEDS, VERSION
from stud_agents.measure.evaluation import evaluate
from stud_agents.measure.exploitability.exact import exploitability
from stud_agents.measure.intervals import ci95, plus_minus
from stud_agents.training.runs import MEASURES
from stud_env import Array, Rules, load_policy
from stud_env.files import printable

Markup = Literal["markdown", "latex"]
Seeds = Sequence[Curve]  # of one algorithm with one choice of settings

RANDOM_HANDS = 100_000
ALIKE = 1.1  # budgets within this ratio are the same one, overrun by a last iteration


def heading(trained: Sequence[Curve]) -> str:
    """Whether these curves are the benchmark's, in words."""
    cells = defaultdict[str, set[tuple[str, int]]](set)
    for curve in trained:
        cells[curve.name] |= {(curve.game, curve.seed)} if curve.origin.protocol else set()
    if all(len(own) == len(RULES) * len(SEEDS) for own in cells.values()):
        return f"The stud-env benchmark, version {VERSION}"
    return (
        f"A quick look, and NOT the benchmark, which takes {DECISIONS:,} decisions "
        f"on each of {len(SEEDS)} seeds in each of {len(RULES)} games"
    )


def results_tables(
    title: str, curves: Sequence[Curve], games: Mapping[str, Rules], markup: Markup
) -> str:
    """A table for each game, under a title. Plug-ins are set against every other row."""
    panels = defaultdict[tuple[str, str], dict[object, list[Curve]]](lambda: defaultdict(list))
    for curve in curves:
        panels[curve.game, curve.measure][curve.experiment].append(curve)
    parts = [_sentence(title, markup)]
    for (game, measure), rows in panels.items():
        what = "Exact exploitability" if measure == "exploitability" else f"Won {MEASURES[measure]}"
        caption = f"{what} in msb/hand, with 95% intervals across seeds. Game: {game}"
        caption += _trained_at([curve for row in rows.values() for curve in row])
        by_track = sorted(rows.values(), key=lambda row: row[0].origin.track != "plain")
        headings, *cells = _cells(by_track, _of_random_play(games[game], measure))
        parts += [_sentence(caption, markup), _table(headings, cells, markup)]
    return "\n\n".join(parts) + "\n"


def _trained_at(curves: Sequence[Curve]) -> str:
    """Says which code made the baselines' curves, since a release may change some of them."""
    names = defaultdict[str, set[str]](set)
    for curve in curves:
        if curve.origin.commit and curve.settings.get("algorithm") in ALGORITHMS:
            names[curve.origin.commit].add(curve.settings["algorithm"])
    each = [f"{', '.join(sorted(own))} at {commit}" for commit, own in sorted(names.items())]
    return f". Baselines as of these commits: {'; '.join(each)}" * bool(each)


def _cells(rows: Sequence[Seeds], random: float) -> Iterator[list[str]]:
    contenders = [row for row in rows if row[0].settings.get("algorithm") not in ALGORITHMS]
    yield [
        *("Algorithm", "Track", "Seeds", "Decisions", "CPU s", "msb/hand", "Of random's"),
        *(f"P({row[0].name} is better)" for row in contenders),
    ]
    for row in rows:
        first, finals = row[0], [curve.points[-1] for curve in row]
        scores, decisions, seconds = (
            np.array([point[key] for point in finals])
            for key in (first.measure, "decisions", "cpu_seconds")
        )
        yield [
            *(first.name, str(first.origin), str(len(row))),
            "-" if first.origin.uses_model else f"{decisions.mean() / 1e6:.3g} M",
            f"{seconds.mean():,.0f}".replace("nan", "-"),
            plus_minus(scores.mean(), ci95(scores) if len(row) > 1 else None, sign=""),
            f"{scores.mean() / random:.1%}" if random else "-",
            *(
                "-" if own is row else f"{chance_to_beat(own, row, random):.2f}".replace("nan", "-")
                for own in contenders
            ),
        ]


def chance_to_beat(own: Seeds, other: Seeds, random: float) -> float:
    """The share of pairs of seeds in which the first is better, with ties counted half.

    Both are read at the smaller budget, and it is NaN if one was not measured so early. If either
    uses the model, they are read at the processor time that the quicker one took.
    """
    if any(curve.origin.uses_model for curve in (*own, *other)):
        seconds = min(_end_of(row, "cpu_seconds") for row in (own, other))
        ours, theirs = (_scores_by(row, seconds, random) for row in (own, other))
    else:
        budget = min(_end_of(row, "decisions") for row in (own, other))
        rows = [[cut_at(curve, budget) for curve in row] for row in (own, other)]
        if max(_end_of(row, "decisions") for row in rows) > ALIKE * budget:
            return np.nan
        ours, theirs = (np.array([c.points[-1][c.measure] for c in row]) for row in rows)
    lead = (ours[:, None] - theirs) * (-1 if own[0].measure == "exploitability" else 1)
    return float(np.mean((lead > 0) + (lead == 0) / 2))


def cut_at(curve: Curve, decisions: float) -> Curve:
    """A curve's point at a smaller budget: between two of its own, or else its first."""
    along = [point["decisions"] for point in curve.points]
    if along[-1] <= ALIKE * decisions:
        return curve
    columns = {key: [point[key] for point in curve.points] for key in curve.points[0]}
    point = {key: float(np.interp(decisions, along, values)) for key, values in columns.items()}
    return curve._replace(points=[point])


def _end_of(row: Seeds, clock: Clock) -> float:
    return float(np.mean([curve.points[-1][clock] for curve in row]))


def _scores_by(row: Seeds, seconds: float, random: float) -> Array:
    """Between a curve's points it is a straight line, which starts from random play."""
    if not np.isfinite(seconds):
        return np.array([curve.points[-1][curve.measure] for curve in row])
    lines = [[(0, random), *((p["cpu_seconds"], p[c.measure]) for p in c.points)] for c in row]
    return np.array([np.interp(seconds, *np.transpose(line)) for line in lines])


@cache
def _of_random_play(rules: Rules, measure: str) -> float:
    if measure == "against_opponent":  # which may be another in each row
        return 0.0
    if measure == "exploitability":
        return exploitability(load_policy("random", rules), rules)
    agents = ["random", measure.removeprefix("against_")]
    return (
        evaluate(agents, rules, hands=RANDOM_HANDS, estimator="duplicate").results[0].msb_per_hand
    )


def _as_markdown(text: str) -> str:
    """An underscore inside a word is no emphasis, so it can stay as it is."""
    return re.sub(r"[\\|*`<>\[\]$~&]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))


def _sentence(text: str, markup: Markup) -> str:
    return f"% {printable(text)}" if markup == "latex" else _as_markdown(text)


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]], markup: Markup) -> str:
    escape = printable if markup == "latex" else _as_markdown  # tabulate escapes LaTeX itself
    table: str = tabulate(
        [map(escape, row) for row in rows],
        [*map(escape, headings)],
        "latex_booktabs" if markup == "latex" else "pipe",
        colalign=["left"] * 2 + ["right"] * (len(headings) - 2),
        disable_numparse=True,
    )
    return table
