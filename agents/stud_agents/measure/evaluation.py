"""Duplicate evaluation: every deal is played once from each seat."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from math import hypot
from pathlib import Path

from stud_agents.catalog import rules_for
from stud_agents.measure.duplicate import Duplicate
from stud_agents.measure.figures import Figure
from stud_agents.measure.intervals import largest_win
from stud_agents.measure.spots import searching_adds
from stud_agents.search.sampling import has_late_streets
from stud_env import Agent, CompactPolicy, Hand, Rules, Tables, compact_policy, play_out
from stud_env.history import write_hands
from stud_env.policies import name_of
from stud_env.rules import whole_number

DEFAULT_HANDS = 100_000
MAX_HANDS = 10**8
HANDS_A_SPOT, FEWEST_SPOTS = 500, 20


@dataclass(frozen=True)
class Evaluation:
    hands: int
    results: list[Figure]
    """In the order that the agents were named."""
    variance_removed: float
    """What pairing took from the square of the first agent's interval, as a share, or else 0."""
    rules: Rules
    spots: int = 0
    """Where a slow agent's late play was scored, over ranges, and added to its blueprint's."""


def evaluate(
    agents: Sequence[Agent],
    rules: Rules | None = None,
    *,
    hands: int = DEFAULT_HANDS,
    seed: int = 0,
    save: str | os.PathLike[str] | None = None,
    plain: bool = False,
) -> Evaluation:
    """Seat the agents in order, the last one filling any spare seats, and rotate them.

    `hands` is rounded up to whole rotations. `save` names a new .phhs file for the hands.
    A slow agent is scored through its blueprint and some spots, unless the hands are few, are to
    be saved, or are to be played `plain`.
    """
    rules = Rules.of(rules or rules_for(agents, len(agents)))
    hands = whole_number("hands", hands, 2 * rules.num_players, MAX_HANDS)
    duplicate = Duplicate(agents, rules.num_players, hands, 1000 * largest_win(rules))
    policies = [compact_policy(agent, rules) for agent in agents]
    names = [name_of(agent) for agent in agents]
    searches = any(policy.blueprint is not policy for policy in policies)
    by_spots = has_late_streets(rules) and not rules.solvable and searches
    if by_spots and hands > HANDS_A_SPOT and not plain and save is None:
        return named(_by_spots(policies, rules, hands, seed), names)

    def play() -> Iterator[tuple[Hand, list[str]]]:
        tables_of = cache(partial(Tables, rules))
        for rotation in duplicate.rotations(seed):
            # Each table plays exactly one hand, so short hands are not favoured.
            tables = tables_of(len(rotation.seeds))
            tables.deal(rotation.seeds)
            play_out(tables, policies, rotation.seating)
            duplicate.record(rotation, 1000 * tables.rewards())
            for index in range(len(tables) if save else 0):
                yield tables.hand(index), [names[agent] for agent in rotation.seating[index]]

    if save is None:
        list(play())
    else:
        write_hands(Path(save), play())
    results = [Figure(*duplicate.winnings(agent), name) for agent, name in enumerate(names)]
    removed = max(1 - (results[0].ci95 / duplicate.unpaired_ci95(0)) ** 2, 0.0)
    return Evaluation(duplicate.games, results, removed, rules)


def _by_spots(policies: Sequence[CompactPolicy], rules: Rules, hands: int, seed: int) -> Evaluation:
    match = evaluate([each.blueprint for each in policies], rules, hands=hands, seed=seed)
    spots, fast = max(hands // HANDS_A_SPOT, FEWEST_SPOTS), match.results[0]
    added = searching_adds(policies, rules, spots, seed)
    won = [early + late for early, late in zip(match.results, added, strict=True)]
    # Spots are not paired.
    unpaired = hypot(fast.ci95 / (1 - match.variance_removed) ** 0.5, added[0].ci95)
    return Evaluation(match.hands, won, max(1 - (won[0].ci95 / unpaired) ** 2, 0.0), rules, spots)


def named(match: Evaluation, names: Sequence[str]) -> Evaluation:
    results = zip(match.results, names, strict=True)
    return replace(match, results=[replace(result, agent=name) for result, name in results])
