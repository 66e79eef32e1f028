"""One run, shared among processes.

Each worker learns from its own share of an iteration's hands, and then all take the mean of their
networks' weights (local SGD: Stich, 2019). That is one exchange an iteration, where sharing the
gradients would take one a batch. The first worker leads: it alone has the run's folder.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from stud_agents.algorithms.states import packed, unpacked
from stud_agents.settings import WorkerSettings
from stud_agents.training.loop import (
    OTHERS_CPU_SECONDS,
    WorkerLost,
    WorkersCannotStart,
    timed,
    using_threads,
)
from stud_agents.training.metering import Metered
from stud_agents.training.recipes import Recipe, parse_config
from stud_agents.training.signals import on_stop_signals
from stud_agents.training.torchrun import joined, launch
from stud_env import THREADS, Policy

if TYPE_CHECKING:
    from stud_agents.training.group import Group

# By default a worker gets at least so much: smaller batches learn less, and starting takes seconds.
LEAST_BATCH, LEAST_DECISIONS = 256, 500_000


def launched_workers() -> int | None:
    """How many processes there are, if this one leads those of `torchrun`."""
    return launched.group.size if (launched := joined()) else None


def follow_if_launched() -> None:
    """Under `torchrun`, every process but the first works for that one, and exits when it does."""
    if (launched := launch()) and launched.group.rank:
        with suppress(WorkerLost):  # the leader has the run, and says what became of it
            follow(launched.group)
        sys.exit(0)


def with_workers(recipe: Recipe, workers: int | None = None) -> Recipe:
    """The recipe with a definite number of workers: `workers`, or its own, or the default."""
    settings: Any = recipe.settings
    if not isinstance(settings, WorkerSettings):
        if workers not in (None, 1):
            raise ValueError(f"{recipe.algorithm} trains in one process, not in {workers}")
        return recipe
    batches = getattr(settings, "batch_size", sys.maxsize) // LEAST_BATCH
    useful = min(settings.threads or THREADS.get(), batches, settings.decisions // LEAST_DECISIONS)
    importable = not recipe.algorithm.startswith("__main__:")
    named = all(each.can_be_loaded for each in (recipe.opponent, recipe.start_from) if each)
    workers = (settings.workers if workers is None else workers) or max(
        useful * importable * named, 1
    )
    if workers > 1 and not importable:
        raise ValueError(f"other workers cannot import {recipe.algorithm}: put it in a module")
    if workers > 1 and not named:
        raise ValueError("other workers cannot load an agent that is an object: give its name")
    return replace(recipe, settings=replace(settings, workers=workers))


def share_of(recipe: Recipe, local_rank: int = 0) -> Recipe:
    """What one worker trains by. `local_rank` is its number on its machine."""
    settings = recipe.settings
    if not isinstance(settings, WorkerSettings) or settings.workers < 2:
        return recipe
    from stud_agents.neural.devices import device_for_worker  # torch is slow

    shares: dict[str, Any] = {
        name: -(-getattr(settings, name) // settings.workers) for name in settings.divided
    }
    here = int(os.environ.get("LOCAL_WORLD_SIZE", settings.workers))
    shares["threads"] = max((settings.threads or THREADS.get()) // here, 1)
    shares["device"] = device_for_worker(settings.device, local_rank)
    return replace(recipe, settings=replace(settings, **shares))


class Team:
    """A run's learners, as the leader sees them. Within `working()`, it trains as one does."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe, self.share = recipe, share_of(recipe)
        settings = recipe.settings
        self.size = settings.workers if isinstance(settings, WorkerSettings) else 1
        self.metered = Metered(self.share)
        self.learner = self.metered.learner
        self.group: Group | None = None

    @contextmanager
    def working(self) -> Iterator[None]:
        ready = self.size == 1
        try:
            with ExitStack() as stack:
                if not ready:
                    from stud_agents.training.group import start

                    launched = joined()
                    self.group = (
                        launched.group if launched else stack.enter_context(start(self.size))
                    )
                    self._tell(do="begin", recipe=self.recipe.toml())
                    for rank in range(1, self.size):
                        self.group.receive(rank)  # that it has made its learner
                    ready = True
                yield
        except WorkerLost as error:
            if ready:
                raise
            raise WorkersCannotStart(error) from error

    def _tell(self, **message: Any) -> None:
        for rank in range(1, self.size):
            assert self.group is not None
            self.group.send(message, rank)

    def iterate(self, rng: np.random.Generator, progress: float) -> tuple[int, dict[str, float]]:
        if self.group is None:
            return cast(tuple[int, dict[str, float]], self.metered.iterate(rng, progress))
        seed = int(rng.integers(2**63))
        self._tell(do="iterate", seed=seed, progress=progress)
        return _iterate(self.metered, self.group, seed, progress)

    def states(self) -> list[Any]:
        """Each worker's, packed."""
        self._tell(do="report")
        others = [self.group.receive(r)["state"] for r in range(1, self.size) if self.group]
        return [packed(self.learner.state()), *others]

    def start_from(self, agent: Policy) -> None:
        self.learner.start_from(agent)
        self.restore([packed(self.learner.state())] * self.size)

    def restore(self, states: list[Any]) -> None:
        """From the packed states of any number of workers."""
        if len(states) != self.size:
            states = [_regrouped(states, rank, self.size) for rank in range(self.size)]
        for rank in range(1, self.size):
            assert self.group is not None
            self.group.send({"do": "restore", "state": states[rank]}, rank)
        self.learner.restore(unpacked(states[0]))


def _regrouped(states: list[Any], rank: int, workers: int) -> Any:
    """One worker's state, from another number of them. The reservoirs' rows are dealt out again."""
    own = states[rank % len(states)]
    if not isinstance(own, dict):
        return own
    if own.keys() != {"seen", "columns"}:
        return {key: _regrouped([each[key] for each in states], rank, workers) for key in own}
    columns = zip(*(each["columns"] for each in states), strict=True)
    seen = len(range(rank, sum(each["seen"] for each in states), workers))
    return {"seen": seen, "columns": [np.concatenate(parts)[rank::workers] for parts in columns]}


def _iterate(
    metered: Metered, group: "Group", seed: int, progress: float
) -> tuple[int, dict[str, float]]:
    rng = np.random.default_rng([seed, group.rank])
    (decisions, metrics), _, cpu_seconds = timed(metered.iterate, rng, progress)
    networks = metered.learner.shared_networks()
    totals = group.average(networks, [decisions, cpu_seconds * (group.rank > 0)])
    return int(totals[0]), metrics | {OTHERS_CPU_SECONDS: totals[1]}


def follow(group: "Group") -> None:
    """Do as the leader says, run after run, until it ends. It alone heeds Ctrl-C and SIGTERM."""
    with on_stop_signals(lambda number: None):
        message = group.receive(0)
        while True:
            message = _follow_run(group, message["recipe"])


def _follow_run(group: "Group", config: str) -> dict[str, Any]:
    """Returns the message that begins the next."""
    values = parse_config(config, "the leader's recipe")
    if "start_from_digest" in values:  # the leader sends the weights, and their file may be gone
        del values["start_from"]
    recipe = Recipe.of(values)
    share = share_of(recipe, int(os.environ.get("LOCAL_RANK", group.rank)))
    learner = (metered := Metered(share)).learner
    group.send({"ready": True}, 0)
    with using_threads(share.settings.threads):
        while (message := group.receive(0))["do"] != "begin":
            if message["do"] == "iterate":
                _iterate(metered, group, message["seed"], message["progress"])
            elif message["do"] == "report":
                group.send({"state": packed(learner.state())}, 0)
            else:
                learner.restore(unpacked(message["state"]))
    return message
