"""Setting questions: finding decisions in real play, and valuing their actions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import ceil

import numpy as np

from stud_agents.quizzes.question import Question, hand_after
from stud_agents.search.held import thinned
from stud_agents.search.sampling import Straying
from stud_agents.search.values import Position, action_values
from stud_env import ActionBatch, Array, CompactPolicy, Rules, Tables, play_out

# The questioned seat plays so many of its decisions at random, and so gets into a weak player's
# spots. No other seat does, so their ranges stay true.
STRAYING = 0.25
HANDS = 500  # that are played at a time, to find decisions in
MOST_FRUITLESS = 10  # times in a row that those may have none
SEEDS = 2**53  # a larger number does not pass through every reader of JSON
FIRST_DEALS, FEWEST_DEALS = 200, 100  # at a time
RIVERS = 2  # holdings, for each small bet in the pot, at a precision of one small bet

Decision = tuple[int, list[int]]  # a hand's seed, and the actions before


def decisions(rules: Rules, agent: CompactPolicy, rng: np.random.Generator) -> Iterator[Decision]:
    """Without end, each from a hand of its own. The streets take turns, and on each street every
    decision that the straying seat meets is as likely."""
    tables, fruitless = Tables(rules, HANDS), 0
    while fruitless < MOST_FRUITLESS:
        seeds, seats = rng.integers(SEEDS, size=HANDS), rng.integers(rules.num_players, size=HANDS)
        seating, moves = np.eye(rules.num_players, dtype=int)[seats], list[ActionBatch]()
        tables.deal(seeds)
        play_out(tables, [agent, Straying(agent, rules, STRAYING)], seating, moves=moves)
        tables.deal(seeds)
        histories, by_street = [list[int]() for _ in seeds], dict[int, list[tuple[int, int]]]()
        for indices, _, actions in moves:
            actors, streets = tables.actors, tables.streets
            choosing = np.bitwise_count(tables.records["legal"]) > 1
            for index, action in zip(indices.tolist(), actions.tolist(), strict=True):
                if actors[index] == seats[index] and choosing[index]:
                    by_street.setdefault(streets[index], []).append((index, len(histories[index])))
                histories[index].append(action)
            tables.act(indices, actions)
        fruitless, used = 0 if by_street else fruitless + 1, set()
        for turn in zip(*(rng.permutation(each) for each in by_street.values()), strict=False):
            for index, length in rng.permutation(turn).tolist():
                if index not in used:
                    used.add(index)
                    yield int(seeds[index]), histories[index][:length]
    raise ValueError(f"hands of this game have next to no decisions: {rules}")


def values_within(precision: float, position: Position, rng: np.random.Generator) -> Array:
    """Each legal action's value, with a 95% interval of about ± `precision` small bets or less.

    Deals are added until that is so. Where the values are summed over a range, only the rival's
    river cards are sampled, and by a number that was found to be enough.
    """
    hand = position.state.hand
    rivers = ceil(RIVERS * hand.pot / hand.rules.small_bet / precision**2)
    if position.exact and hand.street == 7:
        position = replace(position, rivals=[thinned(position.rivals_as_seen[0], rivers, rng)])
    value = partial(action_values, position, rng=rng, rivers=rivers, steadied=True)
    samples, actions = list(value(FIRST_DEALS)), np.array(position.actions)
    while not position.exact:
        lacking = np.array([(1.96 * own.std() / precision) ** 2 - len(own) for own in samples])
        if not len(due := np.flatnonzero(lacking > 0)):
            break
        more = value(max(ceil(lacking[due].min()), FEWEST_DEALS), actions=actions[due])
        for place, own in zip(due, more, strict=True):
            samples[place] = np.append(samples[place], own)
    return np.array([round(own.mean(), 3) + 0.0 for own in samples])  # which has no -0.0


def questions(
    rules: Rules, agent: CompactPolicy, name: str, precision: float, rng: np.random.Generator
) -> Iterator[Question]:
    """Without end, against the agent of that name."""
    irregular = 0
    for seed, history in decisions(rules, agent, rng):
        try:
            position = Position.of(hand_after(rules, seed, history), agent)
        except ValueError as error:  # there are no ranges after an irregularity
            if not rules.untidy or (irregular := irregular + 1) > HANDS:
                raise ValueError(f"no question can be set: {error}") from None
            continue
        values, irregular = values_within(precision, position, rng), 0
        yield Question(rules, seed, history, name, values.tolist(), int(values.argmax()))
