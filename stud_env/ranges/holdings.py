"""A holding is a seat's down cards: a row of card numbers, in the order that they were dealt."""

from functools import lru_cache
from itertools import combinations, permutations

import numpy as np

from stud_env.cards import NAMES, UNKNOWN
from stud_env.engine.state import NUM_ACTIONS, card_set
from stud_env.native.records import Array
from stud_env.observation import Layout, to_compact
from stud_env.policies.protocol import Policy, ask
from stud_env.policies.traits import adapted
from stud_env.rules import Rules

BATCH = 8192  # observations at a time
_SETS = np.array([*map(card_set, range(UNKNOWN)), 0])


def names_of(holding: Array) -> str:
    """The cards' names, as in "AsKd"."""
    return "".join(NAMES[card] for card in holding)


def as_sets(cards: Array) -> Array:
    """Each row of cards as the engine's set of them, leaving out any that is unknown."""
    return np.asarray(np.bitwise_or.reduce(_SETS[cards], axis=-1))


@lru_cache(maxsize=32)
def _places(cards: int, size: int, ordered: bool) -> Array:
    choices = list((permutations if ordered else combinations)(range(cards), size))
    return np.array(choices, np.intp).reshape(len(choices), size)


def holdings_of(unseen: Array, size: int, ordered: bool = False) -> Array:
    """Every choice of some of the cards: once each, or once in each order."""
    return np.asarray(unseen[_places(len(unseen), size, ordered)])


def numbers_of(holdings: Array, unseen: Array) -> Array:
    """Where each holding, in whatever order, comes in `holdings_of(unseen, size)`."""
    place = np.zeros(UNKNOWN, np.intp)
    place[unseen] = np.arange(len(unseen))
    size = holdings.shape[-1]
    return np.asarray(_numbers(len(unseen), size)[place[holdings] @ len(unseen) ** np.arange(size)])


@lru_cache(maxsize=32)
def _numbers(cards: int, size: int) -> Array:
    numbers, places = np.zeros(cards**size, np.intp), _places(cards, size, False)
    for order in _places(size, size, True):
        numbers[places[:, order] @ cards ** np.arange(size)] = np.arange(len(places))
    return numbers


def with_a_river(holdings: Array, unseen: Array) -> tuple[Array, Array]:
    """Each holding with each card that it could get next, and the row that each came from."""
    rows, rivers = np.nonzero((holdings[:, :, None] != unseen).all(axis=1))
    return np.column_stack([holdings[rows], unseen[rivers]]), rows


def observations_with(blanks: Array, rows: Array, holdings: Array, rules: Rules) -> Array:
    """`blanks[rows]` as compact observations, with a holding as the observer's down cards in each.

    The blanks are observations of one street, in which those cards are unknown.
    """
    compact = to_compact(blanks, rules).take(rows, axis=0)
    down_cards = compact[:, Layout.of(rules, "compact").slices["down_cards"]]
    if len(rows):
        down_cards[:, down_cards[0].nonzero()[0]] = holdings + 1
    return np.asarray(compact)


def ask_about(
    policy: Policy, blanks: Array, masks: Array, rows: Array, holdings: Array, rules: Rules
) -> Array:
    """[rows, actions]: how the policy would play each holding in the place of `blanks[row]`."""
    answers, play = np.empty((len(rows), NUM_ACTIONS)), adapted(policy, rules).play
    blanks = to_compact(blanks, rules)
    for start in range(0, len(rows), BATCH):
        span = slice(start, start + BATCH)
        observations = observations_with(blanks, rows[span], holdings[span], rules)
        answers[span] = ask(play, observations, masks[rows[span]])
    return answers
