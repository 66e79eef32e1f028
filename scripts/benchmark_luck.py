"""How much taking the luck out narrows an interval, and that it stays true. Five minutes."""

import time

import numpy as np

from stud_agents import evaluate
from stud_env import NUM_ACTIONS, Array, Policy, Rules, ask, compact_policy, sample

TABLES = Rules(), Rules(6), Rules(8), Rules(variant="razz"), Rules(variant="hilo")
MATCHES, SHORT = 200, 96


def only_actions(name: str, rules: Rules, memoryless: bool) -> Policy:
    """An agent that draws its own actions, and keeps its probabilities to itself."""
    agent, rng = compact_policy(name, rules), np.random.default_rng(0)

    def player(compact: Array, masks: Array) -> Array:
        return np.eye(NUM_ACTIONS)[sample(ask(agent, compact, masks), rng.random(len(masks)))]

    vars(player).update(observation="compact", memoryless=memoryless)
    return player


def narrowing(name: str, rules: Rules, hands: int = 4800) -> str:
    agents, began = [only_actions(name, rules, True), "yardstick"], time.process_time()
    match = evaluate(agents, rules, hands=hands, estimator="aivat")
    seconds, kept = time.process_time() - began, (1 - match.variance_removed) ** 0.5
    without, paired = (each[0].ci95 * (hands / 1000) ** 0.5 for each in (match.results, match.raw))
    agents[0] = only_actions(name, rules, False)
    fresh = evaluate(agents, rules, hands=hands, estimator="aivat").results[0].ci95
    cells = f"± {without / kept:.0f} | ± {paired:.0f} | ± {without:.0f} | {1 - kept:.0%}"
    cells += f" | ± {fresh * (hands / 1000) ** 0.5:.0f}"
    return f"| {rules} | `{name}` | {cells} | {1000 * seconds / hands:.1f} |"


def agreement(name: str) -> str:
    short = evaluate([name, "yardstick"], hands=10_000, estimator="aivat")
    long = evaluate([name, "yardstick"], hands=200_000, estimator="duplicate", seed=1)
    return f"| `{name}` | {short.results[0]} | {long.results[0]} |"


def coverage(rules: Rules) -> str:
    agents = ["heuristic", "yardstick"]
    truth = evaluate(agents, rules, hands=100_000, seed=MATCHES).results[0].msb_per_hand
    won = [evaluate(agents, rules, hands=SHORT, seed=seed).results[0] for seed in range(MATCHES)]
    held = sum(abs(each.msb_per_hand - truth) <= each.ci95 for each in won)
    width = np.mean([each.ci95 for each in won]) / 1.96 / np.std([e.msb_per_hand for e in won])
    return (
        f"{rules}: {held} of {MATCHES} intervals hold the long result, at {width:.2f} of the spread"
    )


if __name__ == "__main__":
    narrowing("heuristic", Rules(), 100)  # so that no row includes compiling
    for name in "heuristic", "deep-cfr", "call", "random", "raise":
        print(narrowing(name, Rules()), flush=True)
    for rules in TABLES[1:]:
        print(narrowing("heuristic", rules), flush=True)
    for name in "random", "raise", "deep-cfr":
        print(agreement(name), flush=True)
    for rules in Rules(), Rules(8):
        print(coverage(rules), flush=True)
