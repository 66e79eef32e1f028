"""Tournaments, scored by the mean prize."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from stud_agents.catalog import rules_for
from stud_agents.measure.duplicate import Seatings, Tally, batches_of_deals
from stud_agents.measure.evaluation import MAX_HANDS
from stud_agents.measure.stopping import keeping_finished
from stud_env import Agent, Array, Rules, Terms
from stud_env.match import LineUp, Matches
from stud_env.policies import name_of
from stud_env.rules import whole_number

DEFAULT_TOURNAMENTS, DEFAULT_OF_TEXT = 2000, 16


@dataclass(frozen=True)
class Prize:
    """What one agent wins in a tournament, on average, with half its 95% interval."""

    agent: str
    mean_prize: float
    """For each of its seats, as a share of the prize list."""
    ci95: float

    def __str__(self) -> str:
        return f"{self.mean_prize:.1%} ± {self.ci95:.1%}"


@dataclass(frozen=True)
class Standings:
    """The outcome of `evaluate_tournaments`."""

    tournaments: int
    hands: int
    results: list[Prize]
    terms: Terms

    def __str__(self) -> str:
        won = ", ".join(f"{prize.agent} {prize}" for prize in self.results)
        return f"{won} of the prizes, over {self.tournaments:,} tournaments"


def evaluate_tournaments(
    agents: Sequence[Agent],
    rules: Rules | None = None,
    *,
    tournaments: int | None = None,
    seed: int = 0,
    **options: Any,
) -> Standings:
    """Play tournaments, in which the agents take every seat in turn, and score by the mean prize.

    Deals are repeated, and an exception has what was `finished`, as in `evaluate`.

    Args:
        agents: Two to eight, seated in order. The last fills any spare seats.
        rules: Of the first hand.
        tournaments: How many, rounded up to whole rotations: 2,000, or 16 with a player of text.
        seed: Decides the cards.
        **options: Fields of `Terms`.
    """
    rules = Rules.of(rules or rules_for(agents, len(agents)))
    terms, seats = Terms.of(rules, kind="tournament", **options), rules.num_players
    seatings = Seatings.at_one_table(agents, seats)
    line_up, tally, hands = Matches(terms, 1).line_up(agents), Tally(seatings), 0
    players = [player for stage in line_up for player in stage]
    if tournaments is None:
        text = any(player.replies is not None for player in players)
        tournaments = DEFAULT_OF_TEXT if text else DEFAULT_TOURNAMENTS
    deals = -(-whole_number("tournaments", tournaments, 2 * seats, MAX_HANDS) // seats)

    def standings() -> Standings:
        results = [Prize(name_of(agent), *tally.winnings(i)) for i, agent in enumerate(agents)]
        return Standings(tally.deals * seats, hands, results, terms)

    def so_far() -> tuple[Standings | None, str]:
        return (standings(), f"Before that: {standings()}.") if tally.deals > 1 else (None, "")

    for batch in batches_of_deals(seed, 0, deals, seats, players):
        prizes, played = [], 0
        for seating, seeds in zip(seatings.line_ups, batch, strict=True):
            matches = Matches(terms, len(seeds))
            matches.start(seeds)
            with keeping_finished(so_far):
                prizes.append(_play(matches, line_up, np.tile(seating, (len(seeds), 1))))
            played += int(matches.states["played"].sum())
        tally.add(np.array(prizes))
        hands += played
    return standings()


def _play(matches: Matches, line_up: LineUp, seating: Array) -> Array:
    prizes, playing = np.zeros(seating.shape), matches.tables.every
    while len(playing):
        matches.play_out(line_up, seating, playing)
        prizes[playing] += matches.settle(playing)
        playing = playing[~matches.states["over"][playing]]
        matches.deal(playing)
    return prizes
