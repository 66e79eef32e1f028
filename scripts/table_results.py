"""The grids of docs/measurements.md, in Markdown: scripts/table_results.py GRID AGENT [VARIANT]

The grids are heuristic, yardstick, likeliest, third and stacks.
"""

import sys
from collections.abc import Iterable
from functools import reduce
from operator import add

import numpy as np

from stud_agents import evaluate
from stud_agents.measure.figures import Figure
from stud_agents.measure.intervals import ci95
from stud_agents.search.values import Position, action_values
from stud_env import (
    NUM_ACTIONS,
    Action,
    Agent,
    Array,
    Hand,
    Policy,
    Rules,
    ask,
    compact_policy,
    load_policy,
)
from stud_env.policies import SCRIPTED
from stud_env.rules import VARIANTS

STAKES = (1, 2, 4), (1, 3, 10), (5, 8, 20)  # ante, bring-in and small bet
FRESH_STAKES = {"ante": 3, "bring_in": 5, "small_bet": 15}  # no setting was chosen at these
DEPTHS = 2, 3, 5, 10, 20, 50  # small bets
SPOTS, SAMPLES = 150, 2000


def print_row(name: str, cells: Iterable[object]) -> None:
    print(f"| {name} |", *map("{} |".format, cells), flush=True)


def won(agent: Agent, field: Agent, rules: Rules, hands: int) -> Figure:
    """Each table has its own deals, so that the cells are independent."""
    seed = 1000 * rules.num_players + rules.small_bet
    return evaluate([agent, field], rules, hands=hands, seed=seed, estimator="duplicate").results[0]


def with_mean(cells: list[Figure]) -> list[Figure]:
    return [*cells, reduce(add, cells) * (1 / len(cells))]


def full_tables(variant: str) -> list[Rules]:
    return [Rules.of(num_players=n, variant=variant, **FRESH_STAKES) for n in range(3, 9)]


def heuristic(agent: str, variant: str) -> None:
    """What the agent wins among heuristics, at two to eight seats."""
    for ante, bring_in, small_bet in STAKES:
        games = (Rules(seats, variant, ante, small_bet, bring_in) for seats in range(2, 9))
        cells = [won(agent, "heuristic", rules, 40_000) for rules in games]
        print_row(f"{variant} {ante}/{bring_in}/{small_bet}", cells)


def yardstick(agent: str, variant: str) -> None:
    """What it wins among yardsticks at three to eight seats, and their mean."""
    cells = [won(agent, "yardstick", rules, 60_000) for rules in full_tables(variant)]
    print_row(variant, with_mean(cells))


def likeliest(agent: str, variant: str) -> None:
    """What its likeliest action, taken every time, wins among copies of it."""

    def unmixed(policy: Policy) -> Policy:
        def play(compact: Array, masks: Array) -> Array:
            return np.eye(NUM_ACTIONS)[policy(compact, masks).argmax(axis=1)]

        vars(play).update(observation="compact")
        return play

    games = full_tables(variant)
    cells = [won(unmixed(load_policy(agent, r)), agent, r, 40_000) for r in games]
    print_row(variant, with_mean(cells))


def third(agent: str, variant: str) -> None:
    """The small bets that its mix gives up on third street at eight seats, facing a completion.

    Half of the deals choose the best action and the other half score it.
    """
    rules, rng, costs = full_tables(variant)[-1], np.random.default_rng(0), list[float]()
    policy = compact_policy(agent, rules)
    while len(costs) < SPOTS:
        hand, facing = Hand(rules, int(rng.integers(2**63))), []
        while hand.actor is not None and hand.street == 3:
            wagers = [move.action for move in hand.history if move.action >= Action.COMPLETE]
            facing += [hand.clone()] * (wagers == [Action.COMPLETE])
            seen = (part[None] for part in hand.observe(hand.actor, "compact").values())
            hand.act(rng.choice(NUM_ACTIONS, p=ask(policy, *seen)[0]))
        for spot in (spot for spot in facing if rng.random() < 0.1):
            position = Position.of(spot, policy)
            halves = action_values(position, SAMPLES, rng).reshape(-1, 2, SAMPLES // 2).mean(axis=2)
            best = halves[halves.argmax(axis=0), [1, 0]].mean()
            costs.append(best - position.plays(policy) @ halves.mean(axis=1))
    print_row(variant, [f"{np.mean(costs):.3f} ± {ci95(costs):.3f}"])


def stacks(agent: str, variant: str) -> None:
    """Its worst result against any scripted one, at each depth."""
    games = (Rules(2, variant, stacks=4 * depth) for depth in DEPTHS)
    results = ([won(agent, rival, rules, 20_000) for rival in SCRIPTED] for rules in games)
    print_row(variant, (min(each, key=lambda r: r.msb_per_hand) for each in results))


if __name__ == "__main__":
    grids = {grid.__name__: grid for grid in (heuristic, yardstick, likeliest, third, stacks)}
    grid, agent, *variants = sys.argv[1:]
    for variant in variants or VARIANTS:
        grids[grid](agent, variant)
