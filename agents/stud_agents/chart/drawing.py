"""How an agent plays third street, by starting hand, as a picture."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, islice, product
from random import Random
from typing import Literal, NamedTuple, get_args

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from stud_agents.catalog import rules_for
from stud_agents.chart.full_table import SITUATIONS, first_decisions
from stud_agents.chart.starting_hands import classes_of, classify
from stud_env import Action, Agent, Array, Hand, Rules, ask, compact_policy
from stud_env.cards import NAMES, rank_card
from stud_env.files import printable
from stud_env.policies import name_of
from stud_env.render.scene import name_game
from stud_env.rules import MAX_SEATS, refuse_unknown


class Decision(NamedTuple):
    title: str
    brings_in: bool
    before: tuple[Action, ...]
    """What the agent and its one opponent have done so far. Everyone else folds."""


DECISIONS = (
    Decision("As the bring-in", True, ()),
    Decision("As the bring-in, facing a completion", True, (Action.BRING_IN, Action.COMPLETE)),
    Decision("Facing the bring-in", False, (Action.BRING_IN,)),
)
PLAYS = {
    "complete or raise": ("#d1495b", [Action.COMPLETE, Action.SMALL_BET]),
    "bring in or call": ("#edc15c", [Action.BRING_IN, Action.CHECK_CALL]),
    "fold": ("#33658a", [Action.FOLD]),
}
IMPOSSIBLE = "#f0f0f0"
DEALS = 32  # averaged in each cell
FEWEST, MOST_DEAD = 5, 4  # at a full table: the decisions in a cell, and the last column

By = Literal["door", "position", "dead-cards"]
COLUMNS = {
    "door": "Opponent's door card",
    "position": "Seats that have acted since the bring-in",
    "dead-cards": "Cards that it wants, showing in other hands",
}


def chart(agent: Agent, rules: Rules | None = None, by: By = "door") -> Figure:
    """How often each class of starting hand is played, in the agent's own game unless given.

    The columns are `by` the door card of one opponent, the seat's position, or its dead cards.
    """
    refuse_unknown("kind of chart", [by], get_args(By))
    name, rules = name_of(agent), rules or rules_for([agent], 2 if by == "door" else MAX_SEATS)
    classes, seats = classes_of(rules), rules.num_players
    if by == "door":
        shares, titles = third_street(agent, rules), [each.title for each in DECISIONS]
        columns, blank = [rank.replace("T", "10") for rank in _doors(rules)], "cannot happen"
        table = "heads-up" if seats == 2 else f"{seats} seats, the rest folding"
    else:
        shares, titles = at_a_full_table(agent, rules, by), list(SITUATIONS)
        columns, blank = [str(column) for column in range(shares.shape[2])], "too rare to say"
        columns[-1] += "+" * (by == "dead-cards")
        table = f"{seats} seats, all played by it"
    figure = Figure((13, 2 + 0.3 * len(classes)), dpi=110, layout="constrained")
    panels = figure.subplots(1, len(titles), sharey=True)
    for axes, heading, cells in zip(panels, titles, shares, strict=True):
        _draw_cells(axes, cells)
        axes.set_title(heading, fontsize=11)
        axes.set_xticks(range(len(columns)), columns)
        axes.set_yticks(range(len(classes)), classes)
        axes.set_xlabel(COLUMNS[by])
    key = [Patch(color=colour, label=play) for play, (colour, _) in PLAYS.items()]
    key.append(Patch(color=IMPOSSIBLE, label=blank))
    figure.legend(handles=key, loc="outside lower center", ncols=len(key), frameon=False)
    title = f"{printable(name)} on third street: {name_game(rules)}, {table}"
    figure.suptitle(title, fontweight="bold", parse_math=False)
    return figure


def third_street(agent: Agent, rules: Rules) -> Array:
    """How often each play is made: [decision, class, opposing door, play], NaN if impossible."""
    policy, cells, seen = compact_policy(agent, rules), [], []
    for cell, hand in _situations(rules):
        assert hand.actor is not None
        cells.append(cell)
        seen.append(hand.observe(hand.actor, "compact"))
    if not seen:
        raise ValueError("these stacks leave no decision on third street")
    observations, masks = (np.stack([s[key] for s in seen]) for key in seen[0])
    shape = len(DECISIONS), len(classes_of(rules)), len(rules.ranks)
    return _shares(np.transpose(cells), ask(policy, observations, masks), shape, 1)


def at_a_full_table(agent: Agent, rules: Rules, by: By) -> Array:
    """The same among copies of the agent: [situation, class, column, play], NaN if too rare."""
    made = first_decisions(agent, rules)
    columns = made.positions if by == "position" else made.dead.clip(max=MOST_DEAD)
    shape = len(SITUATIONS), len(classes_of(rules)), int(columns.max()) + 1
    return _shares([made.situations, made.classes, columns], made.answers, shape, FEWEST)


def _shares(cells: Iterable[Array], answers: Array, shape: tuple[int, ...], fewest: int) -> Array:
    """The mean play in each cell, given each answer's index along each axis."""
    plays = np.stack([answers[:, actions].sum(axis=1) for _, actions in PLAYS.values()], axis=1)
    totals = np.zeros((*shape, len(PLAYS)))
    np.add.at(totals, tuple(cells), plays)
    counts = totals.sum(axis=-1, keepdims=True)
    return np.asarray(totals / np.where(counts > fewest - 0.5, counts, np.nan))


def _doors(rules: Rules) -> str:
    return "A" + rules.ranks[:-1] if rules.variant == "razz" else rules.ranks


def _situations(rules: Rules) -> Iterator[tuple[tuple[int, int, int], Hand]]:
    """Staged hands with the agent to act, each with its cell of the chart."""
    rules = rules.without_irregularities()
    deck, random = _in_bring_in_order(rules), Random(0)
    starts = defaultdict(list)
    for door in deck:
        for hole in combinations([card for card in deck if card != door], rules.hole_cards):
            starts[classify([*hole, door], rules)].append([*hole, door])
    for row, name in enumerate(classes_of(rules)):
        random.shuffle(starts[name])
        for (index, decision), (column, rank) in product(
            enumerate(DECISIONS), enumerate(_doors(rules))
        ):
            for cards in islice(_deals(rules, decision, starts[name], rank, deck, random), DEALS):
                if hand := _play_up_to(decision, Hand(rules, seed=0, cards=cards)):
                    yield (index, row, column), hand


def _in_bring_in_order(rules: Rules) -> list[str]:
    deck = rules.deck
    return sorted(deck, key=lambda card: rank_card(NAMES.index(card), rules.variant == "razz"))


def _deals(
    rules: Rules,
    decision: Decision,
    starts: list[list[str]],
    rank: str,
    deck: list[str],
    random: Random,
) -> Iterator[list[list[str]]]:
    """Each seat's cards, against a door of this rank. The bring-in sits first, its rival last."""
    hole, bystanders = ["??"] * rules.hole_cards, rules.num_players - 2
    place = {card: index for index, card in enumerate(deck)}
    for suit, start in product(random.sample(rules.suits, len(rules.suits)), starts):
        door = rank + suit
        if door not in start and (place[start[-1]] < place[door]) == decision.brings_in:
            first, last = (start, [*hole, door]) if decision.brings_in else ([*hole, door], start)
            spare = [card for card in deck[place[first[-1]] :] if card not in (*start, door)]
            if len(spare) >= bystanders:
                yield [first, *([*hole, card] for card in random.sample(spare, bystanders)), last]


def _play_up_to(decision: Decision, hand: Hand) -> Hand | None:
    """None if the stacks are too short for the decision to come up."""
    bystanders = hand.rules.num_players - 2
    actions = [*decision.before[:1], *[Action.FOLD] * bystanders, *decision.before[1:]]
    for action in actions if decision.before else ():
        if action not in hand.legal_actions():
            return None
        hand.act(action)
    hero = 0 if decision.brings_in else bystanders + 1
    return hand if hand.actor == hero and hand.street == 3 else None


def _draw_cells(axes: Axes, cells: Array) -> None:
    """Each cell is a bar, divided among the plays."""
    side = 0.9
    row, column = np.indices(cells.shape[:2]).reshape(2, -1)
    left = column - side / 2
    axes.barh(row, side, side, left, color=IMPOSSIBLE)
    widths = side * np.nan_to_num(cells).reshape(-1, len(PLAYS)).T
    for width, (colour, _) in zip(widths, PLAYS.values(), strict=True):
        made = width > 0
        axes.barh(row[made], width[made], side, left[made], color=colour)
        left = left + width
    axes.set(xlim=(-0.5, cells.shape[1] - 0.5), ylim=(cells.shape[0] - 0.5, -0.5), frame_on=False)
    axes.tick_params(length=0)
