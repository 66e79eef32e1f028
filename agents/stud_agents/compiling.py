"""Fills the cache of compiled code, by using each part of the product on a tiny scale."""

import io
import os
import sys
from collections.abc import Callable
from contextlib import chdir, redirect_stderr, redirect_stdout
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, get_args

import gymnasium

import stud_agents
import stud_env
from stud_agents.algorithms.finding import ALGORITHMS
from stud_agents.terminal import play
from stud_agents.training.loop import using_threads
from stud_agents.training.processes import in_processes
from stud_env import THREADS, Action, BatchEnv, Hand, Pool, PublicState, Rules
from stud_env.history import dumps, loads
from stud_env.native.cache import folders_for
from stud_env.observation import Form
from stud_env.render.scene import scene_of
from stud_env.rules import ENV_VERSION

SINGLE = f"SevenCardStud-v{ENV_VERSION}"
STEPS = 20


def compile(on_progress: Callable[[float], None] = lambda done: None) -> Path:
    """Compile now, on every core, all that would otherwise be compiled on its first use.

    Args:
        on_progress: Called with the share that is done.

    Returns:
        The folder under which the compiled code is kept.
    """
    folder = _writable_cache()
    jobs = {use.__name__: (use,) for use in USES}
    for done, _ in enumerate(in_processes(_quietly, jobs, min(THREADS.get(), len(jobs))), 1):
        on_progress(done / len(jobs))
    return folder


def _writable_cache() -> Path:
    """Compiling is for nothing where it cannot be kept."""
    for pair in zip(folders_for(stud_env.equity), folders_for(compile), strict=True):
        try:
            for folder in pair:
                folder.mkdir(parents=True, exist_ok=True)
                TemporaryFile(dir=folder).close()
            return Path(os.path.commonpath(pair))
        except OSError as error:
            cause = error
    raise OSError(f"the cache cannot be written, so set NUMBA_CACHE_DIR to a folder: {cause}")


def _quietly(use: Callable[[], None]) -> None:
    ignored = io.StringIO()
    with (
        TemporaryDirectory() as folder,
        chdir(folder),
        using_threads(1),
        redirect_stdout(ignored),
        redirect_stderr(ignored),
    ):
        use()


def _environments() -> None:
    _take_turns(stud_env.env(observation="text"))
    _take_turns(stud_env.match_env())
    _step(gymnasium.make_vec(f"StudMatch-v{ENV_VERSION}", 2))
    for form in get_args(Form):
        _take_turns(stud_env.env(observation=form, render_mode="ansi"))
        _step(gymnasium.make_vec(SINGLE, 2, observation=form))
        _step(gymnasium.make_vec(SINGLE, 1, "sync", observation=form))
        batch = BatchEnv(Rules(), 2, observation=form)
        batch.step(batch.reset()[1].argmax(axis=1))
    hand = Hand(seed=0).resample(0)
    stud_env.equity(hand.observe(0)["observation"][None], hand.rules)


def _take_turns(table: Any) -> None:
    table.reset(seed=0)
    for _ in table.agent_iter(STEPS):
        seen, _, over, _, _ = table.last()
        table.step(None if over else seen["action_mask"].argmax())
    if table.render_mode:
        table.state(), table.render()


def _step(tables: Any) -> None:
    seen, _ = tables.reset(seed=0)
    for _ in range(STEPS):
        seen, *_ = tables.step(seen["action_mask"].argmax(axis=1))


def _training() -> None:
    games = product(ALGORITHMS, [Rules(), Rules.micro()])
    for name, rules in [*games, ("mccfr", Rules.micro(num_players=3))]:
        tiny: dict[str, Any] = {"decisions": 1, "reports": 1, "report_hands": 10, "device": "cpu"}
        tiny[{"mccfr": "deals", "deep-cfr": "traversals"}.get(name, "hands")] = 16
        stud_agents.train(name, rules=rules, threads=1, **tiny)


def _measuring() -> None:
    for agents in ["solver", "yardstick"], ["heuristic", "random", "raise"]:
        stud_agents.evaluate(agents, hands=12)
        stud_agents.evaluate(agents, hands=12, estimator="duplicate", save=f"{agents[0]}.phhs")
    stud_agents.evaluate_tournaments(["raise", "call"], tournaments=4)
    stud_agents.exploit("heuristic", Rules.mini())
    for seats in 2, 3:
        stud_agents.exploit("call", Rules(seats), decisions=1, hands=6, device="cpu")


def _playing() -> None:
    for seats in 2, 3:
        sys.stdin = io.StringIO("h c b " * STEPS)  # a hint, and then a call or the bring-in
        play(["call"], Rules(seats), hands=1, seed=0, coach="solver")
    stud_agents.review(Path("hands").iterdir(), samples=100)
    list(stud_agents.quiz(Rules(), 1, 0))


def _rare_cases() -> None:
    stud_agents.Features(Rules(), version=1)
    (all_in := Hand(Rules(stacks=[2, 9]), cards=["AsKd2c", "7h7d9s"])).act(Action.BRING_IN)
    scene_of(all_in, 0)
    (unknown := Hand(cards=["AsKd2c", "7h7d9s"])).act(Action.BRING_IN)
    loads(dumps(unknown).replace("9s", "??")).replay()
    stud_env.load_policy(Pool(["call", "random"]))(*(x[None] for x in all_in.observe(1).values()))
    # Ranges that nearly always share a card are dealt in another way.
    state = PublicState.of(Hand(Rules(3), cards=["AsKd2c", "7h7d9s", "3h3d4s"]))
    ranges = [state.range(s).weighted({"AsKd": 1e9, f"{s + 5}c{s + 5}d": 1}) for s in range(3)]
    ranges[0].equity(*ranges[1:], samples=10)


USES = _training, _measuring, _playing, _environments, _rare_cases  # the longest first
