"""Training in processes that `torchrun` started, and may start again after a failure."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stud_agents.training.recipes import Recipe
from stud_agents.training.runs import Run

if TYPE_CHECKING:
    from stud_agents.training.group import Group


@dataclass
class Launch:
    group: "Group"
    store: Any
    """Of keys and values. It outlasts a restart."""
    numbers: Iterator[int] = field(default_factory=count)

    def run_for(self, recipe: Recipe, folder: Path | None) -> Run:
        """The script's next run: a new one, or after a restart the one that it had begun."""
        key = f"folder of run {next(self.numbers)}"
        known = Path(os.fsdecode(self.store.get(key))) if self.store.check([key]) else None
        if known or int(os.environ.get("TORCHELASTIC_RESTART_COUNT", 0)):
            for run in map(Run, filter(None, [folder or known])):
                if run.config_file.exists() and run.recipe == recipe:
                    return run
        run = Run.create(recipe, folder)
        self.store.set(key, os.fsencode(run.folder))
        return run


_JOINED: list[Launch] = []


def launch() -> Launch | None:
    """The one that this process belongs to, if any. The first call waits for all the others."""
    if "TORCHELASTIC_RUN_ID" in os.environ and not _JOINED:
        from stud_agents.training.group import join_torchrun  # torch is slow

        _JOINED.append(Launch(*join_torchrun()))
    return joined()


def joined() -> Launch | None:
    return _JOINED[0] if _JOINED else None
