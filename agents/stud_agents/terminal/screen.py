"""What a person at the table reads: the cards in colour, the choices, and a hint."""

from typing import NamedTuple

from rich.console import Group
from rich.table import Table
from rich.text import Text

from stud_env import Action, Array, Hand, equity
from stud_env.cards import NAMES, parse_cards
from stud_env.render.scene import Scene, Seat
from stud_env.render.text import headline, status

PIPS = {"c": "♣", "d": "♦", "h": "♥", "s": "♠"}
INKS = {"c": "green4", "d": "blue3", "h": "red3", "s": "grey0"}


class Choice(NamedTuple):
    action: Action
    label: str


def choices(hand: Hand) -> dict[str, Choice]:
    """The legal actions by key, each with its cost.

    >>> {key: choice.label for key, choice in choices(Hand()).items()}
    {'b': 'bring in 2', 'r': 'complete to 4'}
    """
    offered: dict[str, Choice] = {}
    for action in hand.legal_actions():
        key, label = _describe(hand, action)
        offered["d" if key in offered else key] = Choice(action, label)  # an open pair's double bet
    return offered


def _describe(hand: Hand, action: Action) -> tuple[str, str]:
    assert hand.actor is not None
    if action is Action.FOLD:
        return "f", "fold"
    if action is Action.DECLARE_ALL_IN:
        return "a", "declare all-in"
    if Action.DECLARE_ALL_IN in hand.legal_actions():
        return "c", "play on"
    total = hand.total_after(action)
    cost = total - hand.bets[hand.actor]
    big = "big " if action is Action.BIG_BET and hand.street == 4 else ""
    if action is Action.CHECK_CALL:
        key, label = "c", f"call {cost}" if cost else "check"
    elif action is Action.BRING_IN:
        key, label = "b", f"bring in {cost}"
    elif action is Action.COMPLETE or any(hand.bets):
        key, label = "r", f"{'complete' if action is Action.COMPLETE else big + 'raise'} to {total}"
        label += f" ({cost} more)" if cost < total else ""
    else:
        key, label = "b", f"{big}bet {cost}"
    return key, label + (", all-in" if cost == hand.stacks[hand.actor] else "")


def menu(labels: dict[str, str]) -> Text:
    entries = (Text.assemble((f"[{key}]", "bold cyan"), f" {labels[key]}") for key in labels)
    return Text("  ").join(entries)


def hint(hand: Hand, coach: str, probabilities: Array) -> Text:
    """It draws only on what the player to act can see."""
    assert hand.actor is not None
    [share] = equity(hand.observe(hand.actor)["observation"][None], hand.rules, samples=5000)
    lines = [f"Equity {share:.0%} against random hole cards, if nobody folds."]
    if Action.CHECK_CALL in hand.legal_actions() and (price := hand.to_call):
        needed = price / (hand.pot + price)
        lines += [f"Pot odds {hand.pot / price:.1f} to 1: a call needs {needed:.0%}."]
    plays = (f"{label} {probabilities[action]:.0%}" for action, label in choices(hand).values())
    return Text("\n".join([*lines, f"{coach} would: {', '.join(plays)}."]), "italic")


def table(scene: Scene, plain_suits: bool = False) -> Group:
    """`plain_suits` writes suits as letters, for a terminal that has no symbols."""
    pips = {suit: suit for suit in PIPS} if plain_suits else PIPS
    seats = Table.grid(padding=(0, 1))
    seats.add_column(width=1)
    seats.add_column(max_width=18, no_wrap=True, overflow="crop")
    seats.add_column(justify="right")
    for seat in scene.seats:
        style = "bold" if seat.to_act or seat.won else "" if seat.live else "dim"
        words = (">" if seat.to_act else "", seat.name, f"{seat.stack:,}")
        cards = _holding(seat, pips) if seat.live else Text()
        seats.add_row(
            *(Text(word, style) for word in words), cards, Text(status(scene, seat), style)
        )
    folded = [card.name for s in scene.seats if not s.live for card in s.cards if card.up]
    dead = [NAMES[card] for card in sorted(parse_cards(folded), reverse=True)]
    common = [scene.common_card.name] if scene.common_card else []
    notes = [
        Text(" ").join([Text(f"  {title}:"), *(_card(name, pips) for name in names)])
        for title, names in (("Common card", common), ("Dead cards", dead))
        if names
    ]
    return Group(Text(f"\n{headline(scene)}", "bold"), seats, *notes)


def _holding(seat: Seat, pips: dict[str, str]) -> Text:
    return Text().join(
        Text.assemble(" " if card.up else "[", _card(card.name, pips), " " if card.up else "]")
        for card in seat.cards
    )


def _card(name: str, pips: dict[str, str]) -> Text:
    if name == "??":
        return Text(name, "dim")
    rank, suit = name[0], name[1]
    return Text(rank + pips[suit], f"bold {INKS[suit]} on grey100")
