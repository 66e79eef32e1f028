"""What `stud replay` does: check files, and step through or animate their hands."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from stud_env.hand import Hand
from stud_env.history.errors import HistoryError
from stud_env.history.reading import History, Replay, read_hands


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


def text_frames(replay: Replay, seat: int | None = None, hidden: bool = False) -> Iterator[str]:
    """The table after each action, and what the dealer has just said.

    The view is a spectator's or a seat's, or with `hidden` it shows every card.
    """
    from stud_env.render.text import render_text  # which imports this package

    told = 0
    for hand in _snapshots(replay):
        table, _, announcements = render_text(hand, seat, hidden, replay.players).partition("\n\n")
        said = announcements.split("\n")
        yield "\n".join([*said[told:], "", table])
        told = len(said)
    if not replay.finished:
        yield "The history does not tell how the hand ended."


def animate(
    path: str | os.PathLike[str], replay: Replay, seat: int | None = None, hidden: bool = False
) -> None:
    """Save the hand as a GIF."""
    from stud_env.render.picture import save_gif

    save_gif(path, _snapshots(replay), seat, hidden, replay.players)


def _snapshots(replay: Replay) -> list[Hand]:
    hands = list(replay.snapshots())
    made_up = replay.hand.done and not replay.finished  # a showdown of cards that nobody recorded
    return hands[:-1] if made_up and len(hands) > 1 else hands


def _histories(
    paths: Iterable[str | os.PathLike[str]], name: str | None
) -> Iterator[History | HistoryError]:
    for path in map(Path, paths):
        files = sorted(path.rglob("*")) if path.is_dir() else []
        for file in [f for f in files if f.suffix.lower() in (".phh", ".phhs")] or [path]:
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
