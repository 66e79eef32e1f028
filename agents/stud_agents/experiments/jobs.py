"""Runs independent jobs, in this process, in several, or on a Ray cluster."""

import os
import pickle
import sys
import tempfile
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from stud_agents.algorithms.user_code import OURS, forget, user_files
from stud_agents.training.processes import in_processes

Key = TypeVar("Key", bound=Hashable)
Outcome = TypeVar("Outcome")

RETRIES = 3  # after a worker dies; an exception in the job itself is not retried


def run_jobs(
    work: Callable[..., Outcome],
    jobs: Mapping[Key, tuple[Any, ...]],
    ray_address: str | None = None,
    needs: Callable[[Key], tuple[int, str]] = lambda key: (1, "cpu"),
    at_once: int = 1,
) -> Iterator[tuple[Key, Outcome]]:
    """Yield `work(*arguments)` for each job as it finishes.

    `needs` gives a job's threads and device. On "auto" it reserves a GPU if the cluster has any.
    Without a cluster, so many jobs run `at_once`.
    """
    if ray_address is not None:
        return _on_ray(work, jobs, ray_address, needs)
    if min(at_once, len(jobs)) > 1:
        return in_processes(work, jobs, at_once)
    return ((key, work(*arguments)) for key, arguments in jobs.items())


def _on_ray(
    work: Callable[..., Outcome],
    jobs: Mapping[Key, tuple[Any, ...]],
    ray_address: str,
    needs: Callable[[Key], tuple[int, str]],
) -> Iterator[tuple[Key, Outcome]]:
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
        code, has_gpus = ray.put(_own_code()), bool(ray.cluster_resources().get("GPU"))

        @cache
        def task(threads: int, device: str) -> Any:
            gpu = device.startswith("cuda") or (device == "auto" and has_gpus)
            return ray.remote(max_retries=RETRIES, num_cpus=threads, num_gpus=int(gpu))(_work_with)

        for key, arguments in jobs.items():
            pending[task(*needs(key)).remote(code, ray.cloudpickle.dumps((work, arguments)))] = key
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


def _own_code() -> dict[str, tuple[str, bytes]]:
    """The path and source of each module in use from the current folder, which a cluster lacks."""

    def path_here(name: str, file: object) -> str | None:
        paths = (name.replace(".", "/") + end for end in (".py", "/__init__.py"))
        return next((path for path in paths if os.path.abspath(path) == str(file)), None)

    imported = [
        name
        for name, module in list(sys.modules.items())
        if path_here(name, getattr(module, "__dict__", {}).get("__file__"))
        and name.partition(".")[0] not in OURS
    ]
    files = user_files(imported).items()
    return {name: (path, f.read_bytes()) for name, f in files if (path := path_here(name, f))}


def _work_with(code: dict[str, tuple[str, bytes]], job: bytes) -> Any:
    """On a worker. The job stays packed until the classes in it can be found."""
    forget(code)  # an earlier job may have brought other versions
    with tempfile.TemporaryDirectory() as folder:
        for path, source in code.values():
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_bytes(source)
        sys.path.insert(0, folder)
        try:
            work, arguments = pickle.loads(job)
            return work(*arguments)
        finally:
            sys.path.remove(folder)
