"""Cards and chips."""

from math import cos, pi, sin

from stud_env.render.canvas import Canvas, Point
from stud_env.render.scene import Card

CARD_SHAPE = 0.7  # width over height
INKS = {"c": "#157a3c", "d": "#1a5fc8", "h": "#d0242f", "s": "#1b1d24", "?": "#8a8f99"}
PAPER, HOLE_PAPER, BACK = "#fdfcf8", "#e9e4d2", "#a32a38"
GOLD, SKY, SHADOW = "#f6c445", "#6fd3ff", "#00000048"
CHIP_COLOURS = ("#d8434b", "#3478d8", "#2a2d36")

# Outlines about a unit across, with y running down.
_TURN = [2 * pi * step / 48 for step in range(48)]
_HEART = [
    (sin(t) ** 3 / 2, (2 * cos(3 * t) + 5 * cos(2 * t) + cos(4 * t) - 13 * cos(t) - 2.5) / 30)
    for t in _TURN
]
_STEM = [(0.0, 0.0), (0.06, 0.32), (0.2, 0.52), (-0.2, 0.52), (-0.06, 0.32)]
_LEAVES = [(0, -0.27), (-0.26, 0.1), (0.26, 0.1), (0, -0.02)]
_PIPS: dict[str, list[list[Point]]] = {
    "c": [[(x + cos(t) / 4.2, y + sin(t) / 4.2) for t in _TURN] for x, y in _LEAVES] + [_STEM],
    "d": [[(0, -0.55), (0.42, 0), (0, 0.55), (-0.42, 0)]],
    "h": [_HEART],
    "s": [[(x * 0.96, -y * 0.88 - 0.1) for x, y in _HEART], _STEM],
    "?": [],
}


def draw_card(
    canvas: Canvas, at: Point, height: float, card: Card, dim: bool = False, covered: bool = False
) -> None:
    """The index is large and on the left, so that a card can be read when the next covers it."""
    (x, y), width, radius = at, height * CARD_SHAPE, height / 14
    canvas.box((x - 1, y + 1.5), (width + 2, height + 1), radius + 1, SHADOW)
    plays = card.high or card.low
    canvas.box(at, (width, height), radius, PAPER if card.up or plays else HOLE_PAPER)
    if card.name == "??" and not card.up:
        _draw_back(canvas, at, width, height)
    else:
        rank, suit = card.name[0], card.name[1]
        left = x - width * 0.22
        index = rank.replace("T", "10")
        canvas.text((left, y - height * 0.3), index, height // 3.3, INKS[suit], room=width * 0.5)
        _draw_pip(canvas, (left, y), height * 0.23, suit)
        if not covered:
            _draw_pip(canvas, (x + width * 0.24, y + height * 0.27), height * 0.25, suit)
    if dim:
        canvas.box(at, (width, height), radius, "#0d2a2068")
    for inset, colour in enumerate([GOLD] * card.high + [SKY] * card.low):
        size = width + 3 - 6 * inset, height + 3 - 6 * inset
        canvas.box(at, size, radius + 1 - 2 * inset, None, colour, 3)


def _draw_back(canvas: Canvas, at: Point, width: float, height: float) -> None:
    canvas.box(at, (width - 5, height - 5), 3, BACK)
    step = width / 5
    for row in range(-2, 3):
        for column in (-1, 0, 1) if row % 2 == 0 else (-0.5, 0.5):
            centre = at[0] + column * step * 1.3, at[1] + row * step * 1.2
            _draw_pip(canvas, centre, step, "d", "#d9737c")


def _draw_pip(canvas: Canvas, at: Point, size: float, suit: str, ink: str | None = None) -> None:
    for outline in _PIPS[suit]:
        canvas.polygon(
            [(at[0] + x * size, at[1] + y * size) for x, y in outline], ink or INKS[suit]
        )


def draw_chips(canvas: Canvas, at: Point, radius: float, count: int, colour: str) -> None:
    """A pile seen from the side and a little above, standing on `at`."""
    for chip in range(count):
        x, y = at[0], at[1] - chip * radius * 0.32
        for drop, fill in ((0.3, "#11151a"), (0.2, PAPER), (0, colour)):
            rim = [(x + cos(t) * radius, y + (sin(t) * 0.55 + drop) * radius) for t in _TURN]
            canvas.polygon(rim, fill)
        if chip == count - 1:
            for scale, fill in ((0.66, PAPER), (0.52, colour)):
                size = radius * scale
                canvas.polygon([(x + cos(t) * size, y + sin(t) * size * 0.55) for t in _TURN], fill)
