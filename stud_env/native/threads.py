"""Shares a kernel's rows out among threads. Kernels release the GIL."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

import loky
import numba

T = TypeVar("T")

CORES: int = loky.cpu_count()  # which heeds a container's quota, as Numba's own count does not
_AT_FIRST = numba.config.NUMBA_NUM_THREADS if "NUMBA_NUM_THREADS" in os.environ else CORES
# How many threads equity and features may use: at first NUMBA_NUM_THREADS, or one for each core.
THREADS: ContextVar[int] = ContextVar("threads", default=_AT_FIRST)


@cache
def _workers(process: int) -> ThreadPoolExecutor:
    """One pool per process: a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(os.cpu_count())


def in_parallel(
    kernel: Callable[..., T],
    rows: int,
    *arguments: Any,
    threads: int | None = None,
    head_start: int = 0,
    worth_a_thread: int = 64,
) -> list[T]:
    """Call `kernel(start, stop, *arguments)` over all the rows, and list what the calls return.

    The caller's thread takes `head_start` rows more than the others, which have to be woken first.
    """
    if threads is None:
        threads = 1 if rows < 2 * worth_a_thread else min(THREADS.get(), rows // worth_a_thread)
    if threads <= 1:
        return [kernel(0, rows, *arguments)]
    share = max(rows - head_start, 0) // threads
    own, jobs = rows - share * (threads - 1), []
    for start in range(own, rows, share or 1):
        jobs.append(_workers(os.getpid()).submit(kernel, start, start + share, *arguments))
    try:
        return [kernel(0, own, *arguments), *(job.result() for job in jobs)]
    except BaseException:
        wait(jobs)  # they still write to the caller's arrays
        raise
