"""The table in plain text."""

from collections.abc import Sequence
from itertools import groupby

from stud_env.announcements import Chip
from stud_env.hand import Hand
from stud_env.render.scene import Scene, Seat, scene_of


def render_text(
    hand: Hand,
    seat: int | None = None,
    hidden: bool = False,
    names: Sequence[str] | None = None,
    chip: Chip = 1,
) -> str:
    """The table from a seat or the rail, with down cards in brackets, and all the dealer has said.

    >>> print(render_text(Hand(cards=["AsKd2c", "7h7d9s"]), seat=0))
    Seven Card Stud 4/8 | Third street | Pot 2
    > Seat 0  199  [As Kd] 2c
      Seat 1  199  [?? ??] 9s
    <BLANKLINE>
    Third street.
    Seat 0 is low with 2c.
    """
    scene = scene_of(hand, seat, hidden, names, chip)
    return "\n".join([table_text(scene), "", *scene.said])


def table_text(scene: Scene) -> str:
    rows = [(s.name, scene.money(s.stack), _cards(s), status(scene, s)) for s in scene.seats]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = [
        f"{'>' if s.to_act else ' '} {name:{widths[0]}}  {stack:>{widths[1]}}  "
        f"{cards:{widths[2]}}  {action}".rstrip()
        for s, (name, stack, cards, action) in zip(scene.seats, rows, strict=True)
    ]
    common = [f"  Common card: {scene.common_card.name}"] if scene.common_card else []
    return "\n".join([f"{scene.game} | {headline(scene)}", *table, *common])


def headline(scene: Scene) -> str:
    side_pots = f" ({scene.side_pots})" if scene.side_pots else ""
    return f"{scene.stage} | Pot {scene.money(scene.pot)}{side_pots}"


def status(scene: Scene, seat: Seat) -> str:
    """A seat's last action, with its winnings or what it has put in on this street."""
    if seat.won:
        return f"wins {scene.money(seat.won)}"
    return (
        f"{seat.last_action} ({scene.money(seat.bet)})".lstrip() if seat.bet else seat.last_action
    )


def _cards(seat: Seat) -> str:
    runs = groupby(seat.cards, lambda card: card.up)
    return " ".join(
        ("{}" if up else "[{}]").format(" ".join(c.name for c in run)) for up, run in runs
    )
