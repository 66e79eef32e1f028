"""How fast `solver` solves: a new spot in each variant, and CFR beside OpenSpiel's C++ on one game.

The shared game is one river of the micro game. OpenSpiel gets it as a Gambit file, made by walking
the engine, so that its time is all its own. Run it with OMP_NUM_THREADS=1 NUMBA_NUM_THREADS=1.
With --safety, it compares the forms of safety in midi instead.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import permutations
from typing import get_args

import numpy as np
import pyspiel

from stud_agents import Solver, solve, train
from stud_agents.search.safety import Safety
from stud_agents.search.sampling import sample_subgames
from stud_agents.search.subgame import Subgame
from stud_agents.search.walk import walk
from stud_env import Action, Hand, Policy, PublicState, Rules, load_policy
from stud_env.ranges import names_of, weight_of_meeting
from stud_env.rules import VARIANTS

SPOTS, CHECKED, ITERATIONS = 40, 8, 2000
DOORS = ("Th", "Ks"), ("Jh", "As"), ("Kh", "Th"), ("Ah", "Jh")


def new_spots(rules: Rules) -> None:
    solver = load_policy("solver", rules)
    rng = np.random.default_rng(0)
    states, seconds = sample_subgames(rules, [[solver.blueprint] * 2], 2000, SPOTS, rng).states, []
    for state in states:
        seen = [part[:1] for part in state.observations(state.hand.actor)]
        start = time.process_time()
        solver(*seen)
        seconds.append(time.process_time() - start)
    timed = seconds[1:]  # the first loads the kernels
    print(f"{rules.variant}: a new spot takes {np.mean(timed):.3f} s, and at most {max(timed):.3f}")
    gaps, seconds = [], []
    for state in states[:: SPOTS // CHECKED]:
        ranges, start = [state.range(s, solver.blueprint) for s in (0, 1)], time.process_time()
        gaps.append(solve(state, ranges).exploitability * rules.small_bet / state.hand.pot)
        seconds.append(time.process_time() - start)
    print(f"  solve takes {np.mean(seconds):.1f} s, and is within {max(gaps):.2%} of the pot")


def as_gambit(state: PublicState) -> str:
    doors, numbers = (
        [state.hand.upcards(seat)[0] for seat in (0, 1)],
        [dict[bytes, int]() for _ in "01"],
    )
    deals = list(permutations(map(names_of, state.holdings(0)), 2))

    def nodes(hand: Hand) -> Iterator[str]:
        if hand.actor is None:
            yield f't "" 1 "" {{ {hand.payoffs[0] / 4} {hand.payoffs[1] / 4} }}'
            return
        own = numbers[hand.actor]
        number = own.setdefault(hand.information_state(hand.actor), len(own) + 1)
        names = " ".join(f'"{action.name}"' for action in hand.legal_actions())
        yield f'p "" {hand.actor + 1} {number} "" {{ {names} }} 0'
        for action in hand.legal_actions():
            child = hand.clone()
            child.act(action)
            yield from nodes(child)

    chances = " ".join(f'"{deal}" 1/{len(deals)}' for deal in range(len(deals)))
    lines = ['EFG 2 R "river" { "0" "1" } ""', f'c "" 1 "" {{ {chances} }} 0']
    for rivers in deals:
        hand = Hand(state.rules, cards=list(map(str.__add__, doors, rivers)))
        for _, action in state.decisions:
            hand.act(action)
        lines += nodes(hand)
    return "\n".join(lines)


def beside_openspiel() -> None:
    state = PublicState(Rules.micro(), ["Qh", "Ks"], [Action.BRING_IN, Action.CHECK_CALL])
    subgame = Subgame(state, [state.range(0), state.range(1)])
    ours = subgame.over_classes([own.weights for own in subgame.classes])  # one for each holding
    game = pyspiel.load_efg_game(as_gambit(state))
    theirs, rates = pyspiel.CFRSolver(game), []
    for iterate in ours.iterate, theirs.evaluate_and_update_policy:
        iterate()
        start = time.process_time()
        for _ in range(ITERATIONS):
            iterate()
        rates.append(ITERATIONS / (time.process_time() - start))
    met = subgame.classes[0].met(ours.ranges[1]) @ ours.ranges[0]
    gaps = ours.gap() / met, pyspiel.exploitability(game, theirs.average_policy())
    print(f"iterations a second: ours {rates[0]:,.0f}, OpenSpiel's {rates[1]:,.0f}")
    print(f"ratio {rates[0] / rates[1]:.1f}; gaps in small bets: {gaps[0]:.1e}, {gaps[1]:.1e}")


def lost_in_midi(policy: Policy) -> float:
    """Its exact exploitability, in msb/hand, in the hands that begin with those upcards."""
    lost = []
    for upcards in DOORS:
        state = PublicState(Rules.midi(), upcards)
        ranges = [state.range(seat) for seat in (0, 1)]
        losses = walk(state, [policy] * 2, ranges).losses
        lost.append(losses.by_street.sum() / 2 / weight_of_meeting(*ranges))
    return 1000 * float(np.mean(lost))


def compare_safety() -> None:
    rules = Rules.midi()
    with tempfile.TemporaryDirectory() as out:
        run = train("mccfr", rules=rules, decisions=150_000_000, reports=0, out=out)
        good = load_policy(run, rules)
    print("Alone", *get_args(Safety), sep=" | ")
    for blueprint in good, load_policy("heuristic", rules):
        solvers = [Solver(blueprint, rules, safety=safety) for safety in get_args(Safety)]
        print(*(f"{lost_in_midi(each):.1f}" for each in (blueprint, *solvers)), sep=" | ")


if __name__ == "__main__":
    if "--safety" in sys.argv:
        compare_safety()
    else:
        beside_openspiel()
        for variant in VARIANTS:
            new_spots(Rules(variant=variant))
