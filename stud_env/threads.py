"""Shares a kernel's rows out among threads. Kernels release the GIL."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from functools import cache
from itertools import pairwise
from typing import Any

import numba

ROWS_WORTH_A_THREAD = 64

# How many threads equity and features may use. It starts as NUMBA_NUM_THREADS: one for each core.
THREADS: ContextVar[int] = ContextVar("threads", default=numba.config.NUMBA_NUM_THREADS)


@cache
def _workers(process: int) -> ThreadPoolExecutor:
    """One pool per process: a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(os.cpu_count())


def in_parallel(
    kernel: Callable[..., None], rows: int, *arguments: Any, threads: int | None = None
) -> None:
    """Call `kernel(start, stop, *arguments)` over all the rows."""
    if threads is None:
        threads = max(1, min(THREADS.get(), rows // ROWS_WORTH_A_THREAD))
    own, *others = pairwise(rows * share // threads for share in range(threads + 1))
    jobs = [_workers(os.getpid()).submit(kernel, *span, *arguments) for span in others]
    kernel(*own, *arguments)
    for job in jobs:
        job.result()
