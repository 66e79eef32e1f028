"""What a person at the table reads: the cards in colour, the choices, and a hint."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rich.console import Group
from rich.table import Table
from rich.text import Text

from stud_agents.advice.advising import Advice
from stud_env import Action, Hand
from stud_env.cards import NAMES, parse_cards
from stud_env.files import printable
from stud_env.render.scene import Scene, Seat
from stud_env.render.text import headline, status
from stud_env.text.action_words import label_of

COLUMNS, BRIEF_OPPONENTS = 80, 2
PIPS = {"c": "♣", "d": "♦", "h": "♥", "s": "♠"}
KEYS = {"fold": "f", "declare": "a", "bring": "b", "bet": "b", "complete": "r", "raise": "r"}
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
        label = label_of(hand, action)
        key = KEYS.get(label.removeprefix("big ").split()[0], "c")
        offered["d" if key in offered else key] = Choice(action, label)  # an open pair's double bet
    return offered


def menu(labels: dict[str, str]) -> Text:
    entries = (Text.assemble((f"[{key}]", "bold cyan"), f" {labels[key]}") for key in labels)
    return Text("  ").join(entries)


def advice_in_words(
    hand: Hand, advice: Advice, names: Sequence[str] = (), brief: bool = False
) -> list[str]:
    """It draws only on what the player to act can see. If `brief`, it fits under a full table."""
    labels = {choice.action.name: choice.label for choice in choices(hand).values()}
    width, lines = max(map(len, labels.values())), []
    for choice in advice.actions:
        value = f"{choice.value:+.2f}" + f" ± {choice.ci95:.2f}" * bool(choice.ci95)
        value += "  <- best" * (choice.action == advice.best)
        lines.append(f"  {labels[choice.action]:{width}}  {choice.probability:4.0%}  {value}")
    value_in = "value" if brief and advice.exact else "value in small bets"
    who = "a solution" if advice.solved else printable(advice.agent)
    kind = " against the assumed range" if advice.exact else " (sampled, 95% intervals)"
    lines.insert(0, f"How often {who} does it, and its {value_in}{kind}:")
    short = {action: label.split(" (")[0] for action, label in labels.items()}
    if not advice.best:
        lines.append(f"Too close to tell: {'; '.join(map(short.__getitem__, advice.close))}.")
    if advice.habit and (advice.best or not brief):
        habit, better = short[advice.habit], short[advice.close[0]]
        lines.append(f"Its habit is to {habit}, but to {better} is clearly better.")
    if advice.played_by != advice.agent and not brief:
        lines.append(f"In those deals its blueprint, {printable(advice.played_by)}, plays on.")
    ranges = "the opponents' ranges" if advice.opponents[1:] else "the opponent's range"
    equity = f"{advice.equity:.0%}"
    if advice.equity_ci95:
        equity = f"{advice.equity:.1%} ± {max(advice.equity_ci95, 0.001):.1%}"
    lines.append(f"Equity {equity} against {ranges}, if nobody folds.")
    if advice.price:
        lines.append(f"Pot odds {1 / advice.price - 1:.1f} to 1: a call needs {advice.price:.0%}.")
    # Those who have put in the most have shown the most.
    put_in = np.subtract(hand.rules.starting_stacks, hand.stacks)
    keenest = sorted(advice.opponents, key=lambda each: -put_in[each.seat])[:BRIEF_OPPONENTS]
    for each in keenest if brief else advice.opponents:
        likely = [f"{name} {share:.0%}" for name, share in each.classes.items() if share >= 0.02]
        who = f"{names[each.seat] if names else f'Seat {each.seat}'} ({' '.join(each.upcards)})"
        while brief and len(f"{who} probably holds: {', '.join(likely)}.") > COLUMNS and likely[1:]:
            likely.pop()
        lines.append(f"{who} probably holds: {', '.join(likely[:6])}.")
        if each.range_of != advice.agent:
            lines.append(f"  That is the range of {printable(each.range_of)}.")
        if each.surprising:
            lines.append("  The agent never plays that way, so this is from the cards alone.")
    return lines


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
