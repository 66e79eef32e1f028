"""A subgame's solution, kept small, and looked up by compact observation."""

from collections.abc import Sequence

import numpy as np

from stud_agents.search.scope import search_street
from stud_agents.search.subgame import Subgame
from stud_env import NUM_ACTIONS, Array, Layout, Rules
from stud_env.ranges import numbers_of

PerStreet = Sequence[Sequence[Array]]  # [player][street]


class Strategy:
    """`strategies` are [nodes, columns], and `columns` has that of each set of down cards."""

    def __init__(self, subgame: Subgame, strategies: PerStreet, columns: PerStreet) -> None:
        self._rules, self._unseen = subgame.state.rules, subgame.state.unseen
        self._decisions = {
            decision_key(blank, self._rules): (
                actions,
                strategies[player][street][children].T,
                columns[player][street],
            )
            for _, street, _, player, actions, children, blank in subgame.decisions()
        }

    def play(self, compact: Array) -> Array | None:
        """[rows, actions], for rows of one public state; None if that is not in the subgame."""
        if (found := self._decisions.get(decision_key(compact[0], self._rules))) is None:
            return None
        actions, shares, columns = found
        chosen = shares[columns[numbers_of(down_cards(compact, self._rules), self._unseen)]]
        answers = np.zeros((len(compact), NUM_ACTIONS))
        answers[:, actions] = chosen
        return np.asarray(answers / answers.sum(axis=1, keepdims=True))


def alike_in_public(compact: Array, rules: Rules) -> list[slice]:
    """The runs of rows that differ only in the observer's down cards."""
    public = compact[:, : Layout.of(rules, "compact").slices["down_cards"].start]
    ends = (1 + np.flatnonzero((public[1:] != public[:-1]).any(axis=1))).tolist()
    return list(map(slice, [0, *ends], [*ends, len(compact)])) if len(compact) else []


def _upcards(cards: Array, rules: Rules) -> Array:
    return cards[:, rules.hole_cards :][:, : search_street(rules) - 2]


def subgame_key(row: Array, rules: Rules) -> bytes:
    """The upcards, the stacks, and the betting before the last upcard."""
    field, before = Layout.of(rules, "compact").split(row), search_street(rules) - 3
    betting = field["opener"][0], field["betting"][:before], field["starting_stacks"]
    return b"".join(part.tobytes() for part in (_upcards(field["cards"], rules), *betting))


def decision_key(row: Array, rules: Rules) -> bytes:
    """The same up to now. It differs too where an irregularity has changed the deal."""
    slices = Layout.of(rules, "compact").slices
    return b"".join(
        row[slices[n]].tobytes() for n in ("cards", "opener", "betting", "starting_stacks")
    )


def down_cards(compact: Array, rules: Rules) -> Array:
    """[rows, cards]: the observer's holding in each row of one street."""
    cards = compact[:, Layout.of(rules, "compact").slices["down_cards"]]
    return np.asarray(cards[:, cards[0] > 0] - 1)
