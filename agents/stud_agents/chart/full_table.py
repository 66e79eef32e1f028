"""How an agent plays third street among copies of itself, by position and by dead cards."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from stud_agents.chart.starting_hands import Start, classes_of, classify
from stud_env import Action, Agent, Array, Layout, Rules, Tables, ask, compact_policy, sample
from stud_env.cards import NAMES, RANKS

SITUATIONS = "First in, after the bring-in", "After a call", "Facing a completion or a raise"
HANDS, HANDS_AT_ONCE = 80_000, 8000


class FirstDecisions(NamedTuple):
    """A row for each seat's first decision in a hand, but for the bring-in's."""

    situations: Array
    """Its place in SITUATIONS."""
    classes: Array
    """Its place in `classes_of`."""
    positions: Array
    """The seats that have acted since the bring-in."""
    dead: Array
    """How many of the hand's `outs` the other seats show."""
    answers: Array
    """[rows, actions]: the agent's probabilities."""


def outs(cards: Sequence[str], rules: Rules) -> set[str]:
    """The cards that a starting hand most wants to come.

    >>> sorted(outs(["9h", "9c", "As"], Rules()))
    ['9d', '9s', 'Ac', 'Ad', 'Ah']
    """
    start, ranks = Start(cards), {card[0] for card in cards}
    if rules.variant == "razz" or (rules.variant == "hilo" and start.low_cards == 3):
        ranks = set("A2345678") - ranks
    elif start.suited:
        return {rank + cards[0][1] for rank in RANKS} - set(cards)
    elif start.connected:
        ends = start.ranks[0] - 3, start.ranks[2] - 1
        ranks = {RANKS[end] for end in ends if end < len(RANKS)}
    return {rank + suit for rank in ranks for suit in rules.suits} - set(cards)


def first_decisions(
    agent: Agent, rules: Rules, hands: int = HANDS, seed: int = 0
) -> FirstDecisions:
    if rules.solvable or rules.num_players < 3:
        raise ValueError("positions and dead cards are charted in the full game, at 3 to 8 seats")
    rules = rules.without_irregularities()
    policy, names, rng = (
        compact_policy(agent, rules),
        classes_of(rules),
        np.random.default_rng(seed),
    )

    @cache
    def about(cards: tuple[int, ...]) -> tuple[int, int]:
        """The hand's class, and a bit for each of its outs."""
        start = [NAMES[card - 1] for card in cards]
        bits = sum(1 << NAMES.index(card) + 1 for card in outs(start, rules))
        return names.index(classify(start, rules)), bits

    tables, rows = Tables(rules, min(hands, HANDS_AT_ONCE), "compact"), []
    for _ in range(-(-hands // len(tables))):
        tables.deal(rng)
        situations = np.zeros(len(tables), np.int64)
        for turn in range(rules.num_players):
            (waiting,) = np.nonzero((tables.actors >= 0) & (tables.streets == 3))
            observations, masks = tables.observe(waiting)
            answers = ask(policy, observations, masks)
            if turn and len(waiting):
                field = Layout.of(rules, "compact").split(observations)
                doors = field["cards"][:, :, rules.hole_cards].astype(np.int64)
                own = doors[np.arange(len(waiting)), tables.actors[waiting]]
                cards = np.column_stack([np.sort(field["down_cards"][:, :2]), own]).tolist()
                classes, bits = np.transpose([about(tuple(each)) for each in cards])
                dead = (bits[:, None] >> doors & 1).sum(axis=1)
                rows.append((situations[waiting], classes, 0 * dead + turn - 1, dead, answers))
            actions = sample(answers, tables.roll(waiting))
            tables.act(waiting, actions)
            now = np.select([actions >= Action.COMPLETE, actions == Action.CHECK_CALL], [2, 1])
            situations[waiting] = np.maximum(situations[waiting], now)
    if not rows:
        raise ValueError("these stacks leave no decision on third street")
    return FirstDecisions(*map(np.concatenate, zip(*rows, strict=True)))
