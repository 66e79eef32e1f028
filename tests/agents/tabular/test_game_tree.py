"""The small games as arrays."""

import numpy as np
import pytest
from helpers import lopsided

from stud_agents import GameTree
from stud_agents.measure.exploitability.exact import exploitability, walk_the_game
from stud_env import Hand, Rules


@pytest.mark.parametrize(
    ("rules", "states"),
    [(Rules.micro(), 3780), pytest.param(Rules.mini(), 255_456, marks=pytest.mark.release)],
)
def test_playing_down_the_arrays_gives_the_exact_value(rules, states):
    tree = GameTree(rules)
    table, reach = tree.table(lopsided), np.full(len(tree.parent), 1 / tree.deals)
    for level in tree.levels[1:]:
        parents = tree.parent[level]
        reach[level] = reach[parents] * table[tree.information_state[parents], tree.action[level]]
    assert len(table) == states
    assert 1000 * reach @ tree.payoff == pytest.approx(walk_the_game([lopsided] * 2, rules).won[0])
    assert np.array_equal(tree.index(tree.observations), np.arange(states))
    assert exploitability(tree.policy(table), rules) == pytest.approx(
        exploitability(lopsided, rules)
    )


def test_what_is_not_in_the_tree_is_refused():
    seen = Hand(Rules.micro(stacks=77)).observe(0)["observation"]
    with pytest.raises(ValueError, match="not the observations"):
        GameTree(Rules.micro()).index(seen[None])
    with pytest.raises(ValueError, match="small enough"):
        GameTree(Rules.midi())
