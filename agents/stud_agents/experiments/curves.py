"""Learning curves: of runs, of a sweep, and as CSV."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from math import isfinite
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from stud_agents import storage
from stud_agents.algorithms import Track
from stud_agents.experiments.protocol import RULES, VERSION, follows_protocol
from stud_agents.training.recipes import RECIPES, Source
from stud_agents.training.runs import MEASURES, Run, runs_in
from stud_env.files import read_text, replacing
from stud_env.rules import refuse_unknown

Clock = Literal["decisions", "seconds", "cpu_seconds"]
Points = list[dict[str, float]]

CURVES_FILE = "curves.csv"
MAX_BYTES = 2**28
SOURCE = "from"  # among a curve's settings, where those alone cannot tell it from another


class Origin(NamedTuple):
    """How a curve was made. Earlier releases did not record it."""

    track: str = ""
    uses_model: bool = False
    protocol: int = 0
    """The version of the benchmark's protocol that the run followed, or 0."""
    commit: str = ""
    version: str = ""
    """Of stud-env."""

    def __str__(self) -> str:
        return self.track + ", uses the model" * self.uses_model


COLUMNS = "format", "game", "name", "seed", *get_args(Clock), *MEASURES, *Origin._fields, "settings"


class Curve(NamedTuple):
    """How one run's agent scored as it learned."""

    game: str
    name: str
    seed: int
    points: Points
    settings: dict[str, Any]
    """All that its config holds, but for the rules and the seed."""
    origin: Origin = Origin()

    @property
    def experiment(self) -> tuple[str, str]:
        """Shared by the curves that differ only in their seeds, and so may be averaged."""
        return self.game, json.dumps(self.settings, sort_keys=True)

    @property
    def measure(self) -> str:
        """Which of the MEASURES its points hold."""
        return next(name for name in MEASURES if name in self.points[0])

    @property
    def scores(self) -> tuple[float, ...]:
        """Its points without their times, and without the digits that a spreadsheet may drop."""
        keys = "decisions", *MEASURES
        return tuple(round(point.get(key, 0), 2) for point in self.points for key in keys)


def curve_of(run: Run, name: str) -> Curve:
    settings = json.loads(json.dumps(run.recipe.values()))  # as they come back from a file
    report, recipe = run.report, run.recipe
    uses_model = report.get("uses_model", False)
    follows = follows_protocol(recipe, report.get("decisions", 0), uses_model)
    track, commit, version = (report.get(key, "") for key in ("track", "commit", "version"))
    origin = Origin(track, uses_model, VERSION * follows, commit, version)
    return Curve(str(recipe.rules), name, settings.pop("seed"), report["curve"], settings, origin)


def curves_in(folders: Sequence[Source]) -> list[Curve]:
    """Of runs, sweeps and CSV files. A run that is given twice counts once."""
    curves: dict[tuple[object, int], Curve] = {}
    for source, found in _by_source(folders):
        # The same seed with other scores shows that something besides the settings differed.
        unlike = {
            c.experiment for c in found if curves.get((c.experiment, c.seed), c).scores != c.scores
        }
        for curve in found:
            if curve.experiment in unlike:
                curve = curve._replace(settings=curve.settings | {SOURCE: str(source)})
            curves.setdefault((curve.experiment, curve.seed), curve)
    return list(curves.values())


def _by_source(folders: Sequence[Source]) -> Iterator[tuple[Path, list[Curve]]]:
    """The tables' curves, and then each run's, named by all the runs of its experiment."""
    runs: dict[Run, Curve] = {}
    for folder in map(Path, folders):
        if (table := folder if folder.is_file() else folder / CURVES_FILE).exists():
            yield folder, read_curves(table)
        else:
            inner = [run for run in runs_in(folder) if run.report["curve"]]
            runs |= {run: curve_of(run, str(run)) for run in inner or [Run.open(folder)]}
    names = defaultdict[object, dict[int, str]](dict)
    for curve in runs.values():
        names[curve.experiment].setdefault(curve.seed, curve.name)
    for run, curve in runs.items():
        if curve.name in (alike := [*names[curve.experiment].values()]):
            more = f" and {len(alike) - 2} more" * (len(alike) > 2)
            curve = curve._replace(name=", ".join(alike[:2]) + more)
        yield run.folder, [curve]


def write_curves(path: Path, curves: Iterable[Curve]) -> None:
    """A row for each point. Each row says all about its curve, so their order means nothing."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, COLUMNS, lineterminator="\n")
        table.writeheader()
        for game, name, seed, points, settings, origin in curves:
            about = {"game": _as_text(game), "name": _as_text(name), "seed": seed}
            about |= {"format": storage.CURVES.version, "settings": json.dumps(settings)}
            about |= origin._asdict() | {"uses_model": int(origin.uses_model)}
            for key in "commit", "version":  # which a spreadsheet may take for a number or a date
                about[key] = about[key] and f"'{about[key]}"
            table.writerows(about | p | {"decisions": round(p["decisions"])} for p in points)


def _as_text(cell: str) -> str:
    """An apostrophe stops a spreadsheet from reading a cell as a formula, a number or a date."""
    return cell if cell[:1].isalpha() else f"'{cell}"


def read_curves(path: Path) -> list[Curve]:
    """Settings that the file lacks come from the run beside it that matches."""
    curves = _read_table(path)
    if all(curve.settings for curve in curves):
        # No other run is averaged with those that we ship.
        source = {SOURCE: path.stem} if path.resolve().parent == RECIPES.resolve() else {}
        return [curve._replace(settings=curve.settings | source) for curve in curves]

    def key(curve: Curve) -> object:
        return curve.game, curve.seed, curve.scores, round(curve.points[-1]["seconds"], 4)

    known = []
    for run in runs_in(path.parent):
        with suppress(ValueError):  # its plug-in is not here
            known.append(curve_of(run, ""))
    made_by = {key(curve): curve.settings for curve in known if curve.points}
    settings = {c[:2]: {"algorithm": c.name, SOURCE: str(path)} for c in curves}
    settings |= {c[:2]: made_by[key(c)] for c in curves if key(c) in made_by}
    return [curve._replace(settings=curve.settings or settings[curve[:2]]) for curve in curves]


def _read_table(path: Path) -> list[Curve]:
    """The smaller games come first, whatever the order of the rows."""
    lines = io.StringIO(read_text(path, MAX_BYTES)).readlines()
    start = next((n for n, line in enumerate(lines) if "decisions" in line.lower()), None)
    if start is None:  # any lines before the header are a title
        raise ValueError(f"{path}: not a sweep's curves: it lacks 'decisions'")
    delimiter = max(",;\t", key=lines[start].count)
    rows = csv.DictReader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    curves: dict[object, Curve] = {}
    points = defaultdict[object, dict[float, dict[str, float]]](dict)
    try:
        rows.fieldnames = ["_".join(name.lower().split()) for name in rows.fieldnames or ()]
        for cells in rows:
            row = {key: cell.strip() for key, cell in cells.items() if key and cell is not None}
            if any(row.values()):
                curve = _read_row(row, delimiter)
                key = curve.experiment, curve.seed, None if curve.settings else curve.name
                curves[key] = min(curves.get(key, curve), curve, key=lambda curve: curve.name)
                (point,) = curve.points
                if points[key].setdefault(point["decisions"], point) != point:
                    raise ValueError(f"{curve.name} has two points at {row['decisions']} decisions")
    except (KeyError, TypeError, ValueError, csv.Error) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{path}:{start + rows.line_num}: not a sweep's curves: {cause}") from None
    games = [*map(str, RULES)]
    return sorted(
        (c._replace(points=[p for _, p in sorted(points[k].items())]) for k, c in curves.items()),
        key=lambda c: ([c.game != game for game in games], c[:3], c.experiment),
    )


def _read_row(row: dict[str, str], delimiter: str) -> Curve:
    """As a curve of one point."""
    row = dict.fromkeys(Origin._fields, "") | row
    whole = "format", "seed", "uses_model", "protocol"
    version, seed, uses_model, protocol = (re.sub(r"[.,]0{1,2}$", "", row[key]) for key in whole)
    row = storage.CURVES.upgraded(row, version, "it")
    if len(measures := [*filter(row.get, MEASURES)]) != 1:
        raise ValueError(f"a row has one of {', '.join(MEASURES)}")
    point = {key: _number(key, row[key], delimiter) for key in [*get_args(Clock), *measures]}
    texts = "game", "name", "commit", "version"
    game, name, *code = (row[key].removeprefix("'") for key in texts)
    if not (game and name):
        raise ValueError("a row has a game and a name")
    origin = Origin(row["track"].lower(), bool(int(uses_model or 0)), int(protocol or 0), *code)
    refuse_unknown("track", filter(None, [origin.track]), get_args(Track))
    return Curve(game, name, int(seed), [point], dict(json.loads(row["settings"])), origin)


def _number(column: str, cell: str, delimiter: str) -> float:
    """Where commas do not part the cells, a comma is a decimal point."""
    if column == "decisions" and re.fullmatch(r"\d{1,3}([.,\s]\d{3})+", cell):
        return float(re.sub(r"\D", "", cell))  # a whole number, so those part its thousands
    with suppress(ValueError):
        if isfinite(number := float(cell if delimiter == "," else cell.replace(",", "."))):
            return number
    raise ValueError(f"{column} must be a plain number, not {cell!r}")
