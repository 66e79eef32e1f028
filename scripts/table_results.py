"""The benchmarks' grids: scripts/table_results.py tables [VARIANT ...], or stacks [AGENT ...]"""

import sys

from stud_agents import evaluate
from stud_agents.catalog import SHIPPED
from stud_env import Rules
from stud_env.policies import SCRIPTED
from stud_env.rules import VARIANTS

STAKES = (1, 2, 4), (1, 3, 10), (5, 8, 20)
DEPTHS = 2, 3, 5, 10, 20, 50  # small bets


def tables(variant: str) -> None:
    """What ppo wins among heuristics."""
    for ante, bring_in, small_bet in STAKES:
        games = (Rules(seats, variant, ante, small_bet, bring_in) for seats in range(2, 9))
        won = (evaluate(["ppo", "heuristic"], rules, hands=40_000).results[0] for rules in games)
        print(f"| {variant} {ante}/{bring_in}/{small_bet} |", *map("{} |".format, won), flush=True)


def stacks(agent: str) -> None:
    """Its worst result against any scripted agent, at each depth."""
    worst = []
    for depth in DEPTHS:
        rules = Rules(stacks=4 * depth)
        matches = (evaluate([agent, rival], rules, hands=20_000) for rival in SCRIPTED)
        worst.append(min((match.results[0] for match in matches), key=lambda r: r.msb_per_hand))
    print(f"| `{agent}` |", *map("{} |".format, worst), flush=True)


if __name__ == "__main__":
    grid, *names = sys.argv[1:]
    for name in names or {"tables": VARIANTS, "stacks": SHIPPED}[grid]:
        {"tables": tables, "stacks": stacks}[grid](name)
