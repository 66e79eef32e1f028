"""Replays every hand in some files, and tallies the verdicts."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from stud_env.files import read_text
from stud_env.history.errors import HistoryError
from stud_env.history.formats.sections import MAX_FILE_BYTES, is_pokerstars
from stud_env.history.reading import History, Replay, read_hands

SUFFIXES = ".phh", ".phhs"


@dataclass
class Tally:
    agreed: int = 0
    unfinished: int = 0
    """Of those that agreed."""
    failed: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    """Hands of other games, by PHH's code."""

    def __str__(self) -> str:
        parts = [f"{self.agreed:,} {'hand agrees' if self.agreed == 1 else 'hands agree'}"]
        if self.unfinished:
            parts[0] += f" ({self.unfinished:,} unfinished)"
        if self.failed:
            parts.append(f"{self.failed:,} failed")
        if self.skipped:
            games = ", ".join(sorted(self.skipped))
            parts.append(f"{self.skipped.total():,} skipped as other games ({games})")
        return ", ".join(parts) + "."


def check_files(
    paths: Iterable[str | os.PathLike[str]],
    *,
    hand: str | None = None,
    rake: bool = False,
    on_error: Callable[[HistoryError], object] = print,
    on_replay: Callable[[History, Replay], object] | None = None,
) -> Tally:
    """Replay every stud hand, or the one named, in files and folders. No failure stops the rest."""
    tally = Tally()
    for history in _histories(paths, hand):
        try:
            if isinstance(history, HistoryError):
                raise history
            if not history.is_stud:
                tally.skipped[history.variant] += 1
                continue
            replay = history.replay(rake=rake)
        except HistoryError as error:
            tally.failed += 1
            on_error(error)
        else:
            tally.agreed += 1
            tally.unfinished += not replay.finished
            if on_replay is not None:
                on_replay(history, replay)
    return tally


def _is_history(file: Path) -> bool:
    """A text file that cannot be read may be one, so it is kept, to be reported."""
    if file.suffix.lower() != ".txt":
        return file.suffix.lower() in SUFFIXES
    try:
        return is_pokerstars(read_text(file, MAX_FILE_BYTES))
    except (ValueError, OSError):
        return True


def _histories(
    paths: Iterable[str | os.PathLike[str]], name: str | None
) -> Iterator[History | HistoryError]:
    for path in map(Path, paths):
        files = [path]
        if path.is_dir():
            files = [file for file in sorted(path.rglob("*")) if _is_history(file)]
            if not files:
                yield HistoryError(f"{path}: this folder holds no hand histories")
        for file in files:
            found = False
            try:
                for history in read_hands(file):
                    if name in (None, history.name):
                        found = True
                        yield history
            except (ValueError, OSError) as error:
                yield HistoryError(str(error))
            else:
                if not found:
                    yield HistoryError(f"{file}: holds no hand {name or ''}".strip())
