"""Text and pictures of a hand."""

from typing import TYPE_CHECKING

from stud_env.hand import Hand
from stud_env.native.records import Array
from stud_env.render.text import render_text
from stud_env.rules import refuse_unknown

if TYPE_CHECKING:
    from stud_env.render.window import Window

MODES = ("ansi", "rgb_array", "human")
FRAMES_A_SECOND = 2


class Renderer:
    """An environment's `render_mode`. `hidden` shows every dealt card."""

    def __init__(self, mode: str | None, hidden: bool = False) -> None:
        refuse_unknown("render_mode", [] if mode is None else [mode], MODES)
        self.mode, self.hidden = mode, hidden
        self._window: Window | None = None

    # A window cannot be copied, so a copy opens its own.
    def __reduce__(self) -> tuple[type["Renderer"], tuple[str | None, bool]]:
        return type(self), (self.mode, self.hidden)

    def render(self, hand: Hand, seat: int | None) -> str | Array | None:
        if self.mode is None:
            return None
        if self.mode == "ansi":
            return render_text(hand, seat, self.hidden)
        from stud_env.render.picture import render_picture

        frame = render_picture(hand, seat, self.hidden)
        if self.mode == "rgb_array":
            return frame
        from stud_env.render.window import Window

        self._window = self._window or Window(FRAMES_A_SECOND)
        self._window.show(frame)
        return None

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
            self._window = None
