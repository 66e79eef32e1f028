"""Runs independent jobs, one after another here or side by side on a Ray cluster."""

import os
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, TypeVar

Key = TypeVar("Key", bound=Hashable)
Outcome = TypeVar("Outcome")

RETRIES = 3  # after a worker dies; an exception in the job itself is not retried


def run_jobs(
    work: Callable[..., Outcome],
    jobs: Mapping[Key, tuple[Any, ...]],
    ray_address: str | None = None,
    resources: Mapping[str, float] | None = None,
) -> Iterator[tuple[Key, Outcome]]:
    """Yield `work(*arguments)` for each job as it finishes."""
    if ray_address is None:
        for key, arguments in jobs.items():
            yield key, work(*arguments)
        return
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError:
        raise ValueError('--ray-address needs the ray extra: pip install ".[ray]"') from None
    connected = ray.is_initialized()
    if not connected:
        ray.init(address=ray_address, log_to_driver=False)
    pending = {}
    try:
        task = ray.remote(max_retries=RETRIES, **(resources or {}))(work)
        pending = {task.remote(*arguments): key for key, arguments in jobs.items()}
        failures = []
        while pending:
            (ready,), _ = ray.wait(list(pending))
            key = pending.pop(ready)
            try:
                yield key, ray.get(ready)
            except ray.exceptions.RayError as error:  # the other jobs' work is still wanted
                failures.append(f"job {key} failed: {getattr(error, 'cause', error)}")
        if failures:
            raise ValueError("; ".join(failures))
    finally:
        for unwanted in pending:
            ray.cancel(unwanted, force=True)
        if not connected:
            ray.shutdown()
