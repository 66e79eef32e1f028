"""Decisions a second while training, for `scripts/benchmark.py --training`.

Ours are whole commands, timed by their own clocks, without the first quarter or any scoring.
The peers are NFSP in self-play at heads-up limit hold'em, with networks of our default size and
otherwise their own settings. Like ours, they play, observe, store and learn. Unlike ours, they ask
their networks about one decision at a time, work out no equities and have no critic.
"""

import contextlib
import io
import json
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from stud_agents.training.loop import using_threads

Stud = Callable[[str, Path], object]  # runs a `stud` command in a checkout

LAYERS = [128, 128]
FIRST = "stud train"
# Each with its decisions, which take some seconds.
COMMANDS = {
    FIRST: 2_000_000,
    "stud train --threads 1": 1_000_000,
    "stud train --players 8": 2_000_000,
    "stud train ppo": 1_500_000,
    "stud train nfsp": 1_500_000,
    "stud train deep-cfr": 2_000_000,
    "stud train mmd --threads 1": 1_000_000,
}
PEER_SECONDS = 8
ON_DEVICES = {
    FIRST: 6_000_000,
    "stud train --threads 1": 1_000_000,
    "stud train --width 1024 --hands 32768 --batch-size 12288": 2_000_000,
}


def rate_of(command: str, decisions: int, stud: Stud, checkout: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        flags = f"--decisions {decisions} --reports 4 --report-hands 16 --out {folder}/run"
        stud(f"{command.removeprefix('stud ')} {flags}", checkout)
        first, *_, last = json.loads(Path(folder, "run", "report.json").read_text())["curve"]
    return (last["decisions"] - first["decisions"]) / (last["seconds"] - first["seconds"])


def rlcard_nfsp() -> Iterator[int]:
    import rlcard
    from rlcard.agents import NFSPAgent
    from rlcard.utils import reorganize

    env = rlcard.make("limit-holdem", config={"seed": 0})
    shape = {"num_actions": env.num_actions, "state_shape": env.state_shape[0]}
    sizes = {"hidden_layers_sizes": LAYERS, "q_mlp_layers": LAYERS}
    agents = [NFSPAgent(**shape, **sizes, device="cpu") for _ in range(2)]
    env.set_agents(agents)
    while True:
        for agent in agents:
            agent.sample_episode_policy()
        transitions = reorganize(*env.run(is_training=True))
        with contextlib.redirect_stdout(io.StringIO()):  # it prints each loss
            for agent, own in zip(agents, transitions, strict=True):
                for transition in own:
                    agent.feed(transition)
        yield sum(map(len, transitions))


def open_spiel_nfsp(game: str) -> Iterator[int]:
    from open_spiel.python import rl_environment
    from open_spiel.python.pytorch import nfsp

    env = rl_environment.Environment(game)
    sizes = env.observation_spec()["info_state"][0], env.action_spec()["num_actions"], LAYERS
    agents = [nfsp.NFSP(seat, *sizes, 200_000, 0.1) for seat in range(2)]
    while True:
        step, decisions = env.reset(), 0
        while not step.last():
            step = env.step([agents[step.observations["current_player"]].step(step).action])
            decisions += 1
        for agent in agents:
            agent.step(step)
        yield decisions


def peer_rate(hands: Iterator[int]) -> float:
    """The better of one thread and all, after a spell in which its memories fill."""
    next(hands)
    rates = []
    for threads in 1, 1, 0:
        decisions, start = 0, time.perf_counter()
        with using_threads(threads):
            while (elapsed := time.perf_counter() - start) < PEER_SECONDS:
                decisions += next(hands)
        rates.append(decisions / elapsed)
    return max(rates[1:])


def compare_training(stud: Stud, here: Path, against: Path | None, limit_holdem: str) -> None:
    peers = {"RLCard's NFSP": rlcard_nfsp(), "OpenSpiel's NFSP": open_spiel_nfsp(limit_holdem)}
    rates = {command: rate_of(command, size, stud, here) for command, size in COMMANDS.items()}
    if against:
        rates["the other checkout's ppo"] = rate_of("stud train ppo", 1_500_000, stud, against)
    for name, hands in peers.items():
        try:
            rates[name] = peer_rate(hands)
        except ImportError as error:
            print(f"Skipping {name}: {error}")
    for name, rate in rates.items():
        print(f"{name:<28}{rate:>10,.0f}/s  `{FIRST}` is {rates[FIRST] / rate:.2f} × as fast")
    print(f"\n{__doc__.split(chr(10), 2)[2]}")


def compare_devices(stud: Stud, here: Path, device: str) -> None:
    for command, size in ON_DEVICES.items():
        cpu, other = (
            rate_of(f"{command} --device {on}", size, stud, here) for on in ("cpu", device)
        )
        print(f"{command:<58}{other:>10,.0f}/s  {other / cpu:.2f} × the processor's", flush=True)
