"""`stud eval`"""

import traceback
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import tyro

from stud_agents.catalog import YARDSTICK
from stud_agents.commands.eval_quiz import print_scores
from stud_agents.commands.options import STYLE, Game, refuse
from stud_agents.commands.output import print_json, print_replies, print_table
from stud_agents.experiments import plots
from stud_agents.experiments.round_robin import round_robin
from stud_agents.measure.evaluation import Estimator, Evaluation, evaluate, report_card
from stud_agents.measure.tournaments import evaluate_tournaments
from stud_agents.quizzes.grading import evaluate_quiz

FRESH = "No deal was repeated, since a player may remember. If it cannot, set memoryless = True."


@dataclass(frozen=True)
class Options:
    """Play two to eight agents, at every seat in turn. One gets a report card."""

    agents: tyro.conf.Positional[tuple[str, ...]]
    """Scripted or shipped names, runs' folders, or module:attribute. The last fills spare seats."""
    hands: int | None = None
    """For each match: 100,000, or 1,000 for slow players. With --precision, the most to play."""
    precision: float | None = None
    """Play until the 95% interval is within so many msb/hand either way."""
    among: str | None = None
    """Seat each of two agents alone among copies of this one, and give their difference."""
    estimator: Estimator = "auto"
    """aivat takes the luck out of each hand. auto does so for short matches and slow players."""
    tournament: bool = False
    """Play tournaments, and score by the mean prize."""
    tournaments: int | None = None
    """How many: 2,000, or 16 with a player of text."""
    quiz: bool = False
    """Score each agent on the fixed test set of single decisions, and not in a match."""
    questions: int | None = None
    """Only the first so many of its 2,000."""
    seed: int = 0
    round_robin: bool = False
    """Play each agent against each other one, and not all at one table."""
    json: bool = False
    """Print JSON in place of the table."""
    plot: Path | None = None
    """Draw the results to this image."""
    save: Path | None = None
    """Write the hands to this new .phhs file."""
    ray_address: str | None = None
    """Run a round robin's matches on this Ray cluster."""
    config: str | None = None
    """A TOML file whose [rules] to play by."""
    game: Game = field(default_factory=Game)

    @property
    def of_a_match(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("hands", "precision", "estimator", "seed")}


def main(arguments: list[str]) -> int:
    options = tyro.cli(Options, prog="stud eval", args=arguments, config=STYLE)
    try:
        _run(options)
    except (Exception, KeyboardInterrupt) as error:
        if not hasattr(error, "finished"):  # it did not come from the play
            raise
        traceback.print_exception(error)  # whose notes have the results so far
        if isinstance(error.finished, Evaluation):
            _print_match(error.finished, options)
        return 130 if isinstance(error, KeyboardInterrupt) else 1
    return 0


def _run(options: Options) -> None:
    if options.quiz or options.questions is not None:
        _quiz(options)
        return
    if options.tournament or options.tournaments is not None:
        _tournaments(options)
        return
    if options.ray_address and not options.round_robin:
        raise ValueError("--ray-address shares out the matches of a --round-robin")
    if options.plot:
        plots.check_picture(options.plot)
    if options.round_robin:
        _round_robin(options)
    else:
        (_report_card if len(options.agents) == 1 and not options.among else _match)(options)


def _quiz(options: Options) -> None:
    of_matches = "hands precision among estimator tournament tournaments seed round_robin"
    refuse(options, f"{of_matches} plot save ray_address config", "--quiz")
    part = options.game.of_the_test_set()
    scores = [evaluate_quiz(agent, options.questions, **part) for agent in options.agents]
    print_scores(scores, options.json)


def _tournaments(options: Options) -> None:
    refuse(
        options, "hands precision among estimator round_robin plot save ray_address", "--tournament"
    )
    rules = options.game.rules(options.agents, len(options.agents), options.config)
    played = evaluate_tournaments(
        options.agents, rules, tournaments=options.tournaments, seed=options.seed
    )
    if options.json:
        print_json(asdict(played), played.terms.rules)
    else:
        prizes = ", ".join(f"{share:.0%}" for share in played.terms.prizes)
        title = f"{played.tournaments:,} tournaments of {played.hands:,} hands; prizes {prizes}"
        rows = [(result.agent, str(result)) for result in played.results]
        print_table(title, played.terms.rules, ("agent", "mean prize, 95% interval"), rows)


def _match(options: Options) -> None:
    seated = [*options.agents, *filter(None, [options.among])]
    rules = options.game.rules(seated, len(options.agents), options.config)
    match = evaluate(
        options.agents, rules, **options.of_a_match, among=options.among, save=options.save
    )
    _print_match(match, options)


def _print_match(match: Evaluation, options: Options) -> None:
    rules, figures = match.rules, [*match.results, *filter(None, [match.difference])]
    if options.json:
        print_json(asdict(match), rules)
    else:
        removed = int(100 * match.variance_removed)  # never rounded up to all of it
        whose = f"{figures[0].agent}'s" if len(figures) > 2 else "the"
        title = _played(match) + f", each among {match.among}" * bool(match.among)
        methods = ["pairing"] * (not match.fresh_deals) + ["AIVAT"] * (match.estimator == "aivat")
        if methods:
            title += f"; {' and '.join(methods)} removed {removed}% of {whose} variance"
        rows = [(figure.agent, str(figure)) for figure in figures]
        print_table(title, rules, ("agent", "msb/hand, 95% interval"), rows)
        _print_notes([match])
    if options.plot:
        plots.plot_results(figures, options.plot, rules)


def _print_notes(matches: Collection[Evaluation]) -> None:
    if any(match.fresh_deals for match in matches):
        print(FRESH)
    totals = defaultdict[str, Counter[str]](Counter)
    for match in matches:
        for result, replies in zip(match.results, match.replies, strict=True):
            totals[result.agent].update(replies)
    for agent, replies in totals.items():
        print_replies(agent, replies, "hands")


def _played(match: Evaluation) -> str:
    return f"{match.hands:,} hands" + f" and {match.spots:,} late spots" * (match.spots > 0)


def _report_card(options: Options) -> None:
    refuse(options, "save", "one agent's report card")
    (agent,), rules = options.agents, options.game.rules(options.agents, 2, options.config)
    card = report_card(agent, rules, **options.of_a_match)
    won = [replace(match.results[0], agent=opponent) for opponent, match in card.items()]
    if options.json:
        print_json({"matches": [asdict(match) for match in card.values()]}, rules)
    else:
        title = f"What {agent} wins" + f" ({YARDSTICK} does not play this game)" * (
            YARDSTICK not in card
        )
        rows = [(k, str(v.results[0]), _played(v), v.estimator) for k, v in card.items()]
        print_table(title, rules, ("against", "msb/hand, 95% interval", "over", "by"), rows)
        _print_notes(card.values())
    if options.plot:
        plots.plot_results(won, options.plot, rules)


def _round_robin(options: Options) -> None:
    refuse(options, "save among", "--round-robin")
    agents, rules = options.agents, options.game.rules(options.agents, 2, options.config)
    matches = round_robin(agents, rules, **options.of_a_match, ray_address=options.ray_address)
    grid = {pair[::-1]: match.results[1] for pair, match in matches.items()}
    grid |= {pair: match.results[0] for pair, match in matches.items()}
    if options.json:
        print_json({"matches": [asdict(match) for match in matches.values()]}, rules)
    else:
        rows = [
            (name, *(str(grid.get((row, column), "")) for column in range(len(agents))))
            for row, name in enumerate(agents)
        ]
        print_table("What each row wins from each column, in msb/hand", rules, ("", *agents), rows)
        _print_notes(matches.values())
    if options.plot:
        plots.plot_round_robin(agents, grid, options.plot, rules)
