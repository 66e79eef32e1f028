"""Jobs in other processes of this machine, which stop and save their work when this one ends."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Generator, Hashable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, suppress
from functools import partial
from itertools import islice, starmap
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, TypeVar

import loky

from stud_agents.training.loop import WorkerLost, using_threads
from stud_agents.training.signals import STOPS, Terminated, on_stop_signals, stop
from stud_env import THREADS

Key = TypeVar("Key", bound=Hashable)
Outcome = TypeVar("Outcome")

_BUSY, _STOPPING = threading.Lock(), threading.Event()  # of a job's process


def in_processes(
    work: Callable[..., Outcome], jobs: Mapping[Key, tuple[Any, ...]], count: int
) -> Generator[tuple[Key, Outcome], None, None]:
    """Yield `work(*arguments)` for each job as it finishes, with `count` running at a time."""
    # Nothing is sent down these. Their other ends notice when they close, even after a SIGKILL.
    (going_on, go_on), (living, live) = Pipe(duplex=False), Pipe(duplex=False)
    pool = loky.ProcessPoolExecutor(count, initializer=_begin, initargs=(going_on, living))
    waiting, running = iter(jobs.items()), dict[Future[Outcome], Key]()
    try:
        with live, pool, go_on, on_stop_signals(stop):
            while True:
                for key, arguments in islice(waiting, count - len(running)):
                    running[pool.submit(_work_on, pickle.dumps((work, arguments)))] = key
                if not running:
                    return
                for job in wait(running, return_when=FIRST_COMPLETED).done:
                    yield running.pop(job), job.result()
    except loky.BrokenProcessPool:
        raise WorkerLost("a job's process has died: run the same command to carry on") from None


def in_order(work: Callable[..., Outcome], jobs: Sequence[tuple[Any, ...]]) -> Iterator[Outcome]:
    """Yield `work(*arguments)` for each job in turn, on every core if there are enough of them."""
    if (count := min(THREADS.get(), len(jobs) // 2)) < 2:
        yield from starmap(work, jobs)
        return
    early, due = {}, 0
    with closing(in_processes(partial(_on_one_core, work), dict(enumerate(jobs)), count)) as done:
        for number, outcome in done:
            early[number] = outcome
            while due in early:
                yield early.pop(due)
                due += 1


def _on_one_core(work: Callable[..., Outcome], *arguments: Any) -> Outcome:
    with using_threads(1):
        return work(*arguments)


def _begin(going_on: Connection, living: Connection) -> None:
    def watch_parent() -> None:
        with suppress(EOFError):
            going_on.recv()
        _STOPPING.set()
        signal.raise_signal(signal.SIGTERM)
        with suppress(EOFError):
            living.recv()
        with _BUSY:
            os._exit(1)

    for number in STOPS:  # if an idle process ended, the pool would kill those that are saving
        signal.signal(number, lambda number, frame: None)
    sys.path.append(os.getcwd())  # where a plug-in may be
    threading.Thread(target=watch_parent, daemon=True).start()


def _work_on(job: bytes) -> Any:
    """The job stays packed until now, so that an error in unpacking it is the job's own."""
    with _BUSY, on_stop_signals(stop):
        if _STOPPING.is_set():
            raise Terminated
        work, arguments = pickle.loads(job)
        return work(*arguments)
