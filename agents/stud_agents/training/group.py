"""The processes of one run, and the messages between them, over `torch.distributed`'s Gloo."""

import os
import secrets
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import scipy.linalg
import scipy.special  # noqa: F401  (on Windows, loading SciPy hangs while a thread reads stdin)
import torch
import torch.distributed
from torch.nn.utils import parameters_to_vector

from stud_agents import storage
from stud_agents.training.loop import WorkerLost

dist: Any = torch.distributed  # whose names depend on how torch was built
PATIENCE = timedelta(hours=1)  # for a silent worker; a dead one is noticed at once
FOR_EVER = timedelta(days=3650)  # for a leader, whose script may do anything between its runs
FOLLOWER = "from stud_agents.training import group, workers; workers.follow(group.join_leader())"


class Group:
    def __init__(self, store: Any, rank: int, size: int, loopback: bool = False) -> None:
        self.rank, self.size = rank, size
        gloo = dist.ProcessGroupGloo
        with self._exchange():
            if loopback:  # by default Gloo listens at the machine's outward address
                options = gloo._Options()
                options._devices, options._timeout = [gloo.create_device("127.0.0.1")], PATIENCE
            self._gloo = gloo(store, rank, size, options if loopback else PATIENCE)

    @contextmanager
    def _exchange(self) -> Iterator[None]:
        try:
            yield
        except RuntimeError as error:
            cause = str(error).strip().partition("\n")[0]
            raise WorkerLost(f"worker {self.rank} lost touch with another: {cause}") from error

    def send(self, content: storage.Content, rank: int) -> None:
        message = torch.frombuffer(bytearray(storage.to_bytes(content)), dtype=torch.uint8)
        with self._exchange():
            for part in torch.tensor([len(message)]), message:
                self._gloo.send([part], rank, 0).wait()

    def receive(self, rank: int) -> storage.Content:
        with self._exchange():
            self._gloo.recv([length := torch.tensor([0])], rank, 0).wait(
                PATIENCE if rank else FOR_EVER
            )
            message = torch.empty(int(length), dtype=torch.uint8)
            self._gloo.recv([message], rank, 0).wait()
        return storage.from_bytes(message.numpy().tobytes())

    @torch.no_grad()
    def average(self, networks: Sequence[torch.nn.Module], counts: list[float]) -> list[float]:
        """Give every worker the mean of their weights. Returns the sums of their `counts`."""
        parameters = [each for network in networks for each in network.parameters()]
        weights = parameters_to_vector(parameters).cpu()
        sums = torch.tensor(counts, dtype=torch.float64)
        with self._exchange():
            for work in [self._gloo.allreduce([part]) for part in (weights, sums)]:
                work.wait()
        means = torch.split(weights.div_(self.size), [each.numel() for each in parameters])
        for parameter, mean in zip(parameters, means, strict=True):
            parameter.copy_(mean.view_as(parameter))
        return sums.tolist()


def _name_of_attempt(store: Any, rank: int, size: int) -> str:
    """One that all agree on, and that is new. After a restart, the store has the last addresses."""
    own = secrets.token_hex(8)
    if rank:
        store.set(f"asks {rank}", own)
        name: str = store.get(f"answer {own}").decode()
        store.set(f"{name} heard by {rank}", "")
        return name
    while not store.check([f"{own} heard by {other}" for other in range(1, size)]):
        for other in range(1, size):  # what it reads may yet be an earlier attempt's question
            store.set(f"answer {store.get(f'asks {other}').decode()}", own)
        time.sleep(0.02)
    return own


def join_torchrun() -> tuple[Group, Any]:
    """The group, and the store of keys and values that outlasts a restart."""
    store, rank, size = next(dist.rendezvous("env://"))
    return Group(dist.PrefixStore(_name_of_attempt(store, rank, size), store), rank, size), store


@contextmanager
def start(size: int) -> Iterator[Group]:
    """Lead new processes on this machine. They talk over loopback, and end with the block."""
    if not (dist.is_available() and dist.is_gloo_available()):
        raise WorkerLost("this build of torch has no Gloo")
    with TemporaryDirectory() as folder, ExitStack() as stack:
        store, followers = dist.FileStore(f"{folder}/store", size), {}
        try:
            for rank in range(1, size):
                log = stack.enter_context(open(f"{folder}/{rank}", "wb"))
                followers[rank] = stack.enter_context(_follower(f"{folder}/store", rank, size, log))
                stack.callback(followers[rank].kill)
        except OSError as error:
            raise WorkerLost(f"worker {rank} could not be started: {error}") from error
        try:
            while not store.check([f"ready {rank}" for rank in followers]):
                if any(process.poll() is not None for process in followers.values()):
                    raise WorkerLost
                time.sleep(0.02)
            yield Group(store, 0, size, loopback=True)
        except WorkerLost as error:
            raise WorkerLost(_cause(followers, Path(folder)) or error) from error


def _follower(store: str, rank: int, size: int, log: BinaryIO) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-c", FOLLOWER, store, str(rank), str(size)],
        stdin=subprocess.PIPE,
        stderr=log,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        start_new_session=True,  # out of reach of Ctrl-C
    )


def _cause(followers: dict[int, "subprocess.Popen[bytes]"], logs: Path) -> str:
    """Which worker ended, and why. Others may have ended only because it did."""
    causes, deadline = [], time.monotonic() + 2
    for rank, process in followers.items():
        with suppress(subprocess.TimeoutExpired):
            code = process.wait(max(deadline - time.monotonic(), 0))
            log = (logs / str(rank)).read_text(errors="replace").strip()
            why = log.rpartition("\n")[2] or f"status {code}"
            ending = f"was killed by {signal.Signals(-code).name}" if code < 0 else f"failed: {why}"
            causes.append(f"worker {rank} {ending}")
    return min(causes, key=lambda why: WorkerLost.__name__ in why, default="")


def join_leader() -> Group:
    """In a process that `start` made. It ends when the leader does, however that happens."""

    def watch_leader() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    threading.Thread(target=watch_leader, daemon=True).start()
    path, rank, size = sys.argv[1], *map(int, sys.argv[2:])
    store = dist.FileStore(path, size)
    store.set(f"ready {rank}", "")
    return Group(store, rank, size, loopback=True)
