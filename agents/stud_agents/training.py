"""Trains any algorithm: progress, learning curves, checkpoints and resuming."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout
from torch.utils.tensorboard import SummaryWriter

from stud_agents import storage
from stud_agents.evaluation import evaluate
from stud_agents.loading import save_agent
from stud_agents.mini_tree import MAX_RAISES, exact_winnings
from stud_agents.recipes import Recipe, Source, config_for
from stud_agents.runs import Run
from stud_agents.settings import Learner, iteration_rng
from stud_env import Policy, Rules
from stud_env.policies.scripted import SCRIPTED
from stud_env.threads import THREADS


@dataclass
class Progress:
    """The clocks count training alone, without the measuring and the saving."""

    iteration: int = 0
    decisions: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    curve: list[dict[str, float]] = field(default_factory=list)


Watcher = Callable[[Run, Progress], None]


def train(
    algorithm: str | None = None,
    *,
    config: Source | None = None,
    out: Source | None = None,
    rules: Rules | None = None,
    watch: Watcher | None = None,
    **settings: Any,
) -> Run:
    """Train into a new folder. `rules` and the keyword settings override the config's."""
    values = config_for(algorithm, config) | settings | ({"rules": rules} if rules else {})
    return start(Recipe.of(values), None if out is None else Path(out), watch)


def start(recipe: Recipe, out: Path | None, watch: Watcher | None = None) -> Run:
    learner = recipe.learner()  # first, so that a recipe that cannot run leaves no folder behind
    return _carry_on(Run.create(recipe, out), recipe, learner, watch)


def resume(folder: Source, watch: Watcher | None = None) -> Run:
    """Finish a run from its last checkpoint, exactly as if it had never stopped."""
    run = Run.open(Path(folder))
    return run if run.finished else _carry_on(run, run.recipe, run.recipe.learner(), watch)


def _carry_on(run: Run, recipe: Recipe, learner: Learner, watch: Watcher | None) -> Run:
    settings, progress = recipe.settings, Progress()
    with _sole_use(run), _threads(settings.threads):
        if run.checkpoint_file.exists():
            saved = storage.load(run.checkpoint_file)
            if saved["recipe"] != recipe.toml():
                raise ValueError(
                    f"{run.config_file} has been changed since the checkpoint was made"
                )
            learner.restore(saved["learner"])
            progress = Progress(**saved.pop("progress"))
            del saved

        def checkpoint() -> None:
            state = {
                "recipe": recipe.toml(),
                "progress": asdict(progress),
                "learner": learner.state(),
            }
            storage.save(run.checkpoint_file, state)
            save_agent(run.agent_file, learner.policy())
            run.write_report(curve=progress.curve)

        purge = progress.decisions + 1 if progress.decisions else None
        with SummaryWriter(run.folder, purge_step=purge) as board, _deferred_interrupt() as stop:
            saved_at = time.monotonic()
            while progress.decisions < settings.decisions and not stop.is_set():
                for name, value in _iterate(learner, recipe, progress).items():
                    board.add_scalar(name, value, progress.decisions)
                if time.monotonic() - saved_at >= settings.checkpoint_seconds:
                    checkpoint()
                    saved_at = time.monotonic()
                if watch:
                    watch(run, progress)
            checkpoint()
        if stop.is_set():
            raise KeyboardInterrupt
        run.write_report(curve=progress.curve, results=_final_results(run, recipe))
    return run


def _iterate(learner: Learner, recipe: Recipe, progress: Progress) -> dict[str, float]:
    settings, before = recipe.settings, progress.decisions
    clock, cpu_clock = time.perf_counter(), time.process_time()
    rng = iteration_rng(settings.seed, progress.iteration)
    decisions, metrics = learner.iterate(rng, before / settings.decisions)
    if not decisions:
        raise ValueError("under these rules the learner never has a decision to make")
    progress.iteration += 1
    progress.decisions += decisions
    progress.seconds += time.perf_counter() - clock
    progress.cpu_seconds += time.process_time() - cpu_clock
    due = min(progress.decisions, settings.decisions) * settings.reports // settings.decisions
    if due > before * settings.reports // settings.decisions:
        scores = _measure(learner.policy(), recipe)
        clocks = {name: getattr(progress, name) for name in ("decisions", "seconds", "cpu_seconds")}
        progress.curve.append(clocks | scores)
        metrics |= scores
    return metrics


def _measure(policy: Policy, recipe: Recipe) -> dict[str, float]:
    rules = recipe.rules
    if rules.mini_game and rules.max_raises <= MAX_RAISES:
        return {"exploitability": exact_winnings(policy, rules)}
    match = evaluate([policy, "heuristic"], rules, hands=recipe.settings.report_hands)
    return {"against_heuristic": match.results[0].msb_per_hand}


def _final_results(run: Run, recipe: Recipe) -> list[dict[str, Any]]:
    """Of the agent as it was saved, on deals that the curve did not use."""
    results = []
    for name in SCRIPTED:
        won = evaluate(
            [run, name], recipe.rules, hands=recipe.settings.report_hands, seed=1
        ).results[0]
        results.append({"opponent": name, "msb_per_hand": won.msb_per_hand, "ci95": won.ci95})
    return results


@contextmanager
def _sole_use(run: Run) -> Iterator[None]:
    try:
        with FileLock(run.folder / ".lock", blocking=False):
            yield
    except Timeout:
        raise ValueError(f"{run.folder} is being trained by another process") from None


@contextmanager
def _threads(threads: int) -> Iterator[None]:
    before, token = torch.get_num_threads(), THREADS.set(threads or THREADS.get())
    torch.set_num_threads(threads or before)
    try:
        yield
    finally:
        torch.set_num_threads(before)
        THREADS.reset(token)


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """The first Ctrl-C waits for the end of the iteration, where a checkpoint is consistent."""
    stop = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield stop
        return

    def on_interrupt(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    before = signal.signal(signal.SIGINT, on_interrupt)
    try:
        yield stop
    finally:
        signal.signal(signal.SIGINT, before)
