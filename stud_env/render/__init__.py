"""Text and pictures of a hand."""

from stud_env.engine.state import Array
from stud_env.hand import Hand
from stud_env.rules import refuse_unknown

MODES = ("ansi", "rgb_array", "human")


class Renderer:
    """An environment's `render_mode`. `hidden` shows every dealt card."""

    def __init__(self, mode: str | None, hidden: bool = False) -> None:
        refuse_unknown("render_mode", [] if mode is None else [mode], MODES)
        self.mode, self.hidden = mode, hidden

    def render(self, hand: Hand, seat: int | None) -> str | Array | None:
        return "\n".join(map(str, hand.announcements)) if self.mode == "ansi" else None

    def close(self) -> None:
        pass
