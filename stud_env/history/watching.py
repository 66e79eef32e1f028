"""A replayed hand, step by step: as text, or as an animation."""

import os
from collections.abc import Iterator

from stud_env.hand import Hand
from stud_env.history.reading import Replay
from stud_env.render.scene import scene_of
from stud_env.render.text import table_text


def text_frames(replay: Replay, seat: int | None = None, hidden: bool = False) -> Iterator[str]:
    """The table after each action, and what the dealer has just said.

    The view is a spectator's or a seat's, or with `hidden` it shows every card.
    """
    told = 0
    for hand in _snapshots(replay):
        scene = scene_of(hand, seat, hidden, replay.players, replay.chip)
        yield "\n".join([*scene.said[told:], "", table_text(scene)])
        told = len(scene.said)
    if not replay.finished:
        yield "The history does not tell how the hand ended."


def animate(
    path: str | os.PathLike[str], replay: Replay, seat: int | None = None, hidden: bool = False
) -> None:
    """Save the hand as a GIF."""
    from stud_env.render.picture import save_gif  # Pillow is slow to import

    save_gif(path, _snapshots(replay), seat, hidden, replay.players, replay.chip)


def _snapshots(replay: Replay) -> list[Hand]:
    hands = list(replay.snapshots())
    made_up = replay.hand.done and not replay.finished  # a showdown of cards that nobody recorded
    return hands[:-1] if made_up and len(hands) > 1 else hands
