"""Decisions a second, ours and our peers', under random legal play with an observation each.

    scripts/benchmark.py [--seconds 1] [--rounds 5]

The rounds are interleaved and each figure is their median, so a busy moment falls on all alike.
The peers are `pip install open-spiel rlcard pokerkit pgx`; any that is missing is skipped.
"""

import argparse
import os
import platform
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, cycle
from statistics import median
from typing import Any

import gymnasium
import numpy as np

import stud_env
from stud_env import BatchEnv, Hand, Layout, Rules, load_policy
from stud_env.engine.chance import scramble
from stud_env.engine.state import TABLE
from stud_env.native.kernel import kernel

Player = Iterator[int]  # each `next` plays a little, and yields the decisions made

CORES = os.cpu_count() or 1
LIMIT_HOLDEM = (
    "universal_poker(betting=limit,numPlayers=2,numRounds=4,blind=10 5,raiseSize=10 10 20 20,"
    "firstPlayer=2 1 1 1,maxRaises=3 4 4 4,numSuits=4,numRanks=13,numHoleCards=2,"
    "numBoardCards=0 3 1 1)"
)
BITS = 1 << np.arange(7)
# For each set of legal actions, 12 draws that are evenly spread over it: at most four are legal.
DRAWS = np.array([np.resize(np.flatnonzero(legal & BITS), 12) for legal in range(128)])


@kernel
def pick(masks: np.ndarray, turn: int, actions: np.ndarray) -> None:
    """Compiled, as Pgx's choice of actions is."""
    for table in range(len(masks)):
        legal = 0
        for action in range(7):
            legal |= masks[table, action] << action
        roll = np.uint32(scramble(np.uint64(turn << 32 | table)))
        actions[table] = DRAWS[np.uint8(legal), roll % np.uint32(12)]


def random_actions(masks: np.ndarray, turn: int) -> np.ndarray:
    actions = np.empty(len(masks), np.int64)
    pick(masks, turn, actions)
    return actions


def batch(seats: int = 2, tables: int = 4096, threads: int = 1, **rules: Any) -> Player:
    env = BatchEnv(Rules(num_players=seats, **rules), tables, seed=0, threads=threads)
    step = env.reset()
    for turn in count():
        step = env.step(random_actions(step.action_mask, turn))
        yield tables


def one_hand() -> Player:
    rules = Rules()
    for seed in count():
        hand, decisions = Hand(rules, seed), 0
        while (seat := hand.actor) is not None:
            hand.observe(seat)
            hand.act(random.choice(hand.legal_actions()))
            decisions += 1
        yield decisions


def aec(make: Callable[[], Any]) -> Player:
    env = make()
    env.reset(seed=0)
    while True:
        decisions = 0
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            over = terminated or truncated
            env.step(
                None if over else random.choice(observation["action_mask"].nonzero()[0].tolist())
            )
            decisions += not over
        env.reset()
        yield decisions


def gymnasium_single(**options: Any) -> Player:
    env = gymnasium.make("stud_env:SevenCardStud-v0", **options)
    observation, _ = env.reset(seed=0)
    while True:
        observation, _, over, _, _ = env.step(
            random.choice(observation["action_mask"].nonzero()[0])
        )
        if over:
            observation, _ = env.reset()
        yield 1


def gymnasium_vector(name: str = "SevenCardStud-v0", tables: int = 4096, **options: Any) -> Player:
    envs = gymnasium.make_vec(name, num_envs=tables, **options)
    (observation, _), over = envs.reset(seed=0), np.zeros(tables)
    for turn in count():
        decisions = tables - int(over.sum())  # a step that only deals is not a decision
        observation, _, over, cut, _ = envs.step(random_actions(observation["action_mask"], turn))
        over |= cut
        yield decisions


def one_row(agent: str) -> Player:
    policy, step = load_policy(agent), BatchEnv(Rules(), 256, seed=0).reset()
    for row in cycle(range(256)):
        policy(step.observation[row : row + 1], step.action_mask[row : row + 1])
        yield 1


def open_spiel() -> Player:
    import pyspiel

    game = pyspiel.load_game(LIMIT_HOLDEM)
    while True:
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            if not state.is_chance_node():
                state.information_state_tensor()
                decisions += 1
            state.apply_action(random.choice(state.legal_actions()))
        yield decisions


def pgx_leduc(tables: int = 4096) -> Player:
    os.environ["JAX_PLATFORMS"] = "cpu"
    import jax
    import pgx
    from pgx.experimental import auto_reset

    env = pgx.make("leduc_holdem")
    step = jax.vmap(auto_reset(env.step, env.init))

    @jax.jit
    def play(state: Any, key: Any) -> Any:
        key, choose, deal = jax.random.split(key, 3)
        actions = jax.random.categorical(choose, jax.numpy.log(state.legal_action_mask))
        return step(state, actions, jax.random.split(deal, tables)), key

    key = jax.random.PRNGKey(0)
    state = jax.vmap(env.init)(jax.random.split(key, tables))
    while True:
        state, key = play(state, key)
        state.observation.block_until_ready()
        yield tables


def pettingzoo_holdem() -> Any:
    from pettingzoo.classic import texas_holdem_v4

    return texas_holdem_v4.env()


def pokerkit_stud() -> Player:
    from pokerkit import Automation, FixedLimitSevenCardStud, Mode

    game = FixedLimitSevenCardStud(tuple(Automation), True, 1, 2, 4, 8, mode=Mode.TOURNAMENT)
    while True:
        state, decisions = game(200, 2), 0
        while state.status:
            moves = ("fold", "check_or_call", "post_bring_in", "complete_bet_or_raise_to")
            getattr(state, random.choice([m for m in moves if getattr(state, f"can_{m}")()]))()
            decisions += 1
        yield decisions


ALL_CORES = f"BatchEnv, {CORES} threads"
PLAYERS: dict[str, Callable[[], Player]] = {
    "BatchEnv": batch,
    "OpenSpiel limit hold'em": open_spiel,
    ALL_CORES: partial(batch, threads=CORES),
    "Pgx Leduc hold'em": pgx_leduc,
    "AEC env()": partial(aec, stud_env.env),
    "PettingZoo texas_holdem_v4": partial(aec, pettingzoo_holdem),
    "Hand": one_hand,
    "PokerKit stud": pokerkit_stud,
    "BatchEnv, 40,960 tables": partial(batch, tables=40_960),
    "BatchEnv, six seats": partial(batch, seats=6),
    "BatchEnv, eight seats": partial(batch, seats=8),
    "BatchEnv, irregularities on": partial(batch, exposed_card_rate=0.002, absence_rate=0.01),
    # These count the learner's steps alone.
    "Gymnasium": gymnasium_single,
    "Gymnasium, against random": partial(gymnasium_single, opponent="random"),
    "Gymnasium, against ppo": partial(gymnasium_single, opponent="ppo"),
    "Vector": gymnasium_vector,
    "Vector, against random": partial(gymnasium_vector, opponent="random"),
    "Vector cash match": partial(gymnasium_vector, "StudMatch-v0"),
    "Vector cash match, against random": partial(
        gymnasium_vector, "StudMatch-v0", opponent="random"
    ),
    "Vector tournament": partial(gymnasium_vector, "StudMatch-v0", kind="tournament"),
    "ppo, one row a call": partial(one_row, "ppo"),
    "mccfr, one row a call": partial(one_row, "mccfr"),
}
BESIDE = {
    "BatchEnv": ["OpenSpiel limit hold'em"],
    ALL_CORES: ["Pgx Leduc hold'em", "BatchEnv"],
    "AEC env()": ["PettingZoo texas_holdem_v4"],
    "Hand": ["OpenSpiel limit hold'em", "PokerKit stud"],
    "BatchEnv, eight seats": ["BatchEnv"],
    "Gymnasium": ["PettingZoo texas_holdem_v4"],
    "Vector cash match": ["Vector"],
    "Vector cash match, against random": ["Vector, against random"],
    "Vector tournament": ["Vector"],
    "BatchEnv, 40,960 tables": ["BatchEnv"],
    "BatchEnv, irregularities on": ["BatchEnv"],
}


def rate(player: Player, seconds: float) -> float:
    decisions, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        decisions += next(player)
    return decisions / elapsed


def seconds_to_run(*arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--seconds", type=float, default=1.0, help="for each player in each round")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print(f"{platform.machine()}, {CORES} cores, Python {platform.python_version()}\n")

    players = {name: start() for name, start in PLAYERS.items()}
    for name, player in list(players.items()):
        try:
            next(player)  # compiling is not timed
        except ImportError as error:
            print(f"Skipping {name}: {error}")
            del players[name]
    rounds = [
        {n: rate(p, options.seconds) for n, p in players.items()} for _ in range(options.rounds)
    ]
    rates = {name: median(each[name] for each in rounds) for name in players}
    for name, speed in rates.items():
        ratios = [
            f"{speed / rates[peer]:.2f} × {peer}" for peer in BESIDE.get(name, []) if peer in rates
        ]
        print(f"{name:<44}{speed:>12,.0f}/s  {'; '.join(ratios)}")

    print()
    for seats in (2, 6, 8):
        observation = 4 * Layout.of(Rules(num_players=seats)).size
        print(
            f"{seats} seats: {TABLE.itemsize:,} bytes a table, and {observation:,} an observation"
        )
    first_step = "import stud_env; e = stud_env.env(); e.reset(); e.last(); e.step(2)"
    print(f"import to first step: {seconds_to_run('-c', first_step):.2f} s")
    print(f"stud --help: {seconds_to_run('-m', 'stud_agents', '--help'):.2f} s")


if __name__ == "__main__":
    main()
