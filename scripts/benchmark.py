"""Decisions a second, ours and our peers', under random legal play with an observation each.

    scripts/benchmark.py [--seconds 1] [--rounds 5] [--against CHECKOUT]
                         [--commands | --training | --compiling]

The rounds are interleaved and each figure is their median, so a busy moment falls on all alike.
The peers are `pip install open-spiel rlcard pokerkit pgx`; any that is missing is skipped.
`--against` also times another checkout of this project, such as the last release, round by round.
"""

import argparse
import os
import platform
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, cycle
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import stud_env
from stud_env import BatchEnv, Hand, Layout, Rules, load_policy, sample
from stud_env.engine.chance import scramble
from stud_env.engine.state import TABLE
from stud_env.native.kernel import kernel

Player = Iterator[int]  # each `next` plays a little, and yields the decisions made

HERE = Path(__file__).resolve().parents[1]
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


def batch(seats: int = 2, tables: int = 4096, rules: Any = (), **options: Any) -> Player:
    env = BatchEnv(Rules(num_players=seats, **dict(rules)), tables, seed=0, **options)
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


def decisions(agent: str, rows: int, seats: int = 2) -> Player:
    """At the decisions of the agent's own play, in the form that it prefers."""
    policy = load_policy(agent, Rules(seats))
    form = {"observation": policy.observation} if hasattr(policy, "observation") else {}
    env, rng = BatchEnv(Rules(seats), 4096, seed=0, **form), np.random.default_rng(0)
    step = env.reset()
    for _ in range(40):
        step = env.step(sample(policy(step.observation, step.action_mask), rng.random(4096)))
    for start in cycle(range(0, 4096, rows)):
        policy(step.observation[start : start + rows], step.action_mask[start : start + rows])
        yield rows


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
    "BatchEnv, compact": partial(batch, observation="compact"),
    "BatchEnv, compact, six seats": partial(batch, seats=6, observation="compact"),
    "BatchEnv, compact, eight seats": partial(batch, seats=8, observation="compact"),
    "BatchEnv, counts": partial(batch, observation="counts"),
    "BatchEnv, counts, six seats": partial(batch, seats=6, observation="counts"),
    "BatchEnv, counts, eight seats": partial(batch, seats=8, observation="counts"),
    "BatchEnv, irregularities on": partial(
        batch, rules={"exposed_card_rate": 0.002, "absence_rate": 0.01}
    ),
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
    "ppo, 4,096 rows a call": partial(decisions, "ppo", 4096),
    "ppo, 4,096 rows at eight seats": partial(decisions, "ppo", 4096, seats=8),
    "ppo, one row a call": partial(decisions, "ppo", 1),
    "mccfr, one row a call": partial(decisions, "mccfr", 1),
}
BESIDE = {
    "BatchEnv": ["OpenSpiel limit hold'em"],
    ALL_CORES: ["Pgx Leduc hold'em", "BatchEnv"],
    "AEC env()": ["PettingZoo texas_holdem_v4"],
    "Hand": ["OpenSpiel limit hold'em", "PokerKit stud"],
    "BatchEnv, counts": ["BatchEnv"],
    "BatchEnv, counts, six seats": ["BatchEnv, six seats"],
    "BatchEnv, counts, eight seats": ["BatchEnv, eight seats"],
    "BatchEnv, compact": ["BatchEnv"],
    "BatchEnv, compact, six seats": ["BatchEnv, six seats"],
    "BatchEnv, compact, eight seats": ["BatchEnv, eight seats"],
    "Gymnasium": ["PettingZoo texas_holdem_v4"],
    "Vector cash match": ["Vector"],
    "Vector cash match, against random": ["Vector, against random"],
    "Vector tournament": ["Vector"],
    "BatchEnv, 40,960 tables": ["BatchEnv"],
    "BatchEnv, irregularities on": ["BatchEnv"],
}
PEERS = {
    name for name in PLAYERS if name.startswith(("OpenSpiel", "Pgx", "PettingZoo", "PokerKit"))
}
# Each with a shorter one that compiles the same kernels.
COMMANDS = {
    "exploit heuristic --midi": "exploit heuristic --micro",
    "exploit midi": "exploit heuristic --micro",
    "review hands.phhs --player ppo": "review few.phhs --player ppo",
    "exploit ppo": "exploit ppo --decisions 2000 --hands 100",
}


def rate(player: Player, seconds: float) -> float:
    decisions, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        decisions += next(player)
    return decisions / elapsed


def python_in(checkout: Path) -> dict[str, str]:
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (checkout, checkout / "agents")))}


def seconds_to_run(*arguments: str, checkout: Path = HERE, folder: str | None = None) -> float:
    start, command = time.perf_counter(), [sys.executable, *arguments]
    subprocess.run(command, check=True, capture_output=True, env=python_in(checkout), cwd=folder)
    return time.perf_counter() - start


class Timer:
    """Gives each player's rate in turn, or 0 for one that this installation lacks."""

    def __init__(self, seconds: float, other_checkout: bool) -> None:
        self.seconds, self.players = seconds, dict[str, Player | None]()
        # An earlier release refuses the options that it lacks. Here that would be a fault.
        self.lacking = (ImportError, TypeError, ValueError) if other_checkout else ImportError

    def __call__(self, name: str) -> float:
        if name not in self.players:
            try:
                next(player := PLAYERS[name]())  # compiling is not timed
            except self.lacking as error:
                print(f"Skipping {name}: {error}", file=sys.stderr)
                player = None
            self.players[name] = player
        return rate(player, self.seconds) if (player := self.players[name]) else 0


def timer_in(checkout: Path, seconds: float) -> Callable[[str], float]:
    """A `Timer` in a process that imports another checkout."""
    command = [sys.executable, __file__, "--serve", f"--seconds={seconds}"]
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    process = subprocess.Popen(command, env=python_in(checkout), **pipes)

    def ask(name: str) -> float:
        print(name, file=process.stdin, flush=True)
        return float(process.stdout.readline())

    return ask


def compare_commands(against: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:

        def stud(command: str, checkout: Path = HERE) -> float:
            words = "-m", "stud_agents", *command.split()
            return seconds_to_run(*words, checkout=checkout, folder=folder)

        stud("eval ppo heuristic --hands 24 --save hands.phhs")
        stud("eval ppo heuristic --hands 4 --save few.phhs")
        stud("train ppo --midi --decisions 100000 --reports 0 --out midi", against)
        for command, shorter in COMMANDS.items():
            times = []
            for checkout in HERE, against:
                stud(shorter, checkout)  # compiling is not timed
                times.append(stud(command, checkout))
            print(
                f"stud {command:<34}{times[0]:>6.1f} s  {times[1] / times[0]:.2f} × as fast",
                flush=True,
            )


def compare_compiling(against: Path) -> None:
    """The README's examples, each alone and with an empty cache; and then `stud compile`."""

    def cold(checkout: Path, *arguments: str) -> float:
        with tempfile.TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
            return seconds_to_run("-P", *arguments, checkout=checkout)

    examples = re.findall(r"```python\n(.*?)```", (HERE / "README.md").read_text("utf-8"), re.S)
    for name, code in zip(("PettingZoo", "Gymnasium"), examples, strict=True):
        code = code.replace(', observation="counts"', "")  # which earlier releases lack
        ours, other = (cold(checkout, "-c", code) for checkout in (HERE, against))
        print(f"{name:<14}{ours:>6.1f} s  {ours / other:.0%} of {other:.1f}", flush=True)
    print(f"{'stud compile':<14}{cold(HERE, '-m', 'stud_agents', 'compile'):>6.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--seconds", type=float, default=1.0, help="for each player in each round")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--against", type=lambda path: Path(path).resolve(), metavar="CHECKOUT")
    parser.add_argument("--commands", action="store_true", help="time whole commands instead")
    parser.add_argument("--training", action="store_true", help="time training instead")
    parser.add_argument("--compiling", action="store_true", help="time the first use instead")
    parser.add_argument("--device", help="with --training, compare this one with the processor")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    timers: list[Callable[[str], float]] = [Timer(options.seconds, options.serve)]
    if options.serve:
        for name in sys.stdin:
            print(timers[0](name.strip()), flush=True)
        return
    print(f"{platform.machine()}, {CORES} cores, Python {platform.python_version()}\n")
    if options.training:
        import benchmark_training as training  # which another checkout may not support

        def stud(command: str, checkout: Path) -> float:
            return seconds_to_run("-P", "-m", "stud_agents", *command.split(), checkout=checkout)

        if options.device:
            return training.compare_devices(stud, HERE, options.device)
        return training.compare_training(stud, HERE, options.against, LIMIT_HOLDEM)
    if options.commands:
        return compare_commands(options.against or parser.error("--commands needs --against"))
    if options.compiling:
        return compare_compiling(options.against or parser.error("--compiling needs --against"))

    timers += [timer_in(options.against, options.seconds)] if options.against else []
    rounds = [
        {n: [timer(n) for timer in timers[: 1 if n in PEERS else 2]] for n in PLAYERS}
        for _ in range(options.rounds)
    ]
    rates = {name: np.median([each[name] for each in rounds], axis=0) for name in PLAYERS}
    for name, (speed, *before) in rates.items():
        beside = {peer: rates[peer][0] for peer in BESIDE.get(name, [])}
        beside |= dict(zip(["the other checkout"], before, strict=False))
        ratios = [f"{speed / other:.2f} × {peer}" for peer, other in beside.items() if other]
        if speed:
            print(f"{name:<36}{speed:>12,.0f}/s  {'; '.join(ratios)}")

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
