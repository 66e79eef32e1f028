"""The quiz and `without_luck`: order, calls needed, precision and speed. Twenty minutes."""

import time
from itertools import pairwise

import gymnasium
import numpy as np
from benchmark_luck import only_actions

import stud_agents
from stud_agents.measure.figures import Figure
from stud_agents.quizzes.held_out import GAMES, held_out
from stud_agents.quizzes.setting import values_within
from stud_agents.search.values import Position
from stud_env import THREADS, Array, Policy, Rules, compact_policy, sample

AGENTS = "blueprint", "heuristic", "call", "random"
TABLES = Rules(), Rules(6)


def winnings(name: str, rival: str) -> str:
    """A cell for each of the TABLES."""
    won = (stud_agents.evaluate([name, rival], rules).results[0] for rules in TABLES)
    return " | ".join(map(str, won))


def order(name: str) -> str:
    return f"| `{name}` | {stud_agents.evaluate_quiz(name)} | {winnings(name, 'yardstick')} |"


def calls_to_tell_apart(pair: tuple[str, str], hands: int = 4000) -> str:
    """Of each model, until the difference equals its 95% interval. A model gives only an action."""
    questions, rng = held_out(), np.random.default_rng(0)
    gap = stud_agents.evaluate_quiz(pair[1]).less(stud_agents.evaluate_quiz(pair[0]))
    drawn = np.zeros((2, len(questions)))
    for losses, name in zip(drawn, pair, strict=True):
        policies = {rules: compact_policy(name, rules) for rules in GAMES}
        for number, each in questions.items():
            odds = policies[each.rules].choose(*(part[None] for part in each.seen.values()))
            losses[number] = each.losses[sample(odds, rng.random(1))[0]]
    by_quiz = (1.96 * np.diff(drawn, axis=0).std() / gap.loss) ** 2

    calls = []

    def counted(name: str) -> Policy:
        def player(compact: Array, masks: Array) -> Array:
            calls.append(len(masks))
            return agent(compact, masks)

        vars(player).update(vars(agent := only_actions(name, Rules(), memoryless=True)))
        return player

    true = stud_agents.evaluate(pair, among="yardstick", hands=1_000_000).difference
    short = stud_agents.evaluate([*map(counted, pair)], among="yardstick", hands=hands).difference
    by_match = sum(calls) / 2 * (short.ci95 / true.msb_per_hand) ** 2
    return f"| `{pair[0]}`, `{pair[1]}` | {gap} | {by_quiz:,.0f} | {true} | {by_match:,.0f} |"


def errors(count: int = 90) -> str:
    """Against values from other deals. A fold is left out, since it is always worth just 0."""
    rng, rough, fine = np.random.default_rng(0), [], []
    for each in held_out(count).values():
        position = Position.of(each.hand, compact_policy(each.opponent, each.rules))
        first = int(each.choices[0] == "fold")
        again = values_within(0.1, position, rng)
        rough += [*(values_within(0.3, position, rng) - again)[first:]]
        fine += [*(each.values - again)[first:] / 2**0.5]  # both have that error
    training, test = (np.quantile(np.abs(each), 0.95) for each in (rough, fine))
    return f"95% of {len(fine)} values are within {training:.2f}, and the test set's {test:.2f}"


def speed(rules: Rules, count: int = 600) -> str:
    began = time.perf_counter()
    written = sum(1 for _ in stud_agents.quiz(rules, count, seed=1))
    return f"{rules}: {written / (time.perf_counter() - began):.1f} a second, {THREADS.get()} cores"


def rewards(name: str, rules: Rules, tables: int = 500, rounds: int = 200) -> str:
    made = gymnasium.make_vec(
        "stud_env:SevenCardStud-v0",
        tables,
        rules=rules,
        opponent="yardstick",
        observation="compact",
    )
    env, player = stud_agents.without_luck(made), only_actions(name, rules, memoryless=True)
    results, played = np.zeros((2, tables, rounds)), np.zeros(tables, int)
    seen, _ = env.reset(seed=0)
    while played.min() < rounds:  # the same number at each table, so short hands are not favoured
        actions, due = np.zeros(tables, int), seen["action_mask"].any(axis=1)
        actions[due] = player(seen["observation"][due], seen["action_mask"][due]).argmax(axis=1)
        seen, reward, over, _, info = env.step(actions)
        (kept,) = np.nonzero(over & (played < rounds))
        results[:, kept, played[kept]] = reward[kept], info["real_reward"][kept]
        played += over
    steady, plain = results.reshape(2, -1)
    long = stud_agents.evaluate([name, "yardstick"], rules, hands=400_000, seed=1).results[0]
    cells = (
        Figure.of_hands(steady),
        long,
        f"{steady.std():.2f}",
        f"{steady.std() / plain.std():.0%}",
    )
    return f"| {rules.num_players} | `{name}` | {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    list(stud_agents.quiz(count=10))  # so that no row includes compiling
    for rules in TABLES:
        print(speed(rules), flush=True)
    print(errors(), flush=True)
    for name in AGENTS:
        print(order(name), flush=True)
    for name, rival in pairwise(AGENTS):
        print(f"| `{name}` against `{rival}` | {winnings(name, rival)} |", flush=True)
    for pair in ("blueprint", "heuristic"), ("blueprint", "ppo"):
        print(calls_to_tell_apart(pair), flush=True)
    for name in *AGENTS, "raise":
        print(rewards(name, Rules()), flush=True)
    print(rewards("heuristic", Rules(6), rounds=20))
