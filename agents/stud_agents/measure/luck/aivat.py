"""The luck in hands that have been played, after AIVAT (Burch and others, 2018).

The luck of a move is the value after it, less the mean value over all that chance might have done
there: the actor's other choices, by their probabilities, and other cards wherever some were dealt.
That has a mean of zero whatever the values are. So poor values cost precision, and add no bias.

Unlike AIVAT, it does not also average over the down cards that a known player might have held.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from stud_agents.measure.luck.values import Values, shipped_values
from stud_env import ActionBatch, Array, Hand, Tables

TABLES_AT_ONCE = 96  # each is copied some fifty times
OTHER_FIRST_DEALS = 512
UNUSED_DRAWS = 2**16  # of a hand's seed: no player's choice comes so late


def luck_in_play(tables: Tables, moves: Iterable[ActionBatch], values: Values) -> Array:
    """[tables, seats], in small bets. `tables` have just been dealt, and the moves are made there.

    A player whose probabilities are not known is given certainty of the action that it took.
    """
    luck = np.zeros((len(tables), tables.rules.num_players))
    for indices, probabilities, actions in moves:
        rows, choices = np.nonzero(probabilities)
        before = tables.copy(indices[rows])
        after = before.copy(before.every)
        after.act(after.every, choices)
        real = values(after)
        usual = real.copy()
        (dealing,) = np.nonzero(after.streets > before.streets)
        for start in range(0, len(dealing), TABLES_AT_ONCE):
            some = dealing[start : start + TABLES_AT_ONCE]
            usual[some] = _over_other_cards(before.copy(some), choices[some], values)
        taken = choices == actions[rows]
        gained = taken[:, None] * real - probabilities[rows, choices, None] * usual
        np.add.at(luck, indices[rows], gained)
        tables.act(indices, actions)
    return luck


def _over_other_cards(tables: Tables, actions: Array, values: Values) -> Array:
    others, sources = tables.with_other_cards_to_come()
    others.act(others.every, actions[sources])
    totals = np.add.reduceat(values(others), sources.searchsorted(tables.every))
    return np.asarray(totals / np.bincount(sources)[:, None])


def luck_of_the_deal(tables: Tables, values: Values, others: int) -> Array:
    """[tables, seats]: the value of hands that have just been dealt, less that of `others` each."""
    usual = tables.copy(tables.every.repeat(others))
    draws = np.tile(np.arange(others), len(tables)) + UNUSED_DRAWS
    usual.deal((usual.roll(usual.every, draws=draws) * 2**53).astype(np.uint64))
    return np.asarray(values(tables) - values(usual).reshape(len(tables), others, -1).mean(axis=1))


def luck_of_the_cards(plays: Iterable[tuple[Hand, Sequence[int]]]) -> Array:
    """[seats], in chips: over hands that are each given as they were dealt, with their actions."""
    each = []
    for dealt, actions in plays:
        tables, values = Tables(dealt.rules, 1), shipped_values(dealt.rules)
        tables.place(0, dealt)
        first = luck_of_the_deal(tables, values, OTHER_FIRST_DEALS)
        later = luck_in_play(tables, map(ActionBatch.certain, actions), values)
        each.append(dealt.rules.small_bet * (first + later)[0])
    return np.asarray(np.sum(each, axis=0))
