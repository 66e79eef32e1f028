"""Policy-space response oracles (PSRO: Lanctot and others, 2017), in the mini game.

A population starts with one poor agent. In each round, a table of what its members win from each
other is solved as a matrix game, which gives a mixture of them. A response to that mixture then
joins the population. The mixture's exploitability, which is exact in this game, falls as it grows.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from scipy.optimize import linprog

from stud_agents import evaluate, exploit, train
from stud_env import Pool, Rules, load_policy

RULES = Rules.mini()
EXPLORATION = 0.1  # of the opponents in training, who are drawn evenly so that none is forgotten


def equilibrium(payoffs):
    """The mixture of rows that wins the most in the worst case, by linear programming."""
    size = len(payoffs)
    # The unknowns are a weight for each row, and then what the mixture is sure to win.
    solved = linprog(
        c=np.append(np.zeros(size), -1),
        A_ub=np.column_stack([-payoffs.T, np.ones(size)]),
        b_ub=np.zeros(size),
        A_eq=[np.append(np.ones(size), 0)],
        b_eq=[1],
        bounds=[(0, 1)] * size + [(None, None)],
    )
    return solved.x[:size].clip(min=0)


def with_newcomer(payoffs, population, hands):
    """The table, with a row and a column for the last member. The game is zero-sum."""
    *others, newcomer = population
    matches = (evaluate([newcomer, other], RULES, hands=hands) for other in others)
    won = np.array([match.results[0].msb_per_hand for match in matches])
    return np.block([[payoffs, -won[:, None]], [won, 0]])


def trained_response(population, weights, folder, decisions, seed):
    opponents = Pool(population, (1 - EXPLORATION) * weights + EXPLORATION / len(weights))
    run = train(
        "ppo",
        rules=RULES,
        opponent=opponents,
        out=folder,
        decisions=decisions,
        hands=1024,
        batch_size=512,
        seed=seed,
        reports=0,
        report_hands=1000,
    )
    return load_policy(run, RULES)


def main(rounds, oracle, decisions, hands):
    """Returns the mixture's exploitability before each round, and after the last."""
    population, payoffs, curve = ["random"], np.zeros((1, 1)), []
    with tempfile.TemporaryDirectory() as runs:
        while True:
            weights = equilibrium(payoffs)
            found = exploit(Pool(population, weights), RULES)
            curve.append(found.msb_per_hand)
            print(f"{len(population):3} agents: exploitability {curve[-1]:4.0f} msb/hand")
            if len(population) > rounds:
                return curve
            if oracle == "exact":
                population.append(found.response)
            else:
                folder, seed = Path(runs, str(len(population))), len(population)
                population.append(trained_response(population, weights, folder, decisions, seed))
            payoffs = with_newcomer(payoffs, population, hands)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=12)
    parser.add_argument("--oracle", choices=["ppo", "exact"], default="ppo")
    parser.add_argument("--decisions", type=int, default=300_000, help="to train each response")
    parser.add_argument("--hands", type=int, default=40_000, help="for each entry of the table")
    main(**vars(parser.parse_args()))
