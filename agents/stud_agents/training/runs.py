"""A run's folder."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from stud_agents import storage
from stud_agents.algorithms.finding import as_file_name
from stud_agents.catalog import AGENT_FILE
from stud_agents.training.recipes import Recipe, parse_config, read_config
from stud_env import Rules
from stud_env.files import replacing
from stud_env.policies import name_of

# What a point on a learning curve may hold, besides its clocks.
MEASURES = {
    "against_opponent": "against its opponent",
    "against_yardstick": "against yardstick",
    "against_heuristic": "against heuristic",  # where the yardstick does not play, and in old runs
    "exploitability": "exploitability",
}
LOCK = ".lock"
DRAFTS = ".*.partial*", ".tmp??????"  # ours, and those of safetensors


def about(rules: Rules) -> dict[str, Any]:
    """How a result names its game: in words, and field by field."""
    return {"game": str(rules), "rules": asdict(rules)}


def clear_drafts(folder: Path) -> None:
    """What a killed process was writing."""
    for pattern in DRAFTS:
        for draft in folder.glob(pattern):
            draft.unlink()


@dataclass(frozen=True)
class Run:
    """A run's folder. Wherever an agent is named, a Run or its folder will do."""

    folder: Path

    def __fspath__(self) -> str:
        return str(self.folder)

    def __str__(self) -> str:
        return name_of(self.folder)

    @classmethod
    def create(cls, recipe: Recipe, folder: Path | None) -> "Run":
        """Claim a folder that holds nothing: the one given, or a new one under runs/."""
        if folder is None:
            folder = _new_folder(as_file_name(recipe.algorithm) + time.strftime("-%Y%m%d-%H%M%S"))
        folder.mkdir(parents=True, exist_ok=True)
        run = cls(folder)
        run._check_empty()  # before a lock is left in somebody else's folder
        with run.sole_use():
            run._check_empty()
            return run.with_recipe(recipe)

    def with_recipe(self, recipe: Recipe) -> "Run":
        """Write the config."""
        with replacing(self.config_file) as draft:
            draft.write_text(recipe.toml(), encoding="utf-8")
        return Run(self.folder)

    @classmethod
    def open(cls, folder: Path) -> "Run":
        """The run that is in a folder."""
        run = cls(folder)
        if not run.config_file.is_file():
            raise ValueError(f"{folder} is not a run's folder: it has no {run.config_file.name}")
        return run

    @contextmanager
    def sole_use(self) -> Iterator[None]:
        """Lock the folder, so that no other process trains it meanwhile."""
        try:
            with FileLock(self.folder / LOCK, blocking=False):
                clear_drafts(self.folder)
                yield
        except Timeout:
            raise ValueError(f"{self.folder} is being trained by another process") from None

    def _check_empty(self) -> None:
        left = [file for file in self.folder.iterdir() if not file.match(".config.partial.toml")]
        if any(file.name != LOCK for file in left):
            raise FileExistsError(
                f"{self} is not empty: choose another folder, or carry on with --resume {self}"
            )

    @property
    def config_file(self) -> Path:
        """Every setting and rule, as TOML."""
        return self.folder / "config.toml"

    @property
    def agent_file(self) -> Path:
        """The agent so far."""
        return self.folder / AGENT_FILE

    @property
    def checkpoint_file(self) -> Path:
        """All that is needed to carry on."""
        return self.folder / "checkpoint.safetensors"

    @property
    def report_file(self) -> Path:
        """The learning curve and the final results, as JSON."""
        return self.folder / "report.json"

    @cached_property
    def config(self) -> dict[str, Any]:
        """As it is stored. It is read once, so a new Run is needed to see an edit."""
        return read_config(self.config_file)

    @cached_property
    def recipe(self) -> Recipe:
        """The algorithm, settings and rules that the config names."""
        version = self.config.get("format", storage.CONFIG.version)
        rules = storage.CONFIG.upgraded(self.config, version, self.config_file).get("rules", {})
        if list(asdict(Rules()))[-1] not in rules:  # defaults would make it another run
            raise ValueError(f"{self.config_file} is cut short: it lacks the last of the rules")
        return Recipe.of(self.config, self.folder)

    def last_trained_by(self) -> Recipe:
        """The checkpoint's recipe, if there is a checkpoint: the config may have been edited."""
        if not self.checkpoint_file.exists():
            return self.recipe
        text = str(storage.peek(self.checkpoint_file, "recipe"))
        return Recipe.of(parse_config(text, self.checkpoint_file), self.folder)

    @property
    def report(self) -> dict[str, Any]:
        """The learning `curve` so far and, once the run has finished, its `results`."""
        if not self.report_file.exists():
            return {"curve": []}
        return storage.read_json(self.report_file, storage.REPORT)

    @property
    def finished(self) -> bool:
        """Whether it has used its budget, and been scored."""
        return "results" in self.report

    def write_report(self, rules: Rules, **report: Any) -> None:
        """Replace the report with these entries."""
        storage.write_json(self.report_file, storage.REPORT, about(rules) | report)


def runs_in(folder: Path) -> list[Run]:
    return [Run(file.parent) for file in sorted(folder.glob("*/config.toml"))]


def _new_folder(name: str) -> Path:
    Path("runs").mkdir(exist_ok=True)
    for attempt in count():
        folder = Path("runs", f"{name}-{attempt}" if attempt else name)
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder
