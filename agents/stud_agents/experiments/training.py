"""Trains any algorithm into a run's folder, with curves and checkpoints, and resumes it."""

import sys
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from stud_agents import storage
from stud_agents.algorithms import Algorithm
from stud_agents.algorithms.finding import forget_edited_plug_ins, name_of_algorithm
from stud_agents.algorithms.states import packed
from stud_agents.catalog import YARDSTICK, plays, save_agent
from stud_agents.measure.evaluation import evaluate, report_card
from stud_agents.measure.exploitability.exact import exploitability
from stud_agents.training.fixed_agents import FixedAgents
from stud_agents.training.loop import Progress, WorkersCannotStart, learn, using_threads
from stud_agents.training.provenance import provenance
from stud_agents.training.recipes import Recipe, Source, config_for, overridden
from stud_agents.training.runs import Run
from stud_agents.training.tensorboard_log import TensorBoardLog
from stud_agents.training.torchrun import joined
from stud_agents.training.workers import Team, follow_if_launched, launched_workers, with_workers
from stud_env import THREADS, Agent, Policy, Rules, compact_policy
from stud_env.files import printable

Watcher = Callable[[Run, Progress], None]

# What may be edited in a run's config.toml before it is resumed.
MAY_CHANGE = "decisions", "device", "threads", "workers", "checkpoint_seconds"


def train(
    algorithm: str | type[Algorithm] | None = None,
    *,
    config: Source | None = None,
    out: Source | None = None,
    rules: Rules | None = None,
    opponent: Agent | Sequence[Agent] | None = None,
    start_from: Agent | None = None,
    watch: Watcher | None = None,
    **settings: Any,
) -> Run:
    """Train an agent into a new folder.

    Under `torchrun`, the first process gets the run, and the others work for it until it exits.

    Args:
        algorithm: One of ours by name, `module:Class`, or the class. By default it is the config's,
            or else `deep-dcfr`.
        config: A TOML file, or a shipped recipe's name.
        out: The folder, which must be empty. By default it is a new one under runs/.
        rules: The game, in place of the config's. By default a run among the agents brings its own.
        opponent: An agent, a `Pool` or a list to train against, in place of self-play.
        start_from: An agent whose network to begin with.
        watch: Called after each iteration, with the run and its progress.
        **settings: The algorithm's settings, over the config's.

    Returns:
        The run, which will do wherever an agent is named.
    """
    follow_if_launched()
    forget_edited_plug_ins()
    name = None if algorithm is None else name_of_algorithm(algorithm)
    given = {"rules": rules, "opponent": opponent, "start_from": start_from}
    values = overridden(
        config_for(name, config), settings | {k: v for k, v in given.items() if v is not None}
    )
    return start(Recipe.of(values), None if out is None else Path(out), watch)


def start(recipe: Recipe, out: Path | None, watch: Watcher | None = None) -> Run:
    # The team comes first, so that a recipe that cannot run leaves no folder behind.
    team, launched = Team(with_workers(recipe, launched_workers())), joined()
    if launched:
        run = launched.run_for(team.recipe, out)
        return _carry_on(run, team, watch) if has_more_to_do(run) else run
    run = Run.create(team.recipe, out)
    try:
        return _carry_on(run, team, watch)
    except WorkersCannotStart as error:
        if recipe == team.recipe:  # the user asked for so many
            raise
        print(printable(f"Training with one worker, since {error}"), file=sys.stderr)
    return _carry_on(run, Team(with_workers(recipe, 1)), watch)


def resume(
    folder: Source,
    watch: Watcher | None = None,
    *,
    workers: int | None = None,
    opponent: Agent | Sequence[Agent] | None = None,
) -> Run:
    """Finish a run from its last checkpoint, exactly as if it had never stopped.

    A finished run trains on if the `decisions` in its config have been raised. With another
    number of `workers` it carries on too, though not exactly as it would have. An `opponent` that
    was given as an object has to be given again.
    """
    follow_if_launched()
    forget_edited_plug_ins()
    return finish(Run.open(Path(folder)), watch, workers, opponent)


def finish(
    run: Run,
    watch: Watcher | None = None,
    workers: int | None = None,
    opponent: Agent | Sequence[Agent] | None = None,
) -> Run:
    """As `resume`, with a plug-in's code as it has been imported."""
    if not has_more_to_do(run):
        return run
    recipe = run.recipe
    if opponent is not None:
        given = FixedAgents.of(opponent)
        if not recipe.opponent or recipe.opponent.weights != given.weights:
            raise ValueError(f"{run} did not begin against {given.pool}")
        recipe = replace(recipe, opponent=replace(recipe.opponent, agents=given.agents))
    return _carry_on(run, Team(with_workers(recipe, launched_workers() or workers)), watch)


def has_more_to_do(run: Run) -> bool:
    recipe, report = run.recipe, run.report
    if run.checkpoint_file.exists():
        _check_unchanged(run, recipe)
        done = storage.peek(run.checkpoint_file, "progress")["decisions"]
        return not run.finished or done < recipe.settings.decisions
    done = report.get("decisions") or max((p["decisions"] for p in report["curve"]), default=None)
    if run.finished and done is not None and done < recipe.settings.decisions:
        raise ValueError(
            f"{run} finished at {done:,} decisions, and has no checkpoint to go on from"
        )
    return not run.finished


def _check_unchanged(run: Run, recipe: Recipe) -> None:
    saved = run.last_trained_by()
    if not recipe.code_digest:  # the user has deleted it, to go on with edited code
        saved = replace(saved, code_digest="")
    if saved.opponent and recipe.opponent and not recipe.opponent.digest:  # likewise
        saved = replace(saved, opponent=recipe.opponent)
    edits = {name: getattr(recipe.settings, name) for name in MAY_CHANGE if name in recipe.values()}
    if replace(saved, settings=replace(saved.settings, **edits)) != recipe:
        raise ValueError(
            f"{run.config_file} has been changed since the checkpoint was made; "
            f"only {', '.join(MAY_CHANGE)} may be"
        )


def _carry_on(run: Run, team: Team, watch: Watcher | None) -> Run:
    recipe, learner = team.recipe, team.learner
    settings, progress = recipe.settings, Progress()
    all_threads = settings.threads or THREADS.get()

    def record(decisions: int, metrics: dict[str, float]) -> None:
        before, after = progress.decisions - decisions, min(progress.decisions, settings.decisions)
        points = [done * settings.reports // settings.decisions for done in (before, after)]
        scores = {}
        if points[0] < points[1]:
            with using_threads(all_threads):  # the other workers are waiting
                scores = _measure(learner, recipe, progress.curve)
            clocks = {
                key: getattr(progress, key) for key in ("decisions", "seconds", "cpu_seconds")
            }
            progress.curve.append(clocks | scores)
        log.add(progress.decisions, metrics | scores)
        if progress.iteration == 1:
            checkpoint()  # so that a state that cannot be stored is found before the work

    def write_report(**results: Any) -> None:
        origin = {"track": learner.track, "uses_model": team.metered.uses_model} | provenance()
        so_far = {"decisions": progress.decisions, "curve": progress.curve}
        run.write_report(recipe.rules, **origin, **so_far, **results)

    def checkpoint() -> None:
        if run.finished:
            write_report()  # the results are about to be those of an earlier agent
        state, *others = team.states()
        content = {"recipe": recipe.toml(), "progress": asdict(progress), "learner": state}
        storage.save(run.checkpoint_file, storage.CHECKPOINT, content | {"other_workers": others})
        save_agent(run.agent_file, recipe.algorithm, settings, recipe.rules, learner, state)
        write_report()

    def restore() -> Progress:
        saved = storage.load(run.checkpoint_file, storage.CHECKPOINT)
        afresh = {part: packed(learner.state()[part]) for part in saved.get("afresh", ())}
        team.restore([saved["learner"] | afresh, *saved["other_workers"]])
        team.metered.uses_model |= run.report.get("uses_model", False)
        return Progress(**saved["progress"])

    with run.sole_use():
        if recipe != run.recipe:  # in its workers
            run = run.with_recipe(recipe)
        with team.working():
            if run.checkpoint_file.exists():
                progress = restore()
            elif first := recipe.first_agent():
                team.start_from(first)
            log = TensorBoardLog(run.folder, progress.decisions)
            learn(
                team,
                team.share.settings,
                progress,
                record=record,
                checkpoint=checkpoint,
                watch=lambda: watch(run, progress) if watch else None,
            )
        write_report(results=_final_results(run, recipe, learner.opponent))
    return run


def _as_scored(agent: Agent, recipe: Recipe) -> Policy:
    """The benchmark's hands are duplicate ones, and its protocol allows an agent no memory."""
    policy = copy(compact_policy(agent, recipe.rules))
    policy.memoryless |= recipe.settings.metered
    return policy


def _measure(learner: Algorithm, recipe: Recipe, curve: list[dict[str, float]]) -> dict[str, float]:
    """The next point of a curve, by the same measure as its earlier ones."""
    policy, rules, hands = learner.policy(), recipe.rules, recipe.settings.report_hands
    if rules.solvable and not learner.opponent:
        return {"exploitability": exploitability(policy, rules)}
    usual = plays(YARDSTICK, rules) and not any("against_heuristic" in point for point in curve)
    name = "opponent" if learner.opponent else YARDSTICK if usual else "heuristic"
    seed = 2 * recipe.settings.seed % 2**64  # so that the luck of the deals averages out over seeds
    agents: list[Agent] = [_as_scored(policy, recipe), learner.opponent or name]
    match = evaluate(agents, rules, hands=hands, seed=seed, estimator="duplicate")
    return {f"against_{name}": match.results[0].msb_per_hand}


def _final_results(run: Run, recipe: Recipe, opponent: Policy | None) -> list[dict[str, Any]]:
    """Of the agent as it was saved, on deals that the curve did not use."""
    hands, seed = recipe.settings.report_hands, 2 * recipe.settings.seed % 2**64 + 1
    agent = _as_scored(run.agent_file, recipe)
    options: dict[str, Any] = {"hands": hands, "seed": seed, "estimator": "duplicate"}
    card = {"opponent": evaluate([agent, opponent], recipe.rules, **options)} if opponent else {}
    card |= report_card(agent, recipe.rules, **options)
    won = {name: match.results[0] for name, match in card.items()}
    return [{"opponent": k, "msb_per_hand": v.msb_per_hand, "ci95": v.ci95} for k, v in won.items()]
