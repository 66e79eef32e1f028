"""The table as a picture, and a hand as an animation."""

import os
import textwrap
from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image

from stud_env.announcements import Chip
from stud_env.files import replacing
from stud_env.hand import Hand
from stud_env.native.records import Array
from stud_env.render.canvas import Canvas, Point, width_of
from stud_env.render.pieces import CARD_SHAPE, CHIP_COLOURS, GOLD, SHADOW, draw_card, draw_chips
from stud_env.render.scene import Scene, Seat, scene_of

WIDTH, HEIGHT = 960, 656
MIDDLE, CENTRE = 480, 296  # of the table, across and down
TOP, SIDE, BOTTOM = 36, 356, 556  # the rows of name plates

ROOM, PLATE, FELT, FELT_LINE = "#12161d", "#1d232d", "#1c6b4a", "#3b8a68"
WHITE, GREY, MINT = "#f4f6f8", "#8d96a5", "#a9d8c1"
TAGS = {
    "wins": (GOLD, ROOM),
    "all-in": ("#d8434b", WHITE),
    **dict.fromkeys(("bets", "raises", "completes"), ("#f08a3c", ROOM)),
    **dict.fromkeys(("folded", "mucks"), ("#17553b", MINT)),
}
QUIET_TAG = "#0f3d2b", WHITE

# Name plates, clockwise from the viewer's.
_NEAR, _FAR, _LEFT, _RIGHT = (MIDDLE, BOTTOM), (MIDDLE, TOP), (160, SIDE), (800, SIDE)
PLACES: dict[int, list[Point]] = {
    2: [_NEAR, _FAR],
    3: [_NEAR, (300, TOP), (660, TOP)],
    4: [_NEAR, _LEFT, _FAR, _RIGHT],
    5: [_NEAR, _LEFT, (320, TOP), (640, TOP), _RIGHT],
    6: [_NEAR, (228, BOTTOM), (228, TOP), _FAR, (732, TOP), (732, BOTTOM)],
    7: [_NEAR, (228, BOTTOM), _LEFT, (320, TOP), (640, TOP), _RIGHT, (732, BOTTOM)],
    8: [_NEAR, (228, BOTTOM), _LEFT, (228, TOP), _FAR, (732, TOP), _RIGHT, (732, BOTTOM)],
}
# A card's height, and the width that a hand may spread over, where few seats leave more room.
CARD_SIZES = {2: (96, 520), 3: (92, 330)}
SMALL_CARDS = 74, 232

FRAME_MS, DEAL_MS, LAST_FRAME_MS = 900, 1500, 4500


def render_picture(
    hand: Hand,
    seat: int | None = None,
    hidden: bool = False,
    names: Sequence[str] | None = None,
    chip: Chip = 1,
) -> Array:
    """The table from a seat or the rail, as [height, width, 3] bytes."""
    return np.array(_draw(scene_of(hand, seat, hidden, names, chip)))


def save_gif(
    path: str | os.PathLike[str],
    hands: Iterable[Hand],
    seat: int | None = None,
    hidden: bool = False,
    names: Sequence[str] | None = None,
    chip: Chip = 1,
) -> None:
    """A looping animation with a frame for each snapshot, such as `hand.clone()` takes."""
    scenes = [scene_of(hand, seat, hidden, names, chip) for hand in hands]
    if not scenes:
        raise ValueError("an animation needs at least one hand to show")
    stages = [scene.stage for scene in scenes]
    pauses = [FRAME_MS if stage in stages[:i] else DEAL_MS for i, stage in enumerate(stages)]
    # With one palette for all, a frame need store only the pixels that changed.
    samples = np.vstack([np.array(_draw(s)) for s in scenes[:: -(len(scenes) // 4 + 1)]])
    palette = Image.fromarray(samples).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1)
    first, *rest = (_draw(s).quantize(palette=palette, dither=Image.Dither.NONE) for s in scenes)
    duration = [*pauses[:-1], LAST_FRAME_MS]
    with replacing(path) as draft:
        first.save(draft, "GIF", save_all=True, append_images=rest, duration=duration, loop=0)


def _draw(scene: Scene) -> Image.Image:
    canvas, seats = Canvas(WIDTH, HEIGHT, ROOM), len(scene.seats)
    _draw_table(canvas)
    _draw_middle(canvas, scene)
    for steps, place in enumerate(PLACES[seats]):
        seat = scene.seats[((scene.viewer or 0) + steps) % seats]
        _draw_seat(canvas, scene, place, seat, *CARD_SIZES.get(seats, SMALL_CARDS))
    _draw_news(canvas, scene.news)
    return canvas.finish()


def _draw_table(canvas: Canvas) -> None:
    rings = (0, "#2b1a12"), (3, "#5b3823"), (8, "#6e452b"), (17, "#3a2317"), (21, "#17593e")
    for inset, colour in (*rings, (27, FELT)):
        canvas.box((MIDDLE, CENTRE), (944 - 2 * inset, 548 - 2 * inset), 190 - inset, colour)
    canvas.box((MIDDLE, CENTRE), (380, 156), 78, "#1f7351", FELT_LINE, 1.5)


def _draw_middle(canvas: Canvas, scene: Scene) -> None:
    canvas.text((MIDDLE, CENTRE - 54), scene.stage.upper(), 14, MINT)
    canvas.text((MIDDLE, CENTRE + 58), scene.game, 12, MINT, bold=False, room=240)
    x, room = (MIDDLE - 42, 240) if scene.common_card else (MIDDLE, 320)
    y, pot = CENTRE - 8 * bool(scene.side_pots), f"Pot {scene.money(scene.pot)}"
    width = min(width_of(pot, 28), room - 70)
    left = x - (width + 70) / 2
    height = min(scene.pot.bit_length(), 7)
    for pile, (across, down) in enumerate(((14, 4), (42, 4), (28, 14))):
        draw_chips(canvas, (left + across, y + down), 13, height - 2 * pile, CHIP_COLOURS[pile])
    canvas.text((left + 70, y), pot, 28, WHITE, room=width, anchor="lm")
    canvas.text((x, CENTRE + 31), scene.side_pots, 14, GOLD, room=room)
    if scene.common_card:
        draw_card(canvas, (MIDDLE + 126, CENTRE - 8), 74, scene.common_card)
        canvas.text((MIDDLE + 126, CENTRE + 42), "common", 11, MINT)


def _draw_seat(
    canvas: Canvas, scene: Scene, at: Point, seat: Seat, height: float, room: float
) -> None:
    """From the rail inwards: the name plate, the cards, then the last action and the wager."""
    (x, y), inwards = at, 1 if at[1] == TOP else -1
    width, last = height * CARD_SHAPE, len(seat.cards) - 1
    step = min(width + 5 if seat.live else width * 0.58, (room - width) / max(last, 1))
    showing = any(card.high or card.low for card in seat.cards)
    for index, card in enumerate(seat.cards):
        plays = card.high or card.low
        pushed = plays if showing else card.up
        centre = x + (index - last / 2) * step, y + inwards * (28 + height / 2 + 9 * pushed)
        dim = not seat.live or seat.last_action == "mucks" or (showing and not plays)
        draw_card(canvas, centre, height, card, dim, covered=step < width and index < last)
    _draw_wager(canvas, scene, (x, y + inwards * (height + 57)), seat)

    lit = seat.to_act or seat.won > 0
    canvas.box((x, y + 2), (162, 46), 12, SHADOW)
    canvas.box(at, (160, 44), 11, GOLD if seat.to_act else PLATE, GOLD if lit else "#3a4353", 1.5)
    name, stack = (ROOM, ROOM) if seat.to_act else (WHITE, GOLD) if seat.live else (GREY, GREY)
    canvas.text((x, y - 9), seat.name, 14, name, room=146)
    canvas.text((x, y + 10), scene.money(seat.stack), 14, stack, bold=False, room=146)


def _draw_wager(canvas: Canvas, scene: Scene, at: Point, seat: Seat) -> None:
    x, y = at
    chips = scene.money(seat.won or seat.bet) if seat.won or seat.bet else ""
    tag = width_of(seat.last_action, 13) + 20 if seat.last_action else 0
    amount = min(width_of(chips, 16), 204 - tag)
    left = x - (tag + (amount + 34 if chips else 0)) / 2
    if tag:
        fill, ink = TAGS.get(seat.last_action, QUIET_TAG)
        canvas.box((left + tag / 2, y), (tag, 22), 11, fill)
        canvas.text((left + tag / 2, y), seat.last_action, 13, ink)
    if chips:
        draw_chips(canvas, (left + tag + 18, y + 2), 10, 3, CHIP_COLOURS[0])
        canvas.text((left + tag + 34, y), chips, 16, WHITE, room=amount, anchor="lm")


def _draw_news(canvas: Canvas, news: Sequence[str]) -> None:
    """As many of the dealer's latest sentences as fit."""
    while len(lines := textwrap.wrap("  ".join(news), 104)) > 3 and len(news) > 1:
        news = news[1:]
    canvas.box((MIDDLE, 619), (944, 62), 10, PLATE)
    canvas.text((52, 619), "DEALER", 12, GREY)
    for index, line in enumerate(lines[:3]):
        y = 619 + (index - (len(lines[:3]) - 1) / 2) * 19
        canvas.text((98, y), line, 15, WHITE, bold=False, room=842, anchor="lm")
