"""The one training loop: it counts, saves now and then, and stops cleanly when it is told to."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numba.core import event
from threadpoolctl import ThreadpoolController

from stud_agents.settings import Settings
from stud_agents.training.signals import deferred_stop
from stud_env import THREADS, Array
from stud_env.native.threads import CORES


class WorkerLost(ChildProcessError):
    """Another process of the run has ended."""


class WorkersCannotStart(WorkerLost):
    """One ended, or could not be reached, before any training."""


OTHERS_CPU_SECONDS = "other_workers_cpu_seconds"  # a metric, which the clocks take in


class Learner(Protocol):
    def iterate(self, rng: np.random.Generator, progress: float) -> tuple[int, dict[str, float]]:
        """As an `Algorithm` does."""


@dataclass
class Progress:
    """The clocks count training alone, without compiling, measuring and saving."""

    iteration: int = 0
    decisions: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    curve: list[dict[str, float]] = field(default_factory=list)


def learn(
    learner: Learner,
    settings: Settings,
    progress: Progress,
    *,
    record: Callable[[int, dict[str, float]], None] = lambda decisions, metrics: None,
    checkpoint: Callable[[], None] = lambda: None,
    watch: Callable[[], None] = lambda: None,
) -> None:
    """Use up the budget. After each iteration: `record`, `checkpoint` if it is due, and `watch`."""
    with using_threads(settings.threads), deferred_stop() as stops:
        saved_at = time.monotonic()
        while progress.decisions < settings.decisions and not stops:
            record(*_iterate(learner, settings, progress))
            if time.monotonic() - saved_at >= settings.checkpoint_seconds:
                checkpoint()
                saved_at = time.monotonic()
            watch()
        checkpoint()


class _Compiling(event.Listener):  # type: ignore[misc]
    """Adds up the time that Numba takes to compile kernels or to load them, in any thread."""

    def __init__(self) -> None:
        self.depth, self.spent, self.lock = 0, np.zeros(2), threading.Lock()

    def on_start(self, _: object) -> None:
        with self.lock:
            self.spent -= _clocks() * (self.depth == 0)
            self.depth += 1

    def on_end(self, _: object) -> None:
        with self.lock:
            self.depth -= 1
            self.spent += _clocks() * (self.depth == 0)


def _clocks() -> Array:
    """Processor time includes that of child processes, once they have ended."""
    spent = os.times()
    children = spent.children_user + spent.children_system
    return np.array([time.perf_counter(), time.process_time() + children])


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float, float]:
    """The result, and the seconds and processor seconds that it took, without compiling."""
    began = _clocks()
    with event.install_listener("numba:compiler_lock", _Compiling()) as compiling:
        outcome = work(*arguments)
    return outcome, *(_clocks() - began - compiling.spent).tolist()


def _iterate(
    learner: Learner, settings: Settings, progress: Progress
) -> tuple[int, dict[str, float]]:
    rng = np.random.default_rng([settings.seed, progress.iteration])
    share = progress.decisions / settings.decisions
    outcome, seconds, cpu_seconds = timed(learner.iterate, rng, share)
    if not (isinstance(outcome, tuple) and len(outcome) == 2 and isinstance(outcome[1], dict)):
        raise ValueError(f"iterate must return the decisions used and a dict, not {outcome!r}")
    decisions, metrics = outcome
    if decisions <= 0:
        raise ValueError("a whole iteration gave the learner no decision to make")
    progress.iteration += 1
    progress.decisions += int(decisions)
    progress.seconds += seconds
    progress.cpu_seconds += cpu_seconds + metrics.pop(OTHERS_CPU_SECONDS, 0)
    return int(decisions), metrics


@contextmanager
def using_threads(threads: int) -> Iterator[None]:
    """For kernels and torch alike. With 0 they stay as they are, within a container's quota."""
    with ExitStack() as undo:
        if threads:
            undo.callback(THREADS.reset, THREADS.set(threads))
        if (torch := sys.modules.get("torch")) and (threads or torch.get_num_threads() > CORES):
            undo.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(threads or CORES)
        if threads == 1 and torch:
            # On Arm, torch's matrix products keep the threads that they had when it was imported.
            for openmp in ThreadpoolController().select(prefix="libgomp").lib_controllers:
                set_levels = openmp.dynlib.omp_set_max_active_levels
                undo.callback(set_levels, openmp.dynlib.omp_get_max_active_levels())
                set_levels(0)
        yield
