"""A run's folder."""

import json
import time
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from stud_agents import storage
from stud_agents.loading import AGENT_FILE
from stud_agents.recipes import Recipe, read_config

# What a point on a learning curve may hold, besides its clocks.
MEASURES = {"against_heuristic": "against heuristic", "exploitability": "exploitability"}


@dataclass(frozen=True)
class Run:
    """Wherever an agent is named, a Run or its folder will do."""

    folder: Path

    def __fspath__(self) -> str:
        return str(self.folder)

    @classmethod
    def create(cls, recipe: Recipe, folder: Path | None) -> "Run":
        """Claim a folder that holds nothing: the one given, or a new one under runs/."""
        if folder is None:
            folder = _new_folder(f"{recipe.algorithm}-{time.strftime('%Y%m%d-%H%M%S')}")
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise FileExistsError(
                f"{folder} is not empty: choose another folder, or carry on with --resume {folder}"
            )
        run = cls(folder)
        with run.config_file.open("x", encoding="utf-8") as file:
            file.write(recipe.toml())
        return run

    @classmethod
    def open(cls, folder: Path) -> "Run":
        run = cls(folder)
        if not run.config_file.is_file():
            raise ValueError(f"{folder} is not a run's folder: it has no {run.config_file.name}")
        return run

    @property
    def config_file(self) -> Path:
        return self.folder / "config.toml"

    @property
    def agent_file(self) -> Path:
        return self.folder / AGENT_FILE

    @property
    def checkpoint_file(self) -> Path:
        return self.folder / "checkpoint.safetensors"

    @property
    def report_file(self) -> Path:
        return self.folder / "report.json"

    @property
    def recipe(self) -> Recipe:
        return Recipe.of(read_config(self.config_file))

    @property
    def report(self) -> dict[str, Any]:
        """The learning `curve` so far and, once the run has finished, its `results`."""
        if not self.report_file.exists():
            return {"curve": []}
        try:
            report: dict[str, Any] = json.loads(self.report_file.read_bytes())
        except ValueError as error:
            raise ValueError(f"{self.report_file} is damaged: {error}") from None
        if not isinstance(report, dict) or report.get("format") != storage.FORMAT_VERSION:
            raise ValueError(
                f"{self.report_file} is not of format version {storage.FORMAT_VERSION}"
            )
        return report

    @property
    def finished(self) -> bool:
        return "results" in self.report

    def write_report(self, **report: Any) -> None:
        storage.write_json(self.report_file, {"format": storage.FORMAT_VERSION, **report})


def _new_folder(name: str) -> Path:
    for attempt in count():
        folder = Path("runs", f"{name}-{attempt}" if attempt else name)
        try:
            folder.mkdir(parents=True)
            break
        except FileExistsError:
            continue
    return folder
